"""An application's log of turns, with the rows of many conversations interleaved."""

import json
from typing import BinaryIO

from source_files.text import Texts

OPTIONS: dict[str, object] = {
    "fields": {
        "session": "conversation_id",
        "turn": "id",
        "user": "user_id",
        "at": "created_at",
        "input": "question",
        "reply": "answer",
        "model": "/usage/model",
        "rating": "thumbs",
        "preferred": "correction",
    }
}
IS_ARRAY: bool = False

OPEN_CONVERSATIONS = 200


def write(file: BinaryIO, megabytes: float) -> None:
    texts = Texts(11)
    rng = texts.rng
    conversations = list(range(OPEN_CONVERSATIONS))
    number = written = 0
    while written < megabytes * 1e6:
        number += 1
        slot = rng.randrange(OPEN_CONVERSATIONS)
        thumbs = rng.choices([None, 1, -1], [80, 14, 6])[0]
        row = {
            "id": number,
            "conversation_id": f"c{conversations[slot]}",
            "user_id": f"u{conversations[slot] % 5000}",
            "created_at": 1_790_000_000 + number,
            "question": texts.question(),
            "answer": texts.answer(),
            "usage": {"model": "small", "tokens": rng.randrange(50, 2000)},
            "thumbs": thumbs,
            "correction": texts.answer() if thumbs == -1 and rng.random() < 0.5 else None,
        }
        written += file.write(json.dumps(row).encode() + b"\n")
        if rng.random() < 0.25:
            conversations[slot] = OPEN_CONVERSATIONS + number
