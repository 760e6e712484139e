"""TRL's trainers, fed with finished tokens so that they neither render, cut nor drop a row."""

import random
from typing import Any

import numpy as np
import trl
from datasets import Dataset
from trl.experimental import orpo
from trl.trainer import utils

from .render import Encoded, Tokens
from .run import Json
from .sharing.encoder import Sharing
from .sharing.order import ConversationOrder

IGNORED = -100

# Off the GPU, TRL computes logits for prompts and padding too, and then discards them. In this
# module the name decides only that; the choice of kernel is made in another.
utils._use_triton = lambda device: True


class Ordered(Sharing):
    order: ConversationOrder | None = None

    def _get_train_sampler(self, *args: Any) -> Any:
        return self.order or super()._get_train_sampler(*args)  # type: ignore[misc]

    def _run_epoch(self, **kwargs: Any) -> None:
        if self.order:  # The loader would not tell it when several ranks resume within an epoch.
            self.order.epoch = kwargs["epoch"]
        super()._run_epoch(**kwargs)  # type: ignore[misc]


class Prepared(Ordered):
    def _prepare_dataset(self, dataset: Any, *args: object, **kwargs: object) -> Any:
        return dataset


class Sft(Prepared, trl.SFTTrainer):
    @staticmethod
    def records(rows: list[Encoded], args: Any) -> list[Json]:
        return [_sequence(row.prompt, row.replies[True]) for row in rows]


class Dpo(Prepared, trl.DPOTrainer):
    @staticmethod
    def records(rows: list[Encoded], args: Any) -> list[Json]:
        return [
            {
                "prompt_ids": r.prompt,
                "chosen_ids": r.replies[True],
                "rejected_ids": r.replies[False],
            }
            for r in rows
        ]


class Kto(Prepared, trl.KTOTrainer):
    @staticmethod
    def records(rows: list[Encoded], args: Any) -> list[Json]:
        records: list[Json] = [
            {"prompt_ids": row.prompt, "completion_ids": reply, "label": label}
            for row in rows
            for label, reply in row.replies.items()
        ]
        random.Random(args.seed).shuffle(records)  # This trainer reads in order.
        # The KL estimate scores a mismatched reply, without gradient; the collator may cut that.
        for index, record in enumerate(records):
            record["KL_completion_ids"] = records[index - 1]["completion_ids"]
        return records


class Orpo(Ordered, orpo.ORPOTrainer):
    def __init__(self, **kwargs: Any) -> None:
        kwargs["args"].remove_unused_columns = False
        super().__init__(**kwargs)
        model = self.model.get_base_model() if kwargs["peft_config"] else self.model
        utils.add_fused_lm_head(model, outputs=("log_probs", "mean_logits"))

    @staticmethod
    def records(rows: list[Encoded], args: Any) -> list[Json]:
        return [
            {
                f"{side}_{key}": tokens
                for side, label in (("chosen", True), ("rejected", False))
                for key, tokens in _sequence(row.prompt, row.replies[label]).items()
            }
            for row in rows
        ]

    def tokenize_row(self, feature: Json, model: object = None) -> Json:
        return {
            f"{side}_attention_mask": [1] * len(feature[f"{side}_input_ids"])
            for side in ("chosen", "rejected")
        }

    def concatenated_forward(self, model: Any, batch: Json) -> tuple[Any, ...]:
        """TRL's own takes the likelihood term over the prompt too, rejected replies and all."""
        both = self.concatenated_inputs(batch, False, self.padding_value, self.accelerator.device)
        output = model(
            input_ids=both["concatenated_input_ids"],
            attention_mask=both["concatenated_attention_mask"],
            labels=both["concatenated_labels"],
            fused_lm_head=True,
        )
        sums, counts = output.log_probs.sum(1), output.label_mask.sum(1)
        likelihood_loss = -sums.chunk(2)[0].sum() / counts.chunk(2)[0].sum()
        logits = output.mean_logits.sum(1) / counts
        return *(sums / counts).chunk(2), *logits.chunk(2), likelihood_loss, output.aux_loss


METHODS: dict[str, tuple[Any, Any]] = {
    "sft": (Sft, trl.SFTConfig),
    "dpo": (Dpo, trl.DPOConfig),
    "kto": (Kto, trl.KTOConfig),
    "orpo": (Orpo, orpo.ORPOConfig),
}


def make_dataset(trainer_class: Any, rows: list[Encoded], args: Any) -> Any:
    return Dataset.from_list(trainer_class.records(rows, args)) if rows else None


def _sequence(prompt: Tokens, target: Tokens) -> Json:
    return {
        "input_ids": np.concatenate([prompt, target]),
        "labels": np.concatenate([np.full_like(prompt, IGNORED), target]),
    }
