"""What a frozen run holds, and that it stays as it was."""

import hashlib
import json
import stat

import pytest

from harness import ALPACA, BAD_USAGE, DPO, EVAL, SFT, ids
from hosted.training import ALL_TRAIN, FROZEN, SPLIT, corrected, script
from records import DOWN, EXAMPLES, UP, approved, example, session, text, turn

pytest_plugins = ["hosted.fixtures"]

LEAVES_A_MARK = script("open('started', 'w').close()")


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def test_the_manifest_describes_the_run(local):
    run = local.freeze()

    manifest = run.manifest
    expected = {
        "version": 1,
        "id": run.report["run"],
        "model": "base",
        "method": "sft",
        "tuning": "lora",
        "format": SFT,
    }
    assert {key: manifest[key] for key in expected} == expected
    assert {"id": "support", "schema": "chat"}.items() <= manifest["dataset"].items()
    assert SPLIT.items() <= manifest["split"].items()
    assert manifest["trainer"]["use"] == "command"
    assert manifest["trainer"]["version"]
    assert manifest["trainer"]["options"]["argv"] == local.trainer["argv"]
    assert run.folder == local.emend.folder / ".emend/runs" / manifest["id"]


def test_a_dry_run_starts_nothing(local):
    run = local.freeze(**LEAVES_A_MARK)

    assert (run.report["status"], run.report["artifact"], run.status) == ("frozen", None, "frozen")
    assert json.loads(run.read("status.json"))["version"] == 1
    assert not (local.emend.folder / "started").exists()
    assert not (local.emend.folder / "out.jsonl").exists()


def test_frozen_files_are_read_only_private_and_ignored_by_git(local):
    run = local.freeze()

    assert {mode(run.folder / name) for name in [*FROZEN, "manifest.json"]} == {0o400}
    assert mode(local.emend.folder / ".emend") == 0o700
    assert "*" in local.emend.read(".emend/.gitignore").decode().splitlines()


def test_the_manifest_has_the_size_and_hash_of_each_file(local):
    run = local.freeze()

    found = {file["name"]: (file["size"], file["sha256"]) for file in run.manifest["files"]}

    data = {name: run.read(name) for name in FROZEN}
    assert found == {name: (len(d), hashlib.sha256(d).hexdigest()) for name, d in data.items()}
    for side in ["train", "test"]:
        assert run.manifest["datasets"][side]["sha256"] == found[f"{side}.jsonl"][1]


@pytest.mark.parametrize(
    ("train", "format", "options"),
    [
        ({}, SFT, {}),
        ({"method": "dpo"}, DPO, {}),
        ({"method": "orpo"}, DPO, {}),
        ({"method": "kto"}, DPO, {}),
        ({"method": "kto", "format": "kto_unpaired"}, "kto_unpaired", {}),
        ({"format": ALPACA}, ALPACA, {}),
        ({"format": {"use": SFT, "weights": False}}, SFT, {"weights": False}),
        ({"format": {"use": SFT, "set": "preference"}}, SFT, {"set": "preference"}),
    ],
    ids=str,
)
def test_each_side_is_what_an_export_writes(emend, local, train, format, options):
    run = local.freeze([*corrected(), *map(approved, range(10))], **train)

    assert run.manifest["format"] == format
    for side in ["train", "test"]:
        export = emend.export(None, format, split=SPLIT, options={"split": side, **options})
        dataset = run.manifest["datasets"][side]
        assert run.read(f"{side}.jsonl") == export.data != b""
        assert run.read(f"{side}.jsonl.provenance") == emend.read("out.jsonl.provenance")
        assert (dataset["rows"], dataset["fingerprint"]) == (len(export.rows), export.fingerprint)
        assert dataset["exampleIds"] == list(dict.fromkeys(ids(emend.rows("out.jsonl.provenance"))))


def test_each_side_lists_its_sessions_once(local):
    log = [session(turn("Q", "A", UP), turn("R", "B", UP), id=f"s:{n}") for n in range(20)]

    run = local.freeze(log)

    for side in ["train", "test"]:
        sessions = {row["metadata"]["sessionId"] for row in run.rows(f"{side}.jsonl.provenance")}
        assert sorted(run.manifest["datasets"][side]["sessionIds"]) == sorted(sessions) != []


