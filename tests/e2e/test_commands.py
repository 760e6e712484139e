"""The command line: export, validate, init and plugin."""

import shutil
from pathlib import Path

import pytest

from harness import BAD_USAGE, DPO, FORMATS, SFT, jsonl
from records import UP, approved, edit, example, session, turn

LOG = [session(turn("Q", "A", UP), turn("Q", "A", edit("B")), turn("Q", "A"))]
OASST = [
    {"message_id": "q", "message_tree_id": "q", "parent_id": None, "role": "prompter", "text": "Q"},
    {"message_id": "a", "message_tree_id": "q", "parent_id": "q", "role": "assistant", "text": "A"},
]


def test_from_and_to_need_no_pipeline(emend):
    emend.write("a:b.jsonl", LOG)

    report = emend.report(
        "export", "--from", "sessions:a:b.jsonl", "--to", f"{SFT}:sft", "--to", f"{DPO}:dpo"
    )

    assert (report["sessions"], report["turns"], report["leftOut"]) == (1, 3, {"no_feedback": 1})
    assert [
        (Path(e["path"]).name, e["format"], e["set"], e["split"], e["rows"])
        for e in report["exports"]
    ] == [("sft", SFT, "conversation", "all", 2), ("dpo", DPO, "preference", "all", 1)]
    assert emend.read("sft") == emend.export(LOG).data


def test_from_reads_standard_input(emend):
    emend.run("export", "--from", "sessions:-", "--to", f"{SFT}:sft", stdin=jsonl(LOG))

    assert len(emend.rows("sft")) == 2


def test_export_closes_with_what_went_where_and_what_was_left_out(emend):
    emend.pipeline(LOG)

    done = emend.run("export", "pipeline.json")

    assert "out.jsonl" in done.stdout
    assert "no feedback" in done.stdout.replace("_", " ")
    assert "\r" not in done.stderr, "progress is drawn only on a terminal"


def test_an_export_without_rows_says_what_to_change(emend):
    emend.pipeline([session(turn("Q", "A"))])

    done = emend.run("export", "pipeline.json")

    assert "include" in done.stdout + done.stderr


def test_export_leaves_its_source_alone(emend):
    emend.export(LOG)

    assert emend.read("log.jsonl") == jsonl(LOG)


@pytest.mark.parametrize(
    "arguments",
    [
        "exprot",
        "export",
        "export absent.json",
        "export pipeline.json --fast",
        "export pipeline.json --threads many",
        "export pipeline.json --threads -1",
        "export --from sessions:log.jsonl",
        f"export --to {SFT}:out",
        f"export --from log.jsonl --to {SFT}:out",
        f"export --from sessions:absent.jsonl --to {SFT}:out",
        "export --from sessions:log.jsonl --to parchment:out",
        "explain pipeline.json",
        "plugin show parchment",
        "init absent.jsonl",
    ],
)
def test_bad_usage_exits_with_2_and_prints_only_to_standard_error(emend, arguments):
    emend.pipeline(LOG)

    done = emend.run(*arguments.split(), status=BAD_USAGE)

    assert done.stderr.startswith("emend: ")
    assert done.stdout == ""


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ([], ["export", "summary", "explain", "init", "validate", "plugin"]),
        (["export"], ["--from", "--to", "--threads", "--set", "--json"]),
        (["summary"], ["PIPELINE", "--json"]),
        (["explain"], ["PIPELINE", "ID"]),
        (["init"], ["FILE"]),
        (["validate"], ["PIPELINE"]),
        (["plugin"], ["list", "show"]),
    ],
)
def test_help_names_what_a_command_takes(emend, command, words):
    text = emend.run(*command, "--help").stdout

    assert [word for word in words if word not in text] == []


@pytest.mark.parametrize("command", [["validate"], ["summary"], ["explain", "s"]], ids=str)
def test_only_export_writes_files(emend, command):
    emend.pipeline(LOG)
    before = emend.files()

    emend.run(command[0], "pipeline.json", *command[1:])

    assert emend.files() == before


def test_init_alone_gives_a_pipeline_that_exports_at_once(emend):
    emend.run("init")

    assert b"//" in emend.read("pipeline.json")
    assert sum(export["rows"] for export in emend.report("export", "pipeline.json")["exports"]) > 0


@pytest.mark.parametrize(
    ("records", "source", "counted"),
    [
        (LOG, "sessions", "sessions"),
        ([example()], "examples", "examples"),
        (OASST, "oasst", "sessions"),
    ],
)
def test_init_recognises_the_kind_of_file(emend, records, source, counted):
    emend.write('my "data".jsonl', records)

    emend.run("init", 'my "data".jsonl')

    assert f'"use": "{source}"'.encode() in emend.read("pipeline.json")
    assert emend.report("export", "pipeline.json")[counted] == 1


def test_init_never_overwrites_a_pipeline(emend):
    emend.write("pipeline.json", "mine")

    emend.run("init", status=BAD_USAGE)

    assert emend.files() == {"pipeline.json": b"mine"}


def test_init_never_overwrites_a_log(emend):
    emend.write("sessions.jsonl", [approved("mine")])

    emend.run("init")

    assert emend.rows("sessions.jsonl") == [approved("mine")]


def test_plugin_list_names_each_bundled_plugin_with_its_role_and_file(emend):
    plugins = emend.report("plugin", "list")

    bundled = {
        ("source", "sessions"),
        ("source", "examples"),
        ("source", "oasst"),
        ("policy", "feedback"),
        *(("format", name) for name in FORMATS),
    }
    assert bundled <= {(plugin["role"], plugin["name"]) for plugin in plugins}
    assert all(Path(plugin["path"]).is_file() for plugin in plugins)


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("feedback", ["policy", "include", "negative", "positive"]),
        (SFT, ["format", "weights", "learnSteps", "alternate", "reasoning"]),
    ],
)
def test_plugin_show_gives_the_role_and_the_options(emend, name, words):
    text = emend.run("plugin", "show", name).stdout

    assert [word for word in words if word not in text] == []


def test_plugins_never_load_from_the_working_folder(emend, monkeypatch):
    plugins = emend.report("plugin", "list")
    (emend.folder / "plugins").mkdir()
    for folder in (emend.folder, emend.folder / "plugins"):
        shutil.copy(plugins[0]["path"], folder)
    monkeypatch.setenv("EMEND_PLUGIN_PATH", ":")  # In PATH, an empty entry is the working folder.

    assert emend.report("plugin", "list") == plugins
