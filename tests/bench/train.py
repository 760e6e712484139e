#!/usr/bin/env python3
"""Race `emend train` against stock TRL, in examples a second, with start-up left out of both.

Both tune the same model with LoRA on the same rows in the same steps. To fit a CPU, the generated
conversations keep their turns and feedback, and each text keeps only its first words.
A missed target is reported but is no failure, since timings depend on the machine.
A step whose loss differs from the peer's is one.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from measuring import (
    HERE,
    Log,
    absolute,
    argument_parser,
    cached_log,
    empty_folder,
    machine,
    run,
    verdict,
)

ROOT = HERE.parents[1]
CONVERSATIONS = Log("conversations", ("--feedback", "0.5", "--turns", "8"))
TEXT_KEYS = ("system", "input", "reply", "preferred", "steering")
LOSS_TOLERANCE = 0.02  # For bf16's rounding.
# The driver has glibc keep freed memory, so the peer gets that too.
PEER_VARIABLES = ("MALLOC_MMAP_MAX_=0", f"MALLOC_TRIM_THRESHOLD_={2**31 - 1}")


@dataclass(frozen=True)
class Job:
    source: str
    method: str
    sessions: int
    target: int


JOBS = (
    Job("sessions", "sft", 10, 2),
    Job("sessions", "dpo", 6, 1),
    Job("oasst", "sft", 4, 1),
    Job("oasst", "dpo", 1, 1),
)


@dataclass(frozen=True)
class Result:
    folder: Path
    rows: int
    seconds: float
    losses: list[float]


def shortened(value: Any, share: float, is_text: bool = False) -> Any:
    if isinstance(value, dict):
        return {key: shortened(item, share, key in TEXT_KEYS) for key, item in value.items()}
    if isinstance(value, list):
        return [shortened(item, share, is_text) for item in value]
    if not is_text:
        return value
    words = value.split(" ")
    return " ".join(words[: max(1, round(len(words) * share))])


def records(job: Job, args: argparse.Namespace) -> list[Any]:
    """The first sessions of the job's source."""
    count = job.sessions * args.times
    log = args.oasst if job.source == "oasst" else cached_log(CONVERSATIONS, args.data, 5)
    lines = [json.loads(line) for line in log.read_bytes().splitlines()]
    if job.source == "sessions":
        return [shortened(session, args.text_share) for session in lines[:count]]
    trees = list(dict.fromkeys(message["message_tree_id"] for message in lines))[:count]
    return [message for message in lines if message["message_tree_id"] in trees]


def train(job: Job, folder: Path, args: argparse.Namespace) -> Result:
    """Times from the driver's last word before the first step to its report of the last."""
    folder.mkdir()
    (folder / "log.jsonl").write_text("".join(json.dumps(r) + "\n" for r in records(job, args)))
    options = {"model": args.model, "method": job.method, "shareHistory": not args.unshared}
    pipeline = {
        "sources": [{"use": job.source, "path": "log.jsonl"}],
        "split": {"train": 1},
        "train": {"use": "trl", **options, **({"python": args.python} if args.python else {})},
    }
    (folder / "pipeline.json").write_text(json.dumps(pipeline))
    command = [args.emend, "train", "pipeline.json"]
    seen: list[tuple[float, dict[str, Any]]] = []
    with (
        (folder / "output").open("w") as output,
        subprocess.Popen(command, cwd=folder, stdout=output, stderr=output) as emend,
    ):
        while emend.poll() is None:
            time.sleep(0.02)
            for progress in folder.glob(".emend/runs/*/progress.jsonl"):
                lines = progress.read_text().split("\n")[len(seen) : -1]
                seen += [(time.perf_counter(), json.loads(line)) for line in lines]
    if emend.returncode != 0:
        sys.exit((folder / "output").read_text())
    (frozen,) = folder.glob(".emend/runs/*/train.jsonl")
    start = next(at for at, line in seen if re.match("Encoding ", line.get("message", "")))
    steps = [(at, line["loss"]) for at, line in seen if "loss" in line]
    rows = len(frozen.read_bytes().splitlines())
    return Result(frozen.parent, rows, steps[-1][0] - start, [loss for _, loss in steps])


def train_peer(results: list[Result], folder: Path, args: argparse.Namespace) -> Any:
    ready = Path(os.environ["XDG_CACHE_HOME"]).glob("emend/*/ready")
    python = args.python or max(ready, key=os.path.getmtime).with_name("bin") / "python"
    variables = (*PEER_VARIABLES, f"PYTHONPATH={ROOT}/plugins/trainers/trl/driver")
    peer = (python, HERE / "peer_trl.py", "--config", args.peer_config)
    output = run(["env", *variables, *peer, *(result.folder for result in results)], folder)
    return json.loads(output.splitlines()[-1])


def parse_arguments() -> argparse.Namespace:
    parser = argument_parser(__doc__, runs=1)
    add = parser.add_argument
    add("--data", type=absolute, required=True, help="where logs are cached")
    add("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    add("--python", type=os.path.abspath, help="the trainer's option of that name")
    add("--oasst", type=absolute, help="OpenAssistant messages, one a line, for two more jobs")
    add("--text-share", type=float, default=1 / 16, help="of each generated text's words")
    add("--times", type=int, default=1, help="multiplies the sessions of each job")
    add("--only", default="", help="runs the jobs with this in their name")
    add("--unshared", action="store_true", help="sets shareHistory to false")
    add("--peer-config", default="{}", help='fields of TRL\'s config, as {"packing": true}')
    return parser.parse_args()


def main() -> int:
    args = parse_arguments()
    args.data.mkdir(parents=True, exist_ok=True)
    os.environ["XDG_CACHE_HOME"] = str(args.emend.parents[1] / "cache")  # As `./dev test all` does.
    named = {
        f"{job.source} {job.method}": job for job in JOBS if args.oasst or job.source != "oasst"
    }
    jobs = {name: job for name, job in named.items() if args.only in name}
    with empty_folder(args.scratch) as folder:
        results = [train(job, folder / name, args) for name, job in jobs.items()]
        peers = train_peer(results, folder, args)

    print(f"{machine()}, {peers[0]['versions']}\n{args.model}, examples a second\n")
    print(f"{'job':<14}{'rows':>5}{'emend':>8}{'peer':>8}{'ratio':>8}   {'target':<12}losses")
    agreed = True
    for (name, job), ours, peer in zip(jobs.items(), results, peers, strict=True):
        ratio = peer["seconds"] / ours.seconds
        target = f"{job.target}x {verdict(ratio >= job.target)}"
        outcome = "not compared: the steps differ"
        if len(ours.losses) == len(peer["losses"]) and "packing" not in args.peer_config:
            gap = max(abs(a - b) for a, b in zip(ours.losses, peer["losses"], strict=True))
            outcome = f"{'agree within' if gap <= LOSS_TOLERANCE else 'DIFFER by'} {gap:.4f}"
        agreed = agreed and "DIFFER" not in outcome
        rates = f"{ours.rows / ours.seconds:8.2f}{ours.rows / peer['seconds']:8.2f}"
        print(f"{name:<14}{ours.rows:5}{rates}{ratio:7.2f}x   {target:<12}{outcome}")
    return 0 if agreed else 1


if __name__ == "__main__":
    sys.exit(main())
