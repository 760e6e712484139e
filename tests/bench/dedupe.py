#!/usr/bin/env python3
"""Count the planted pairs that `dedupe` finds, race it against datatrove's MinHash, and measure
its time and memory on a million examples.

Similarity is the Jaccard index of the five-word runs of prompt and reply together. A missed
target of speed is no failure, since timings depend on the machine. One of accuracy is.
"""

import os
import random
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import orjson

from make_sessions import make_paragraphs
from measuring import (
    HERE,
    Command,
    absolute,
    argument_parser,
    creating,
    empty_folder,
    machine,
    peak_megabytes,
    peer_python,
    race,
    seconds,
    verdict,
)

PROMPT_WORDS, REPLY_WORDS = 40, 200
ALL_WORDS = PROMPT_WORDS + REPLY_WORDS
RECALL_TARGET = 0.95
RATIO_TARGET = 5
MEMORY_TARGET_MB = 1000

Example = tuple[str, str, str]  # Its id, prompt and reply.


@dataclass(frozen=True)
class Planted:
    name: str
    similarity: float
    places: range  # Of the words that may change.

    @property
    def is_duplicate(self) -> bool:
        return self.similarity > 0.5


PLANTED = [
    Planted("0.9, anywhere", 0.9, range(ALL_WORDS)),
    Planted("0.9, in the prompt", 0.9, range(PROMPT_WORDS)),
    Planted("0.9, in the reply", 0.9, range(PROMPT_WORDS, ALL_WORDS)),
    Planted("just under 0.5", 0.5, range(ALL_WORDS)),
]


def similarity(a: list[str], b: list[str]) -> float:
    runs_a, runs_b = ({tuple(w[i : i + 5]) for i in range(len(w) - 4)} for w in (a, b))
    return len(runs_a & runs_b) / len(runs_a | runs_b)


