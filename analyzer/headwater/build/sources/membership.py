"""Which of a store's processes belong to a source, whatever name or folder they were built under."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from headwater.build.sources.projects import Projects, StoredProject
from headwater.build.sources.stored_files import SourceRow
from headwater.model.errors import InputError
from headwater.sources.paths import DBT_PROJECT, is_beneath
from headwater.sources.selection import Definition
from headwater.sources.source import Source


def members(projects: Projects, project: StoredProject, source: Source[Any]) -> dict[str, SourceRow]:
    """The processes that reading a source would give, were they still there, by the keys it would give."""
    rows, start = projects.files.rows, source.root / source.within
    if source.name in rows and source.name not in project.sources:
        raise name_taken(source.name)
    found: dict[str, SourceRow] = {}
    for other, name, root in projects.sources_beside(project):
        definition = other.sources[name]
        if name == source.name and (definition.entry or root in (None, source.root)):
            found |= _own(rows.get(name, ()), source)
        elif root and _is_same_kind(definition, source) and _overlap(root, start):
            found = dict(_moved(rows.get(name, ()), root, source)) | found
    return found


def name_taken(source: str) -> InputError:
    return InputError(
        f"The store has another project's source called {source!r}. Give this one a name in headwater.toml "
        f"or, if that one is gone, run `headwater build --forget {source}`."
    )


def _own(rows: Iterable[SourceRow], source: Source[Any]) -> dict[str, SourceRow]:
    """Those in the part that is being read, less the files of other sources inside it."""
    inner = [os.path.relpath(each, source.root) for each in source.others]

    def is_own(path: str) -> bool:
        is_dbt_notice = path.endswith(DBT_PROJECT)  # which goes once that project is a source
        is_inner = any(is_beneath(path, each) for each in inner) and not is_dbt_notice
        return is_beneath(path, source.within) and not is_inner

    return {row.key: row for row in rows if is_own(row.path or "")}


def _is_same_kind(definition: Definition, source: Source[Any]) -> bool:
    """Of a source from release 0.1, only a folder of code has a known kind."""
    return definition.kind == source.settings.kind if definition.kind else not source.divisible


def _overlap(one: Path, other: Path) -> bool:
    return one.is_relative_to(other) or other.is_relative_to(one)


def _moved(rows: Iterable[SourceRow], root: Path, source: Source[Any]) -> Iterator[tuple[str, SourceRow]]:
    """Those of another source's processes that are now this one's, with their keys and paths in it."""
    for row in rows:
        file = row.location(root)
        if not source.divisible and root == source.root and source.settings.path:
            yield source.key(row.key.removeprefix(row.source).lstrip("/")), row
        elif source.divisible and file.is_relative_to(source.root / source.within):
            path = "/".join(file.relative_to(source.root).parts)
            if not any(map(file.is_relative_to, source.others)):
                yield source.key(path) if row.kind == "file" else row.key, row._replace(path=path or row.path)
