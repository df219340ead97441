"""A check with no store: against a git revision, in the GitHub Action and in the pre-commit hook."""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.support.cli import cli
from tests.support.programs import require
from tests.support.stores import write

ROOT = Path(__file__).parents[2]
RAW, WITHOUT_PHONE = "CREATE TABLE raw (id int, phone text)", "CREATE TABLE raw (id int)"
MART = "CREATE TABLE mart AS\nSELECT id,\n  phone\nFROM raw"


def git(folder, *arguments):
    settings = ("user.name=Test", "user.email=test@example.com", "commit.gpgsign=false")
    command = [require("git"), *(f for each in settings for f in ("-c", each)), *map(str, arguments)]
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout.strip()


def commit(folder, **files):
    write(folder, **files)
    git(folder, "add", "--all")
    git(folder, "commit", "--message", "Change")


def broken(result):
    return [(each["column"] or each["dataset"], each["users"][0]["name"]) for each in result.json["breaking"]]


@pytest.fixture
def project(tmp_path, monkeypatch):
    folder = tmp_path / "project"
    git(tmp_path, "init", "--initial-branch", "main", folder)
    commit(folder, sql__raw=RAW, reports__mart=MART)
    git(folder, "switch", "--create", "change")
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def shallow(project, tmp_path, monkeypatch):
    """As CI clones a pull request that removes the column: one commit, and no other branch."""
    commit(project, sql__raw=WITHOUT_PHONE)
    git(tmp_path, "clone", "--depth=1", "--branch", "change", project.as_uri(), "clone")
    monkeypatch.chdir(tmp_path / "clone")
    return tmp_path / "clone"


@pytest.mark.parametrize("path", [".", "sql", "sql/raw.sql"])
def test_users_are_found_in_the_whole_repository(project, path):
    assert cli("check", path, "--base", "main").out.startswith("Nothing breaks.\nAgainst main, 0 of ")
    write(project, sql__raw=WITHOUT_PHONE)
    found = cli("check", path, "--base", "main", "--json")
    assert (found.code, broken(found)) == (1, [("phone", "reports/mart.sql")])
    assert git(project, "status", "--short", "--ignored") == "M sql/raw.sql"
    write(project, reports__mart="CREATE TABLE mart AS SELECT id FROM raw")
    assert cli("check", path, "--base", "main").code == 0


def test_a_deleted_file_and_a_configured_project_below_the_top(project):
    (write(project / "lake", a__raw=RAW, b__mart=MART, a__other="SELECT 1") / "headwater.toml").write_text(
        '[[sources]]\npath = "a"\nnamespace = "pg"\n[[sources]]\npath = "b"\nnamespace = "pg"\n'
    )
    commit(project)
    (project / "lake/a/raw.sql").unlink()
    found = cli("check", "lake/a/raw.sql", "--base", "HEAD", "--json")
    assert broken(found) == [("pg/raw", "b/mart.sql")]
    assert (
        "::error file=lake/b/mart.sql,line=4,"
        in cli("check", "lake/a", "--base", "HEAD", "--format", "github").out
    )


def test_what_the_base_gained_since_is_not_taken_for_removed(project):
    git(project, "switch", "main")
    commit(project, sql__raw=RAW.replace(")", ", city text)"), reports__cities="SELECT city FROM raw")
    git(project, "switch", "change")
    assert cli("check", ".", "--base", "main", "--json").json["changed_files"] == []


def test_the_first_commit_and_the_first_sql(tmp_path, monkeypatch):
    git(tmp_path, "init")
    monkeypatch.chdir(write(tmp_path, sql__raw=RAW, sql__user="SELECT nothing FROM raw"))
    assert [each["code"] for each in cli("check", "sql", "--base", "HEAD", "--json").json["breaking"]] == [
        "unknown_column"
    ]


@pytest.mark.parametrize("base", ["origin/main", "main"])
def test_a_shallow_clone_fetches_its_base(shallow, base):
    assert broken(cli("check", "sql", "--base", base, "--json")) == [("phone", "reports/mart.sql")]


def test_a_shallow_clone_finds_where_its_branch_left_the_base(project, tmp_path, monkeypatch):
    commit(project, reports__ids="SELECT id FROM raw")
    git(project, "switch", "main")
    commit(project, sql__raw=RAW.replace(")", ", city text)"))
    git(tmp_path, "clone", "--depth=1", "--branch", "change", project.as_uri(), "clone")
    monkeypatch.chdir(tmp_path / "clone")
    assert cli("check", ".", "--base", "main", "--json").json["changed_files"] == ["reports/ids.sql"]


