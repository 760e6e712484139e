"""Parts what a model wrote into its reasoning, its text and its tool calls."""

import json
import re

from .run import Json

THINK, THOUGHT = "<think>", "</think>"
CALL = re.compile(r"<tool_call>(.*?)</tool_call>", re.DOTALL)


def parse_reply(text: str) -> Json:
    """A call that cannot be read stays in the text, where a grader or a person can see it."""
    reasoning = ""
    if text.lstrip().startswith(THINK):
        reasoning, _, text = text.lstrip().removeprefix(THINK).partition(THOUGHT)
    calls: list[Json] = []

    def take_call(match: re.Match[str]) -> str:
        if not (function := _function(match[1])):
            return match[0]
        calls.append({"id": f"call_{len(calls) + 1}", "type": "function", "function": function})
        return ""

    content = CALL.sub(take_call, text).strip()
    extras = {"tool_calls": calls, "reasoning": reasoning.strip()}
    return {"content": content} | {key: value for key, value in extras.items() if value}


def _function(text: str) -> Json | None:
    try:
        call = json.loads(text)
    except (ValueError, RecursionError):
        return None
    if not isinstance(call, dict) or not isinstance(call.get("name"), str):
        return None
    arguments = call.get("arguments", {})
    if not isinstance(arguments, str):
        arguments = json.dumps(arguments, ensure_ascii=False, separators=(",", ":"))
    return {"name": call["name"], "arguments": arguments}
