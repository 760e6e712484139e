#!/usr/bin/env python3
"""Race `emend export` against the orjson peer, and measure its memory and start-up time.

A missed target is reported but is no failure, since timings depend on the machine.
Rows that differ from the peer's are one.
"""

import argparse
import itertools
import os
import platform
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import orjson

HERE = Path(__file__).resolve().parent
SAMPLE = HERE.parents[1] / "samples" / "support"
MEMORY_TARGET_MB = 100
MEMORY_COPIES = 4
SAMPLE_TARGET_MS = 50

# A child's ru_maxrss starts from its parent's, so the parent is a bare interpreter of about 8 MB.
PRINT_PEAK_KIB = """
import os, sys
quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ,
                                           file_actions=quiet), 0)
print(usage.ru_maxrss)
sys.exit(status != 0)
"""

Command = Sequence[str | Path]


@dataclass(frozen=True)
class Log:
    name: str
    options: tuple[str, ...]
    target_ratio: float | None


DENSE = Log("dense", (), 2)
LOGS = [DENSE, Log("sparse", ("--feedback", "0.03"), 3), Log("ascii", ("--ascii",), None)]


@contextmanager
def creating(path: Path) -> Iterator[BinaryIO]:
    """Keeps an interrupted run from leaving half a log in the cache."""
    print(f"writing {path}", file=sys.stderr)
    partial = path.with_suffix(".partial")
    with partial.open("wb") as file:
        yield file
    partial.rename(path)


def cached_log(log: Log, data: Path, megabytes: float) -> Path:
    path = data / f"{log.name}-{megabytes:g}.jsonl"
    if not path.exists():
        generator = [sys.executable, str(HERE / "make_sessions.py"), f"--megabytes={megabytes}"]
        with creating(path) as file:
            subprocess.run([*generator, *log.options], stdout=file, check=True)
    return path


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


@contextmanager
def empty_folder(scratch: Path) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="emend-bench-", dir=scratch) as name:
        yield Path(name)


def run(command: Command, folder: Path) -> str:
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"{command[0]} ended with status {done.returncode}:\n{done.stderr}")
    return done.stdout


def seconds(command: Command, folder: Path) -> float:
    start = time.perf_counter()
    run(command, folder)
    return time.perf_counter() - start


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


def race(commands: Sequence[Command], runs: int, scratch: Path) -> list[float]:
    """Median seconds of each command. They take turns, so a busy spell slows all alike."""
    times: list[list[float]] = [[] for _ in commands]
    for _ in range(runs):
        for command, own_times in zip(commands, times, strict=True):
            with empty_folder(scratch) as folder:
                own_times.append(seconds(command, folder))
    return [statistics.median(own_times) for own_times in times]


def peak_megabytes(emend: Path, log: Path, scratch: Path) -> float:
    command = [*emend_command(emend, log), "--threads", "2"]
    with empty_folder(scratch) as folder:
        kib = int(run([sys.executable, "-I", "-S", "-c", PRINT_PEAK_KIB, *command], folder))
    return kib * 1024 / 1e6


def sample_milliseconds(emend: Path, runs: int, scratch: Path) -> float:
    times = []
    for _ in range(runs):
        with empty_folder(scratch) as folder:
            for name in ("pipeline.json", "sessions.jsonl"):
                shutil.copy(SAMPLE / name, folder)
            times.append(seconds([emend, "export", "pipeline.json"], folder))
    return statistics.median(times) * 1000


def cpu_model() -> str:
    for line in Path("/proc/cpuinfo").read_text().splitlines():
        if line.startswith("model name"):
            return line.partition(":")[2].strip()
    return platform.machine()


def verdict(met: bool) -> str:
    return "met" if met else "MISSED"


def parse_arguments() -> argparse.Namespace:
    def absolute(text: str) -> Path:
        return Path(text).resolve()

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--emend", type=absolute, required=True, help="the binary to measure")
    parser.add_argument("--data", type=absolute, required=True, help="where logs are cached")
    parser.add_argument("--scratch", type=absolute, default="/dev/shm", help="a tmpfs for output")
    parser.add_argument("--megabytes", type=float, default=500, help="size of each log")
    parser.add_argument("--runs", type=int, default=7, help="timings behind each median")
    return parser.parse_args()


def main() -> int:
    args = parse_arguments()
    args.data.mkdir(parents=True, exist_ok=True)
    paths = {log: cached_log(log, args.data, args.megabytes) for log in LOGS}
    large = cached_copies(paths[DENSE])
    os.sync()  # Write-back of new logs would otherwise compete with the timed runs.

    print(f"{cpu_model()}, {len(os.sched_getaffinity(0))} cores, orjson {orjson.__version__}")
    print(f"{args.megabytes:g} MB a log, median of {args.runs}\n")
    print(f"{'log':<8}{'emend':>9}{'peer':>11}{'ratio':>9}   {'target':<12}rows")
    agreed = True
    for log, path in paths.items():
        # Going first, the comparison also brings the log into the page cache.
        difference = first_difference(args.emend, path, args.scratch)
        agreed = agreed and difference is None
        commands = [emend_command(args.emend, path), peer_command(path)]
        ours, theirs = race(commands, args.runs, args.scratch)
        ratio, wanted = theirs / ours, log.target_ratio
        target = f"{wanted:g}x {verdict(ratio >= wanted)}" if wanted else "none"
        outcome = f"DIFFER at {difference}" if difference else "agree"
        print(
            f"{log.name:<8}{ours:7.3f} s{theirs:9.3f} s{ratio:8.2f}x   {target:<12}{outcome}",
            flush=True,
        )

    peak = peak_megabytes(args.emend, large, args.scratch)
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
