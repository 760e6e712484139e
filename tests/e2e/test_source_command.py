"""The command source."""

import json

from harness import BAD_DATA, BAD_USAGE, SFT, ids
from records import UP, approved, long_log


def write_pipeline(emend, *argv, name="pipeline.json"):
    pipeline = {
        "sources": [{"use": "command", "argv": argv}],
        "exports": [{"use": SFT, "path": "out.jsonl"}],
    }
    emend.write(name, json.dumps(pipeline))


def test_sessions_and_journal_lines_may_be_mixed(emend):
    journal = [
        {"type": "feedback", "session": "late", "turn": "a", **UP},
        {"type": "turn", "session": "late", "id": "a", "input": "Q", "reply": "A"},
    ]
    emend.write("printed", [journal[0], approved("whole"), journal[1]])
    write_pipeline(emend, "cat", "printed")

    emend.run("export", "pipeline.json")

    assert ids(emend.rows("out.jsonl.provenance")) == ["chat:whole:1", "chat:late:a"]


def test_the_program_runs_in_the_pipelines_folder_without_a_shell(emend):
    emend.write("team/$HOME *", [approved()])
    write_pipeline(emend, "cat", "$HOME *", name="team/pipeline.json")

    assert emend.report("export", "team/pipeline.json")["sessions"] == 1


def test_the_program_runs_once_though_repeated_ids_take_two_passes(emend):
    emend.write("printed", [*long_log(), approved("s0", "Last")])
    write_pipeline(emend, "sh", "-c", "echo run >> runs; cat printed")

    emend.run("export", "pipeline.json")

    rows = emend.rows("out.jsonl")
    assert (len(rows), rows[-1]["messages"][-1]["content"]) == (3000, "Last")
    assert emend.read("runs") == b"run\n"


def test_a_program_that_fails_after_good_lines_exports_nothing(emend):
    emend.write("printed", [approved()])
    emend.write("out.jsonl", "old")
    write_pipeline(emend, "sh", "-c", "cat printed; echo connection lost >&2; exit 3")

    error = emend.run("export", "pipeline.json", status=BAD_DATA).stderr

    assert "connection lost" in error
    assert emend.read("out.jsonl") == b"old"


def test_a_torn_last_line_is_bad_input(emend):
    emend.write("printed", json.dumps(approved()) + '\n{"id": "s2", "tu')
    write_pipeline(emend, "cat", "printed")

    assert ":2: " in emend.run("export", "pipeline.json", status=BAD_DATA).stderr


def test_a_line_of_another_shape_is_named(emend):
    emend.write("printed", [approved(), {"id": "s2"}])
    write_pipeline(emend, "cat", "printed")

    error = emend.run("export", "pipeline.json", status=BAD_DATA).stderr

    assert ':2: must be a session with a list of "turns", or a journal line with a "type"' in error


def test_argv_must_name_a_program(emend):
    write_pipeline(emend)

    assert "/sources/0/argv" in emend.run("export", "pipeline.json", status=BAD_USAGE).stderr
