"""Turns sharing on for a run where it changes nothing but the time, and says which way it went."""

from typing import Any

import numpy as np
from peft import PeftModel

from ..render import Encoded, Tokens
from ..run import Run
from .check import find_difference
from .encoder import SharedEncoder

# These depend on a row's length, change the model after the check, or need a pass for each batch.
UNSHARED_FIELDS = (
    "neftune_noise_alpha",
    "torch_compile",
    "use_liger_kernel",
    "activation_offloading",
    "ddp_static_graph",
)


def share_history(run: Run, trainer: Any, first: Encoded, rows: list[Encoded]) -> str:
    """`rows` are all that the trainer will see, and `first` is the one that it begins with."""
    models = (trainer.model, getattr(trainer, "ref_model", None))
    backbones = [_backbone(model) for model in models if model is not None]
    longest = _sequence(max(rows, key=lambda row: row.length))
    if reason := _setting_against(run, trainer):
        return f"Encoding each row on its own, since {reason}."
    # A reference model is a copy of the one that is checked.
    if reason := find_difference(backbones[0], _sequence(first), longest, trainer.args.bf16):
        return f"Encoding each row on its own, since this model cannot share history: {reason}."
    # No more than the padded batch with the longest row would hold anyway.
    sequences_in_batch = trainer.args.train_batch_size * (2 if run.method in ("dpo", "orpo") else 1)
    budget = sequences_in_batch * len(longest)
    trainer.encoder = SharedEncoder(budget)
    for backbone in backbones:
        trainer.encoder.take_over(backbone)
    return (
        f"Encoding shared history once, in passes of up to {budget} tokens:"
        " a check found it equal to separate rows."
    )


def _setting_against(run: Run, trainer: Any) -> str | None:
    if not run.options["shareHistory"]:
        return "shareHistory is false"
    if trainer.aux_loss_enabled:
        return "the loss that balances this model's experts counts each row's history"
    fields = (field for field in UNSHARED_FIELDS if getattr(trainer.args, field, None))
    return next((f"config sets {field}" for field in fields), None)


def _backbone(model: Any) -> Any:
    return (model.get_base_model() if isinstance(model, PeftModel) else model).base_model


def _sequence(row: Encoded) -> Tokens:
    return np.concatenate([row.prompt, max(row.replies.values(), key=len)])
