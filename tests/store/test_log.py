import gzip
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from headwater.model.errors import DamagedStoreError
from headwater.store.files import open_files
from headwater.store.log import Log


def test_concurrent_writers_each_build_on_the_last_entry(location):
    def count_up(_):
        Log(open_files(location), "log").append(lambda entries: {"n": entries[-1]["n"] + 1 if entries else 1})

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(count_up, range(12)))
    assert [entry["n"] for entry in Log(open_files(location), "log").read()] == list(range(1, 13))


def filled(folder, count=3, padding=""):
    log = Log(open_files(folder), "log")
    for number in range(count):
        log.append(lambda _, number=number: {"said": f"entry {number}{padding}"})
    return log.read()


@pytest.mark.parametrize("padding", ["", " " * 30_000])
@pytest.mark.parametrize("damage", ["missing", "cut", "altered"])
def test_any_one_damaged_file_loses_no_entry(tmp_path, damage, padding):
    entries = filled(tmp_path, 4, padding)
    for path in [each for each in tmp_path.rglob("*") if each.is_file()]:
        data = path.read_bytes()
        path.write_bytes(data[:-9] if damage == "cut" else data[:12] + bytes([data[12] ^ 1]) + data[13:])
        if damage == "missing":
            path.unlink()
        assert Log(open_files(tmp_path), "log").read() == entries, path
        path.write_bytes(data)


@pytest.mark.parametrize("order", [("log", "copies"), ("copies", "log")])
def test_mending_restores_either_side_from_the_other(tmp_path, order):
    entries = filled(tmp_path)
    for folder in order:
        shutil.rmtree(tmp_path / folder)
        Log(open_files(tmp_path), "log").mend()
    assert Log(open_files(tmp_path), "log").read() == entries


def test_a_lost_last_entry_is_not_written_over(tmp_path):
    early = Log(open_files(tmp_path), "log")
    early.read()
    entries = filled(tmp_path)
    (tmp_path / "log/0000000003.json").unlink()
    assert early.append(lambda _: {})["number"] == 4
    assert Log(open_files(tmp_path), "log").read()[:3] == entries


def test_a_gap_that_no_copy_fills_is_reported(tmp_path):
    filled(tmp_path)
    shutil.rmtree(tmp_path / "copies")
    (tmp_path / "log/0000000002.json").unlink()
    with pytest.raises(DamagedStoreError, match="0000000002"):
        Log(open_files(tmp_path), "log").read()


@pytest.mark.parametrize("padding", ["", " " * 30_000])
def test_a_writer_that_read_before_a_redaction_does_not_bring_its_text_back(tmp_path, padding):
    filled(tmp_path, 3, padding)
    files = open_files(tmp_path)

    def redact_meanwhile(_):
        Log(files, "log").rewrite(lambda entry: entry | {"said": entry["said"].replace("entry 1", "***")})
        return {"said": "later"}

    Log(files, "log").append(redact_meanwhile)
    said = [entry["said"].strip() for entry in Log(files, "log").read()]
    assert said == ["entry 0", "***", "entry 2", "later"]
    assert not [each for each in tmp_path.rglob("*.gz") if b"entry 1" in gzip.decompress(each.read_bytes())]
