"""Brings each row shape into the one that chat templates take."""

import json
from contextlib import suppress
from dataclasses import dataclass

from .run import Json


class UnfitError(Exception):
    """Why one row cannot be trained on, or one case answered. Never holds chat text."""


@dataclass(frozen=True)
class Row:
    prompt: list[Json]
    replies: dict[bool, Json]  # The wanted reply under True, the unwanted under False.
    tools: list[Json] | None


def parse_row(raw: Json, method: str) -> Row:
    if "messages" in raw:
        prompt, replies = raw["messages"][:-1], {True: raw["messages"][-1:]}
    elif "chosen" in raw:
        prompt, replies = raw["prompt"], {True: raw["chosen"], False: raw["rejected"]}
    else:
        prompt, replies = raw.get("prompt"), {raw.get("label", True): raw.get("completion")}
    if not all(isinstance(part, list) and part for part in (prompt, *replies.values())):
        raise UnfitError("it needs a prompt and a reply, both as chat messages")
    if method == "sft":
        replies.pop(False, None)
        if not replies:
            raise UnfitError("sft cannot learn from a reply that is labelled false")
    elif len(replies) == 1 and not (method == "kto" and "label" in raw):
        wanted = "a label, or " if method == "kto" else ""
        raise UnfitError(f"{method} needs {wanted}a chosen and a rejected reply")
    if any(len(reply) != 1 or reply[0]["role"] != "assistant" for reply in replies.values()):
        raise UnfitError("its target is not one assistant message")
    targets = {label: prepare_message(reply[0]) for label, reply in replies.items()}
    if True in targets and not (targets[True]["content"].strip() or "tool_calls" in targets[True]):
        raise UnfitError("its target is blank")
    return Row([prepare_message(message) for message in prompt], targets, raw.get("tools") or None)


def opening_of(row: Row) -> str:
    """The tools and the messages up to the user's first, which a conversation's rows all have."""
    first = next((at for at, message in enumerate(row.prompt) if message["role"] == "user"), 0)
    return json.dumps([row.tools, row.prompt[: first + 1]])


def shorter_prompts(prompt: list[Json]) -> list[list[Json]]:
    """The prompt without its first exchange, without its first two, and so on."""
    prompts = []
    for cut in range(1, len(prompt)):
        before, kept = prompt[cut - 1], prompt[cut:]
        # A user message that follows anything but a finished reply is steering.
        if kept[0]["role"] != "user" or before["role"] != "assistant" or "tool_calls" in before:
            continue
        steps = (m["role"] for m in kept if m["role"] == "tool" or "tool_calls" in m)
        if next(steps, None) != "tool":
            prompts.append([m for m in prompt[:cut] if m["role"] in ("system", "developer")] + kept)
    return prompts


def prepare_message(raw: Json) -> Json:
    """Training and generation share this, so that a model is asked as it was taught."""
    message = {key: value for key, value in raw.items() if key != "weight" and value}
    content = message.setdefault("content", "")
    if isinstance(content, list):
        if any(part.get("type") != "text" for part in content):
            raise UnfitError("it holds a content part that is not text")
        message["content"] = "\n\n".join(part["text"] for part in content)
    if "tool_calls" in message:
        message["tool_calls"] = [_call(call) for call in message["tool_calls"]]
    if "reasoning" in message:  # Templates differ in what they call it.
        message["reasoning_content"] = message["thinking"] = message["reasoning"]
    return message


def _call(call: Json) -> Json:
    arguments = call["function"].get("arguments", {})
    if isinstance(arguments, str):
        with suppress(ValueError):
            arguments = json.loads(arguments)
    return {"type": "function", **call, "function": {**call["function"], "arguments": arguments}}
