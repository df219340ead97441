"""The index of a frame or a series."""

from typing import Any

from headwater.flow.relations import Field, Relation, either
from headwater.python.calls import Call
from headwater.python.frames import algebra
from headwater.python.frames.frame import NO_INDEX
from headwater.python.frames.names import HiddenName, listed, names_of, open_label, open_labels
from headwater.python.libraries.pandas.objects import PandasFrame, PandasObject, PandasSeries
from headwater.python.limits import UnfollowedError


class _Index(PandasSeries):
    """An index, as a series. Setting its names changes its frame."""

    owner: PandasObject


@PandasObject.properties("index")
@PandasSeries.methods("keys")
def _index(frame: PandasObject, call: Call) -> Any:
    index = _Index(frame.rows.reshaped([either(frame.levels)]), frame.index)
    index.owner = frame
    return index


@_Index.methods("__setattr__")
def _name_index(index: _Index, call: Call) -> None:
    index.owner.become(call.method(index.owner, "rename_axis", call.args[1]), call)


@_Index.methods("get_level_values")
def _level(index: _Index, call: Call) -> Any:
    return index.series(levels(index.owner, call.args[0], call)[0])


@_Index.methods("to_series")
def _index_as_series(index: _Index, call: Call) -> Any:
    return index.series(index.value)


_Index.properties("names")(lambda index, call: names_of(Relation(index.owner.levels)))


@_Index.methods("set_names rename")
def _with_names(index: _Index, call: Call) -> Any:
    renamed = _index(_rename_axis(index.owner, call.having(call.arg(0, "names", "name"))), call)
    if call.kwargs.get("inplace") is True:
        index.owner.become(renamed.owner, call)
    return renamed


@_Index.methods("to_frame")
def _index_as_frame(index: _Index, call: Call) -> Any:
    return index.frame(index.owner.levels)


def levels(frame: PandasObject, given: Any, call: Call) -> list[Field]:
    """Levels of the index, by name or by position."""
    wanted = given if isinstance(given, list | tuple) else [given]
    return [
        frame.levels[each] if isinstance(each, int) else algebra.pick(frame.index, each, call)
        for each in wanted
    ]


@PandasFrame.methods("set_index")
def _set_index(frame: PandasFrame, call: Call) -> Any:
    given = call.arg(0, "keys")
    keys = frame.keys(given, call)
    names = [each for each in listed(given, call) if isinstance(each, str | HiddenName)]
    rows = frame.dropped(open_labels(names, call) if call.option(None, "drop", default=True) else []).rows
    return frame.having(rows, Relation([*(frame.index.fields if call.option(None, "append") else ()), *keys]))


@PandasObject.methods("reset_index")
def _reset_index(frame: PandasObject, call: Call) -> Any:
    level = call.option(0, "level")
    moved = frame.index.fields if level is None else levels(frame, level, call)
    left = Relation([each for each in frame.index.fields if each.name not in {m.name for m in moved}])
    if call.option(None, "drop"):
        return frame.having(frame.rows, left)
    names = open_labels(call.kwargs.get("names"), call)
    moved = algebra.by_position(Relation(moved or frame.levels), names, call).fields
    fields = frame.dropped(
        [each.name for each in moved if not algebra.exactly(frame.rows, each.name)]
    ).rows.fields
    if isinstance(frame, PandasSeries):
        fields = frame.named(call.kwargs.get("name", frame.value.name or "0"), call).rows.fields
    elif frame.has_levels:
        moved = [each.named(open_label((each.name, ""))) for each in moved]
    return frame.frame([*moved, *fields], left)


@PandasObject.methods("rename_axis")
def _rename_axis(frame: PandasObject, call: Call) -> Any:
    names = call.arg(0, "mapper", "index")
    if call.kwargs.get("axis") in (1, "columns") or names is None:
        return frame.copy()
    return frame.having(
        frame.rows, algebra.by_position(Relation(frame.levels), open_labels(names, call), call)
    )


@PandasObject.methods("droplevel")
def _drop_level(frame: PandasObject, call: Call) -> Any:
    if call.arg(1, "axis") in (1, "columns"):
        names = call.method(call.attribute(frame, "columns"), "droplevel", call.arg(0, "level"))
        return call.method(frame, "set_axis", names, axis=1)
    return _reset_index(frame, call.having(call.arg(0, "level"), drop=True))


@PandasObject.methods("xs")
def _cross_section(frame: PandasObject, call: Call) -> Any:
    if call.kwargs.get("axis") in (1, "columns"):
        raise UnfollowedError
    level = call.kwargs.get("level", 0)
    return _reset_index(
        frame.shaped(levels(frame, level, call), "filter", call), call.having(level, drop=True)
    )


def without_index(frame: PandasObject, call: Call) -> Any:
    return frame.having(frame.rows, NO_INDEX) if call.kwargs.get("ignore_index") is True else frame
