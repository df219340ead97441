"""A store that release 0.1.0 wrote, with what that release answered from it. It must never be made again.

It has a vacuumed version, merged segments, a deleted file, mapped and failed runs, a rejected and a waiting
event, catalog edits, tokens and alerts, and secrets that 0.1.0 did not recognise.
"""

import json
import tarfile
from pathlib import Path

import headwater
from headwater.api.tokens import Tokens
from headwater.store.files import open_files
from headwater.store.log import ALERTS, Log
from tests.support.stores import edges, run_id


def archived(name):
    """The files in an archive of tests/store, and what its release answered from them."""
    with tarfile.open(Path(__file__).parents[1] / "store" / name) as archive:
        files = {each.name[2:]: archive.extractfile(each).read() for each in archive if each.isfile()}
    return files, json.loads(files.pop("answers.json"))


_FILES, ANSWERS = archived("format_1_used.tar.xz")


def unpack(files, folder):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)


def released_store(folder):
    unpack(_FILES, folder)
    return headwater.open(folder)


def assert_whole(location):
    store = headwater.open(location)
    assert store.versions().to_dicts()[: len(ANSWERS["versions"])] == ANSWERS["versions"]
    for version, expected in ANSWERS["edges"].items():
        assert sorted(edges(store, version) | edges(store, version, columns=True)) == expected
    assert sorted(edges(store)) == ANSWERS["latest"]
    for name, expected in ANSWERS["runs"].items():
        [found] = store.run(run_id(name))
        assert [found.state, len(found.events)] == expected
    record, tokens = store.catalog().get("orders"), Tokens(open_files(location))
    assert (record.owner, record.description) == ("finance", "One row for each order.")
    assert [each.column for each in store.catalog().columns("default/raw") if "pii" in each.tags] == ["email"]
    assert (tokens.find(ANSWERS["token"]).name, tokens.find(ANSWERS["revoked"])) == ("ci", None)
    assert len(Log(store.files, ALERTS).read()) == ANSWERS["alerts"]
    assert [problem.code for problem in store.view().problems()].count("rejected_event") == 1
