"""Sharing history changes the time that a run takes, and nothing that it learns."""

from pathlib import Path

import pytest
import torch
import trl
from torch.optim.optimizer import register_optimizer_step_pre_hook
from torch.testing import assert_close
from transformers import AutoModelForCausalLM, AutoTokenizer
from transformers.models.llama.modeling_llama import LlamaMLP

from host import conversations, pairs
from tiny_model import build

# Two rows come twice, and some replies are a target in one row and history in the next.
ROWS = conversations(3) + conversations(1)[1:3]
TEST = conversations(1, turns=3)


def train(freeze, rows=ROWS, config=None, **options):
    """The run, and the gradients that each step hands to the optimizer."""
    steps = []

    def keep(optimizer, *_):
        weights = (weight for group in optimizer.param_groups for weight in group["params"])
        steps.append(torch.cat([weight.grad.flatten() for weight in weights]))

    # With plain descent and no clipping, no scaling can hide a wrong weight.
    config = {"bf16": False, "optim": "sgd", "max_grad_norm": 0} | (config or {})
    options = {"gradientAccumulation": 5, "learningRate": 0.05, "config": config} | options
    with register_optimizer_step_pre_hook(keep):
        return freeze(rows, TEST, **options).succeed(), steps


def assert_sharing_changes_nothing(freeze, tolerance=1e-4, **options):
    shared, gradients = train(freeze, **options)
    apart, expected = train(freeze, shareHistory=False, **options)

    assert shared.shared(), shared.sharing()
    assert apart.sharing() == "Encoding each row on its own, since shareHistory is false."
    for key in ("steps", "loss", "testLoss"):
        assert shared.values(key) == pytest.approx(apart.values(key), rel=tolerance)
    assert len(gradients) == len(shared.values("loss")) > 1
    for gradient, other in zip(gradients, expected, strict=True):
        assert (gradient - other).norm() < tolerance * other.norm()


@pytest.mark.parametrize(
    "options",
    [
        {"method": "sft"},
        {"method": "sft", "tuning": "full", "batchSize": 3, "gradientAccumulation": 2},
        {"method": "sft", "config": {"activation_checkpointing": True, "pad_to_multiple_of": 32}},
        {"method": "sft", "config": {"bf16": True}, "tolerance": 0.03},
        {"method": "sft", "config": {"label_smoothing_factor": 0.1}},
        {"method": "dpo"},
        {"method": "dpo", "tuning": "full"},
        {"method": "orpo", "batchSize": 2, "gradientAccumulation": 3},
        {"method": "kto"},
    ],
    ids=str,
)
def test_losses_and_gradients_equal_those_of_separate_rows(freeze, options):
    assert_sharing_changes_nothing(freeze, **options)


def test_a_template_that_rewrites_earlier_turns_shares_only_what_stays(freeze):
    template = (Path(trl.__file__).parent / "chat_templates/qwen3.jinja").read_text()

    assert_sharing_changes_nothing(freeze, chatTemplate=template.replace("<|im_end|>", "<|end|>"))


@pytest.mark.parametrize(
    "fields",
    [
        {"family": "gemma2", "head_dim": 32, "sliding_window": 20, "final_logit_softcapping": 0.5},
        {"family": "granite", "logits_scaling": 0.1},
    ],
    ids=str,
)
def test_the_loss_is_the_models_own_with_capped_or_scaled_logits(freeze, model, tmp_path, fields):
    folder = build(tmp_path / "model", **fields)
    plain, tokenizer = (
        AutoModelForCausalLM.from_pretrained(folder),
        AutoTokenizer.from_pretrained(model),
    )
    total = count = 0
    for row in TEST:
        prompt = tokenizer.apply_chat_template(row["prompt"], add_generation_prompt=True)
        ids = torch.tensor([tokenizer.apply_chat_template(row["prompt"] + row["chosen"]).input_ids])
        labels = ids.clone()
        labels[0, : len(prompt.input_ids)] = -100
        total += plain(ids, labels=labels, num_items_in_batch=1).loss.item()
        count += (labels != -100).sum().item()

    run = freeze(TEST, model=folder, gradientAccumulation=3, config={"bf16": False}).succeed()

    assert run.shared(), run.sharing()
    assert run.values("loss") == [pytest.approx(total / count, abs=1e-5)]


@pytest.fixture
def passes(monkeypatch):
    """The tokens in each training pass through each layer."""
    lengths, forward = [], LlamaMLP.forward

    def counting(layer, states):
        if layer.training:
            lengths.append(states.shape[0] * states.shape[1])
        return forward(layer, states)

    monkeypatch.setattr(LlamaMLP, "forward", counting)
    return lengths


@pytest.mark.parametrize("method", ["sft", "dpo"])
def test_half_the_tokens_are_encoded_in_passes_no_longer_than_before(freeze, passes, method):
    options = {"method": method, "gradientAccumulation": 8}
    freeze(conversations(6, turns=6), shareHistory=False, **options).succeed()
    apart = passes.copy()
    passes.clear()

    freeze(conversations(6, turns=6), **options).succeed()

    assert sum(passes) < 0.6 * sum(apart)
    assert max(passes) <= max(apart)


def test_a_run_resumes_with_the_same_losses_in_a_later_epoch_with_dropout(freeze, tmp_path):
    noisy = build(tmp_path / "noisy", attention_dropout=0.5)
    run, _ = train(freeze, model=noisy, epochs=2, saveSteps=3)

    run.succeed()

    assert run.shared(), run.sharing()
    assert [line["step"] for line in run.lines("loss")] == [1, 2, 3, 4, 4]
    assert_close(run.values("loss")[-1], run.values("loss")[-2], rtol=0, atol=0)


@pytest.mark.parametrize(
    ("fields", "config", "reason"),
    [
        (
            {"family": "lfm2", "layer_types": ["conv", "full_attention"]},
            {},
            "this model cannot share history: its states differ by ",
        ),
        (
            {"family": "mixtral", "num_local_experts": 2},
            {},
            "the loss that balances this model's experts counts each row's history.",
        ),
        ({}, {"neftune_noise_alpha": 5}, "config sets neftune_noise_alpha."),
    ],
)
def test_a_run_that_cannot_share_says_why_and_trains(freeze, tmp_path, fields, config, reason):
    options = {"model": build(tmp_path / "model", **fields), "tuning": "full", "config": config}

    run = freeze(pairs(2), **options).succeed()

    assert run.sharing().startswith(f"Encoding each row on its own, since {reason}")
    assert run.values("loss") == freeze(pairs(2), shareHistory=False, **options).succeed().values(
        "loss"
    )
