"""Pipelines to train on, and ways to watch a run."""

import json
import time
from pathlib import Path

from records import edit, session, turn

LOG = [
    session(turn(f"Where is order {n}?", "No idea!", edit("It ships on Friday.")), id=n)
    for n in range(40)
]
QUICK = {"gradientAccumulation": 1, "learningRate": 0.01}


def train_pipeline(emend, model, log=LOG, **train):
    split = {"train": 0.7, "test": 0.2, "heldout": 0.1}
    emend.pipeline(log, split=split, train={"use": "trl", "model": str(model), **train})


def events(run, key):
    whole_lines = Path(run["dir"], "progress.jsonl").read_text().split("\n")[:-1]
    return [event[key] for event in map(json.loads, whole_lines) if key in event]


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.02)


def wait_for_checkpoint(run):
    wait_until(lambda: list(Path(run["dir"]).glob("checkpoints/*/whole.json")))


def has_resumed(run):
    return any(text.startswith("Resuming from the checkpoint") for text in events(run, "message"))