def planted_examples(pairs: int) -> list[Example]:
    """Each pair is changed a word at a time, and stops on its own side of its similarity."""
    rng = random.Random(1)
    paragraphs = make_paragraphs(rng)
    examples = []
    for kind in PLANTED:
        for number in range(pairs):
            original = " ".join(rng.sample(paragraphs, ALL_WORDS // 5)).split(" ")[:ALL_WORDS]
            above, below = original, original
            while similarity(original, below) >= kind.similarity:
                above, below = below, list(below)
                below[rng.choice(kind.places)] = rng.choice(rng.choice(paragraphs).split(" "))
            for copy, words in enumerate((original, above if kind.is_duplicate else below)):
                prompt, reply = " ".join(words[:PROMPT_WORDS]), " ".join(words[PROMPT_WORDS:])
                examples.append((f"{kind.name}/{number}/{copy}", prompt, reply))
    rng.shuffle(examples)
    return examples


def large_shapes(count: int) -> dict[str, Callable[[], Iterator[Example]]]:
    """Replies are just long enough to be sketched: memory does not depend on their length."""
    rng = random.Random(2)
    phrases = [" ".join(text.split()[:5]) for text in make_paragraphs(rng)]
    reply = " ".join(phrases[:10])

    def each(make: Callable[[int], tuple[str, str]]) -> Callable[[], Iterator[Example]]:
        return lambda: ((str(number), *make(number)) for number in range(count))

    def text(length: int) -> str:
        return " ".join(rng.choices(phrases, k=length))

    return {
        "distinct": each(lambda _: (text(2), text(6))),
        "copies": each(lambda _: (phrases[10], reply)),
        "near copies": each(lambda _: (phrases[10], f"{reply} {text(1)}")),
        "numbered": each(lambda number: (f"{phrases[10]} {number}", reply)),
    }


def write_lines(path: Path, records: Iterable[object]) -> None:
    with creating(path) as file:
        file.writelines(orjson.dumps(record) + b"\n" for record in records)


def write_sessions(path: Path, examples: Iterable[Example]) -> None:
    def session(id: str, prompt: str, reply: str) -> object:
        turn = {"input": prompt, "reply": reply, "feedback": [{"rating": "positive"}]}
        return {"id": id, "turns": [turn]}

    write_lines(path, (session(*example) for example in examples))


def emend_command(emend: Path, log: Path) -> Command:
    files = ["--from", f"sessions:{log}", "--to", "openai_chat_sft:sft.jsonl"]
    return [emend, "export", *files, "--set", 'curate=[{"use": "dedupe"}]']


def values(paths: Iterable[Path]) -> Iterator[dict[str, object]]:
    for path in paths:
        yield from map(orjson.loads, path.read_bytes().splitlines())


def share_merged(kept: Iterable[dict[str, object]], pairs: int) -> dict[str, float]:
    kinds = Counter(str(row["id"]).removeprefix("chat:").split("/")[0] for row in kept)
    return {kind.name: 2 - kinds[kind.name] / pairs for kind in PLANTED}


def race_on_planted(emend: Path, python: Path, pairs: int, runs: int, scratch: Path) -> bool:
    examples = planted_examples(pairs)
    with empty_folder(scratch) as folder:
        write_sessions(folder / "log.jsonl", examples)
        (folder / "texts").mkdir()
        cores = len(os.sched_getaffinity(0))
        for core in range(cores):
            texts = ({"id": id, "text": f"{q}\n{a}"} for id, q, a in examples[core::cores])
            write_lines(folder / "texts" / f"{core}.jsonl", texts)
        command = emend_command(emend, folder / "log.jsonl")
        seconds(command, folder)
        [our_time] = race([command], runs, scratch)
        their_time = seconds([python, HERE / "peer_datatrove.py", "texts"], folder)
        ours = share_merged(values([folder / "sft.jsonl.provenance"]), pairs)
        theirs = share_merged(values((folder / "kept").iterdir()), pairs)

    print(f"\n{f'merged, of {pairs:,} pairs':<26}{'emend':>8}{'datatrove':>11}   target")
    accurate = True
    for kind in PLANTED:
        met = ours[kind.name] >= RECALL_TARGET if kind.is_duplicate else ours[kind.name] == 0
        accurate = accurate and met
        target = f"{RECALL_TARGET:.0%}" if kind.is_duplicate else "none"
        shares = f"{ours[kind.name]:8.1%}{theirs[kind.name]:11.1%}"
        print(f"{kind.name:<26}{shares}   {target} {verdict(met)}")
    ratio = their_time / our_time
    print(
        f"{f'{len(examples):,} examples':<26}{our_time:6.3f} s{their_time:9.1f} s"
        f"   {RATIO_TARGET}x {verdict(ratio >= RATIO_TARGET)} ({ratio:.0f}x)",
        flush=True,
    )
    return accurate


def measure_large(emend: Path, count: int, data: Path, scratch: Path) -> None:
    print(f"\n{f'{count:,} examples':<20}{'input':>9}{'kept':>11}{'time':>9}{'memory':>10}")
    for name, examples in large_shapes(count).items():
        log = data / f"dedupe-{name.replace(' ', '-')}-{count}.jsonl"
        if not log.exists():
            write_sessions(log, examples())
        with empty_folder(scratch) as folder:
            start = time.perf_counter()
            peak = peak_megabytes(emend_command(emend, log), folder)
            elapsed = time.perf_counter() - start
            with (folder / "sft.jsonl").open("rb") as rows:
                kept = sum(1 for _ in rows)
        print(
            f"{name:<20}{log.stat().st_size / 1e6:6.0f} MB{kept:11,}{elapsed:7.2f} s{peak:7.0f} MB"
            f"   under {MEMORY_TARGET_MB} MB {verdict(peak < MEMORY_TARGET_MB)}",
            flush=True,
        )


def main() -> int:
    parser = argument_parser(__doc__, runs=5)
    parser.add_argument("--data", type=absolute, required=True, help="where logs are cached")
    parser.add_argument("--pairs", type=int, default=1500, help="planted pairs of each kind")
    parser.add_argument("--examples", type=int, default=1_000_000, help="in each large log")
    args = parser.parse_args()
    args.data.mkdir(parents=True, exist_ok=True)
    print(machine())
    python = peer_python(args.data, "peer_datatrove")
    accurate = race_on_planted(args.emend, python, args.pairs, args.runs, args.scratch)
    measure_large(args.emend, args.examples, args.data, args.scratch)
    return 0 if accurate else 1


if __name__ == "__main__":
    sys.exit(main())
