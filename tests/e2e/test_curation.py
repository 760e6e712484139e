"""How ratings and edits sort a turn into sets."""

import pytest

from harness import ids
from records import DOWN, UP, approved, call, edit, outputs, session, turn


def one_turn(*feedback, reply="original", **fields):
    return [session(turn("Q", reply, *feedback, **fields))]


@pytest.mark.parametrize(
    "feedback",
    [
        [edit("better")],
        [UP, edit("better")],
        [edit("better"), DOWN],
        [edit("first try"), edit("better")],
        [edit("better"), {"rating": "none"}],
        [edit("better"), {"rating": 1}],
        [edit("better"), edit(None)],
    ],
    ids=str,
)
def test_the_latest_edit_reaches_every_set_whatever_the_rating(emend, feedback):
    sets = emend.sets(one_turn(*feedback))

    for examples in (sets.conversation, sets.preference, sets.eval):
        assert outputs(examples) == [("better", "original")]
        assert examples[0]["metadata"]["target"] == "preferred"
    assert sets.report["leftOut"] == {}


@pytest.mark.parametrize(
    "feedback",
    [[UP], [DOWN, UP], [{"rating": "POSITIVE"}], [UP, {"rating": None, "comment": "Thanks"}]],
    ids=str,
)
def test_an_approved_reply_reaches_only_the_conversation_set(emend, feedback):
    sets = emend.sets(one_turn(*feedback))

    assert outputs(sets.conversation) == [("original", None)]
    assert sets.conversation[0]["metadata"]["target"] == "original"
    assert sets.preference == sets.eval == []


def test_positive_adds_approved_replies_to_the_eval_set(emend):
    sets = emend.sets([session(turn("Q", "good", UP), turn("Q", "bad", DOWN))], positive=True)

    assert outputs(sets.eval) == [("good", None)]


def test_negative_adds_rejected_replies_to_the_eval_set_and_expects_nothing(emend):
    sets = emend.sets([session(turn("Q", "good", UP), turn("Q", "bad", DOWN))], negative=True)

    assert outputs(sets.eval) == [(None, "bad")]
    assert "target" not in sets.eval[0]["metadata"]
    assert outputs(sets.conversation) == [("good", None)]
    assert sets.report["leftOut"] == {}


@pytest.mark.parametrize(
    ("feedback", "reason"),
    [
        ([], "no_feedback"),
        ([{"comment": "Hm", "tags": ["tone"]}], "no_feedback"),
        ([UP, {"rating": 5}], "numeric_rating"),
        ([{"rating": -0.5}], "numeric_rating"),
        ([UP, {"rating": "None"}], "rating_withdrawn"),
        ([UP, DOWN], "rated_negative"),
        ([DOWN, edit("original")], "rated_negative"),
        ([edit(" original\n"), DOWN], "rated_negative"),
        ([edit("")], "blank_target"),
        ([UP, edit(" \t\r\n")], "blank_target"),
        ([edit("better"), edit(" ")], "blank_target"),
    ],
    ids=str,
)
def test_a_turn_in_no_set_is_counted_once_with_its_reason(emend, feedback, reason):
    sets = emend.sets(one_turn(*feedback), positive=True)

    assert sets.conversation == sets.preference == sets.eval == []
    assert sets.report["leftOut"] == {reason: 1}


@pytest.mark.parametrize("status", ["failed", "canceled", "cancelled", "Interrupted"])
def test_a_turn_that_did_not_complete_is_in_no_set_whatever_its_feedback(emend, status):
    sets = emend.sets(one_turn(UP, edit("better"), status=status), positive=True, negative=True)

    assert sets.conversation == sets.preference == sets.eval == []
    assert sets.report["leftOut"] == {"not_completed": 1}


@pytest.mark.parametrize(
    "same",
    ["a\nb", "  a\nb\t\n", "a\r\nb", {"content": "a\nb"}, {"content": "a\nb", "reasoning": "Hm."}],
    ids=repr,
)
def test_an_edit_that_changes_nothing_approves_but_is_no_preference(emend, same):
    sets = emend.sets(one_turn(edit(same), reply="a\nb"))

    assert ids(sets.conversation) == ids(sets.eval) == ["chat:s:1"]
    assert "rejectedOutput" not in sets.eval[0]
    assert sets.preference == []


@pytest.mark.parametrize("other", ["a b", "a\n\nb", "A\nb", "a \nb", "a\rb"], ids=repr)
def test_case_and_inner_white_space_make_replies_differ(emend, other):
    sets = emend.sets(one_turn(edit(other), reply="a\nb"))

    assert outputs(sets.preference) == [(other, "a\nb")]


@pytest.mark.parametrize(
    ("corrected", "pairs"),
    [
        (call('{"n":1}', id="other"), 0),
        (call({"n": 1}), 0),
        (call('{"n":2}'), 1),
        (call('{"n":1}', name="cancel"), 1),
    ],
    ids=["other id", "arguments as an object", "other arguments", "other name"],
)
def test_tool_calls_are_compared_by_name_and_arguments(emend, corrected, pairs):
    log = one_turn(edit({"tool_calls": [corrected]}), reply={"tool_calls": [call('{"n":1}')]})

    sets = emend.sets(log)

    assert (len(sets.conversation), len(sets.preference)) == (1, pairs)


def test_a_blank_reply_is_no_target_unless_it_calls_a_tool(emend):
    log = [approved("blank", " \n"), approved("calls", {"content": "", "tool_calls": [call()]})]

    sets = emend.sets(log)

    assert ids(sets.conversation) == ["chat:calls:1"]
    assert sets.report["leftOut"] == {"blank_target": 1}


def test_a_blank_reply_may_be_the_rejected_one(emend):
    assert outputs(emend.sets(one_turn(edit("better"), reply="")).preference) == [("better", "")]


def test_tags_are_gathered_once_each_in_list_order(emend):
    later = {**UP, "at": "2026-01-02T00:00:00Z", "tags": ["tone", "accuracy"]}
    earlier = {"at": "2026-01-01T00:00:00Z", "tags": ["billing", "tone"]}

    example = emend.example(session(turn("Q", "A", later, earlier)))

    assert example["tags"] == example["metadata"]["tags"] == ["tone", "accuracy", "billing"]


@pytest.mark.parametrize("sections", [{}, {"curate": []}], ids=str)
def test_the_feedback_policy_runs_when_no_other_sorts_turns(emend, sections):
    export = emend.export([session(turn("Q", "A", UP), turn("Q", "B", DOWN))], **sections)

    assert len(export.rows) == 1
    assert export.report["leftOut"] == {"rated_negative": 1}
