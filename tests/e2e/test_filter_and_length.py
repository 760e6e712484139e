"""The two policies that judge each example by itself."""

import json
import random

import pytest

from harness import BAD_USAGE, EVAL, ids
from random_logs import random_log, with_details
from records import (
    DOWN,
    EXAMPLES,
    UP,
    approved,
    edit,
    example,
    session,
    text,
    tool,
    turn,
)

LOG = [
    session(
        turn("Q1", "liked", {**UP, "tags": ["tone"]}, model={"modelId": "large"}),
        turn("Q2", "wrong", edit("edited"), attributes={"reviewed": True}),
        id="a",
        attributes={"consent": True},
    ),
    approved("b", "other", user="u", tools=[tool("find")]),
]
WHOLE = {"set": "conversation", "split": "all"}


def export(emend, log, *policies, options=WHOLE, **pipeline):
    return emend.export(log, EVAL, options=options, curate=list(policies), **pipeline)


def where(expression):
    return {"use": "filter", "where": expression}


def length(**options):
    return {"use": "length", **options}


@pytest.mark.parametrize(
    ("expression", "kept"),
    [
        ('.tags | any(. == "tone")', ["a:1"]),
        ('any(.tags[]; . == "tone") | not', ["a:2", "b:1"]),
        ('.metadata.model.modelId == "large"', ["a:1"]),
        ("(.input.messages | length) > 1", ["a:2"]),
        ('.input.tools[0].function.name == "find"', ["b:1"]),
        ('.expectedOutput.message.content | test("^(?=e)\\\\w+$")', ["a:2"]),
        (".rejectedOutput", ["a:2"]),
        (".session.attributes.consent", ["a:1", "a:2"]),
        (".turn.attributes.reviewed", ["a:2"]),
        ('.set == "conversation" and .split == "all"', ["a:1", "a:2", "b:1"]),
        ('.set == "preference"', []),
    ],
)
def test_filter_keeps_the_examples_for_which_the_expression_is_true(emend, expression, kept):
    assert ids(export(emend, LOG, where(expression)).rows) == [f"chat:{id}" for id in kept]


def test_filter_counts_and_explains_what_it_drops(emend):
    report = export(emend, LOG, where(".session.attributes.consent")).report

    assert report["leftOut"] == {"filtered": 1}
    assert ".session.attributes.consent" in emend.run("explain", "pipeline.json", "b").stdout


def sees_what_is_written(emend, log, **pipeline):
    rows = export(emend, log, **pipeline).rows
    same = f"del(.set, .split, .session, .turn) == {json.dumps({r['id']: r for r in rows})}[.id]"
    assert rows
    assert export(emend, log, where(same), **pipeline).rows == rows


@pytest.mark.parametrize("seed", range(3))
def test_filter_sees_each_example_as_it_is_written(emend, seed):
    rng = random.Random(seed)

    sees_what_is_written(emend, with_details(rng, random_log(rng, 12)))


def test_filter_sees_ready_made_examples_of_each_input_type(emend):
    inputs = [
        {"type": "instruction", "instruction": "Do", "context": "this"},
        {"type": "prompt", "prompt": "Go", "system": "Be brief"},
        {"type": "json", "value": [1, {"a": False}]},
        text("plain"),
    ]
    log = [example(f"e{n}", input=input, rubric={"n": n}) for n, input in enumerate(inputs)]

    sees_what_is_written(emend, log, source=EXAMPLES)
    alone = where('.set == "readyMade" and .session == null and .turn == null')
    assert len(export(emend, log, alone, source=EXAMPLES).rows) == len(log)


def test_a_failing_expression_names_the_place_but_not_the_text(emend):
    log = [approved("fine", "7"), approved("odd", "private words")]

    error = emend.error(log, curate=[where(".expectedOutput.message.content | tonumber")])

    assert "log.jsonl:2" in error
    assert "where: the expression failed" in error
    assert "private" not in error


def test_a_pattern_that_backtracks_without_end_stops_the_export(emend):
    # No starting point alone reaches the limit that jq's own pattern library has.
    log = [approved(reply=("a" * 19 + "!") * 2000)]

    error = emend.error(log, curate=[where('.expectedOutput.message.content | test("(a|a)+$")')])

    assert "log.jsonl:1" in error
    assert "backtracks too much" in error


@pytest.mark.parametrize(
    ("policy", "problem"),
    [
        (where(".tags |"), "/curate/0/where: is not a valid jq expression"),
        ({"use": "filter"}, "where"),
        (length(), '/curate/0: needs "min", "max" or both'),
        (length(min=5, max=4), '/curate/0/max: must not be less than "min"'),
        (length(min=-1), "/curate/0/min"),
        (length(max=5, of="prompt"), "/curate/0/of"),
    ],
)
def test_bad_options_are_pipeline_errors(emend, policy, problem):
    assert problem in emend.error(LOG, curate=[policy], status=BAD_USAGE)


def test_length_bounds_the_target_in_characters(emend):
    replies = ["ab", 'é\n"', "😀😀😀😀", "abcde"]
    log = [approved(f"s{n}", reply, system="long " * 9) for n, reply in enumerate(replies)]

    done = export(emend, log, length(min=3, max=4))

    assert ids(done.rows) == ["chat:s1:1", "chat:s2:1"]
    assert done.report["leftOut"] == {"too_short": 1, "too_long": 1}
    explained = emend.run("explain", "pipeline.json", "s3").stdout
    assert "the output has 5 characters, and max is 4" in explained


@pytest.mark.parametrize(
    ("of", "set", "size"),
    [
        ("input", "conversation", 3 + 2 + 5 + 2),
        ("output", "conversation", 4),
        ("row", "conversation", 12 + 4),
        ("output", "preference", 4),
        ("row", "preference", 12 + 8),
    ],
)
def test_length_measures_the_part_that_it_is_told_to(emend, of, set, size):
    log = [session(turn("Q1", "first"), turn("Q2", "rejected", edit("good")), system="Sys")]
    options = {"set": set, "split": "all"}

    assert len(export(emend, log, length(of=of, min=size, max=size), options=options).rows) == 1


def test_a_case_that_expects_nothing_has_no_output_to_bound(emend):
    log = [session(turn("Q", "bad", DOWN))]
    policies = [{"use": "feedback", "negative": True}, length(min=50)]

    assert len(export(emend, log, *policies, options={"split": "all"}).rows) == 1


def test_a_disliked_reply_is_its_examples_output(emend):
    log = [session(turn("Q", "bad", DOWN), turn("Q", "bad and long", DOWN))]

    rows = emend.export(
        log, "kto_unpaired", options={"negative": True}, curate=[length(max=3)]
    ).rows

    assert [row["completion"][0]["content"] for row in rows] == ["bad"]
