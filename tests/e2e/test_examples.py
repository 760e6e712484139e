"""The example shape, and the source that reads it back."""

import pytest

from harness import CASES, DPO, EVAL, FORMATS, SFT, ids
from records import (
    DOWN,
    EXAMPLES,
    UP,
    approved,
    assistant,
    chat,
    edit,
    example,
    says,
    session,
    text,
    turn,
    user,
)


def test_an_example_carries_what_is_known_about_its_turn(emend):
    known = {
        "at": "2026-10-14T16:12:03.512Z",
        "responder": {"kind": "model"},
        "model": {"provider": "local", "modelId": "small"},
    }
    feedback = [{**DOWN, "tags": ["accuracy"], "comment": "Wrong."}, edit("good")]
    log = session(
        turn("Q", "bad", *feedback, id="t1", traceIds=["x", "y"], **known), id="s1", user="u7"
    )

    assert emend.export([log], EVAL).rows == [
        {
            "id": "chat:s1:t1",
            "input": chat(user("Q")),
            "expectedOutput": says("good"),
            "rejectedOutput": says("bad"),
            "source": {"kind": "conversation", "conversationId": "s1", "traceIds": ["x", "y"]},
            "tags": ["accuracy"],
            "metadata": {
                "source": "chat",
                "sessionId": "s1",
                "turnId": "t1",
                "user": "u7",
                "tags": ["accuracy"],
                "target": "preferred",
                **known,
            },
        }
    ]


@pytest.mark.parametrize(
    ("session_id", "turn_id", "example_id"),
    [
        ("s", None, "chat:s:2"),
        ("s", "a:b%3A", "chat:s:a%3Ab%253A"),
        ("a:b%", "t", "chat:a:b%:t"),
        ('"é"\n', "\\", 'chat:"é"\n:\\'),
        (123456789012345678901234567890, -7, "chat:123456789012345678901234567890:-7"),
    ],
)
def test_an_examples_id_comes_from_its_session_and_turn(emend, session_id, turn_id, example_id):
    made = emend.example(session(turn("Q", "A"), turn("Q", "A", UP, id=turn_id), id=session_id))

    assert made["id"] == example_id
    assert made["metadata"]["sessionId"] == str(session_id)
    assert made["metadata"]["turnId"] == str(turn_id or 2)


def test_null_means_absent(emend):
    on_turn = [
        "id",
        "parent",
        "status",
        "at",
        "system",
        "tools",
        "steering",
        "steps",
        "context",
        "responder",
        "model",
        "traceIds",
        "attributes",
    ]
    in_entry = ["at", "preferred", "lostTo", "tags", "comment"]
    reply = {"content": "A", "tool_calls": None, "reasoning": None}
    nulls = session(
        turn("Q", reply, {**UP, **dict.fromkeys(in_entry)}, **dict.fromkeys(on_turn)),
        **dict.fromkeys(["user", "system", "tools", "attributes"]),
    )

    assert emend.example(nulls) == emend.example(approved())


def test_attributes_and_unknown_keys_are_never_exported(emend):
    extra = {"attributes": {"tenant": "north"}, "colour": [{"id": "x", "turns": []}]}
    log = session(turn("Q", "A", {**UP, "device": "phone"}, **extra), **extra)

    assert emend.example(log) == emend.example(approved())


def test_exported_examples_read_back_to_the_same_bytes(emend):
    curate = [{"use": "feedback", "positive": True, "negative": True}]
    first = emend.export((CASES / "sessions.jsonl").read_bytes(), EVAL, curate=curate)

    second = emend.export(first.data, EVAL, source=EXAMPLES)

    assert second.data == first.data
    assert second.fingerprint == first.fingerprint
    assert second.report["examples"] == 15


@pytest.mark.parametrize("use", FORMATS)
def test_a_detour_through_examples_changes_no_row(emend, use):
    log = [
        session(turn("Q1", "bad", edit("good")), turn("Q2", "worse", edit("better")), system="S")
    ]

    detour = emend.export(emend.export(log, EVAL).data, use, source=EXAMPLES)

    assert detour.data == emend.export(log, use).data
    assert len(detour.rows) == 2


@pytest.mark.parametrize(
    "fields",
    [
        {"input": {"type": "instruction", "instruction": "Sum up.", "context": "A text."}},
        {"input": {"type": "prompt", "prompt": "Q", "system": "S"}, "expectedOutput": text("A")},
        {"input": text("Q"), "expectedOutput": None, "rejectedOutput": None},
        {
            "input": {"type": "json", "value": [1, None]},
            "expectedOutput": {"type": "json", "value": {}},
        },
        {"input": chat(user("Q"), assistant("A", weight=1), user("Q"))},
        {"rubric": {"must": ["cite"], "points": 2.5}, "tags": ["b", "a"]},
        {"source": {"kind": "manual"}, "metadata": {"user": "u1", "batch": {"n": [1, 2]}}},
    ],
    ids=lambda fields: "+".join(fields),
)
def test_a_ready_made_example_passes_unchanged(emend, fields):
    assert emend.export([example(**fields)], EVAL, source=EXAMPLES).rows == [example(**fields)]


def test_a_rubric_keeps_its_key_order_and_its_digits(emend):
    rubric = '{"z":1.10,"a":[12345678901234567890123,1e400,-0]}'
    log = f'{{"id":"e","input":{{"type":"text","text":"Q"}},"rubric":{rubric}}}\n'

    assert rubric.encode() in emend.export(log, EVAL, source=EXAMPLES).data


@pytest.mark.parametrize("use", [SFT, DPO, EVAL])
def test_ready_made_examples_pass_the_feedback_policy_to_every_export(emend, use):
    curate = [{"use": "feedback", "include": "false"}]

    assert len(emend.export([example()], use, source=EXAMPLES, curate=curate).rows) == 1


def test_sources_of_both_kinds_are_exported_in_the_order_listed(emend):
    emend.write("ready.jsonl", [example("ready")])
    sources = [{"use": "examples", "path": "ready.jsonl"}, {"use": "sessions", "path": "log.jsonl"}]

    export = emend.export([session(turn("Q", "bad", edit("good")))], EVAL, sources=sources)

    assert ids(export.rows) == ["ready", "chat:s:1"]


@pytest.mark.parametrize(
    ("fields", "field"),
    [
        ({"id": None}, "id"),
        ({"input": None}, "input"),
        ({"input": {"type": "audio"}}, "input.type"),
        ({"input": {"type": "chat", "messages": "Q"}}, "input.messages"),
        ({"expectedOutput": {"type": "text", "text": 7}}, "expectedOutput.text"),
        ({"tags": "tone"}, "tags"),
    ],
)
def test_a_malformed_example_is_bad_input(emend, fields, field):
    error = emend.error([example("fine"), example(**fields)], EVAL, source=EXAMPLES)

    assert f"log.jsonl:2: {field}: " in error
