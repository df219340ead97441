"""What could not be read is reported as that, and never as a removal."""

import pytest

from headwater.sql.procedural.interpreter import dispatch

RAW = "CREATE TABLE raw (id int, phone text)"
STG = "CREATE TABLE stg AS SELECT id, phone FROM raw"


@pytest.fixture
def built(repo):
    return repo.build(raw=RAW, stg=STG, mart="CREATE TABLE mart AS SELECT phone FROM stg")


@pytest.mark.parametrize("trigger", ["stg", "LIMIT"], ids=["in both texts", "in the new text"])
def test_a_bug_in_the_analyzer_removes_nothing(built, monkeypatch, trigger):
    run = dispatch.run

    def with_bug(cursor, context):
        if trigger in cursor.text and "mart" not in cursor.text:
            raise AttributeError("injected")
        run(cursor, context)

    monkeypatch.setattr(dispatch, "run", with_bug)
    found = built.check(stg=f"{STG} LIMIT 5")
    assert [(each.code, each.file) for each in found.breaking] == [("internal_error", "sql/stg.sql")]
    assert (found.warnings, found.changes) == ([], [])


@pytest.mark.parametrize("content", [b"\0" * 40, "-- é\n".encode("cp1252") + STG.encode()])
def test_a_file_that_is_not_text_removes_nothing(built, content):
    (built.folder / "sql/stg.sql").write_bytes(content)
    found = built.check()
    assert [(each.file, each.dataset) for each in found.breaking] == [("sql/stg.sql", None)]
    assert (found.deleted_files, found.changes) == ([], [])


def test_a_folder_whose_link_leads_nowhere_removes_nothing(repo, tmp_path):
    mounted = tmp_path / "mounted"
    mounted.mkdir()
    (mounted / "stg.sql").write_text(STG)
    (repo.write(raw=RAW) / "staging").symlink_to(mounted)
    repo.build(mart="CREATE TABLE mart AS SELECT phone FROM stg")
    mounted.rename(tmp_path / "away")
    found = repo.check()
    assert [each.dataset for each in found.breaking] == [None]
    assert (found.deleted_files, found.changes) == ([], [])


def test_a_file_with_an_old_fault_is_judged_by_what_it_changes(repo):
    script = "DROP TABLE old; SELEC 1; CREATE TABLE t AS SELECT id, phone FROM raw"
    repo.build(raw=RAW, script=script, user="SELECT t.phone FROM t, old")
    assert repo.check(script=f"{script} -- A note.").ok
    assert [each.code for each in repo.check(script=script.replace(", phone", "")).breaking] == [
        "removed_column"
    ]


def test_a_file_that_moves_takes_its_old_faults_along(repo):
    script = "SELEC 1; SELECT nothing FROM raw; SELECT sum(phone) FROM raw"
    assert repo.build(raw=RAW, script=script).check(script=None, moved=script).ok
    assert [each.code for each in repo.check(moved=f"{script}; SELECT more FROM raw").breaking] == [
        "unknown_column"
    ]


def test_a_deleted_file_breaks_the_script_that_includes_it(repo):
    [finding] = repo.build(raw=RAW, stg=STG, run="\\i stg.sql\n").check(stg=None).breaking
    assert (finding.code, finding.file) == ("removed_file", "sql/run.sql")
