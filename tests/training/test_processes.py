"""Kills, restarts and several ranks."""

import shutil
import time

import pytest
from safetensors.torch import load_file
from torch.testing import assert_close

from emend_trl.checkpoints import last_whole
from host import conversations, pairs

EXACT = {"learningRate": 1e-3, "config": {"bf16": False}}


def adapter(run):
    return load_file(run.output / "adapter_model.safetensors")


def test_a_killed_run_ends_with_the_weights_of_an_unbroken_one(freeze):
    settings = EXACT | {"maxSteps": 60, "saveSteps": 5}
    run = freeze(pairs(8), **settings)
    with run.start() as process:
        deadline = time.monotonic() + 120
        while len(run.lines("loss")) < 12 and process.poll() is None:
            if time.monotonic() > deadline:
                break
            time.sleep(0.005)
        process.kill()
    whole = last_whole(run.checkpoints)
    assert whole, run.log.read_text()
    assert 10 <= whole.step < 55
    partial = run.checkpoints / f"checkpoint-{whole.step + 5}"
    shutil.copytree(whole.folder, partial, dirs_exist_ok=True)
    (partial / "whole.json").unlink()
    (partial / "optimizer.pt").write_bytes(b"torn")
    reported = len(run.lines("loss"))

    run.succeed()

    assert f"Resuming from the checkpoint at step {whole.step}." in run.values("message")
    assert run.lines("loss")[reported]["step"] == whole.step + 1
    assert [path.name for path in run.checkpoints.glob("checkpoint-*")] == ["checkpoint-55"]
    assert_close(adapter(run), adapter(freeze(pairs(8), **settings).succeed()))


@pytest.mark.parametrize(
    ("method", "tuning"), [("sft", "qlora"), ("dpo", "full"), ("orpo", "lora"), ("kto", "lora")]
)
def test_a_restart_after_the_last_step_ends_with_the_same_artifact(freeze, method, tuning):
    settings = EXACT | {"method": method, "tuning": tuning, "maxSteps": 3, "saveSteps": 1}
    run = freeze(pairs(4), pairs(2), **settings).succeed()
    (weights,) = run.output.glob("*.safetensors")
    first = load_file(weights)
    weights.unlink()

    run.succeed()

    assert [line["step"] for line in run.lines("loss")] == [1, 2, 3, 3]
    assert run.values("testLoss")[-1] == pytest.approx(run.values("testLoss")[-2])
    assert_close(load_file(weights), first)


@pytest.mark.parametrize(("method", "resumes"), [("sft", True), ("orpo", False)])
def test_two_sharing_ranks_learn_what_one_does_from_separate_rows(freeze, method, resumes):
    rows, test = conversations(5)[:12], pairs(2)
    settings = EXACT | {"method": method, "epochs": 2, "saveSteps": 4, "gradientAccumulation": 2}
    one = freeze(rows, test, batchSize=2, shareHistory=False, **settings).succeed()
    two = freeze(rows, test, batchSize=1, **settings)

    assert two.start(ranks=2).wait() == 0, two.log.read_text()

    assert "on 2 x cpu" in two.values("message")[0]
    assert two.shared()
    assert two.values("loss") == pytest.approx(one.values("loss"), abs=1e-3)
    assert two.values("testLoss") == pytest.approx(one.values("testLoss"), abs=1e-3)
    assert len(two.values("artifact")) == 1
    assert len(list(last_whole(two.checkpoints).folder.glob("rng_state_*"))) == 2
    if resumes:  # Within the second epoch.
        assert two.start(ranks=2).wait() == 0, two.log.read_text()
        assert two.values("loss")[6:] == pytest.approx(two.values("loss")[4:6])


def test_two_failing_ranks_report_one_error(freeze):
    run = freeze([])

    assert run.start(ranks=2).wait() != 0

    assert run.values("error") == [
        "there is nothing to learn from\n  the run needs a train row that fits"
    ]
