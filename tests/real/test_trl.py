import os
import signal
import subprocess
from pathlib import Path

import pytest

from harness import BAD_DATA
from records import DOWN, edit, session, turn
from runs import LOG, QUICK, events, has_resumed, train_pipeline, wait_for_checkpoint

LOAD_ADAPTER = """
import sys
from peft import AutoPeftModelForCausalLM
model = AutoPeftModelForCausalLM.from_pretrained(sys.argv[1])
print(any(weight.any() for name, weight in model.named_parameters() if "lora_B" in name))
"""


@pytest.mark.parametrize("method", ["sft", "dpo", "orpo", "kto"])
def test_each_method_lowers_the_loss_on_the_test_side(emend, model, method):
    train_pipeline(emend, model, method=method, maxSteps=12, **QUICK)

    run = emend.report("train", "pipeline.json")

    assert run["status"] == "succeeded"
    assert any(text.startswith("Encoding shared history once") for text in events(run, "message"))
    assert run["progress"]["testLoss"] < run["progress"]["firstTestLoss"]
    assert run["artifact"] == {
        "type": "adapter",
        "uri": f"{run['dir']}/output",
        "baseModel": str(model),
        "revision": None,
    }


def test_kto_learns_from_thumbs_down_when_asked(emend, model, python):
    log = [*LOG, *(session(turn("Hello?", f"Go away {n}.", DOWN), id=f"d{n}") for n in range(9))]
    format = {"use": "kto_unpaired", "negative": True}
    options = {"maxSteps": 2, "python": str(python), "shareHistory": False}
    train_pipeline(emend, model, log, method="kto", format=format, **options)

    done = emend.run("train", "pipeline.json")

    [frozen] = emend.folder.glob(".emend/runs/*/train.jsonl")
    assert f"Training on {len(emend.rows(frozen))} rows" in done.stderr
    assert "Go away" in frozen.read_text()
    assert "since shareHistory is false" in done.stderr
    assert "vllm serve" in done.stderr
    assert "llama-server" in done.stderr


def test_a_target_that_does_not_fit_fails_the_run_by_name(emend, model):
    log = [*LOG, *(session(turn("Q", "A", edit("long " * 99)), id=f"long{n}") for n in range(3))]
    train_pipeline(emend, model, log, maxLength=200)

    error = emend.run("train", "pipeline.json", status=BAD_DATA).stderr

    assert "chat:long" in error
    assert "long long" not in error


def test_a_killed_run_resumes_and_its_adapter_loads_in_plain_peft(emend, model, python):
    train_pipeline(emend, model, maxSteps=150, saveSteps=10, **QUICK)
    run = emend.report("train", "pipeline.json", "--detach")
    wait_for_checkpoint(run)
    os.killpg(int(Path(run["dir"], "job/process").read_text().split()[0]), signal.SIGKILL)

    resumed = emend.report("train", "pipeline.json", "--resume", run["run"])

    assert has_resumed(run)
    assert events(run, "step")[-1] == 150
    loaded = subprocess.check_output([python, "-c", LOAD_ADAPTER, resumed["artifact"]["uri"]])
    assert loaded == b"True\n"
