"""Derives a version's damaged tables again from its processes."""

from dataclasses import replace

from headwater.build.changes import ChangeSet
from headwater.build.options import BuildOptions
from headwater.build.update import update
from headwater.model.errors import DamagedStoreError, MissingFileError
from headwater.store import manifest, tables
from headwater.store.files import Files
from headwater.store.state import State, assembled, fetch


def recovered(files: Files, options: BuildOptions) -> tuple[State, list[str]]:
    """The latest version made whole, and the files that were found damaged."""
    base, intact, damaged = manifest.read(files, manifest.latest_number(files)), {}, []
    for file in (file for name, file in base.tables.items() if name in tables.STATE):
        try:
            intact[file] = fetch(files, file)
        except (DamagedStoreError, MissingFileError):
            if file.table == "processes":
                raise
            damaged.append(file.path)

    # Entities and edges hold the one thing that cannot be derived: when a file's edges were first seen.
    has_edges = {"entities", "edges"} <= {file.table for file in intact}
    stored = assembled(files, base, intact, State())
    kept = {
        name: stored.tables[name] for name in ("processes", *(("entities", "edges") if has_edges else ()))
    }
    before = replace(stored, base=replace(base, tables={}), tables={**State().tables, **kept})
    changes = ChangeSet(before, now=files.now())
    changes.open_all()
    return update(changes, before, options)[0], damaged
