#!/usr/bin/env python3
"""Measure `redact`: what it finds, what it changes in real chats, and how fast it is.

A missed speed target is reported but is no failure, since timings depend on the machine.
Recall under its target is one.
"""

import json
import os
import sys
from collections.abc import Iterable
from pathlib import Path

from export import emend_command, peer_command
from measuring import (
    DENSE,
    HERE,
    Command,
    absolute,
    add_log_arguments,
    argument_parser,
    cached_log,
    empty_folder,
    machine,
    race,
    run,
    seconds,
    verdict,
)
from planted import MAKERS, plant

OASST = HERE.parents[2] / "shared" / "samples" / "oasst" / "messages.jsonl"
PLANTED = 10_000
RECALL_TARGET = 0.99

# Each is a clue, or nearly a finding, over and over.
HOSTILE = [
    "1",
    "1 ",
    "1.",
    "1:",
    "(1",
    "+1 ",
    "4111 ",
    "1234567 ",
    "电话1234567",
    "DE89 ",
    "@",
    "a@",
]
HOSTILE += [
    "a@b.",
    "a@b.co ",
    "://a:@",
    "%40",
    "\\",
    "\\n1 ",
    "sk-",
    "eyJa.",
    "[A_1]",
    "pwd=",
    "[1,",
]
HOSTILE += ['["12",', "-BEGIN " + "PRIVATE KEY-"]
HOSTILE_MEGABYTES = (1, 4)


def redacting(command: Command) -> Command:
    return [*command, "--set", 'curate=[{"use": "feedback"}, {"use": "redact"}]']


def write_texts(emend: Path, texts: Iterable[str], folder: Path) -> Command:
    """Gives the command that redacts them."""
    with (folder / "in.jsonl").open("w") as file:
        for number, text in enumerate(texts):
            example = {"id": number, "input": {"type": "text", "text": text}}
            print(json.dumps(example, ensure_ascii=False), file=file)
    files = ["--from", "examples:in.jsonl", "--to", "evaluation_jsonl:out.jsonl"]
    return redacting([emend, "export", *files])


def redact(emend: Path, texts: Iterable[str], scratch: Path) -> list[str]:
    with empty_folder(scratch) as folder:
        run(write_texts(emend, texts, folder), folder)
        with (folder / "out.jsonl").open("rb") as rows:
            return [json.loads(row)["input"]["text"] for row in rows]


def report_recall(emend: Path, seed: int, scratch: Path) -> bool:
    print(f"replaced exactly, of {PLANTED} planted values a kind (seed {seed})")
    met = True
    for kind in MAKERS:
        planted = list(plant(kind, PLANTED, seed))
        results = redact(emend, (one.text for one in planted), scratch)
        found = sum(one.redacted == got for one, got in zip(planted, results, strict=True))
        recall = found / PLANTED
        print(f"  {kind:<12}{recall:8.2%}   {verdict(recall >= RECALL_TARGET)}")
        met = met and recall >= RECALL_TARGET
    return met


def report_changes(emend: Path, messages: Path, scratch: Path) -> None:
    if not messages.exists():
        print(f"\n{messages} is missing, so no false alarms are listed")
        return
    with messages.open("rb") as lines:
        texts = [json.loads(line)["text"] for line in lines]
    pairs = zip(texts, redact(emend, texts, scratch), strict=True)
    changed = [(before, after) for before, after in pairs if before != after]
    print(f"\nchanged in OpenAssistant: {len(changed)} of {len(texts)} messages; read them")
    for before, after in changed:
        start = max(0, len(os.path.commonprefix([before, after])) - 30)
        print(f"  {before[start : start + 80]!r}")


def report_speed(emend: Path, log: Path, runs: int, scratch: Path) -> None:
    plain = emend_command(emend, log)
    ours, without, theirs = race([redacting(plain), plain, peer_command(log)], runs, scratch)
    print(f"\ndense log, {log.stat().st_size / 1e6:.0f} MB, median of {runs}")
    print(f"  with redact {ours:.3f} s, without {without:.3f} s, the peer without {theirs:.3f} s")
    print(f"  {theirs / ours:.2f}x the peer (1x: {verdict(ours <= theirs)})")


def report_hostile(emend: Path, scratch: Path) -> None:
    times: dict[str, list[float]] = {unit: [] for unit in HOSTILE}
    for unit in HOSTILE:
        for megabytes in HOSTILE_MEGABYTES:
            with empty_folder(scratch) as folder:
                text = unit * (megabytes * 1_000_000 // len(unit.encode()))
                times[unit].append(seconds(write_texts(emend, [text], folder), folder))
    print(f"\nslowest of {len(HOSTILE)} hostile texts, at {HOSTILE_MEGABYTES} MB")
    for unit in sorted(times, key=lambda unit: -times[unit][-1])[:5]:
        print(f"  {unit!r:<24}" + "".join(f"{time:8.3f} s" for time in times[unit]))


def main() -> int:
    parser = argument_parser(__doc__, runs=7)
    add_log_arguments(parser)
    parser.add_argument("--seed", type=int, default=2, help="of the planted values")
    parser.add_argument("--oasst", type=absolute, default=OASST, help="OpenAssistant messages")
    args = parser.parse_args()
    args.data.mkdir(parents=True, exist_ok=True)
    log = cached_log(DENSE, args.data, args.megabytes)

    print(machine() + "\n")
    met = report_recall(args.emend, args.seed, args.scratch)
    report_changes(args.emend, args.oasst, args.scratch)
    report_speed(args.emend, log, args.runs, args.scratch)
    report_hostile(args.emend, args.scratch)
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
