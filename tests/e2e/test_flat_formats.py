"""The two formats that flatten to text: chat_prompt_completion and alpaca_instruction."""

import json

import pytest

from harness import ALPACA, COMPLETION
from records import (
    EXAMPLES,
    approved,
    assistant,
    call,
    chat,
    example,
    part,
    says,
    system,
    text,
    user,
)

INSTRUCTION = {"type": "instruction", "instruction": "Sum up."}
PROMPT = {"type": "prompt", "prompt": "Q"}
VALUE = {"type": "json", "value": {"z": [1, 'é"\n'], "a": None}}
COMPACT_VALUE = r'{"z":[1,"é\"\n"],"a":null}'


@pytest.mark.parametrize(
    ("input", "prompt"),
    [
        (chat(user("Q")), "Q"),
        (chat(user([part("one"), part("two")])), "one\n\ntwo"),
        (chat(system("S"), user("Q")), "system: S\n\nuser: Q"),
        (chat(user("Q1"), assistant("A1"), user("Q2")), "user: Q1\n\nassistant: A1\n\nuser: Q2"),
        (INSTRUCTION, "Sum up."),
        ({**INSTRUCTION, "context": "A text."}, "Sum up.\n\nA text."),
        (PROMPT, "Q"),
        ({**PROMPT, "system": "S"}, "S\n\nQ"),
        (text("Q"), "Q"),
        (VALUE, COMPACT_VALUE),
    ],
)
def test_every_kind_of_input_flattens_to_a_prompt(emend, input, prompt):
    rows = emend.export([example(input=input)], COMPLETION, source=EXAMPLES).rows

    assert rows == [{"prompt": prompt, "completion": "good"}]


@pytest.mark.parametrize(
    ("input", "instruction", "context"),
    [
        ({**INSTRUCTION, "context": "A text."}, "Sum up.", "A text."),
        (INSTRUCTION, "Sum up.", ""),
        ({**PROMPT, "system": "S"}, "Q", "S"),
        (PROMPT, "Q", ""),
        (chat(system("S"), user("Q")), "system: S\n\nuser: Q", ""),
        (text("Q"), "Q", ""),
        (VALUE, COMPACT_VALUE, ""),
    ],
)
def test_alpaca_fills_its_input_from_a_context_or_a_system_prompt(
    emend, input, instruction, context
):
    rows = emend.export([example(input=input)], ALPACA, source=EXAMPLES).rows

    assert rows == [{"instruction": instruction, "input": context, "output": "good"}]


@pytest.mark.parametrize(("use", "key"), [(COMPLETION, "completion"), (ALPACA, "output")])
@pytest.mark.parametrize(
    ("output", "flat"), [(says("A"), "A"), (text("A"), "A"), (VALUE, COMPACT_VALUE)]
)
def test_every_kind_of_output_flattens(emend, use, key, output, flat):
    assert emend.export([example(expectedOutput=output)], use, source=EXAMPLES).rows[0][key] == flat


def test_tool_calls_flatten_to_compact_json(emend):
    [row] = emend.export([approved(reply={"tool_calls": [call({"order": 7})]})], COMPLETION).rows

    assert json.loads(row["completion"]) == [call('{"order":7}')]
    assert " " not in row["completion"]


def test_reasoning_is_not_flattened(emend):
    rows = emend.export([approved(reply={"content": "A", "reasoning": "Hm."})], COMPLETION).rows

    assert rows == [{"prompt": "Q", "completion": "A"}]
