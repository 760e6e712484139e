"""One ShareGPT array: mostly plain chats, some with tool calls, and some that end in a pair."""

import json
from typing import BinaryIO

from source_files.messages import PARAMETERS
from source_files.text import Texts

OPTIONS: dict[str, object] = {}
IS_ARRAY = True

TOOLS = json.dumps([{"name": "search", "parameters": PARAMETERS}])


def record(texts: Texts, number: int) -> dict[str, object]:
    rng = texts.rng
    messages: list[dict[str, str]] = []
    row: dict[str, object] = {"id": f"chat_{number}", "conversations": messages}
    for _ in range(rng.randint(1, 6)):
        messages.append({"from": "human", "value": texts.question()})
        if rng.random() < 0.1:
            call = {"name": "search", "arguments": {"query": texts.question()}}
            messages.append({"from": "function_call", "value": json.dumps(call)})
            messages.append({"from": "observation", "value": texts.answer()})
            row["tools"] = TOOLS
        messages.append({"from": "gpt", "value": texts.answer()})
    if rng.random() < 0.3:
        row["chosen"] = messages.pop()
        row["rejected"] = {"from": "gpt", "value": texts.answer()}
    return row


def write(file: BinaryIO, megabytes: float) -> None:
    texts = Texts()
    written = number = 0
    while number == 0 or written < megabytes * 1e6:
        separator = b",\n" if number > 0 else b"[\n"
        written += file.write(separator + json.dumps(record(texts, number), indent=2).encode())
        number += 1
    file.write(b"\n]\n")
