"""The rules that the services apply to an uploaded training file."""

from itertools import pairwise

from .shapes import BOOLEAN, OBJECT, Invalid, list_of, one_of, parse, record, require, string

FUNCTION = one_of("function")
SIGNATURE = record({"name": string()}, description=string(0), parameters=OBJECT, strict=BOOLEAN)
TOOL = record({"type": FUNCTION, "function": SIGNATURE})
INVOCATION = record({"name": string(), "arguments": string()})
CALL = record({"id": string(), "type": FUNCTION, "function": INVOCATION})
MESSAGE = record(
    {"role": one_of("system", "user", "assistant", "tool")},
    content=string(),
    name=string(),
    weight=one_of(0, 1),
    tool_calls=list_of(CALL),
    tool_call_id=string(),
    reasoning=string(),
)
CHAT = record({"messages": list_of(MESSAGE)}, tools=list_of(TOOL), parallel_tool_calls=BOOLEAN)
OUTPUTS = ["preferred_output", "non_preferred_output"]
PAIR = record({"input": CHAT, **dict.fromkeys(OUTPUTS, list_of(MESSAGE, 1, 1))})


def conversations(row, method, place):
    """The whole conversations of a row: one for sft, and two for dpo."""
    if method == "sft":
        CHAT(row, place)
        return [row["messages"]]
    PAIR(row, place)
    prompt = row["input"]["messages"]
    require(prompt[-1]["role"] != "assistant", f"{place}: the input ends with a reply")
    return [prompt + row[key] for key in OUTPUTS]


def together_rules(messages, place):
    roles = [message["role"] for message in messages]
    roles = roles[1:] if roles[0] == "system" else roles
    require(roles[0] == "user" and "system" not in roles, f"{place}: must start with the user")
    for before, after in pairwise(roles):
        alternates = (before == "assistant") != (after == "assistant")
        require(alternates or before == after == "tool", f"{place}: roles must alternate")


def openai_rules(messages, place):
    for message in messages:
        require("reasoning" not in message, f"{place}: reasoning is an unknown field")
        weighted = "weight" in message and message["role"] != "assistant"
        require(not weighted, f"{place}: only an assistant message has a weight")


def method_of(data):
    return "dpo" if b'"preferred_output"' in data.split(b"\n")[0] else "sft"


def problem_in(data, method, rules, fewest=1):
    """Why a service with these `rules` for a conversation refuses the file, or None."""
    lines = data.splitlines()
    try:
        require(len(lines) >= fewest, f"the file has {len(lines)} rows, and needs {fewest}")
        for number, line in enumerate(lines, 1):
            place = f"line {number}"
            for messages in conversations(parse(line, place), method, place):
                require(messages[-1]["role"] == "assistant", f"{place}: must end with a reply")
                for message in messages:
                    require(message.keys() & {"content", "tool_calls"}, f"{place}: empty message")
                rules(messages, place)
    except Invalid as problem:
        return str(problem)
    return None
