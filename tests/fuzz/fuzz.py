"""Fuzz each source with libFuzzer, from the host's reading of a file to its examples.

The seeds are the benchmarks' records, with their texts cut short. Corpora and findings stay in
WORK/NAME, and a later run goes on from them.
"""

import argparse
import csv
import importlib
import io
import json
import re
import subprocess
import sys
from pathlib import Path

from source_files import SOURCES

ROOT = Path(__file__).resolve().parents[2]
NAMES = ("sessions", "csv", *SOURCES)
RECORDS_IN_A_SEED = 4


def shortened(value):
    if isinstance(value, dict):
        return {key: shortened(member) for key, member in value.items()}
    if isinstance(value, list):
        return [shortened(item) for item in value]
    is_prose = isinstance(value, str) and " " in value and value[0] not in "[{"
    return value[:24] if is_prose else value


def source_and_records(name):
    if name == "sessions":
        lines = (ROOT / "samples/support/sessions.jsonl").read_bytes().splitlines()
        return {"use": name}, [json.loads(line) for line in lines]
    use = "mapping" if name == "csv" else name
    generator = importlib.import_module(f"source_files.{use}")
    generator.write(file := io.BytesIO(), 0.2)
    data = file.getvalue()
    records = json.loads(data) if generator.IS_ARRAY else map(json.loads, data.splitlines())
    source = {"use": use, **generator.OPTIONS}
    if name == "csv":
        source["fields"] = {key: at for key, at in source["fields"].items() if key != "model"}
    return source, list(records)


def seed(name, records):
    if name != "csv":
        return "".join(json.dumps(record) + "\n" for record in records)
    table = csv.DictWriter(text := io.StringIO(), records[0])
    table.writeheader()
    table.writerows(records)
    return text.getvalue()


def fuzz(name, fuzzer, folder, seconds):
    source, records = source_and_records(name)
    (folder / "corpus").mkdir(parents=True, exist_ok=True)
    for at in range(0, len(records), RECORDS_IN_A_SEED):
        some = shortened(records[at : at + RECORDS_IN_A_SEED])
        (folder / f"corpus/seed-{at}").write_text(seed(name, some))
    (folder / "input").touch()
    pipeline = {"sources": [{**source, "path": "input", "onError": "skip"}]}
    (folder / "pipeline.json").write_text(json.dumps(pipeline))
    limits = [f"-max_total_time={seconds}", "-timeout=10", "-max_len=16384"]
    done = subprocess.run(
        [fuzzer, "corpus", *limits], cwd=folder, capture_output=True, text=True, errors="replace"
    )
    if done.returncode != 0:
        print(f"{name}: a finding in {folder}\n{done.stderr[-6000:]}")
    else:
        print(f"{name}:", re.findall(r"#\d+\s+DONE\s+cov: \d+", done.stderr)[-1], flush=True)
    return done.returncode == 0


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fuzzer", type=Path, required=True)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--seconds", type=int, default=60, help="for each source")
    parser.add_argument("--only", nargs="+", choices=NAMES, default=NAMES, metavar="NAME")
    args = parser.parse_args()
    fuzzer = args.fuzzer.resolve()
    clean = [fuzz(name, fuzzer, args.work / name, args.seconds) for name in args.only]
    return 0 if all(clean) else 1


if __name__ == "__main__":
    sys.exit(main())
