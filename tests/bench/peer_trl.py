#!/usr/bin/env python3
"""Train a frozen run with TRL as it comes, and print the seconds and losses as JSON.

It runs in the driver's environment. The driver only supplies the rendered text, the order of the
rows and the hyperparameters, so that both sides learn the same tokens in the same steps.
On a CPU, one unpadded row a batch is as fast as TRL's packing, and faster than its other ways.
"""

import argparse
import json
import time
from pathlib import Path
from typing import Any

import torch
import trl
from datasets import Dataset
from transformers import PrinterCallback, TrainerCallback, set_seed

from emend_trl.dataset import read_side
from emend_trl.model import Base
from emend_trl.progress import Progress
from emend_trl.render import Renderer
from emend_trl.run import Run
from emend_trl.settings import make_config
from emend_trl.sharing.order import ConversationOrder

METHODS = {
    "sft": (trl.SFTTrainer, trl.SFTConfig, {True: "completion"}),
    "dpo": (trl.DPOTrainer, trl.DPOConfig, {True: "chosen", False: "rejected"}),
}


class Clock(TrainerCallback):
    def on_train_begin(self, *args: Any, **kwargs: Any) -> None:
        self._start = time.perf_counter()

    def on_step_end(self, *args: Any, **kwargs: Any) -> None:
        self.seconds = time.perf_counter() - self._start


def train(folder: Path, changes: dict[str, Any]) -> dict[str, Any]:
    manifest = json.loads((folder / "manifest.json").read_bytes())
    run = Run(
        **{key: manifest[key] for key in ("id", "model", "method", "tuning")},
        options=manifest["trainer"]["options"],
        folder=folder,
        output=Path("peer"),
        checkpoints=Path("peer"),
    )
    trainer_class, config_class, columns = METHODS[run.method]
    base = Base(run, None)
    renderer = Renderer(base.tokenizer, base.length_limit())
    rows = read_side(run, "train", renderer, Progress(Path("peer.jsonl")))
    ours = make_config(config_class, run, renderer.limit, has_test=False, resuming=False)
    settings = {
        "output_dir": "peer",
        "use_cpu": ours.use_cpu,
        "bf16": ours.bf16,
        "learning_rate": ours.learning_rate,
        "num_train_epochs": 1,
        "seed": ours.seed,
        "per_device_train_batch_size": ours.per_device_train_batch_size,
        "gradient_accumulation_steps": ours.gradient_accumulation_steps,
        "train_sampling_strategy": "sequential",
        "max_length": max(row.length for row in rows),
        "activation_checkpointing": ours.activation_checkpointing,
        "pad_to_multiple_of": ours.pad_to_multiple_of,
        "logging_steps": 1,
        "save_strategy": "no",
        "disable_tqdm": True,
        "report_to": "none",
    }
    decode = base.tokenizer.decode
    texts = [
        {"prompt": decode(rows[index].prompt)}
        | {column: decode(rows[index].replies[label]) for label, column in columns.items()}
        for index in ConversationOrder(rows, ours)
    ]
    args, clock = config_class(**settings | changes), Clock()
    set_seed(args.seed)
    trainer = trainer_class(
        model=base.weights(args),
        args=args,
        train_dataset=Dataset.from_list(texts),
        processing_class=base.tokenizer,
        peft_config=base.adapter(),
        callbacks=[clock],
    )
    trainer.remove_callback(PrinterCallback)
    trainer.train()
    return {
        "seconds": clock.seconds,
        "losses": [line["loss"] for line in trainer.state.log_history if "loss" in line],
        "firstGradient": trainer.state.log_history[0]["grad_norm"],
        "sameSteps": args.train_sampling_strategy == "sequential" and not changes.get("packing"),
        "versions": f"TRL {trl.__version__}, torch {torch.__version__}",
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", type=Path, nargs="+", help="folders of frozen runs")
    parser.add_argument("--config", type=json.loads, default={}, help="fields of TRL's to change")
    args = parser.parse_args()
    print(json.dumps([train(folder, args.config) for folder in args.runs]))


if __name__ == "__main__":
    main()
