"""OpenAI-style rows: mostly plain chats, some with tool calls, and some with a KTO label."""

import json
from typing import BinaryIO

from source_files.text import Texts

OPTIONS: dict[str, object] = {}
IS_ARRAY = False

PARAMETERS = {"type": "object", "properties": {"query": {"type": "string"}}, "required": ["query"]}
TOOLS = [{"type": "function", "function": {"name": "search", "parameters": PARAMETERS}}]


def record(texts: Texts) -> dict[str, object]:
    rng = texts.rng
    messages: list[dict[str, object]] = [{"role": "system", "content": "Be brief."}]
    row: dict[str, object] = {"messages": messages}
    for number in range(rng.randint(1, 6)):
        messages.append({"role": "user", "content": texts.question()})
        if rng.random() < 0.1:
            function = {"name": "search", "arguments": json.dumps({"query": texts.question()})}
            call = {"id": f"call_{number}", "type": "function", "function": function}
            messages.append({"role": "assistant", "content": None, "tool_calls": [call]})
            messages.append({"role": "tool", "tool_call_id": call["id"], "content": texts.answer()})
            row["tools"] = TOOLS
        messages.append({"role": "assistant", "content": texts.answer()})
    if rng.random() < 0.3:
        row["label"] = rng.random() < 0.7
    return row


def write(file: BinaryIO, megabytes: float) -> None:
    texts = Texts()
    left = megabytes * 1e6
    while left > 0:
        left -= file.write(json.dumps(record(texts)).encode() + b"\n")
