"""Times each shape of input, policy, format and command against the main job, for each byte.

Bytes are those read and written, before compression. A job that is more than 3 times as slow, or
that takes more than 11 times as long on 10 times the input, is marked.
"""

import json
import shlex
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import measuring
from shape_files import cached_shape

Entry = dict[str, Any]

SLOWEST = 3
STEEPEST = 11
MAIN_EXPORTS: list[Entry] = [
    {"use": "openai_chat_sft", "path": "out/sft"},
    {"use": "preference_chat_dpo", "path": "out/dpo"},
]
FORMATS = """openai_chat_sft chat_prompt_completion alpaca_instruction preference_chat_dpo
evaluation_jsonl openai_dpo trl_prompt_completion kto_unpaired sharegpt""".split()  # noqa: SIM905
SPLIT = {"split": {"train": 0.9, "heldout": 0.1}}
TRAIN = {"train": {"use": "command", "model": "m", "argv": ["true"]}}


@dataclass(frozen=True)
class Job:
    name: str
    shape: str = ""  # By default the dense log.
    sections: Entry = field(default_factory=dict)
    command: tuple[str, ...] = ("export",)
    suffix: str = ""
    is_piped: bool = False
    scale: float = 1  # Of the two larger inputs.


def policy(name: str, **options: object) -> Job:
    return Job(name, sections={"curate": [{"use": name.split()[0], **options}], **SPLIT})


JOBS = [
    Job("main job"),
    *(Job(name, name) for name in ("cyrillic", "chinese", "agents", "one-line")),
    Job("long, a tenth of the size", "long", scale=0.1),  # It writes 17 times what it reads.
    *(Job(name, name) for name in ("small files", "twice")),
    *(Job(f"{name} in", name) for name in ("gzip", "zstd", "zip")),
    Job("gzip out", suffix=".gz"),
    Job("zstd out", suffix=".zst"),
    Job("standard input", is_piped=True),
    policy("feedback include, simple", include='.rating == "positive" or .preferred != null'),
    policy(
        "feedback include, text", include='.rating == "positive" and (.turn.reply | length > 99)'
    ),
    policy("filter", where='.metadata.model.modelId == "gpt-5-mini"'),
    policy("length", max=4000),
    policy("redact"),
    policy("dedupe"),
    policy("decontaminate"),
    *(
        Job(use, sections={"exports": [{"use": use, "path": "out/rows", "incompatible": "skip"}]})
        for use in FORMATS
    ),
    Job("summary", command=("summary",)),
    Job("explain", shape="plain", command=("explain", "{first id}")),
    Job("train --dry-run", sections=SPLIT | TRAIN, command=("train", "--dry-run")),
]


def prepare(job: Job, emend: Path, log: Path, folder: Path, suffix: str) -> measuring.Command:
    path = "-" if job.is_piped else f"{log}/*.jsonl" if log.is_dir() else str(log)
    exports = [{**entry, "path": entry["path"] + suffix} for entry in MAIN_EXPORTS]
    pipeline = {"sources": [{"use": "sessions", "path": path}], "exports": exports, **job.sections}
    (folder / "pipeline.json").write_text(json.dumps(pipeline))
    command = [str(emend), job.command[0], "pipeline.json", *job.command[1:], "--quiet"]
    if "{first id}" in command:
        with log.open() as lines:
            command[command.index("{first id}")] = json.loads(lines.readline())["id"]
    piped = ["sh", "-c", f"cat {shlex.quote(str(log))} | {shlex.join(command)}"]
    return piped if job.is_piped else command


def measure(job: Job, arguments: Any, megabytes: float) -> tuple[float, float]:
    """The median seconds, and the bytes that were read and written."""
    log = (
        cached_shape(job.shape, arguments.data, megabytes)
        if job.shape
        else measuring.cached_log(measuring.DENSE, arguments.data, megabytes)
    )
    times, written = [], 0
    for run in range(arguments.runs + 1):
        with measuring.empty_folder(arguments.scratch) as folder:
            # The first run warms the cache, and shows how much there is to write.
            command = prepare(job, arguments.emend, log, folder, job.suffix if run else "")
            times.append(measuring.seconds(command, folder))
            written = written or sum(path.stat().st_size for path in folder.rglob("*"))
    return sorted(times[1:])[arguments.runs // 2], megabytes * 1e6 + written


def main() -> None:
    parser = measuring.argument_parser(__doc__, runs=3)
    measuring.add_log_arguments(parser)
    parser.set_defaults(megabytes=1000)
    parser.add_argument("--only", nargs="+", default=[""], help="starts of the jobs' names")
    arguments = parser.parse_args()
    large = arguments.megabytes
    print(f"{measuring.machine()}, median of {arguments.runs}\n")
    print(f"{'job':<28}{'1 MB':>8}{large / 10:7g} MB{large:7g} MB{'growth':>8}{'slower':>8}")
    main_pace = 0.0
    for job in JOBS:
        if main_pace and not job.name.startswith(tuple(arguments.only)):
            continue
        small, _ = measure(job, arguments, 1)
        medium, _ = measure(job, arguments, job.scale * large / 10)
        seconds, size = measure(job, arguments, job.scale * large)
        main_pace = main_pace or seconds / size
        growth, slower = seconds / medium, seconds / size / main_pace
        mark = "  <-" if growth > STEEPEST or slower > SLOWEST else ""
        times = f"{1000 * small:5.0f} ms{medium:8.3f} s{seconds:8.3f} s"
        print(f"{job.name:<28}{times}{growth:8.1f}{slower:8.1f}{mark}", flush=True)


if __name__ == "__main__":
    main()
