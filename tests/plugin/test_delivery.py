"""Delivery to servers that misbehave, and the time limits beneath it."""

import contextlib
import json
import os
import threading
import time
from functools import partial
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from headwater import emit
from headwater.emit.timeouts import in_subprocess, in_thread
from headwater.store import spool
from tests.plugin.scenes import read_inbox
from tests.support.openlineage import event


@contextlib.contextmanager
def endpoint(answers):
    """Answers each job with the status that `answers` has for it, and yields the jobs that it accepted."""
    accepted = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            job = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["job"]["name"]
            if (status := answers.get(job, 200)) == 200:
                accepted.append(job)
            self.send_response(status)
            self.send_header("Location", "/login")
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", accepted
        finally:
            server.shutdown()


def configure(folder, **options):
    os.environ["HEADWATER_SPOOL"] = str(folder / "spool")
    for name, value in {"store": folder / "store", **options}.items():
        os.environ[f"AIRFLOW__HEADWATER__{name.upper()}"] = str(value)


def deliver(*jobs):
    from headwater_airflow import settings

    emit.deliver([event(job=job, headwater={}) for job in jobs], settings.destinations(), 20)


def waiting(queue):
    return [json.loads(file.read_text())["job"]["name"] for file in spool.waiting(queue)]


@pytest.mark.imports_airflow
@pytest.mark.parametrize("status", [302, 401, 503])
def test_only_success_counts_as_delivered(tmp_path, status):
    answers = {"first": status}
    with endpoint(answers) as (url, accepted):
        configure(tmp_path, url=url)
        deliver("first", "second")
        assert waiting(spool.STORE) == ["first", "second"]
        answers.clear()
        deliver("third")
    assert (accepted, waiting(spool.STORE)) == (["third", "first", "second"], [])


@pytest.mark.imports_airflow
def test_an_event_that_a_server_refuses_does_not_block_the_rest(tmp_path):
    answers = {"bad": 503}
    with endpoint(answers) as (url, accepted):
        configure(tmp_path, url=url)
        deliver("bad", "good")
        answers["bad"] = 400
        deliver("bad", "later")
    assert (accepted, waiting(spool.STORE), waiting(spool.REFUSED)) == (["later", "good"], [], ["bad", "bad"])


@pytest.mark.imports_airflow
def test_the_store_and_the_forwarding_transport_fail_apart(tmp_path):
    configure(tmp_path, forward="{not json")
    deliver("first")
    assert (len(read_inbox(tmp_path / "store")), waiting(spool.FORWARD)) == (1, ["first"])
    with endpoint({}) as (url, accepted):
        configure(tmp_path, forward=json.dumps({"type": "http", "url": url}))
        deliver("second")
    assert (accepted, len(read_inbox(tmp_path / "store"))) == (["second", "first"], 2)


@pytest.mark.imports_airflow
def test_a_broken_project_file_loses_no_event(tmp_path):
    (tmp_path / "headwater.toml").write_text("store = ")
    configure(tmp_path, store="", config=tmp_path)
    deliver("first")
    (tmp_path / "headwater.toml").write_text('store = "lineage"')
    deliver("second")
    assert {each["job"]["name"] for each in read_inbox(tmp_path / "lineage")} == {"first", "second"}


@pytest.mark.parametrize("bounded", [in_thread, in_subprocess])
def test_a_bounded_call_gives_its_result_its_error_or_up(bounded):
    assert bounded(partial(dict, rows=3), 30) == {"rows": 3}
    with pytest.raises((ZeroDivisionError, ChildProcessError), match="by zero"):
        bounded(partial(divmod, 1, 0), 30)
    with pytest.raises(TimeoutError):
        bounded(partial(time.sleep, 5), 0.05)


def test_a_process_is_given_up_even_while_it_holds_the_interpreter():
    with pytest.raises(TimeoutError):
        in_subprocess(partial(sum, range(10**13)), 0.5)
