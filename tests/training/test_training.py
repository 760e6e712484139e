"""Each method trains, and bad settings say what to change."""

import json
import shlex
import shutil

import pytest
import torch
from huggingface_hub import constants
from peft import AutoPeftModelForCausalLM
from transformers import AutoModelForCausalLM, AutoTokenizer

from host import pairs
from tiny_model import TEMPLATE, build


@pytest.mark.parametrize("tuning", ["lora", "qlora", "full"])
@pytest.mark.parametrize("method", ["sft", "dpo", "orpo", "kto"])
def test_the_test_loss_falls_and_the_artifact_loads(freeze, model, method, tuning):
    rows = pairs(10)
    run = freeze(rows[:8], rows[8:], method=method, tuning=tuning, learningRate=2e-3, maxSteps=6)

    run.succeed()

    assert run.shared(), run.sharing()
    assert [(line["step"], line["steps"]) for line in run.lines("loss")] == [
        (step, 6) for step in range(1, 7)
    ]
    before, after = run.lines("testLoss")
    assert (before["step"], after["step"]) == (0, 6)
    assert after["testLoss"] < before["testLoss"] - 0.02
    kind = "model" if tuning == "full" else "adapter"
    assert run.values("artifact") == [{"type": kind, "baseModel": str(model), "revision": None}]
    auto = AutoModelForCausalLM if tuning == "full" else AutoPeftModelForCausalLM
    tuned, base = auto.from_pretrained(run.output), AutoModelForCausalLM.from_pretrained(model)
    inputs = AutoTokenizer.from_pretrained(run.output).apply_chat_template(
        rows[0]["prompt"], add_generation_prompt=True, return_tensors="pt"
    )
    assert not torch.allclose(tuned(**inputs).logits, base(**inputs).logits, atol=1e-2)
    assert tuned.config.use_cache


def test_a_loss_that_is_not_finite_fails_the_run_and_is_never_saved(freeze):
    run = freeze(pairs(4), tuning="full", learningRate=1e30, saveSteps=1)

    assert " is not finite at step 2\n  lower learningRate" in run.failure()
    assert [path.name for path in run.checkpoints.glob("checkpoint-*")] == ["checkpoint-1"]


def test_a_hub_model_is_held_to_its_commit_when_the_branch_moves(
    freeze, model, tmp_path, monkeypatch
):
    cached = tmp_path / "hub/models--tests--tiny"
    first, second = "a" * 40, "b" * 40
    for commit in (first, second):
        shutil.copytree(model, cached / "snapshots" / commit)
    (cached / "refs").mkdir()
    (cached / "refs/main").write_text(first)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(cached.parent))
    run = freeze(pairs(2), model="tests/tiny", saveSteps=1).succeed()
    (cached / "refs/main").write_text(second)

    run.succeed()

    assert [artifact["revision"] for artifact in run.values("artifact")] == [first, first]
    assert json.loads((run.output / "adapter_config.json").read_text())["revision"] == first


def test_a_model_without_a_template_needs_one_and_is_served_with_it(freeze, tmp_path):
    plain = build(tmp_path / "plain", template=None)
    assert "has no chat template\n  set chatTemplate" in freeze(pairs(1), model=plain).failure()

    run = freeze(pairs(1), model=plain, chatTemplate=TEMPLATE, loraRank=4).succeed()

    template = run.output / "chat_template.jinja"
    assert template.read_text() == TEMPLATE
    assert shlex.split(run.values("message")[-1].splitlines()[1]) == [
        *("vllm", "serve", str(plain), "--enable-lora", "--lora-modules", f"r1={run.output}"),
        *("--max-lora-rank", "8", "--chat-template", str(template)),
    ]


def test_a_model_that_needs_its_own_code_is_refused(freeze, tmp_path):
    custom = tmp_path / "custom"
    custom.mkdir()
    config = {"model_type": "custom", "auto_map": {"AutoConfig": "code.Config"}}
    (custom / "config.json").write_text(json.dumps(config))
    (custom / "code.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")

    assert "need their own code are not supported" in freeze(pairs(1), model=custom).failure()
    assert not (tmp_path / "ran").exists()


def test_config_fields_reach_trl(freeze):
    run = freeze(pairs(1), method="dpo", config={"loss_type": ["hinge"]}).succeed()

    assert run.values("loss") == [pytest.approx(1)]


def test_activation_checkpointing_as_on_a_gpu_gives_the_same_losses(freeze):
    plain = freeze(pairs(3), method="orpo", learningRate=1e-2).succeed()
    config = {"activation_checkpointing": True}

    saving = freeze(pairs(3), method="orpo", learningRate=1e-2, config=config).succeed()

    assert saving.values("loss") == pytest.approx(plain.values("loss"))


@pytest.mark.parametrize(
    ("settings", "error"),
    [
        (
            {"config": {"packing": True}},
            'config: "packing" is refused, since the driver decides which rows and tokens are'
            " trained on\n  remove it",
        ),
        (
            {"config": {"max_length": 8}},
            'config: "max_length" has an option of its own\n  set maxLength instead',
        ),
        (
            {"config": {"weight_dekay": 1}},
            'config: TRL has no field "weight_dekay" for this method\n'
            '  did you mean "weight_decay"?',
        ),
        (
            {"method": "kto", "batchSize": 1},
            "kto compares the rows of a batch\n  set batchSize to 2 or more",
        ),
        ({"maxLength": 9999}, "maxLength is 9999\n  lower it to the model's 2048 positions"),
    ],
)
def test_a_bad_setting_says_what_to_change(freeze, settings, error):
    assert freeze(pairs(2), **settings).failure() == error
