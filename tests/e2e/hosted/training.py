"""Drives `emend train` in a test's folder, and reads the runs that it leaves."""

import json
import os
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from harness import SFT, parse_rows
from records import DOWN, edit, session, turn

SPLIT = {"train": 0.6, "test": 0.25, "heldout": 0.15, "seed": 7}
ALL_TRAIN = {"train": 1}
FROZEN = ["train.jsonl", "train.jsonl.provenance", "test.jsonl", "test.jsonl.provenance"]
PATIENCE = 60  # Seconds after which a wait counts as a hang.


def corrected(count=30):
    """Sessions that give one example each, to any method, with a rejected reply as history."""
    return [
        session(
            turn(f"First {n}", f"Wrong {n}", DOWN),
            turn(f"Second {n}", f"Poor {n}", {**edit(f"Good {n}"), "tags": ["private-tag"]}),
            id=f"private-session-{n}",
            user=f"private-user-{n}",
        )
        for n in range(count)
    ]


def script(source, *arguments):
    """The keys of a `train` section that runs this Python source."""
    return {"use": "command", "argv": [sys.executable, "-c", source, *arguments]}


WRITES_ADAPTER = """
import os, pathlib
pathlib.Path(os.environ["EMEND_OUTPUT"], "adapter_config.json").write_text("{}")
"""


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.01)


@dataclass
class Run:
    folder: Path
    report: dict | None = None
    stderr: str = ""

    @property
    def id(self):
        return self.folder.name

    @property
    def manifest(self):
        return json.loads(self.read("manifest.json"))

    @property
    def status(self):
        return json.loads(self.read("status.json"))["status"]

    @property
    def log(self):
        return self.read("train.log").decode()

    def read(self, name):
        return (self.folder / name).read_bytes()

    def rows(self, name):
        return parse_rows(self.read(name))

    def ids(self, side="train"):
        return self.manifest["datasets"][side]["exampleIds"]


class Training:
    """Trains at `service`, or else with a command that succeeds at once."""

    def __init__(self, emend, service=None):
        self.emend = emend
        self.service = service
        # No real key and no proxy of the person who runs the tests may take part.
        self.env = {
            name: value
            for name, value in os.environ.items()
            if not name.upper().endswith(("_API_KEY", "_PROXY"))
        }
        self.trainer = {"model": "base", **script(WRITES_ADAPTER)}
        if service:
            self.env[service.key_variable] = service.key
            self.trainer = {**service.options, "settleSeconds": 0.05}

    def pipeline(self, log=None, *, split=SPLIT, source=None, **train):
        sections = {"train": {**self.trainer, **train}} | ({"split": split} if split else {})
        log = corrected() if log is None else log
        self.emend.pipeline(log, SFT, source=source, name="support", **sections)

    def command(self, name, *arguments, **options):
        return self.emend.run(name, "pipeline.json", *arguments, env=self.env, **options)

    def train(self, *arguments, **options):
        done = self.command("train", *arguments, "--json", **options)
        report = json.loads(done.stdout)
        return Run(self.emend.folder / report["dir"], report, done.stderr)

    def freeze(self, log=None, **pipeline):
        self.pipeline(log, **pipeline)
        return self.train("--dry-run")

    def error(self, *arguments, status=1):
        return self.command("train", *arguments, status=status).stderr

    def listed(self, *arguments):
        return json.loads(self.command("runs", *arguments, "--json").stdout)["runs"]

    def runs(self):
        return [Run(path.parent) for path in self.emend.folder.glob(".emend/runs/*/manifest.json")]

    def only_run(self):
        (run,) = self.runs()
        return run

    def background(self, *arguments):
        return self.emend.background("train", "pipeline.json", *arguments, env=self.env)

    def background_stderr(self):
        return self.emend.background_stderr()
