"""The acceptance rule, and what errors do to a comparison."""

import pytest

from evaluating import EXACT, IMPROVE, SHORT, TURNED_DOWN, conversations, edited, replies, shell

pytest_plugins = ["evaluating"]

# Fails on the reply "broken", and does not apply to "skipped".
FRAGILE = shell(
    'case "$(cat)" in *broken*) exit 1;; *skipped*) echo null;; *best*) echo 1;; *) echo 0;; esac'
)


def test_a_clear_gain_is_accepted(lab):
    lab.rivals(edited(10), a="wrong", b="right")

    report = lab.compare()

    assert (report["accepted"], report["cases"], report["moreSessions"]) == (True, 10, None)
    assert report["verdict"] in " ".join(lab.command("compare", "a", "b").stdout.split())


@pytest.mark.parametrize(
    ("log", "accept", "reason"),
    [
        (edited(9), IMPROVE, "10"),
        (conversations("012345678" * 3), IMPROVE, "10"),
        (edited(10), None, "accept"),
        (edited(10), {"improve": [], "notWorse": {}}, "accept"),
    ],
    ids=["nine sessions", "many cases of nine sessions", "no rule", "empty rule"],
)
def test_even_a_clear_gain_needs_ten_sessions_and_a_rule(lab, log, accept, reason):
    lab.rivals(log, accept=accept, a="wrong", b="right")

    report = lab.compare(status=TURNED_DOWN)

    assert report["graders"]["exact_match"]["low"] > 0
    assert not report["accepted"]
    assert reason in " ".join(report["reasons"])


def test_one_session_gives_no_verdict(lab):
    lab.rivals(conversations("1" * 12), a="wrong", b="right")

    report = lab.compare(status=TURNED_DOWN)

    assert (report["accepted"], report["graders"]["exact_match"]["difference"]) == (False, 1)


def test_thin_evidence_says_about_how_many_more_sessions_would_do(lab):
    a, b = replies("000110011010"), replies("111111101110")
    lab.rivals(edited(12), a=a, b=b)

    more = lab.compare(status=TURNED_DOWN)["moreSessions"]

    assert 1 <= more <= 24
    lab.rivals(edited(12 + more), a=a * 3, b=b * 3)
    assert lab.compare()["accepted"]


def test_more_sessions_are_not_promised_to_a_worse_candidate(lab):
    lab.rivals(edited(12), a="right", b="wrong")

    assert lab.compare(status=TURNED_DOWN)["moreSessions"] is None


def test_every_grader_in_improve_must_improve(lab):
    accept = {"improve": ["exact_match", "short"]}
    lab.rivals(edited(10), graders=[EXACT, SHORT], accept=accept, a="wrong", b="right")

    (reason,) = lab.compare(status=TURNED_DOWN)["reasons"]

    assert "short" in reason


@pytest.mark.parametrize(("margin", "accepted"), [(0.26, True), (0.25, False), (0, False)])
def test_not_worse_needs_the_whole_interval_above_its_margin(lab, margin, accepted):
    accept = {**IMPROVE, "notWorse": {"short": margin}}
    lab.rivals(edited(12), graders=[EXACT, SHORT], accept=accept, a="wrong", b="right")

    report = lab.compare(status=0 if accepted else TURNED_DOWN)

    assert (report["accepted"], report["graders"]["short"]["low"]) == (accepted, -0.25)


def test_not_worse_alone_is_a_rule(lab):
    lab.rivals(edited(12), accept={"notWorse": {"exact_match": 0.3}}, a="right", b="right")

    assert lab.compare()["accepted"]


def test_a_grader_outside_the_rule_is_reported_but_does_not_decide(lab):
    curt = {"use": "length", "name": "curt", "max": 2}
    lab.rivals(edited(10), graders=[EXACT, curt], a="no", b="right")

    report = lab.compare()

    assert (report["accepted"], report["graders"]["curt"]["difference"]) == (True, -1)


def test_a_grader_in_the_rule_that_never_applies_accepts_nothing(lab):
    accept = {**IMPROVE, "notWorse": {"tool_call": 1}}
    lab.rivals(edited(10), graders=[EXACT, {"use": "tool_call"}], accept=accept, a="no", b="right")

    assert "tool_call" in " ".join(lab.compare(status=TURNED_DOWN)["reasons"])


@pytest.mark.parametrize(("of_a", "of_b"), [(None, IMPROVE), (IMPROVE, None)])
def test_the_rule_that_b_was_evaluated_under_decides(lab, of_a, of_b):
    lab.rivals(edited(10), accept=of_a, a="wrong")
    lab.rivals(edited(10), accept=of_b, b="right")
    lab.rivals(edited(10), accept=of_a, c="right")

    assert lab.compare(status=0 if of_b else TURNED_DOWN)["accepted"] == bool(of_b)


def test_a_case_that_b_failed_to_answer_counts_as_zero(lab):
    lab.rivals(edited(10), a="right", b=[None] * 2 + ["right"] * 8)

    report = lab.compare(status=TURNED_DOWN)

    grader = report["graders"]["exact_match"]
    assert (grader["pairs"], grader["dropped"], grader["b"]) == (10, 0, pytest.approx(0.8))
    assert sorted(entry["id"] for entry in report["worse"]) == ["chat:s0:1", "chat:s1:1"]


@pytest.mark.parametrize(("failures", "accepted"), [(2, True), (3, False)])
def test_a_case_that_a_failed_to_answer_is_dropped_up_to_a_tenth(lab, failures, accepted):
    lab.rivals(edited(20), a=[None] * failures + ["wrong"] * 20, b="right")

    report = lab.compare(status=0 if accepted else TURNED_DOWN)

    grader = report["graders"]["exact_match"]
    assert report["accepted"] == accepted
    assert (grader["pairs"], grader["dropped"], grader["difference"]) == (
        20 - failures,
        failures,
        1,
    )


@pytest.mark.parametrize(
    ("a", "b", "dropped"),
    [
        ("poor", "broken", 1),
        ("broken", "best", 1),
        ("poor", "skipped", 1),
        ("skipped", "skipped", 0),
    ],
)
def test_a_missing_grade_drops_the_pair_unless_neither_side_needs_one(lab, a, b, dropped):
    lab.pipeline(edited(2), targets={n: lab.server.target(n) for n in "ab"}, graders=[FRAGILE])
    for name, first in [("a", a), ("b", b)]:
        lab.server.respond = lambda asked, first=first: first if asked.question == "Q0" else "best"
        lab.eval(name, status=int(first == "broken"))

    grader = lab.compare(status=TURNED_DOWN)["graders"]["command"]

    assert (grader["pairs"], grader["dropped"], grader["difference"]) == (1, dropped, 0)
