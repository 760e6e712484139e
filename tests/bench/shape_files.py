"""Logs in shapes that the export path was not tuned to. Each repeats a seed under new ids."""

import gzip
import json
import random
import subprocess
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from measuring import DENSE, cached_log, creating

Session = dict[str, Any]

SEED_MEGABYTES = 4
SMALL_FILE_COUNT = 20_000
LONG_SESSION_TURNS = 5_000
CYRILLIC = {ord("a") + n: 0x430 + n for n in range(26)}
CHINESE = {ord("a") + n: 0x4E00 + 397 * n for n in range(26)} | {ord(" "): None}


def seed(data: Path) -> list[Session]:
    with cached_log(DENSE, data, SEED_MEGABYTES).open() as lines:
        return [json.loads(line) for line in lines]


def in_script(letters: dict[int, Any]) -> Callable[[list[Session]], list[Session]]:
    def translate(sessions: list[Session]) -> list[Session]:
        for turn in (turn for session in sessions for turn in session["turns"]):
            for key in ("input", "reply"):
                turn[key] = turn[key].translate(letters)
        return sessions

    return translate


def with_tool_results(sessions: list[Session]) -> list[Session]:
    rng = random.Random(1)
    for turn in (turn for session in sessions[:100] for turn in session["turns"]):
        words = turn["reply"].split()
        rows = [
            {"sku": rng.randrange(10**6), "title": " ".join(rng.choices(words, k=6)), "ok": True}
            for _ in range(rng.randint(20, 600))
        ]
        function = {"name": "search", "arguments": json.dumps({"query": words[0]})}
        turn["steps"] = [
            {"role": "assistant", "tool_calls": [{"id": "c", "function": function}]},
            {"role": "tool", "tool_call_id": "c", "content": json.dumps(rows)},
        ]
    return sessions[:100]


def as_one_line_each(sessions: list[Session]) -> list[Session]:
    turns = (turn for session in sessions for turn in session["turns"])
    short = (
        {"input": t["input"][:20], "reply": t["reply"][:30], "feedback": t.get("feedback", [])[:1]}
        for t in turns
    )
    return [{"id": str(number), "turns": [turn]} for number, turn in enumerate(short)]


def as_one_session(sessions: list[Session]) -> list[Session]:
    """Its rows repeat its history, so its turns are short and few have feedback."""
    turns = [session["turns"][0] for session in as_one_line_each(sessions)]
    long = [turns[n % len(turns)] for n in range(LONG_SESSION_TURNS)]
    return [
        {
            "id": "",
            "turns": [
                {**t, "feedback": t["feedback"] if n % 100 == 0 else []} for n, t in enumerate(long)
            ],
        }
    ]


RESHAPERS: dict[str, Callable[[list[Session]], list[Session]]] = {
    "plain": lambda sessions: sessions,
    "cyrillic": in_script(CYRILLIC),
    "chinese": in_script(CHINESE),
    "agents": with_tool_results,
    "one-line": as_one_line_each,
    "long": as_one_session,
}


def repeated(sessions: list[Session], megabytes: float) -> Iterator[bytes]:
    start = b'{"id":"'
    spelled = [json.dumps(s, ensure_ascii=False, separators=(",", ":")).encode() for s in sessions]
    written = copy = 0
    while True:
        copy += 1
        for line in spelled:
            yield b"%b%d-%b\n" % (start, copy, line.removeprefix(start))
            written += len(line)
            if written >= megabytes * 1e6:
                return


def write_small_files(lines: Iterator[bytes], folder: Path) -> None:
    partial = folder.with_suffix(".partial")
    partial.mkdir(exist_ok=True)
    parts: dict[int, list[bytes]] = {}
    for number, line in enumerate(lines):
        parts.setdefault(number % SMALL_FILE_COUNT, []).append(line)
    for number, part in parts.items():
        (partial / f"{number}.jsonl").write_bytes(b"".join(part))
    partial.rename(folder)


def cached_shape(name: str, data: Path, megabytes: float) -> Path:
    """A file, or for "small files" a folder. The packed ones hold the plain log."""
    path = data / f"shape-{name.replace(' ', '-')}-{megabytes:g}"
    if path.exists():
        return path
    if name == "small files":
        write_small_files(repeated(seed(data), megabytes), path)
        return path
    with creating(path) as file:
        if name in RESHAPERS:
            file.writelines(repeated(RESHAPERS[name](seed(data)), megabytes))
        elif name == "twice":
            file.write(2 * cached_shape("plain", data, megabytes / 2).read_bytes())
        elif name == "gzip":
            file.write(gzip.compress(cached_shape("plain", data, megabytes).read_bytes(), 1))
        elif name == "zstd":
            plain = cached_shape("plain", data, megabytes)
            subprocess.run(["zstd", "-q", "-c", "--zstd=wlog=20", plain], stdout=file, check=True)
        else:
            with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
                archive.write(cached_shape("plain", data, megabytes), "log.jsonl")
    return path
