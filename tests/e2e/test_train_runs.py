"""`emend runs`, and how a run is named on the command line."""

import re

import pytest

from harness import BAD_USAGE
from hosted.training import WRITES_ADAPTER, script

pytest_plugins = ["hosted.fixtures"]


def test_a_new_pipeline_has_no_runs_and_listing_makes_no_state(local):
    local.pipeline()

    assert local.listed() == []
    assert not (local.emend.folder / ".emend").exists()


def test_a_run_is_listed_with_its_settings_and_its_result(local):
    local.pipeline(method="dpo")
    run = local.train()

    (listed,) = local.listed()

    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z", listed["createdAt"])
    settings = {"trainer": "command", "model": "base", "method": "dpo", "rows": len(run.ids())}
    expected = {**run.report, **settings, "error": None}
    assert {key: listed[key] for key in expected} == expected


def test_runs_are_listed_oldest_first_however_quickly_they_follow(local):
    made = [local.freeze().id for _ in range(8)]

    assert [run["run"] for run in local.listed()] == made
    assert [run["run"] for run in local.listed("latest")] == made[-1:]
    assert [run["run"] for run in local.listed(made[2])] == [made[2]]


def test_the_table_has_a_line_for_each_run(local):
    frozen = local.freeze()
    succeeded = local.train()
    local.pipeline(**script("raise SystemExit(1)"))
    failed = local.train(status=1)

    table = local.command("runs").stdout

    for run, status in [(frozen, "frozen"), (succeeded, "succeeded"), (failed, "failed")]:
        assert re.search(f"{run.id}.*{status}", table)


def test_log_prints_what_the_trainer_wrote(local):
    local.pipeline(**script("print('epoch 1 of 1')" + WRITES_ADAPTER))
    run = local.train()

    printed = local.command("runs", run.id, "--log").stdout

    assert printed == run.log
    assert "epoch 1 of 1\n" in printed


def test_a_damaged_run_does_not_hide_the_others(local):
    damaged, whole = local.freeze(), local.freeze()
    (damaged.folder / "manifest.json").unlink()
    (damaged.folder / "manifest.json").write_text("{")

    done = local.command("runs")

    assert whole.id in done.stdout
    assert damaged.id in done.stdout + done.stderr


def test_a_frozen_run_can_be_canceled(local):
    run = local.freeze()

    assert local.train("--cancel", run.id).status == "canceled"


@pytest.mark.parametrize("command", [["runs"], ["train", "--resume"], ["train", "--cancel"]])
@pytest.mark.parametrize("name", ["latest", "no-such-run", "../.."])
def test_naming_a_run_that_does_not_exist_is_bad_usage(local, command, name):
    local.pipeline()

    assert "run" in local.command(*command, name, status=BAD_USAGE).stderr


@pytest.mark.parametrize(
    "flags",
    [
        ["--resume", "latest", "--cancel", "latest"],
        ["--dry-run", "--resume", "latest"],
        ["--dry-run", "--cancel", "latest"],
    ],
    ids=" ".join,
)
def test_flags_that_contradict_each_other_are_refused(local, flags):
    run = local.freeze()

    assert flags[0] in local.error(*flags, status=BAD_USAGE)
    assert run.status == "frozen"