def test_held_out_sessions_are_nowhere_in_the_run(emend, local):
    log = [approved(f"id-{n:02}", f"reply-{n:02}") for n in range(40)]
    run = local.freeze(log)
    options = {"set": "conversation", "split": "heldout"}
    heldout = emend.export(None, EVAL, split=SPLIT, options=options).rows

    frozen = b"".join(emend.files(run.folder).values()).decode()

    assert len(heldout) == 40 - len(run.ids()) - len(run.ids("test")) > 0
    for case in heldout:
        assert case["metadata"]["sessionId"] not in frozen
        assert case["expectedOutput"]["message"]["content"] not in frozen


def test_later_edits_to_the_log_and_the_pipeline_change_nothing(local):
    run = local.freeze()
    before = {name: run.read(name) for name in [*FROZEN, "manifest.json"]}
    local.pipeline("not even JSON", model="other", **script("raise SystemExit(9)"))

    resumed = local.train("--resume", run.id)

    assert (resumed.status, resumed.report["artifact"]["baseModel"]) == ("succeeded", "base")
    assert {name: run.read(name) for name in before} == before


def test_set_overrides_a_key_of_the_pipeline(local):
    local.pipeline()

    assert local.train("--dry-run", "--set", "train.model=other").manifest["model"] == "other"


def test_examples_that_the_format_refuses_are_named_and_counted(local):
    log = [example("fits"), example("no-chat", input=text("Q")), example("fits-too")]

    run = local.freeze(log, source=EXAMPLES, split=ALL_TRAIN)

    assert run.ids() == ["fits", "fits-too"]
    assert run.manifest["datasets"]["train"]["refused"] == 1
    assert run.manifest["sampling"]["candidateCount"] == 2
    assert "no-chat" in run.stderr
    assert "input must be chat" in run.stderr


def test_a_first_run_is_told_that_a_baseline_should_come_first(local):
    assert "baseline" in local.freeze().stderr


@pytest.mark.parametrize("name", FROZEN)
@pytest.mark.parametrize("change", ["altered", "removed"])
def test_a_file_that_no_longer_matches_its_hash_stops_the_run(local, name, change):
    run = local.freeze(**LEAVES_A_MARK)
    data = run.read(name)
    (run.folder / name).unlink()
    if change == "altered":
        (run.folder / name).write_bytes(data.swapcase())

    assert name in local.error("--resume", run.id)
    assert not (local.emend.folder / "started").exists()


@pytest.mark.parametrize(
    ("pipeline", "named"),
    [
        ({"split": None}, "split"),
        ({"method": "ppo"}, "method"),
        ({"tuning": "half"}, "tuning"),
        ({"format": "openai_chat"}, SFT),
        ({"use": "comand"}, '"command"'),
        ({"argv": []}, "argv"),
        ({"sample": {"limit": 0}}, "limit"),
        ({"sample": {"limit": 5, "by": "user"}}, "by"),
        ({"sample": {"limt": 5}}, '"limit"'),
    ],
    ids=str,
)
def test_a_bad_pipeline_is_refused_before_freezing(local, pipeline, named):
    local.pipeline(**pipeline)

    assert named in local.error(status=BAD_USAGE)
    assert local.emend.files(".emend/runs") == {}


def test_a_model_is_required(local):
    del local.trainer["model"]
    local.pipeline()

    assert "model" in local.error(status=BAD_USAGE)


def test_a_train_section_is_required(emend, local):
    emend.pipeline(corrected(), split=SPLIT)

    assert '"train"' in local.error(status=BAD_USAGE)


@pytest.mark.parametrize(
    "pipeline",
    [
        {"log": []},
        {"log": [session(turn("Q", "A", DOWN))]},
        {"log": [approved()], "method": "dpo"},
        {"log": [example(input=text("Q"))], "source": EXAMPLES},
        {"split": {"test": 0.5, "heldout": 0.5}},
    ],
    ids=["empty", "unapproved", "no-pairs", "all-refused", "no-train-side"],
)
@pytest.mark.parametrize("arguments", [[], ["--dry-run"]], ids=["train", "dry-run"])
def test_a_run_with_nothing_to_learn_from_fails(local, pipeline, arguments):
    local.pipeline(**{"split": ALL_TRAIN, **pipeline, **LEAVES_A_MARK})

    assert local.error(*arguments)
    assert not (local.emend.folder / "started").exists()
    assert local.listed() == []


def test_bad_input_leaves_no_run_behind(local):
    local.pipeline([*corrected(), {"turns": []}])

    assert "log.jsonl:31" in local.error()
    assert local.emend.files(".emend/runs") == {}
