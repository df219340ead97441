"""What a program computes, in a form that its layout, comments, variables and functions do not change."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from headwater import sql
from headwater.python.slices import Step, Steps

Tokens = tuple[str, ...]

_VARIABLE = "_"
_SQL = re.compile(
    r"(?:\s|--.*\n|\()*(?:select|with|insert|update|delete|merge|create)\s+\S+\s+\S", re.IGNORECASE
)
_MAKES_COLUMNS = {"agg", "aggregate", "assign", "select", "with_columns", "withColumns"}
# These connect, read, write or rename, and edges show all that they do to the data.
_COMPUTES_NOTHING = re.compile(
    r"(?:read|scan|write|sink|get|fetch|xcom)(?:_\w+|all|one|many)?|to_(?:sql|csv|parquet|json|excel|gbq|pandas)"
    r"|save\w*|insertInto|table|parquet|csv|mode|format|connect|cursor|begin|create_engine|getOrCreate|appName"
    r"|config|copy|cache|persist|lazy|collect|rename|withColumnRenamed|drop|pipe|[A-Z]\w*"
)
_INLINED = (
    ast.Constant,
    ast.JoinedStr,
    ast.BinOp,
    ast.BoolOp,
    ast.Compare,
    ast.UnaryOp,
    ast.Lambda,
    ast.List,
)
_DEEPEST = 4  # variables that stand for expressions of other variables


class PythonLogic:
    """The steps behind some places, as the items that compute named columns and the operations on rows.

    >>> one = PythonLogic({"a.py": "df['b'] = df.a * 2\\nsave(df[df.b > 0])"}, [("a.py", 2)])
    >>> other = PythonLogic({"a.py": "x = x.assign(b=x['a'] * 3)\\nsave(x[x.b > 0])"}, [("a.py", 2)])
    >>> one.frames == other.frames, one.behind("b") == other.behind("b")
    (True, False)
    """

    def __init__(self, texts: Mapping[str, str], places: Iterable[tuple[str, int]]) -> None:
        self._steps = Steps(texts)
        self._items: dict[str, set[Tokens]] = defaultdict(set)
        self._queries: dict[str, sql.Logic] = {}
        self._operations: set[Tokens] = set()
        self.statements: dict[str, Step] = {}  # by their text
        for step in self._steps.behind(places):
            self._add(step)
            lines = texts[step.file].split("\n")[step.lines.start - 1 : step.lines.stop - 1]
            self.statements["\n".join(lines).strip()] = step

    @property
    def frames(self) -> set[Tokens]:
        """What decides its rows, or is not known to bear on one column."""
        return self._operations | {each.frame for each in self._queries.values()}

    def computed(self) -> dict[str, set[Tokens]]:
        """The items, by the names that they give."""
        found = defaultdict(set, {name: set(items) for name, items in self._items.items()})
        for name, items in (pair for each in self._queries.values() for pair in each.computed().items()):
            found[name] |= items
        return found

    def behind(self, column: str, expressions: Iterable[str] = ()) -> set[Tokens]:
        """The items that compute a column. Its `expressions` in SQL lead to those that go by position."""
        names, found = [column.lower()], set[Tokens]()
        for name in names:
            items = self._items.get(name, set())
            found |= items
            names += {word.lower() for item in items for word in item}.difference(names)
        for text, query in self._queries.items():
            found |= query.behind(column, [each for each in expressions if each in text])
            found = found.union(*map(query.behind, names))
        return found

    def _add(self, step: Step) -> None:
        match step.node:
            case (
                ast.Assign(targets=[ast.Subscript() | ast.Attribute() as target], value=value)
                | ast.AugAssign(target=ast.Subscript() | ast.Attribute() as target, value=value)
            ) if name := _assigned_column(target):
                rows = getattr(getattr(target, "slice", None), "elts", [])[:1]  # of `df.loc[rows, name]`
                condition = [word for each in rows for word in self._tokens(each, step)]
                operator = (type(step.node.op).__name__,) if isinstance(step.node, ast.AugAssign) else ()
                self._items[name.lower()].add((*condition, *operator, *self._tokens(value, step)))
            case ast.Assign(targets=[ast.Name(id=name)]) if self._is_inlined(name, step):
                pass
            case _:
                for part in step.parts:
                    self._take_apart(part, step)

    def _take_apart(self, node: ast.expr, step: Step) -> None:
        """A chain of methods is the same operations as one statement for each."""
        match node:
            case ast.Call(func=function):
                self._add_call(node, step)
                if isinstance(function, ast.Attribute):
                    self._take_apart(function.value, step)
            case ast.Subscript(value=owner, slice=key):
                picked = key.elts if isinstance(key, ast.List) else [key]
                if not all(isinstance(getattr(each, "value", None), str) for each in picked):
                    self._operate("[]", self._tokens(key, step))
                self._take_apart(owner, step)
            case ast.Attribute(value=inner) | ast.Await(value=inner) | ast.Yield(value=ast.expr() as inner):
                self._take_apart(inner, step)
            case ast.Tuple(elts=items):
                for each in items:
                    self._take_apart(each, step)
            case ast.Dict() if columns := dict(_named_values([node])):
                self._add_items(columns, step)
            case _:
                self._operate("", self._tokens(node, step))

    def _add_call(self, call: ast.Call, step: Step) -> None:
        name = str(getattr(call.func, "attr", None) or getattr(call.func, "id", ""))
        keywords = {each.arg or "**": each.value for each in call.keywords}
        arguments = [*call.args, *(keywords[each] for each in sorted(keywords))]
        if name in _MAKES_COLUMNS or (name == "append" and arguments and isinstance(arguments[0], ast.Dict)):
            named = dict(_named_values(call.args))
            self._add_items(named | keywords, step)
            for each in call.args:
                if not any(_named_values([each])) and not (name == "select" and _is_column(each)):
                    self._operate(name, self._tokens(each, step))
        elif name in ("withColumn", "with_column") and len(call.args) == 2 and _is_column(call.args[0]):
            self._add_items({self._tokens(call.args[0], step)[0]: call.args[1]}, step)
        elif (
            _COMPUTES_NOTHING.fullmatch(name)
            or name in self._steps.in_function
            or not isinstance(call.func, ast.Attribute)
        ):
            for each in arguments:
                if (
                    isinstance(each, ast.Call | ast.Subscript | ast.ListComp)
                    or name in self._steps.in_function
                ):
                    self._take_apart(each, step)
                else:
                    self._tokens(each, step)  # which notes any SQL
        else:
            tokens = [word for each in arguments for word in self._tokens(each, step)]
            is_sent = name in ("execute", "executemany", "run", "sql")
            self._operate("" if is_sent else name, tokens if is_sent else [*sorted(keywords), *tokens, "()"])

    def _add_items(self, columns: Mapping[str, ast.expr], step: Step) -> None:
        for name, value in columns.items():
            self._items[name.lower()].add(self._tokens(value, step))

    def _operate(self, name: str, tokens: Iterable[str]) -> None:
        if (words := tuple(tokens)) and set(words) != {_VARIABLE}:
            self._operations.add((name, *words))

    def _is_inlined(self, name: str, step: Step) -> bool:
        """Whether a step gives a variable its only value, and that can stand wherever the variable does."""
        return (
            isinstance(step.node, ast.Assign)
            and isinstance(step.node.value, _INLINED)
            and self._steps.is_only(name, step)
        )

    def _tokens(self, node: ast.AST, step: Step, depth: int = 0) -> Tokens:
        """`df.a`, `df["a"]` and `col("a")` are all `a`. SQL is taken out, to be compared as SQL."""
        match node:
            case ast.Constant(value=str()) | ast.JoinedStr() if _SQL.match(text := _text_of(node)):
                self._queries[text] = sql.Logic(text)
                pasted = (each for each in ast.walk(node) if isinstance(each, ast.FormattedValue))
                return (
                    _VARIABLE,
                    *(word for each in pasted for word in self._tokens(each.value, step, depth)),
                )
            case ast.Constant(value=constant):
                return (" ".join(constant.split()) if isinstance(constant, str) else f"={constant!r}",)
            case ast.Name(id=name):
                match self._steps.defining(name, step):
                    case [Step(node=ast.Assign(value=value)) as own] if depth < _DEEPEST and self._is_inlined(
                        name, own
                    ):
                        return self._tokens(value, own, depth + 1)
                return (_VARIABLE,)
            case ast.Call(func=ast.Name(id="col") | ast.Attribute(attr="col"), args=[ast.Constant() as key]):
                return self._tokens(key, step)
            case ast.Call(func=ast.Name(id=name)) if name not in self._steps.in_function:
                head: Tokens = (f"{name}(",)
            case ast.Subscript(value=ast.Name(), slice=ast.Constant(value=str(name))):
                return (name,)
            case ast.Attribute(value=owner, attr=name):
                return (name,) if isinstance(owner, ast.Name) else (*self._tokens(owner, step, depth), name)
            case ast.expr_context():
                return ()
            case _:
                head = (
                    f"{getattr(node, 'arg', '') if isinstance(node, ast.keyword) else type(node).__name__}(",
                )
        inner = (word for each in ast.iter_child_nodes(node) for word in self._tokens(each, step, depth))
        return (*head, *inner, ")")


def _assigned_column(target: ast.expr) -> str | None:
    """Of `df["a"]`, `df.a` or `df.loc[rows, "a"]`."""
    match target:
        case ast.Subscript(
            slice=ast.Constant(value=str(name)) | ast.Tuple(elts=[_, ast.Constant(value=str(name))])
        ):
            return name
        case ast.Attribute(attr=name):
            return name
    return None


def _named_values(arguments: Iterable[ast.expr]) -> Iterator[tuple[str, ast.expr]]:
    """Those that are given as `value.alias("a")`, or in a dict."""
    for argument in arguments:
        match argument:
            case ast.Call(
                func=ast.Attribute(value=value, attr="alias"), args=[ast.Constant(value=str(name))]
            ):
                yield name, value
            case ast.Dict(keys=keys, values=values) if all(isinstance(each, ast.Constant) for each in keys):
                yield from (
                    (str(getattr(key, "value", "")), each) for key, each in zip(keys, values, strict=True)
                )


def _is_column(node: ast.expr) -> bool:
    """Whether it is a name, bare or in a call such as `col("a")`."""
    match node:
        case ast.Constant(value=str()) | ast.Call(func=ast.Name(id="col") | ast.Attribute(attr="col")):
            return True
    return False


def _text_of(node: ast.AST) -> str:
    pieces = node.values if isinstance(node, ast.JoinedStr) else [node]
    return "".join(str(each.value) if isinstance(each, ast.Constant) else "pasted" for each in pieces)
