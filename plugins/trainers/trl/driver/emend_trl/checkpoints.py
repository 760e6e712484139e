"""Tells whole checkpoints from those that a kill interrupted."""

import json
import os
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from transformers import TrainerCallback

MARK = "whole.json"


@dataclass(frozen=True)
class Checkpoint:
    folder: Path
    step: int
    revision: str | None


def last_whole(root: Path) -> Checkpoint | None:
    whole = [
        Checkpoint(mark.parent, **json.loads(mark.read_bytes()))
        for mark in root.glob(f"checkpoint-*/{MARK}")
    ]
    return max(whole, key=lambda checkpoint: checkpoint.step, default=None)


class Marker(TrainerCallback):
    """Marks a checkpoint once it is on disk, and only then removes the older ones."""

    def __init__(self, revision: str | None) -> None:
        self._revision = revision

    def on_step_end(self, args: Any, state: Any, control: Any, **kwargs: Any) -> None:
        # Resumed at its last step, the trainer would take one more.
        if state.global_step >= state.max_steps:
            control.should_save = False

    def on_save(self, args: Any, state: Any, control: Any, **kwargs: Any) -> None:
        if args.world_size > 1:
            torch.distributed.barrier()
        if not state.is_world_process_zero:
            return
        folder = Path(args.output_dir, f"checkpoint-{state.global_step}")
        draft = folder / f"{MARK}.draft"
        draft.write_text(json.dumps({"step": state.global_step, "revision": self._revision}))
        _sync(*folder.iterdir())
        draft.replace(folder / MARK)
        _sync(folder, folder.parent)
        for other in folder.parent.glob("checkpoint-*"):
            if int(other.name.removeprefix("checkpoint-")) < state.global_step:
                (other / MARK).unlink(missing_ok=True)
                shutil.rmtree(other, ignore_errors=True)


def _sync(*paths: Path) -> None:
    for path in paths:
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
