"""The check passes the models for which a tree is right, and no others."""

import numpy as np
import pytest
import torch
from transformers import AttentionInterface

from emend_trl.sharing import attention
from emend_trl.sharing.check import find_difference
from tiny_model import random_model

LONGEST = np.random.default_rng(0).integers(3, 300, 150, np.int32)
FIRST = LONGEST[:30]
REACH = 70  # Beyond the first row, and within the longest.

LONG_ROPE = {
    "rope_type": "longrope",
    "rope_theta": 1e4,
    "short_factor": [1.0] * 16,
    "long_factor": [8.0] * 16,
    "original_max_position_embeddings": REACH,
}
RIGHT = {
    "grouped keys": ("qwen3", {"num_key_value_heads": 1}),
    "a sliding window": ("mistral", {"sliding_window": REACH}),
    "capped attention in a window": ("gemma2", {"sliding_window": REACH, "head_dim": 32}),
    "sinks and experts": ("gpt_oss", {"sliding_window": REACH, "num_local_experts": 4}),
    "learned positions and dropout": ("gpt2", {"resid_pdrop": 0.5, "attn_pdrop": 0.5}),
}
WRONG = {
    "recurrent": ("mamba", {}),
    "convolutions": ("lfm2", {"layer_types": ["conv", "full_attention"]}),
    "linear attention": ("qwen3_5_text", {"layer_types": ["linear_attention", "full_attention"]}),
    "ALiBi": ("bloom", {}),
    "ALiBi in SDPA": ("falcon", {"alibi": True}),
    "positions that stretch in long rows": (
        "phi3",
        {"original_max_position_embeddings": REACH, "rope_parameters": LONG_ROPE},
    ),
}


def difference(model, bf16=False):
    backbone = model.to(torch.bfloat16 if bf16 else torch.float32).base_model.train()
    before = backbone.config._attn_implementation, torch.get_rng_state().tolist()

    found = find_difference(backbone, FIRST, LONGEST, bf16)

    assert (backbone.config._attn_implementation, torch.get_rng_state().tolist()) == before
    assert backbone.training
    assert all(weight.grad is None for weight in backbone.parameters())
    return found


@pytest.mark.parametrize("bf16", [False, True])
@pytest.mark.parametrize("kind", [*RIGHT, *WRONG])
def test_the_check_tells_each_kind_of_model(kind, bf16):
    family, fields = (RIGHT | WRONG)[kind]

    found = difference(random_model(family, **fields), bf16)

    assert (found is None) == (kind in RIGHT), found


def test_a_lost_window_is_caught_though_the_first_row_is_shorter(monkeypatch):
    monkeypatch.setattr(attention, "_additive", lambda mask, dtype: causal_like(mask))

    assert difference(random_model("llama")) is None
    assert "its states differ" in difference(random_model("mistral", sliding_window=REACH))


def causal_like(mask):
    return None if mask is None else torch.ones_like(mask).tril(mask.shape[3] - mask.shape[2])


def test_a_kernel_that_ignores_masks_is_caught(monkeypatch):
    sdpa = AttentionInterface()["sdpa"]

    def unmasked(layer, query, key, value, mask, **more):
        return sdpa(layer, query, key, value, None, **more)

    monkeypatch.setitem(AttentionInterface._global_mapping, "sdpa", unmasked)

    assert "its states differ" in difference(random_model("llama"), bf16=True)


def test_a_backward_pass_that_loses_the_history_is_caught(monkeypatch):
    pick = attention._pick
    monkeypatch.setattr(attention, "_pick", lambda states, *more: pick(states.detach(), *more))

    assert "its gradients differ" in difference(random_model("llama"), bf16=True)


def test_flash_attention_is_not_tried():
    model = random_model("llama")
    model.config._attn_implementation = "flash_attention_2"

    assert difference(model) == "its attention is flash_attention_2, which takes no tree"
