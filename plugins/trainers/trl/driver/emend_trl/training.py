"""One run, from its frozen rows to its artifact."""

import ctypes
import math
import platform
from typing import Any

import torch
from transformers import TrainerCallback, set_seed

from .checkpoints import Marker, last_whole
from .dataset import read_side
from .model import Base
from .progress import Progress
from .render import Encoded, Renderer
from .run import Json, Run, RunError
from .serving import how_to_serve
from .settings import make_config
from .sharing.choice import share_history
from .sharing.order import ConversationOrder
from .trainers import METHODS, make_dataset


class Reporter(TrainerCallback):
    """Runs before each save, so a diverged model never becomes a checkpoint."""

    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self.tested_step: int | None = None

    def on_log(self, args: Any, state: Any, control: Any, logs: Json, **kwargs: Any) -> None:
        step = state.global_step
        for key, name in (("loss", "loss"), ("grad_norm", "gradient"), ("eval_loss", "test loss")):
            if not math.isfinite(logs.get(key, 0)):
                raise RunError(
                    f"the {name} is not finite at step {step}\n"
                    '  lower learningRate, or set "config": {"bf16": false}'
                )
        if "loss" in logs:
            self._progress.write(step=step, steps=state.max_steps, loss=logs["loss"])
        if "eval_loss" in logs:
            self._progress.write(step=step, testLoss=logs["eval_loss"])
            self.tested_step = step


def train(run: Run, progress: Progress) -> None:
    checkpoint = last_whole(run.checkpoints)
    # A branch may have moved since the checkpoint was written.
    base = Base(run, checkpoint.revision if checkpoint else run.options.get("revision"))
    renderer = Renderer(base.tokenizer, base.length_limit())
    rows = read_side(run, "train", renderer, progress)
    if not rows:
        raise RunError("there is nothing to learn from\n  the run needs a train row that fits")
    test_rows = read_side(run, "test", renderer, progress)
    args = make_config(
        METHODS[run.method][1], run, renderer.limit, bool(test_rows), bool(checkpoint)
    )
    if args.n_gpu > 1:
        progress.say(f"Using one of {args.n_gpu} GPUs: more need one rank each, under torchrun.")
        args._n_gpu = 1
    trainer = _make_trainer(run, base, args, rows, test_rows)
    if args.use_cpu:
        _keep_freed_memory()
    reporter = Reporter(progress)
    trainer.add_callback(reporter)
    trainer.add_callback(Marker(base.revision))

    tokens = sum(len(row.prompt) + len(reply) for row in rows for reply in row.replies.values())
    progress.say(
        f"Training on {len(rows)} rows ({tokens} tokens), on {args.world_size}"
        f" x {args.device.type} in {'bf16' if args.bf16 else 'fp32'}."
    )
    first = rows[next(iter(trainer.order or [0]))]
    progress.say(share_history(run, trainer, first, rows + test_rows))
    if checkpoint:
        progress.say(f"Resuming from the checkpoint at step {checkpoint.step}.")
    trainer.train(resume_from_checkpoint=str(checkpoint.folder) if checkpoint else None)
    if test_rows and reporter.tested_step != trainer.state.global_step:
        trainer.evaluate()

    trainer.model.config.use_cache = True  # Training turns it off, and it would be saved so.
    trainer.save_model(str(run.output))
    if trainer.is_world_process_zero():
        (run.output / "training_args.bin").unlink(missing_ok=True)  # A pickle.
    if args.world_size > 1:
        torch.distributed.barrier()
        torch.distributed.destroy_process_group()
    kind = "model" if run.tuning == "full" else "adapter"
    progress.write(artifact={"type": kind, "baseModel": run.model, "revision": base.revision})
    progress.say(how_to_serve(run, base.folder, base.revision))


def _make_trainer(run: Run, base: Base, args: Any, rows: list[Encoded], test: list[Encoded]) -> Any:
    trainer_class = METHODS[run.method][0]
    given = {
        "train_dataset": make_dataset(trainer_class, rows, args),
        "eval_dataset": make_dataset(trainer_class, test, args),
    }
    set_seed(args.seed)
    models = {"model": base.weights(args)}
    if run.tuning == "full" and run.method in ("dpo", "kto"):
        models["ref_model"] = base.weights(args)  # TRL would load it without the revision.
    trainer = trainer_class(
        args=args, processing_class=base.tokenizer, peft_config=base.adapter(), **models, **given
    )
    # With sharing or without, so that both take the same steps. KTO needs unrelated neighbours.
    if run.method != "kto" and "train_sampling_strategy" not in run.options["config"]:
        trainer.order = ConversationOrder(rows, args)
    for name, dataset in given.items():
        if dataset is not None and (kept := len(getattr(trainer, name))) != len(dataset):
            raise RunError(
                f"TRL kept {kept} of the {len(dataset)} rows of its {name}\n"
                "  use the package versions that the driver pins"
            )
    return trainer


def _keep_freed_memory() -> None:
    """Spares each step's large tensors their page faults: 15% of SmolLM2-135M's time."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_max = -1, -4
        libc = ctypes.CDLL(None)
        libc.mallopt(trim_threshold, 2**31 - 1)
        libc.mallopt(mmap_max, 0)
