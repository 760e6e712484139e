"""The model calls that the three tracing formats record. Each resends its chat so far."""

import itertools
import json
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import BinaryIO

from source_files.text import Texts

RATINGS = {"thumbs": {"positive": 1, "negative": 0}}


@dataclass
class TracedCall:
    number: int
    session: str
    user: str
    messages: list[dict[str, str]]
    reply: str
    thumb: int | None

    @property
    def seconds(self) -> int:
        return 1_767_600_000 + self.number

    @property
    def time(self) -> str:
        return time.strftime("%Y-%m-%dT%H:%M:%S.000Z", time.gmtime(self.seconds))


def make_calls() -> Iterator[TracedCall]:
    texts = Texts()
    numbers = itertools.count(1)
    for session in itertools.count():
        user = f"user-{texts.rng.randrange(5000)}"
        history = [{"role": "system", "content": "You are a careful assistant."}]
        for _ in range(texts.rng.randint(1, 6)):
            history = [*history, {"role": "user", "content": texts.question()}]
            reply = texts.answer()
            thumb = texts.rng.choice([1, 1, 0, *[None] * 7])
            yield TracedCall(next(numbers), f"session-{session}", user, history, reply, thumb)
            history = [*history, {"role": "assistant", "content": reply}]


def write_calls(
    file: BinaryIO, megabytes: float, records: Callable[[TracedCall], list[dict[str, object]]]
) -> None:
    written = 0
    for call in make_calls():
        for record in records(call):
            written += file.write(json.dumps(record).encode() + b"\n")
        if written >= megabytes * 1e6:
            return
