"""`headwater serve` and `headwater token`."""

import contextlib
import os
import signal
import socket
import subprocess
import sys
from pathlib import Path

import httpx
import pytest

from tests.support.api import client_for
from tests.support.cli import cli


@contextlib.contextmanager
def served(store, **environment):
    """Gives the lines that the command printed."""
    command = [sys.executable, "-m", "headwater", "serve", "--port", "0", "--store", store.location]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(command, env=os.environ | environment, **pipes) as server:
        try:
            lines = []
            while (line := server.stdout.readline()) and "Ctrl+C" not in line:
                lines.append(line)
            yield lines
        finally:
            server.send_signal(signal.SIGINT)
        assert (server.communicate(timeout=30)[0], server.returncode) == ("", 0)


def test_serve_prints_a_link_that_signs_in_and_sees_new_versions(store, tmp_path):
    with served(store) as lines, httpx.Client(trust_env=False) as browser:
        link = lines[1].split()[1]
        url = link.partition("?token=hw_")[0]
        assert url.startswith("http://127.0.0.1:")
        assert browser.get(f"{url}api/v1/lineage/assets").status_code == 401
        assert browser.get(link, follow_redirects=True).url == url
        assert browser.get(f"{url}api/v1/lineage/assets").json()["count"] == 0
        (tmp_path / "b.sql").write_text("CREATE TABLE b AS SELECT x FROM a")
        store.build(tmp_path / "b.sql")
        assert browser.get(f"{url}api/v1/lineage/assets").json()["count"] == 2


def test_serve_takes_a_token_from_the_environment_and_never_prints_it(store):
    with served(store, HEADWATER_TOKEN="example token\n") as lines:
        assert "example token" not in "".join(lines)
        url, headers = lines[1].split()[1], {"Authorization": "Bearer example token"}
        assert httpx.get(f"{url}api/v1/me", headers=headers, trust_env=False).is_success


def test_a_taken_port_and_a_wrong_setting_are_named(store, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = cli("serve", "--port", taken.getsockname()[1], "--store", store.location)
    assert (done.code, "--port" in done.err) == (2, True)
    (tmp_path / "headwater.toml").write_text("[server]\nprot = 1")
    done = cli("serve", "--config", tmp_path)
    assert (done.code, "server.prot" in done.err) == (2, True)


def test_a_token_is_shown_once_stored_hashed_listed_and_revoked(store):
    def token(*arguments):
        return cli("token", *arguments, "--store", store.location)

    secret = token("create", "workers", "--scope", "events.write, Runs.Read", "--expires", "90d").out.strip()
    assert client_for(store, secret).get("/api/v1/me").json()["scopes"] == ["events.write", "runs.read"]
    assert all(each.endswith(".read") for each in token("create", "bi", "--json").json["scopes"])

    listed = token("list", "--json").json
    assert [(each["name"], bool(each["expires"])) for each in listed] == [("workers", True), ("bi", False)]
    stored = "".join(file.read_text() for file in Path(store.location).rglob("*.json"))
    assert ("workers" in stored, secret[3:] in stored + token("list").out) == (True, False)

    assert "already called" in token("create", "workers").err
    assert token("revoke", "workers").code == 0
    assert client_for(store, secret).get("/api/v1/me").status_code == 401
    assert [each["name"] for each in token("list", "--json").json] == ["bi"]


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["create", "a", "--scope", "write"], "no scope 'write'. Use lineage.read"),
        (["create", "a", "--scope", ""], "is no scope"),
        (["create", "a", "--expires", "0"], "--expires"),
        (["create", "a", "--expires", "soon"], "not a duration"),
        (["create", "a\x1b[2J"], "cannot name a token"),
        (["revoke", "nobody"], "No token is called 'nobody'"),
    ],
)
def test_a_wrong_token_command_says_why(store, arguments, said):
    done = cli("token", *arguments, "--store", store.location)
    assert (done.code, said in done.err) == (2, True), done.err
