#!/usr/bin/env python3
"""Race `emend train --dry-run` against exporting the same two files, and measure its memory.

A missed target is reported but is no failure, since timings depend on the machine.
A frozen file that differs from the export, or a sample of the wrong size, is one.
"""

import filecmp
import json
import os
import statistics
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from measuring import (
    DENSE,
    Command,
    add_log_arguments,
    argument_parser,
    cached_log,
    empty_folder,
    machine,
    peak_megabytes,
    run,
    seconds,
    verdict,
)

RATIO_TARGET = 2
MEMORY_TARGET_MB = 200
SAMPLE_LIMIT = 5000
SIDES = ("train", "test")


@dataclass(frozen=True)
class Job:
    name: str
    command: Command
    log: Path
    scratch: Path
    limit: int | None = None

    @contextmanager
    def folder(self) -> Iterator[Path]:
        """A run is frozen beside its pipeline, so each attempt gets a pipeline of its own."""
        sample = {"sample": {"limit": self.limit}} if self.limit else {}
        pipeline = {
            "sources": [{"use": "sessions", "path": str(self.log)}],
            "split": {"train": 0.9, "test": 0.1},
            "exports": [
                {"use": "openai_chat_sft", "path": f"{side}.jsonl", "split": side} for side in SIDES
            ],
            "train": {"use": "command", "argv": ["true"], "model": "base", **sample},
        }
        with empty_folder(self.scratch) as folder:
            (folder / "pipeline.json").write_text(json.dumps(pipeline))
            yield folder

    def seconds(self) -> float:
        with self.folder() as folder:
            return seconds(self.command, folder)

    def peak_megabytes(self) -> float:
        with self.folder() as folder:
            return peak_megabytes(self.command, folder)


def count_rows(path: Path) -> int:
    with path.open("rb") as lines:
        return sum(1 for _ in lines)


def agrees(freeze: Job, export: Job) -> bool:
    with freeze.folder() as folder:
        run(export.command, folder)
        frozen = folder / json.loads(run(freeze.command, folder))["dir"]
        if freeze.limit:
            wanted = min(freeze.limit, count_rows(folder / "train.jsonl"))
            if count_rows(frozen / "train.jsonl") != wanted:
                return False
        whole = ["test.jsonl"] if freeze.limit else ["train.jsonl", "test.jsonl"]
        return all(filecmp.cmp(frozen / name, folder / name, shallow=False) for name in whole)


def main() -> int:
    parser = argument_parser(__doc__, runs=7)
    add_log_arguments(parser)
    args = parser.parse_args()
    args.data.mkdir(parents=True, exist_ok=True)
    log = cached_log(DENSE, args.data, args.megabytes)
    os.sync()  # Write-back of a new log would otherwise compete with the timed runs.

    export = Job("export", [args.emend, "export", "pipeline.json"], log, args.scratch)
    dry_run = [args.emend, "train", "pipeline.json", "--dry-run", "--json"]
    freezes = [
        Job("freeze", dry_run, log, args.scratch),
        Job(f"freeze {SAMPLE_LIMIT}", dry_run, log, args.scratch, SAMPLE_LIMIT),
    ]
    # Going first, the comparison also brings the log into the page cache.
    agreed = [agrees(freeze, export) for freeze in freezes]
    # The jobs take turns, so a busy spell slows all alike.
    rounds = [[job.seconds() for job in [export, *freezes]] for _ in range(args.runs)]
    baseline, *times = (statistics.median(own) for own in zip(*rounds, strict=True))

    print(machine())
    print(f"{args.megabytes:g} MB of input, median of {args.runs}\n")
    print(f"{'job':<12}{'time':>9}{'ratio':>9}   {'target':<12}{'memory':>7}   {'target':<15}rows")
    print(f"{export.name:<12}{baseline:7.3f} s{'':24}{export.peak_megabytes():4.0f} MB")
    for freeze, time, same in zip(freezes, times, agreed, strict=True):
        ratio, peak = time / baseline, freeze.peak_megabytes()
        speed = f"{RATIO_TARGET}x {verdict(ratio <= RATIO_TARGET)}"
        memory = f"{MEMORY_TARGET_MB} MB {verdict(peak < MEMORY_TARGET_MB)}"
        print(
            f"{freeze.name:<12}{time:7.3f} s{ratio:8.2f}x   {speed:<12}{peak:4.0f} MB"
            f"   {memory:<15}{'agree' if same else 'DIFFER'}"
        )
    return 0 if all(agreed) else 1


if __name__ == "__main__":
    sys.exit(main())
