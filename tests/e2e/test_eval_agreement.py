"""`emend agreement`, which measures a grader against people's edits."""

import json

import pytest

from evaluating import EXACT, edited, judge, preferring
from harness import BAD_DATA, BAD_USAGE
from records import UP, edit, session, turn

pytest_plugins = ["evaluating"]


def corrections(*pairs):
    return [
        session(turn(f"Q{n}", original, edit(corrected)), id=f"s{n}")
        for n, (original, corrected) in enumerate(pairs)
    ]


def test_agreement_counts_how_often_the_edit_scores_higher(lab, court):
    court.respond = lambda asked: f"VERDICT: {json.loads(asked.question)['reply']}"
    lab.pipeline(corrections(*[("2", "4")] * 10, ("4", "2"), ("5", "1")), graders=[judge(court)])

    report = lab.report("agreement", "--grader", "judge")

    counts = {"pairs": 12, "agrees": 10, "ties": 0, "disagrees": 2, "errors": 0}
    assert counts.items() <= report.items()
    interval = [report["rate"], report["low"], report["high"]]
    assert interval == pytest.approx([10 / 12, 0.551969, 0.953035], abs=1e-6)
    assert report["disagreements"] == ["chat:s10:1", "chat:s11:1"]
    assert lab.server.asked == []


@pytest.mark.parametrize("against", ["expected", "rejected", "either"])
@pytest.mark.parametrize(
    ("respond", "outcome"),
    [
        (preferring("right", "wrong"), "agrees"),
        (preferring("wrong", "right"), "disagrees"),
        (lambda asked: "VERDICT: A", "ties"),
    ],
    ids=["sound", "contrary", "always the first"],
)
def test_agreement_of_a_judge_that_compares(lab, court, against, respond, outcome):
    court.respond = respond
    lab.pipeline(edited(2), graders=[judge(court, against=against)])

    report = lab.report("agreement", "--grader", "judge")

    assert (report["pairs"], report[outcome]) == (2, 2)


def test_agreement_takes_only_held_out_edits_and_any_grader(lab):
    log = [*corrections(("long", "ok"), ("no", "ok"), ("ok", "long")), session(turn("Q", "A", UP))]
    lab.pipeline(
        log,
        split={"train": 1, "hold": ["s0", "s1", "s"]},
        graders=[EXACT, {"use": "length", "name": "short", "max": 2}],
        sections={"curate": [{"use": "feedback", "positive": True}]},
    )

    report = lab.report("agreement", "--grader", "short")

    assert [report[key] for key in ["pairs", "agrees", "ties", "disagrees"]] == [2, 1, 1, 0]


def test_agreement_counts_an_unreadable_verdict_as_an_error(lab, court):
    court.respond = lambda asked: f"VERDICT: {json.loads(asked.question)['reply']}"
    lab.pipeline(corrections(("1", "5"), ("unsure", "5")), graders=[judge(court)])

    report = lab.report("agreement", "--grader", "judge", status=BAD_DATA)

    assert [report[key] for key in ["agrees", "ties", "disagrees", "errors"]] == [1, 0, 0, 1]


def test_agreement_refuses_an_unknown_grader_and_names_the_known(lab):
    lab.pipeline(edited(1))

    assert "exact_match" in lab.command("agreement", "--grader", "tone", status=BAD_USAGE).stderr
