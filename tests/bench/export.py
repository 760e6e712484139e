#!/usr/bin/env python3
"""Race `emend export` against orjson, DuckDB and `datasets`, and measure memory and start-up time.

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
    peer_python,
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
    DENSE: 3,
    Log("sparse", ("--feedback", "0.03")): 4,
    Log("ascii", ("--ascii",)): 2.5,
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


def digest(folder: Path) -> int:
    """Of the rows in any order, and without weights, which the table libraries leave out."""
    total = 0
    for path in folder.glob("*.jsonl"):
        for row in map(orjson.loads, path.read_bytes().splitlines()):
            messages = ((key, m["role"], m["content"]) for key in sorted(row) for m in row[key])
            total += hash(tuple(messages))
    return total


def race_table_libraries(emend: Path, log: Path, data: Path, scratch: Path) -> bool:
    python = peer_python(data, "peer_tables")
    commands = {"emend": emend_command(emend, log)}
    for name in ("duckdb", "datasets"):
        commands[name] = [python, HERE / f"peer_{name}.py", log, "."]
    digests = set()
    for command in commands.values():
        with empty_folder(scratch) as folder:
            run(command, folder)
            digests.add(digest(folder))
    ours, *others = race(list(commands.values()), 3, scratch)
    outcome = "agree" if len(digests) == 1 else "DIFFER"
    print(f"\ndense, median of 3: emend {ours:.3f} s; rows {outcome}")
    for name, theirs in zip(list(commands)[1:], others, strict=True):
        print(f"{name:<9}{theirs:6.2f} s{theirs / ours:7.1f}x")
    return len(digests) == 1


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
    parser.add_argument("--orjson-only", action="store_true", help="leave out the slow peers")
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
        target = f"{wanted:g}x {verdict(ratio >= wanted)}"
        outcome = f"DIFFER at {difference}" if difference else "agree"
        print(
            f"{log.name:<8}{ours:7.3f} s{theirs:9.3f} s{ratio:8.2f}x   {target:<12}{outcome}",
            flush=True,
        )

    if not args.orjson_only:
        agreed &= race_table_libraries(args.emend, paths[DENSE], args.data, args.scratch)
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
