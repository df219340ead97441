"""A query log as a source: a file, or a folder of files that are read as one."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from headwater.model.process import Process
from headwater.platforms import dialect_of
from headwater.sources.connections import DatabaseSettings, defaults_of
from headwater.sources.logs.columns import FIELDS
from headwater.sources.logs.executions import Executions
from headwater.sources.logs.presets import PRESETS, QUERY_COLUMNS, Preset, preset_of
from headwater.sources.logs.processes import LogProcesses, add_up
from headwater.sources.paths import UNREADABLE, cause_of
from headwater.sources.records import SUFFIXES, Faults, column_names, plain, records
from headwater.sources.source import ReadContext, Source, SourceFile, Unread


@dataclass(frozen=True)
class LogSettings(DatabaseSettings):
    preset: str | None = None
    columns: dict[str, str] = field(default_factory=dict)
    time_format: str | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.preset and self.preset not in PRESETS:
            raise ValueError(f"there is no preset {self.preset!r}. Use {', '.join(PRESETS)}")
        for name in self.columns.keys() - FIELDS.keys():
            raise ValueError(f"columns has no field {name!r}. Use {', '.join(FIELDS)}")


class QueryLog(Source[LogSettings]):
    settings_type = LogSettings
    accumulates = True

    @classmethod
    def recognizes(cls, path: Path) -> bool:
        columns = column_names(path, QUERY_COLUMNS)
        return bool(preset_of(columns, None)) or not columns.isdisjoint(map(plain, FIELDS["query"]))

    def read(self, context: ReadContext) -> Iterator[Process]:
        files = {file: self._preset(file) for file in self.files(SUFFIXES, context)}
        defaults = {
            each.dialect: defaults_of(self.settings, context, each.dialect) for each in files.values()
        }
        inputs = repr((self.settings, defaults, [(file.shown, _written(file)) for file in files]))
        if not context.unread and context.inputs.are_unchanged(self.key(), inputs):
            context.inputs.unchanged.update(context.inputs.stored)
            return
        log, faults = Executions(self.settings.time_format), Faults()
        for file, preset in files.items():
            try:
                self._add(file, preset, defaults[preset.dialect].dialect, log, faults)
            except UNREADABLE as error:
                context.unread.append(Unread(file.path, cause_of(error)))
        if not context.unread:
            context.inputs.note(self.key(), inputs)
        if log.samples or not context.unread:
            by_dialect = {each.dialect: each for each in defaults.values()}
            yield from LogProcesses(self.key, log, by_dialect).all(faults.problems())

    def carry_over(self, new: Process, old: Process, context: ReadContext) -> None:
        """A log covers a stretch of time, and the next one another."""
        add_up(new.sightings[0], old.sightings[0])

    def _preset(self, file: SourceFile) -> Preset:
        settings = self.settings
        if settings.preset:
            return PRESETS[settings.preset]
        columns = column_names(
            Path(file.location), (*QUERY_COLUMNS, *settings.columns.values()), settings.encoding
        )
        return (
            preset_of(columns, settings.dialect or dialect_of((settings.namespace or "").partition(":")[0]))
            or Preset()
        )

    def _add(
        self, file: SourceFile, preset: Preset, dialect: str | None, log: Executions, faults: Faults
    ) -> None:
        fields = {
            **FIELDS,
            **preset.fields,
            **{name: (each,) for name, each in self.settings.columns.items()},
        }
        fault = partial(faults.add, file.shown)
        log.saved = max(log.saved, os.stat(file.location).st_mtime_ns // 1000)
        rows = preset.restore(records(file.location, fields, fault, self.settings.encoding), file.path, fault)
        log.add(rows, preset, dialect, file.shown, fault)


def _written(file: SourceFile) -> tuple[int, int] | None:
    """Its size and time, one of which changes when it does. None if reading it will fail too."""
    try:
        status = os.stat(file.location)
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns
