#!/usr/bin/env python3
"""Race each JSON source's whole export against orjson merely parsing the same file.

A missed target is reported but is no failure, since timings depend on the machine.
An export that reads no session is one.
"""

import importlib
import json
import os
import sys
from pathlib import Path

from measuring import (
    add_log_arguments,
    argument_parser,
    creating,
    empty_folder,
    machine,
    peak_megabytes,
    race,
    run,
    verdict,
)
from source_files import SOURCES

MEMORY_TARGET_MB = 300
PARSE_ARRAY = "import orjson, sys; orjson.loads(open(sys.argv[1], 'rb').read())"
PARSE_LINES = "import orjson, sys\nfor line in open(sys.argv[1], 'rb'): orjson.loads(line)"


def measure(name: str, emend: Path, data: Path, megabytes: float, runs: int, scratch: Path) -> bool:
    generator = importlib.import_module(f"source_files.{name}")
    path = data / f"{name}-{megabytes:g}.json"
    if not path.exists():
        with creating(path) as file:
            generator.write(file, megabytes)
        os.sync()  # Write-back would otherwise compete with the timed runs.

    with empty_folder(scratch) as folder:
        pipeline = {
            "sources": [{"use": name, "path": str(path), **generator.OPTIONS}],
            "exports": [{"use": "openai_chat_sft", "path": "sft.jsonl"}],
        }
        (folder / "pipeline.json").write_text(json.dumps(pipeline))
        export: list[str | Path] = [emend, "export", folder / "pipeline.json", "--json"]
        sessions = json.loads(run(export, folder))["sessions"]
        peak = peak_megabytes(export, folder)
        row = f"{name:<11}{sessions:>9}{peak:5.0f} MB {verdict(peak < MEMORY_TARGET_MB):<7}"
        if runs:
            script = PARSE_ARRAY if generator.IS_ARRAY else PARSE_LINES
            own, peer = race([export, [sys.executable, "-c", script, path]], runs, scratch)
            row += f"{own:7.3f} s{peer:7.3f} s  {verdict(own < peer)}"
    print(row, flush=True)
    return bool(sessions > 0)


def main() -> int:
    parser = argument_parser(f"{__doc__} With --runs 0, only memory is measured.", runs=5)
    add_log_arguments(parser)
    parser.set_defaults(megabytes=200)
    parser.add_argument("--only", nargs="+", choices=SOURCES, default=SOURCES, metavar="SOURCE")
    args = parser.parse_args()
    args.data.mkdir(parents=True, exist_ok=True)

    print(f"{machine()}\n{args.megabytes:g} MB of input, median of {args.runs}\n")
    print(f"{'source':<11}{'sessions':>9}{'memory':>8}{'':8}{'emend':>9}{'orjson':>9}")
    read = [
        measure(name, args.emend, args.data, args.megabytes, args.runs, args.scratch)
        for name in args.only
    ]
    return 0 if all(read) else 1


if __name__ == "__main__":
    sys.exit(main())
