"""What the benchmarks share: generated logs, timing, peak memory and common arguments."""

import argparse
import os
import platform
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

HERE = Path(__file__).resolve().parent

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
    options: tuple[str, ...] = ()


DENSE = Log("dense")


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


@contextmanager
def empty_folder(scratch: Path) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="emend-bench-", dir=scratch) as name:
        yield Path(name)


def run(command: Command, folder: Path) -> str:
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"{command[0]} ended with status {done.returncode}:\n{done.stderr}")
    return done.stdout


def peer_python(data: Path, name: str) -> Path:
    """Of an environment with the requirements in NAME.txt, made again when those change."""
    folder, requirements = data / name, HERE / f"{name}.txt"
    python, installed = folder / "bin" / "python", folder / requirements.name
    if not installed.exists() or installed.read_text() != requirements.read_text():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        subprocess.run([python, "-m", "pip", "install", "-q", "-r", requirements], check=True)
        installed.write_text(requirements.read_text())
    return python


def seconds(command: Command, folder: Path) -> float:
    start = time.perf_counter()
    run(command, folder)
    return time.perf_counter() - start


def race(commands: Sequence[Command], runs: int, scratch: Path) -> list[float]:
    """Median seconds of each command. They take turns, so a busy spell slows all alike."""
    times: list[list[float]] = [[] for _ in commands]
    for _ in range(runs):
        for command, own_times in zip(commands, times, strict=True):
            with empty_folder(scratch) as folder:
                own_times.append(seconds(command, folder))
    return [statistics.median(own_times) for own_times in times]


def peak_megabytes(command: Command, folder: Path) -> float:
    kib = int(run([sys.executable, "-I", "-S", "-c", PRINT_PEAK_KIB, *command], folder))
    return kib * 1024 / 1e6


def cpu_model() -> str:
    for line in Path("/proc/cpuinfo").read_text().splitlines():
        if line.startswith("model name"):
            return line.partition(":")[2].strip()
    return platform.machine()


def machine() -> str:
    return f"{cpu_model()}, {len(os.sched_getaffinity(0))} cores"


def verdict(met: bool) -> str:
    return "met" if met else "MISSED"


def absolute(text: str) -> Path:
    return Path(text).resolve()


def argument_parser(description: str | None, runs: int) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--emend", type=absolute, required=True, help="the binary to measure")
    parser.add_argument("--scratch", type=absolute, default="/dev/shm", help="a tmpfs for output")
    parser.add_argument("--runs", type=int, default=runs, help="timings behind each median")
    return parser


def add_log_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--data", type=absolute, required=True, help="where logs are cached")
    parser.add_argument("--megabytes", type=float, default=500, help="size of each log")
