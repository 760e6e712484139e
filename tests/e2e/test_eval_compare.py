"""`emend compare`: the interval, and which evaluations may be compared."""

import pytest

from evaluating import (
    EXACT,
    IMPROVE,
    SHORT,
    TURNED_DOWN,
    conversations,
    edited,
    replies,
)
from harness import BAD_USAGE
from records import edit, session, turn

pytest_plugins = ["evaluating"]


def interval(grader):
    return pytest.approx([grader["difference"], grader["low"], grader["high"]], abs=1e-6)


def test_the_interval_is_clustered_by_session(lab):
    lab.rivals(conversations("111223344556"), a=replies("000110011010"), b=replies("111111101110"))

    grader = lab.compare(status=TURNED_DOWN)["graders"]["exact_match"]

    assert interval(grader) == [0.416667, -0.274710, 1.108043]
    assert (grader["pairs"], grader["sessions"], grader["dropped"]) == (12, 6, 0)
    assert [grader["a"], grader["b"]] == pytest.approx([5 / 12, 10 / 12], abs=1e-6)


def test_with_one_case_a_session_it_is_the_paired_t_interval(lab):
    lab.rivals(edited(12), a=replies("000110011010"), b=replies("111111101110"))

    forwards = lab.compare(status=TURNED_DOWN)["graders"]["exact_match"]
    backwards = lab.compare(a="b", b="a", status=TURNED_DOWN)["graders"]["exact_match"]

    assert interval(forwards) == [0.416667, -0.008115, 0.841448]
    assert interval(backwards) == [-0.416667, -0.841448, 0.008115]


def test_without_any_spread_the_interval_is_three_over_the_sessions(lab):
    lab.rivals(conversations("0123456789ab" * 2), a="right", b="right")

    assert interval(lab.compare(status=TURNED_DOWN)["graders"]["exact_match"]) == [0, -0.25, 0.25]


def test_repeats_are_averaged_before_pairing(lab):
    lab.pipeline(edited(10), targets={name: lab.server.target(name) for name in "ab"}, repeats=2)
    lab.server.play("wrong")
    lab.eval("a")
    lab.server.play(*["right"] * 5, "wrong")
    lab.eval("b")

    grader = lab.compare(status=TURNED_DOWN)["graders"]["exact_match"]

    assert (grader["pairs"], grader["difference"]) == (10, pytest.approx(0.25))


def test_cases_are_paired_by_id_not_by_position(lab):
    lab.rivals(edited(10), a=replies("1110000000"))
    lab.rivals(edited(10)[::-1], b=replies("1110000000"))

    report = lab.compare(status=TURNED_DOWN)

    assert (report["graders"]["exact_match"]["difference"], report["worse"]) == (0, [])


def test_differences_by_tag_and_the_cases_that_got_worse(lab):
    tags = [["tone"], ["tone", "billing"], ["billing"], []]
    log = [
        session(turn(f"Q{n}", "wrong", {**edit("right"), "tags": own}), id=f"s{n}")
        for n, own in enumerate(tags)
    ]
    lab.rivals(log, a=replies("0011"), b=replies("1101"))

    report = lab.compare(status=TURNED_DOWN)

    by_tag = report["graders"]["exact_match"]["tags"]
    summary = {tag: (own["pairs"], own["a"], own["b"]) for tag, own in by_tag.items()}
    assert summary == {"tone": (2, 0, 1), "billing": (2, 0.5, 0.5)}
    assert report["worse"] == [{"id": "chat:s2:1", "grader": "exact_match", "a": 1, "b": 0}]


def test_a_name_means_the_targets_latest_evaluation_and_an_id_that_one(lab):
    a, first = lab.rivals(edited(10), a="wrong", b="right")
    lab.server.play("wrong")
    lab.eval("b", "--fresh")

    assert lab.compare(a=a["eval"], b=first["eval"])["accepted"]
    assert not lab.compare(status=TURNED_DOWN)["accepted"]


def test_comparing_calls_no_model_and_reads_no_source(lab):
    lab.rivals(edited(10), a="wrong", b="right")
    lab.emend.write("log.jsonl", "not a log")

    assert lab.compare()["accepted"]
    assert len(lab.server.asked) == 20


@pytest.mark.parametrize("name", ["b", "no-such-eval", "../evals"])
def test_an_evaluation_that_does_not_exist_is_refused(lab, name):
    lab.evaluate(edited(1), targets={name: lab.server.target() for name in "ab"})

    assert name in lab.command("compare", "a", name, status=BAD_USAGE).stderr


def with_first_turn(**changes):
    log = edited(12)
    log[0]["turns"][0].update(changes)
    return log


@pytest.mark.parametrize(
    ("log", "shared"),
    [
        (edited(13), 12),
        (edited(11), 11),
        (edited(12, first=1), 11),
        (with_first_turn(input="Another question"), 11),
        (with_first_turn(feedback=[edit("another edit")]), 11),
    ],
    ids=["more", "fewer", "others", "another input", "another edit"],
)
def test_other_cases_need_common(lab, log, shared):
    lab.rivals(edited(12), a="wrong")
    lab.rivals(log, b="right")

    assert "--common" in lab.command("compare", "a", "b", status=BAD_USAGE).stderr
    assert lab.compare("--common")["graders"]["exact_match"]["pairs"] == shared


@pytest.mark.parametrize(
    "graders", [[EXACT], [EXACT, {**SHORT, "max": 6}]], ids=["fewer", "changed"]
)
def test_other_graders_need_common(lab, graders):
    lab.rivals(edited(10), graders=[EXACT, SHORT], a="wrong")
    lab.rivals(edited(10), graders=graders, b="right")

    assert "short" in lab.command("compare", "a", "b", status=BAD_USAGE).stderr
    assert list(lab.compare("--common")["graders"]) == ["exact_match"]


def test_common_does_not_waive_a_grader_that_the_rule_needs(lab):
    lab.rivals(edited(10), a="wrong")
    accept = {**IMPROVE, "notWorse": {"short": 1}}
    lab.rivals(edited(10), graders=[EXACT, SHORT], accept=accept, b="right")

    assert "short" in " ".join(lab.compare("--common", status=TURNED_DOWN)["reasons"])


def test_a_graders_edited_script_makes_another_grader(lab):
    grader = {"use": "command", "argv": ["sh", "grade.sh"]}
    for name, score in [("a", 0), ("b", 1)]:
        lab.emend.write("grade.sh", f"echo {score}")
        lab.rivals(edited(1), graders=[EXACT, grader], **{name: "right"})

    assert "--common" in lab.command("compare", "a", "b", status=BAD_USAGE).stderr
