"""A source that changes at any of emend's reads gives the result of one version, or an error."""

import gzip
import os
import signal
import sqlite3

import pytest

from harness import BAD_DATA, Emend, jsonl
from injecting import STRIDE, Fault, Sweep, await_pause, finish, injected, start
from records import long_log

EXPORT = ["export", "pipeline.json", "--threads", "1"]
TWO_PASSES = [{"use": "dedupe"}]


def overwrite(path, data):
    with path.open("r+b") as file:
        file.write(data)


def with_two_words_changed(data):
    """One near its start and one near its end, but of the same size."""
    lines = data.split(b"\n")
    for n in (3, -5):
        lines[n] = lines[n].replace(b"lorem", b"LOREM", 1)
    return b"\n".join(lines)


CHANGES = {
    "overwritten": lambda path, data: overwrite(path, with_two_words_changed(data)),
    "regrown": lambda path, data: path.write_bytes(data.replace(b"lorem", b"LOREM") + data[:-1]),
    "cut": lambda path, data: os.truncate(path, data.index(b"\n", len(data) // 2) + 1),
}


def at_each_read(emend, change, every=1):
    """Gives each export that ran while `change` was made, once the file's size had been taken."""
    path, log = emend.folder / "log.jsonl", emend.folder / "calls"
    data = path.read_bytes()
    emend.run(*EXPORT, env=injected(FAULT_READS="1", FAULT_LOG=str(log)))
    expected, reads = emend.read("out.jsonl"), len(log.read_text().split())
    # All but the last few take a large file's sample.
    for at in sorted({1, *range(max(reads - 11, 1), reads + 1)})[:: -max(every, STRIDE)]:
        path.write_bytes(data)
        emend.write("out.jsonl", "old")
        process = start(emend, *EXPORT, env=Fault("pause", at, "pread").env | {"FAULT_READS": "1"})
        assert await_pause(process)
        change(path, data)
        process.send_signal(signal.SIGCONT)
        yield finish(process), expected


@pytest.mark.parametrize("curate", [[], TWO_PASSES], ids=["one pass", "two passes"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress], ids=["plain", "gzip"])
def test_a_source_that_is_appended_to_gives_the_result_of_its_first_length(emend, curate, pack):
    emend.pipeline(pack(jsonl(long_log(300))), curate=curate)

    def append(path, data):
        with path.open("ab") as file:
            file.write(pack(jsonl(long_log(2, "later")) + b'{"id": "torn'))

    for done, expected in at_each_read(emend, append):
        assert done.returncode == 0, done.errors
        assert emend.read("out.jsonl") == expected


@pytest.mark.parametrize("curate", [[], TWO_PASSES], ids=["one pass", "two passes"])
@pytest.mark.parametrize("sessions", [50, 300], ids=["one block", "three"])
@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
def test_any_other_change_is_an_error_or_gives_one_version(emend, curate, sessions, change):
    data = jsonl(long_log(sessions))
    changed = Emend(emend.folder / "changed")
    changed.pipeline(data, curate=curate)
    change(changed.folder / "log.jsonl", data)
    # A change before the first read is like one that was under way when the file was opened.
    changed.write("log.jsonl", changed.read("log.jsonl")[: len(data)])
    changed.run(*EXPORT)
    emend.pipeline(data, curate=curate)

    errors = 0
    is_slow = change is CHANGES["overwritten"] and sessions > 100  # emend waits for it to grow.
    for done, first in at_each_read(emend, change, every=5 if is_slow else 1):
        if done.returncode == 0:
            assert emend.read("out.jsonl") in (first, changed.read("out.jsonl"))
            continue
        errors += 1
        assert (done.returncode, emend.read("out.jsonl")) == (BAD_DATA, b"old")
        assert "log.jsonl: the file " in done.errors
        assert " while it was being read" in done.errors
    assert errors > 0


def test_a_change_is_noticed_when_held_records_are_read_again(emend):
    turns = [{"type": "turn", "session": each["id"], **each["turns"][0]} for each in long_log(50)]
    emend.pipeline(turns, source={"use": "journal"})

    at_last_read, _ = next(at_each_read(emend, CHANGES["overwritten"]))

    assert "log.jsonl: the file was overwritten" in at_last_read.errors


def test_a_killed_exports_temporary_files_do_not_pile_up(emend, monkeypatch):
    database = sqlite3.connect(emend.folder / "turns.db")
    database.executescript("CREATE TABLE turns(q, a); INSERT INTO turns VALUES ('Q', 'A')")
    database.close()
    emend.write("turns.db.gz", gzip.compress(emend.read("turns.db")))
    source = {"use": "mapping", "path": "turns.db.gz", "table": "turns"}
    emend.pipeline(source=source | {"fields": {"input": "q", "reply": "a"}})
    emend.write("tmp/kept", "")
    monkeypatch.setenv("TMPDIR", "tmp")

    def check(trial, succeeded, fault):
        trial.run(*EXPORT, env=injected())
        assert os.listdir(trial.folder / "tmp") == ["kept"]

    Sweep(emend, *EXPORT).each_fault(check)
