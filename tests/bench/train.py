#!/usr/bin/env python3
"""Race `emend train` against stock TRL, in examples a second, with start-up left out of both.

Both tune the same model with LoRA on the same rows in the same steps. To fit a CPU, the generated
conversations keep their turns and feedback, and each text keeps only its first words.
A missed target is reported but is no failure, since timings depend on the machine.
A loss, or a norm of the first gradient, that differs from the peer's is one.
"""

import argparse
import json
import os
import re
import statistics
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
OASST = ROOT.parent / "shared/samples/oasst/messages.jsonl"
CONVERSATIONS = Log("conversations", ("--feedback", "0.5", "--turns", "8"))
TEXT_KEYS = ("system", "input", "reply", "preferred", "steering")
# Relative. DPO's loss is a small difference of long sums, in which bf16's rounding adds up.
TOLERANCES = {"sft": 0.03, "dpo": 0.1, "fp32": 0.002}
# The driver has glibc keep freed memory, so the peer gets that too.
PEER_VARIABLES = ("MALLOC_MMAP_MAX_=0", f"MALLOC_TRIM_THRESHOLD_={2**31 - 1}")


@dataclass(frozen=True)
class Job:
    source: str
    method: str
    first: int  # Of the sessions, or trees, that it trains on.
    count: int
    target: int

    @property
    def name(self) -> str:
        return f"{self.source}-{self.method}"


# Few rows fit the time. Sharing saves these no more of their tokens than it saves the whole log.
JOBS = (
    Job("sessions", "sft", first=14, count=9, target=2),
    Job("sessions", "dpo", first=91, count=8, target=1),
    Job("oasst", "sft", first=21, count=8, target=1),
    Job("oasst", "dpo", first=105, count=4, target=1),
)


@dataclass(frozen=True)
class Result:
    folder: Path
    rows: int
    seconds: float
    losses: list[float]
    first_gradient: float  # Its norm. DPO's first loss is the same whatever is computed.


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
    chosen = slice(job.first, job.first + job.count * args.times)
    log = args.oasst if job.source == "oasst" else cached_log(CONVERSATIONS, args.data, 5)
    lines = [json.loads(line) for line in log.read_bytes().splitlines()]
    if job.source == "sessions":
        return [shortened(session, args.text_share) for session in lines[chosen]]
    trees = list(dict.fromkeys(message["message_tree_id"] for message in lines))[chosen]
    return [message for message in lines if message["message_tree_id"] in trees]


def train(job: Job, folder: Path, args: argparse.Namespace) -> Result:
    """Times from the driver's last word before the first step to its report of the last."""
    folder.mkdir()
    (folder / "log.jsonl").write_text("".join(json.dumps(r) + "\n" for r in records(job, args)))
    options = {"model": args.model, "method": job.method, "shareHistory": not args.unshared}
    options["config"] = {"bf16": False} if args.fp32 else {}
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
    start = next(at for at, line in seen if line.get("message", "").startswith("Encoding"))
    steps = [(at, line["loss"]) for at, line in seen if "loss" in line]
    rows = len(frozen.read_bytes().splitlines())
    norm = re.findall(r"'grad_norm': '?([^',]+)", frozen.with_name("train.log").read_text())[0]
    losses = [loss for _, loss in steps]
    return Result(frozen.parent, rows, steps[-1][0] - start, losses, float(norm))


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
    add("--oasst", type=absolute, default=OASST, help="OpenAssistant messages, for two more jobs")
    add("--text-share", type=float, default=1 / 16, help="of each generated text's words")
    add("--times", type=int, default=1, help="multiplies the sessions of each job")
    add("--only", default="", help="runs the jobs with this in their name")
    add("--fp32", action="store_true", help="is slower, and compares the losses closely")
    add("--unshared", action="store_true", help="sets shareHistory to false")
    add("--peer-config", default="{}", help='fields of TRL\'s config, as {"packing": true}')
    return parser.parse_args()


def race(jobs: list[Job], args: argparse.Namespace) -> list[tuple[Result, Any]]:
    with empty_folder(args.scratch) as folder:
        results = [train(job, folder / job.name, args) for job in jobs]
        return list(zip(results, train_peer(results, folder, args), strict=True))


def compare_losses(ours: Result, peer: Any, tolerance: float) -> str:
    if not peer["sameSteps"]:
        return "not compared: the steps hold other rows"
    theirs = [peer["firstGradient"], *peer["losses"]]
    gap = max(
        abs(a / b - 1) for a, b in zip([ours.first_gradient, *ours.losses], theirs, strict=True)
    )
    return f"{'agree within' if gap <= tolerance else 'DIFFER by'} {gap:.2%}"


def main() -> int:
    args = parse_arguments()
    args.data.mkdir(parents=True, exist_ok=True)
    # The Python environment is that of `./dev test all`, and models stay in the user's cache.
    cache = os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")
    os.environ.setdefault("HF_HOME", f"{cache}/huggingface")
    os.environ["XDG_CACHE_HOME"] = str(args.emend.parents[1] / "cache")
    possible = (job for job in JOBS if job.source != "oasst" or args.oasst.exists())
    jobs = [job for job in possible if args.only in job.name]
    if not jobs:
        sys.exit(f'no job that can run has "{args.only}" in its name')
    races = [race(jobs, args) for _ in range(args.runs)]

    print(f"{machine()}, {races[0][0][1]['versions']}")
    print(f"{args.model}, examples a second, median of {args.runs}\n")
    print(f"{'job':<14}{'rows':>5}{'emend':>8}{'peer':>8}{'ratio':>8}   {'target':<12}losses")
    agreed = True
    for job, *pairs in zip(jobs, *races, strict=True):
        first, first_peer = pairs[0]
        outcome = compare_losses(first, first_peer, TOLERANCES["fp32" if args.fp32 else job.method])
        rows = first.rows
        ours = rows / statistics.median(result.seconds for result, _ in pairs)
        theirs = rows / statistics.median(peer["seconds"] for _, peer in pairs)
        target = f"{job.target}x {verdict(ours / theirs >= job.target)}"
        agreed = agreed and "DIFFER" not in outcome
        print(
            f"{job.name:<14}{rows:5}{ours:8.2f}{theirs:8.2f}{ours / theirs:7.2f}x"
            f"   {target:<12}{outcome}"
        )
    return 0 if agreed else 1


if __name__ == "__main__":
    sys.exit(main())
