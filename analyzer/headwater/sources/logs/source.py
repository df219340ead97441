"""A query log as a source: a file, or a folder of files that are read as one."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from headwater.model.process import Process
from headwater.platforms import dialect_of
from headwater.sources.connections import DatabaseSettings, Defaults, defaults_of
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
        log, faults = Executions(self.settings.time_format), Faults()
        defaults: dict[str | None, Defaults] = {}  # by dialect
        for file in self.files(SUFFIXES, context):
            preset = self._preset(file)
            own = defaults_of(self.settings, context, preset.dialect)
            defaults[own.dialect] = own
            try:
                self._add(file, preset, own.dialect, log, faults)
            except UNREADABLE as error:
                context.unread.append(Unread(file.path, cause_of(error)))
        if log.blank and not log.samples:
            faults.add(file.shown, 1, "its query is empty, and so are all the others")
        if log.samples or not context.unread:
            yield from LogProcesses(self.key, log, defaults).all(faults.problems())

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
