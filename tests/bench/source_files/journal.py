"""A journal of many chats at once, whose feedback comes long after its turn."""

import json
from collections import deque
from collections.abc import Iterator
from itertools import count
from typing import BinaryIO

from source_files.text import Texts

OPTIONS: dict[str, object] = {}
IS_ARRAY = False

OPEN_CHATS = 500
FEEDBACK_DELAY = 2000


def lines(texts: Texts) -> Iterator[dict[str, object]]:
    rng = texts.rng
    chats = [""] * OPEN_CHATS
    waiting: deque[dict[str, object]] = deque()
    for number in count():
        at = 1_790_000_000 + number
        slot = rng.randrange(OPEN_CHATS)
        if not chats[slot] or rng.random() < 0.25:
            chats[slot] = f"s{number}"
            user = f"u{rng.randrange(10_000)}"
            yield {"type": "session", "id": chats[slot], "user": user, "system": "Be brief."}
        yield {
            "type": "turn",
            "session": chats[slot],
            "id": f"t{number}",
            "at": at,
            "input": texts.question(),
            "reply": texts.answer(),
            "model": {"provider": "local", "modelId": "small"},
        }
        if rng.random() < 0.3:
            verdict = (
                {"preferred": texts.answer()} if rng.random() < 0.3 else {"rating": "positive"}
            )
            waiting.append(
                {"type": "feedback", "session": chats[slot], "turn": f"t{number}", **verdict}
            )
        if len(waiting) > min(FEEDBACK_DELAY, number // 10):
            yield {**waiting.popleft(), "at": at}


def write(file: BinaryIO, megabytes: float) -> None:
    left = megabytes * 1e6
    for line in lines(Texts()):
        left -= file.write(json.dumps(line).encode() + b"\n")
        if left <= 0:
            return
