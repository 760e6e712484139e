"""Plays the host's part: freezes a run, starts the driver and reads its progress."""

import json
import os
import socket
import subprocess
import sys
from pathlib import Path
from unittest.mock import patch

from emend_trl.__main__ import main

PLUGIN = Path(__file__).parents[2] / "plugins/trainers/trl"
SCHEMA = json.loads((PLUGIN / "options.json").read_text())["properties"]
DEFAULTS = {name: option["default"] for name, option in SCHEMA.items() if "default" in option}


def user(text):
    return {"role": "user", "content": text}


def assistant(text, **more):
    return {"role": "assistant", "content": text, **more}


def calling(arguments):
    call = {"id": "c1", "type": "function", "function": {"name": "find", "arguments": arguments}}
    return {"role": "assistant", "tool_calls": [call]}


def pairs(count):
    return [
        {
            "prompt": [user(f"Where is order {number}?")],
            "chosen": [assistant("It ships on Friday.")],
            "rejected": [assistant("No idea!")],
        }
        for number in range(count)
    ]


def conversations(count, turns=4):
    """A pair for each turn. The history goes on with the chosen reply and the rejected in turn."""
    rows = []
    for number in range(count):
        history = [{"role": "system", "content": "Be brief."}]
        for turn in range(1 + (number + turns - 1) % turns):
            history = [*history, user(f"Order {number}, part {turn}?")]
            replies = (
                [assistant(f"It ships on day {turn * 7**number}.")],
                [assistant("It is lost!")],
            )
            rows.append({"prompt": history, "chosen": replies[0], "rejected": replies[1]})
            history = history + replies[(number + turn) % 2]
    return rows


class FrozenRun:
    def __init__(self, folder, model, train, test=(), method="sft", tuning="lora", **options):
        self.output, self.checkpoints = folder / "the artifact", folder / "checkpoints"
        self.output.mkdir(parents=True)
        self.checkpoints.mkdir()
        self.progress = folder / "progress.jsonl"
        self.progress.touch()
        self.log = folder / "log"
        for side, rows in (("train", train), ("test", test)):
            origins = [{"id": f"{side}:{index}", "metadata": {}} for index in range(len(rows))]
            for suffix, values in (("jsonl", rows), ("jsonl.provenance", origins)):
                lines = "".join(json.dumps(value) + "\n" for value in values)
                (folder / f"{side}.{suffix}").write_text(lines)
        options = DEFAULTS | {"gradientAccumulation": 1} | options
        manifest = {"id": "r1", "model": str(model), "method": method, "tuning": tuning}
        manifest["trainer"] = {"use": "trl", "options": options}
        (folder / "manifest.json").write_text(json.dumps(manifest))
        self.environment = {
            "EMEND_MANIFEST": str(folder / "manifest.json"),
            "EMEND_OUTPUT": str(self.output),
            "EMEND_CHECKPOINTS": str(self.checkpoints),
            "EMEND_PROGRESS": str(self.progress),
        }

    def train(self):
        """Runs in this process, which saves importing torch again."""
        with patch.dict(os.environ, self.environment):
            return main()

    def succeed(self):
        assert self.train() == 0, self.values("error")
        return self

    def failure(self):
        assert self.train() == 1
        assert self.values("artifact") == []
        (error,) = self.values("error")
        return error

    def start(self, ranks=1):
        command = [sys.executable]
        if ranks > 1:
            with socket.create_server(("127.0.0.1", 0)) as free:
                port = free.getsockname()[1]
            command += ["-m", "torch.distributed.run", f"--nproc-per-node={ranks}"]
            command += ["--master-addr=127.0.0.1", f"--master-port={port}"]
        more = {"PYTHONPATH": str(PLUGIN / "driver"), "GLOO_SOCKET_IFNAME": "lo"}
        with self.log.open("a") as log:
            return subprocess.Popen(
                [*command, "-m", "emend_trl"],
                env=os.environ | self.environment | more,
                stdout=log,
                stderr=log,
            )

    def sharing(self):
        """What the latest attempt said about sharing history."""
        return [text for text in self.values("message") if text.startswith("Encoding ")][-1]

    def shared(self):
        return self.sharing().startswith("Encoding shared history once")

    def lines(self, key):
        whole_lines = self.progress.read_text().split("\n")[:-1]
        return [line for line in map(json.loads, whole_lines) if key in line]

    def values(self, key):
        return [line[key] for line in self.lines(key)]
