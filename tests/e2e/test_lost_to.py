"""Pairs from a reply that a person picked over its sibling."""

import pytest

from harness import ids
from records import DOWN, UP, call, calling, edit, outputs, result, session, turn, user


def winner(*feedback, input="Q", reply="won", **fields):
    return turn(input, reply, *feedback, id="w", parent="", **fields)


def loser(*feedback):
    return turn("Q", "lost", {"lostTo": "w"}, *feedback, id="l", parent="")


@pytest.mark.parametrize(
    "turns", [[winner(), loser()], [loser(), winner()]], ids=["earlier", "later"]
)
def test_the_picked_sibling_is_chosen_over_the_turn_that_lost(emend, turns):
    sets = emend.sets([session(*turns)])

    assert ids(sets.preference) == ["chat:s:l"]
    assert outputs(sets.preference) == [("won", "lost")]
    assert sets.preference[0]["input"]["messages"] == [user("Q")]
    assert sets.preference[0]["metadata"]["target"] == "picked"


def test_being_picked_is_no_approval(emend):
    sets = emend.sets([session(winner(), loser())], positive=True)

    assert sets.conversation == sets.eval == []
    assert sets.report["leftOut"] == {"no_feedback": 1}


@pytest.mark.parametrize("rating", [UP, DOWN], ids=str)
def test_the_siblings_edit_is_chosen_where_it_has_one(emend, rating):
    sets = emend.sets([session(winner(rating, edit("polished")), loser())])

    assert outputs(sets.preference) == [("polished", "won"), ("polished", "lost")]


def test_the_losers_own_edit_outranks_the_sibling(emend):
    sets = emend.sets([session(winner(), loser(edit("mended")))])

    assert outputs(sets.preference) == [("mended", "lost")]


def test_an_edit_that_changes_nothing_leaves_the_pair(emend):
    sets = emend.sets([session(winner(), loser(edit("lost\n")))])

    assert outputs(sets.preference) == [("won", "lost")]
    assert outputs(sets.conversation) == [("lost\n", None)]


def test_a_loser_keeps_the_sets_that_its_rating_gives_it(emend):
    up = emend.sets([session(winner(), loser(UP))])
    down = emend.sets([session(winner(), loser(DOWN))], negative=True)

    assert outputs(up.conversation) == [("lost", None)]
    assert outputs(down.eval) == [(None, "lost")]
    assert outputs(up.preference) == outputs(down.preference) == [("won", "lost")]


def test_the_latest_lost_to_counts(emend):
    third = turn("Q", "best", id="b", parent="")

    sets = emend.sets([session(winner(), loser({"lostTo": "b"}), third)])

    assert outputs(sets.preference) == [("best", "lost")]


def test_a_numeric_lost_to_names_a_turn_by_its_default_id(emend):
    sets = emend.sets([session(turn("Q", "won"), turn("Q", "lost", {"lostTo": 1}, parent=""))])

    assert outputs(sets.preference) == [("won", "lost")]


@pytest.mark.parametrize(
    ("sibling", "reason"),
    [
        (winner(status="interrupted"), "winner_not_completed"),
        (winner(input="Another question"), "winner_other_context"),
        (winner(steering=["Shorter."]), "winner_other_context"),
        (winner(system="Be brief."), "winner_other_context"),
        (winner(steps=[calling(call()), result("found")]), "winner_other_context"),
        (winner(context=[user("A passage.")]), "winner_other_context"),
        (winner(DOWN), "winner_rated_negative"),
        (winner(DOWN, edit("won ")), "winner_rated_negative"),
        (winner(reply=" lost\r\n"), "same_replies"),
        (winner(reply=" "), "blank_target"),
    ],
)
def test_a_lost_to_that_makes_no_pair_is_counted_with_its_reason(emend, sibling, reason):
    sets = emend.sets([session(sibling, loser())])

    assert sets.preference == []
    assert sets.report["leftOut"][reason] == 1
    assert sum(sets.report["leftOut"].values()) == 2