def test_what_git_ignores_or_does_not_track_can_be_no_part_of_the_change(project):
    (write(project, build__made="SELEC 1", scratch="SELEC 2") / ".gitignore").write_text("build\n")
    assert cli("check", ".", "--base", "HEAD", "--json").json["changed_files"] == ["scratch.sql"]
    assert cli("check", ".", "--base", "HEAD", "--tracked", "--json").json["changed_files"] == []


@pytest.mark.parametrize(
    ("base", "said"), [("nowhere", "has no revision 'nowhere'"), ("--all", "not a git revision")]
)
def test_a_wrong_revision_is_an_error(shallow, base, said):
    found = cli("check", "sql", f"--base={base}")
    assert (found.code, said in found.err) == (2, True)


@pytest.mark.parametrize("path", [".", "dbt/models/staging/stg_customers.sql"])
def test_a_changed_dbt_project_is_compared_with_the_manifest_of_its_base(project, tmp_path, path):
    dbt = shutil.copytree(ROOT / "tests/sources/dbt_shop", project / "dbt")
    state = shutil.copytree(dbt / "target", tmp_path / "production")
    (project / ".gitignore").write_text("target\n")
    commit(project)
    assert cli("check", path, "--base", "HEAD").code == 0
    for file in (dbt / "models/staging/stg_customers.sql", dbt / "target/manifest.json"):
        file.write_text(file.read_text().replace("exclude (deleted)", "exclude (deleted, email)"))
    assert "Give --state DIR" in cli("check", path, "--base", "HEAD").err
    found = cli("check", path, "--base", "HEAD", "--state", state, "--format", "github")
    assert found.code == 1
    assert "::error file=dbt/models/staging/stg_customers.sql,title=removed_column::" in found.out
    assert "target/compiled" not in found.out


def test_a_source_that_is_renamed_with_its_folder(project):
    settings = '[[sources]]\npath = "{}"\nnamespace = "pg"\n[[sources]]\npath = "reports"\nnamespace = "pg"\n'
    (project / "headwater.toml").write_text(settings.format("sql"))
    commit(project)
    git(project, "mv", "sql", "tables")
    (project / "headwater.toml").write_text(settings.format("tables"))
    assert cli("check", ".", "--base", "HEAD").code == 0
    write(project, tables__raw=WITHOUT_PHONE)
    assert cli("check", ".", "--base", "HEAD").code == 1


def test_the_action_on_the_merge_commit_of_a_shallow_clone(project, tmp_path):
    """The event names an older base. What main has broken since is not the pull request's doing."""
    old_base = git(project, "rev-parse", "main")
    commit(project, sql__raw=WITHOUT_PHONE)
    git(project, "switch", "main")
    commit(project, reports__typo="SELECT nothing FROM raw")
    git(project, "switch", "--create", "merge")
    git(project, "merge", "change")
    git(tmp_path, "clone", "--depth=1", "--branch", "merge", project.as_uri(), "clone")

    steps = yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"]
    [step] = [each for each in steps if each["id"] == "check"]
    environment = dict.fromkeys(step["env"], "") | {
        "PATHS": "sql\nreports\n",
        "DIALECT": "postgres",
        "EVENT_BASE": old_base,
        "GITHUB_REF": "refs/pull/1/merge",
        "GITHUB_SHA": git(project, "rev-parse", "merge"),
        "GITHUB_STEP_SUMMARY": str(tmp_path / "summary"),
        "RUNNER_TEMP": str(tmp_path),
    }
    (tmp_path / "headwater").symlink_to(sys.prefix)
    done = subprocess.run(
        ["bash", "-eo", "pipefail", "-c", step["run"]],
        cwd=tmp_path / "clone",
        env=os.environ | environment,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 1, done.stderr
    assert [line.partition("::raw")[0] for line in done.stdout.splitlines() if line.startswith("::")] == [
        "::error file=sql/raw.sql,title=removed_column",
        "::error file=reports/mart.sql,line=3,title=removed_column::reports/mart.sql:3 selects it, but "
        "raw.phone is removed, in sql/raw.sql",
    ]
    assert (tmp_path / "summary").read_text().startswith("## Headwater: 1 breaking change\n")


def test_the_hook_refuses_a_breaking_commit(project):
    [hook] = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    script = project / ".git/hooks/pre-commit"
    script.write_text(f"#!/bin/sh\nexec {sys.executable} -m {hook['entry']} {shlex.join(hook['args'])}\n")
    script.chmod(0o755)
    with pytest.raises(subprocess.CalledProcessError) as refused:
        commit(project, sql__raw=WITHOUT_PHONE)
    assert "raw.phone is removed" in refused.value.stderr
    commit(project, sql__raw=f"-- headwater: accept raw.phone: the report is retired\n{WITHOUT_PHONE}")
    assert git(project, "status", "--short") == ""
