#!/usr/bin/env python3
"""Race `emend export` against the orjson peer, and measure its memory and start-up time.

A missed target is reported but is no failure, since timings depend on the machine.
Rows that differ from the peer's are one.
"""

import itertools
import os
import shutil
import statistics
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

import orjson

from measuring import (
    DENSE,
    HERE,
    Command,
    Log,
    add_log_arguments,
    argument_parser,
    cached_log,
    creating,
    empty_folder,
    machine,
    peak_megabytes,
    race,
    run,
    seconds,
    verdict,
)

SAMPLE = HERE.parents[1] / "samples" / "support"
MEMORY_TARGET_MB = 100
MEMORY_COPIES = 4
SAMPLE_TARGET_MS = 50

TARGET_RATIOS = {
    DENSE: 2,
    Log("sparse", ("--feedback", "0.03")): 3,
    Log("ascii", ("--ascii",)): None,
}


def cached_copies(log: Path) -> Path:
    """The log several times over, each copy under session ids of its own."""
    path = log.with_stem(f"{log.stem}x{MEMORY_COPIES}")
    if not path.exists():
        with creating(path) as file:
            for copy in range(MEMORY_COPIES):
                with log.open("rb") as lines:
                    start = b'{"id":"'
                    file.writelines(
                        line.replace(start, b"%b%d" % (start, copy), 1) for line in lines
                    )
    return path


def emend_command(emend: Path, log: Path) -> Command:
    outputs = ["--to", "openai_chat_sft:sft.jsonl", "--to", "preference_chat_dpo:dpo.jsonl"]
    return [emend, "export", "--from", f"sessions:{log}", *outputs]


def peer_command(log: Path) -> Command:
    return [sys.executable, HERE / "peer_orjson.py", log, "."]


def rows(paths: Sequence[Path]) -> Iterator[object]:
    for path in paths:
        with path.open("rb") as lines:
            yield from map(orjson.loads, lines)


def first_difference(emend: Path, log: Path, scratch: Path) -> str | None:
    with empty_folder(scratch) as ours, empty_folder(scratch) as theirs:
        run(emend_command(emend, log), ours)
        run(peer_command(log), theirs)
        for name in ("sft", "dpo"):
            parts = sorted(theirs.glob(f"{name}.*.jsonl"), key=lambda p: int(p.name.split(".")[1]))
            pairs = itertools.zip_longest(rows([ours / f"{name}.jsonl"]), rows(parts))
            for number, (row, peer_row) in enumerate(pairs, 1):
                if row != peer_row:
                    return f"{name}.jsonl:{number}"
    return None


def sample_milliseconds(emend: Path, runs: int, scratch: Path) -> float:
    times = []
    for _ in range(runs):
        with empty_folder(scratch) as folder:
            for name in ("pipeline.json", "sessions.jsonl"):
                shutil.copy(SAMPLE / name, folder)
            times.append(seconds([emend, "export", "pipeline.json"], folder))
    return statistics.median(times) * 1000


def main() -> int:
    parser = argument_parser(__doc__, runs=7)
    add_log_arguments(parser)
    args = parser.parse_args()
    args.data.mkdir(parents=True, exist_ok=True)
    paths = {log: cached_log(log, args.data, args.megabytes) for log in TARGET_RATIOS}
    large = cached_copies(paths[DENSE])
    os.sync()  # Write-back of new logs would otherwise compete with the timed runs.

    print(f"{machine()}, orjson {orjson.__version__}")
    print(f"{args.megabytes:g} MB a log, median of {args.runs}\n")
    print(f"{'log':<8}{'emend':>9}{'peer':>11}{'ratio':>9}   {'target':<12}rows")
    agreed = True
    for log, path in paths.items():
        # Going first, the comparison also brings the log into the page cache.
        difference = first_difference(args.emend, path, args.scratch)
        agreed = agreed and difference is None
        commands = [emend_command(args.emend, path), peer_command(path)]
        ours, theirs = race(commands, args.runs, args.scratch)
        ratio, wanted = theirs / ours, TARGET_RATIOS[log]
        target = f"{wanted:g}x {verdict(ratio >= wanted)}" if wanted else "none"
        outcome = f"DIFFER at {difference}" if difference else "agree"
        print(
            f"{log.name:<8}{ours:7.3f} s{theirs:9.3f} s{ratio:8.2f}x   {target:<12}{outcome}",
            flush=True,
        )

    with empty_folder(args.scratch) as folder:
        peak = peak_megabytes([*emend_command(args.emend, large), "--threads", "2"], folder)
    print(
        f"\npeak memory, 2 threads, {large.stat().st_size / 1e6:.0f} MB of input: {peak:.0f} MB"
        f" (under {MEMORY_TARGET_MB} MB: {verdict(peak < MEMORY_TARGET_MB)})"
    )
    sample = sample_milliseconds(args.emend, args.runs, args.scratch)
    print(
        f"sample export: {sample:.1f} ms"
        f" (under {SAMPLE_TARGET_MS} ms: {verdict(sample < SAMPLE_TARGET_MS)})"
    )
    return 0 if agreed else 1


if __name__ == "__main__":
    sys.exit(main())
