"""Fuzz each source with libFuzzer, from the host's reading of a file to its sessions.

The seeds are the files that the end-to-end tests give to each source. Corpora and findings stay
in WORK/NAME, and a later run goes on from them.
"""

import argparse
import hashlib
import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

TESTS = Path(__file__).resolve().parents[1] / "e2e"
SEEDING_TESTS = ("source_*", "oasst", "examples", "file_forms", "bad_input")
LARGEST_INPUT = 24 * 1024
IN_MEMORY = "/dev/shm" if Path("/dev/shm").is_dir() else None


@dataclass
class Target:
    use: str
    kind: str = "json"
    options: dict[str, object] = field(default_factory=dict)
    # With a template, the input is only the text that stands for its "@@", and `texts` seed it.
    template: object = None
    texts: tuple[str, ...] = ()


def chatgpt_node(parent: str | None, role: str, text: str) -> object:
    content = {"content_type": "text", "parts": [text]}
    return {"parent": parent, "message": {"author": {"role": role}, "content": content}}


RATED: dict[str, object] = {"ratings": {"thumbs": {"positive": 1, "negative": 0}}}
PLAIN = ("sessions", "examples", "oasst", "journal", "messages", "sharegpt", "mapping", "chatgpt")
TARGETS = {
    **{use: Target(use) for use in (*PLAIN, "openwebui", "librechat")},
    **{use: Target(use, options=RATED) for use in ("langfuse", "langsmith", "otel")},
    "cutters": Target("sessions", "other"),
    "csv": Target("mapping", "other"),
    "mapping_db": Target("mapping", "sqlite"),
    "openwebui_db": Target("openwebui", "sqlite"),
    "dates": Target(
        "mapping",
        template={"input": "Q", "reply": "A", "at": "@@"},
        texts=("2026-10-14T16:12:03.5+02:00", "10/14/2026 4:05 PM", "14-Oct-26", "1790000000,5"),
    ),
    "citations": Target(
        "chatgpt",
        template={
            "id": "c",
            "mapping": {
                "q": chatgpt_node(None, "user", "Q"),
                "a": chatgpt_node("q", "assistant", "@@"),
            },
        },
        texts=('\ue203A\ue204 \ue200entity\ue202["city","Lima"]\ue201\n', "A【1†x】 【B】"),
    ),
    "details": Target(
        "openwebui",
        template={"chat": {"messages": [{"role": "user"}, {"role": "assistant", "content": "@@"}]}},
        texts=(
            '<details type="reasoning"><summary>S</summary>\n&gt; 1 &lt; 2\n</details>\nA',
            '<details type="tool_calls" id="c" name="f" result="&quot;R&quot;"></details>',
        ),
    ),
    "sharegpt_values": Target(
        "sharegpt",
        template={
            "conversations": [
                {"from": "human", "value": "Q"},
                {"from": "function_call", "value": "@@"},
            ]
        },
        texts=(
            '<think>T</think>A<tool_call>{"name":"f"}</tool_call>',
            'A [{"name":"f","arguments":{}}]',
        ),
    ),
}


def kind_of(data: bytes) -> str:
    if data.startswith(b"SQLite format 3"):
        return "sqlite"
    return "json" if data.startswith(b"{") and data.endswith(b"}\n") else "other"


def gather_seeds(folder: Path) -> Iterator[tuple[str, bytes]]:
    """Runs the tests, and gives each file that one of them left, with the source that read it."""
    files = [file for name in SEEDING_TESTS for file in TESTS.glob(f"test_{name}.py")]
    command = [sys.executable, "-m", "pytest", "-q", f"--basetemp={folder}", *map(str, files)]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    for pipeline in folder.glob("*/pipeline.json"):
        named = re.search(r'"use": "(\w+)".*?"path": "([^"]+)"', pipeline.read_text())
        if named and (path := pipeline.parent / named[2]).is_file():
            yield named[1], path.read_bytes()


def sow(work: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        found = list(gather_seeds(Path(folder) / "tests"))
    for name, target in TARGETS.items():
        fitting = [data for use, data in found if (use, kind_of(data)) == (target.use, target.kind)]
        seeds = [text.encode() for text in target.texts] or fitting
        if not seeds:
            sys.exit(f"{name}: the tests gave no seed")
        (corpus := work / name / "corpus").mkdir(parents=True, exist_ok=True)
        for seed in seeds:
            if len(seed) <= LARGEST_INPUT:
                (corpus / hashlib.sha1(seed).hexdigest()).write_bytes(seed)


def fuzz(name: str, fuzzer: Path, folder: Path, seconds: int) -> bool:
    target = TARGETS[name]
    if target.template:
        (folder / "template.json").write_text(json.dumps(target.template))
    longest = LARGEST_INPUT if target.kind == "sqlite" else 256 if target.template else 4096
    limits = [f"-max_total_time={seconds}", "-timeout=10", f"-max_len={longest}"]
    # Writing the input and the held records to a disk would take longer than reading them.
    with tempfile.TemporaryDirectory(dir=IN_MEMORY) as scratch:
        (path := Path(scratch) / "input").touch()
        source = {"use": target.use, "path": str(path), **target.options}
        (folder / "pipeline.json").write_text(json.dumps({"sources": [source]}))
        variables = {"ASAN_OPTIONS": "quarantine_size_mb=16:malloc_context_size=2", **os.environ}
        done = subprocess.run(
            [str(fuzzer), "corpus", *limits],
            cwd=folder,
            env=variables | {"TMPDIR": scratch},
            capture_output=True,
            text=True,
            errors="replace",
        )
    if done.returncode != 0:
        print(f"{name}: a finding in {folder}\n{done.stderr[-6000:]}", flush=True)
    else:
        runs, edges = re.findall(r"#(\d+)\s+DONE\s+cov: (\d+)", done.stderr)[-1]
        print(f"{name:<16}{runs:>9} inputs{edges:>7} edges", flush=True)
    return done.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fuzzer", type=Path, required=True)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--seconds", type=int, default=60, help="for each target")
    parser.add_argument("--only", nargs="+", choices=TARGETS, default=TARGETS, metavar="NAME")
    args = parser.parse_args()
    if not all((args.work / name / "corpus").exists() for name in args.only):
        sow(args.work)
    fuzzer = args.fuzzer.resolve()
    clean = [fuzz(name, fuzzer, args.work / name, args.seconds) for name in args.only]
    return 0 if all(clean) else 1


if __name__ == "__main__":
    sys.exit(main())
