"""`emend promote` and `rollback`, the ledger, and the chain that `emend runs` shows."""

import json
from datetime import datetime

import pytest

from evaluating import IMPROVE, TURNED_DOWN, edited
from harness import BAD_DATA, BAD_USAGE

pytest_plugins = ["evaluating"]

ACTIVE = ".emend/active.json"
LEDGER = ".emend/ledger.jsonl"
SIGNED = ["--yes", "--by", "release-lead"]


@pytest.fixture
def evals(lab):
    """The ids of evaluations of `a`, and of `b` and `c`, which both beat it."""
    reports = lab.rivals(edited(10), a="wrong", b="right", c="right")
    return {report["target"]: report["eval"] for report in reports}


def promote(lab, candidate, *arguments, over="a", status=0):
    return lab.command("promote", candidate, "--over", over, *arguments, *SIGNED, status=status)


def rollback(lab, status=0):
    return lab.command("rollback", "--yes", "--by", "on-call", status=status)


def active(lab):
    return json.loads(lab.emend.read(ACTIVE))


def decided(lab):
    return any((lab.emend.folder / name).exists() for name in [ACTIVE, LEDGER])


def test_promoting_names_the_active_target(lab, evals):
    promote(lab, evals["b"], over=evals["a"])

    record = active(lab)
    expected = {"version": 1, "target": "b", "run": None, "artifact": None, "eval": evals["b"]}
    assert {**expected, "by": "release-lead"}.items() <= record.items()
    assert datetime.fromisoformat(record["at"]).tzname() == "UTC"


def test_the_ledger_says_who_when_and_on_what_evidence(lab, evals):
    promote(lab, "b")

    (entry,) = lab.emend.rows(LEDGER)
    expected = {"version": 1, "action": "promote", "by": "release-lead", "override": None}
    assert expected.items() <= entry.items()
    assert {"at": entry["at"], **entry["active"]}.items() <= active(lab).items()
    assert (entry["over"], entry["previous"]["target"]) == (evals["a"], "a")
    assert entry["evidence"]["accepted"]
    assert entry["evidence"]["graders"]["exact_match"]["low"] == pytest.approx(0.7)


def test_no_other_command_changes_what_is_active(lab, evals):
    lab.compare()
    assert not decided(lab)
    promote(lab, "b")
    before = lab.emend.read(ACTIVE), lab.emend.read(LEDGER)

    lab.eval("b", "--fresh")
    lab.compare(b="c")
    lab.command("runs")
    lab.command("export")

    assert (lab.emend.read(ACTIVE), lab.emend.read(LEDGER)) == before


def test_a_candidate_that_was_turned_down_needs_an_override(lab, evals):
    assert "--override" in promote(lab, "a", over="b", status=TURNED_DOWN).stderr
    assert not decided(lab)

    promote(lab, "a", "--override", 'The "old" one is cheaper.\nFor now.', over="b")

    (entry,) = lab.emend.rows(LEDGER)
    assert entry["override"] == 'The "old" one is cheaper.\nFor now.'
    assert (active(lab)["target"], entry["evidence"]["accepted"]) == ("a", False)


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["b", "--over", "a"], "--yes"),
        (["b", "--over", "a", "--by", "release-lead"], "--yes"),
        (["b", "--over", "a", "--yes"], "--by"),
        (["b", "--over", "a", "--yes", "--by", " "], "--by"),
        (["b", *SIGNED], "--over"),
        (["a", "--over", "b", "--override", " ", *SIGNED], "--override"),
        (["no-such-eval", "--over", "a", *SIGNED], "no-such-eval"),
    ],
    ids=["unsigned", "no yes", "no name", "blank name", "no baseline", "blank reason", "unknown"],
)
def test_an_incomplete_decision_is_refused_even_if_a_pipe_says_yes(lab, evals, arguments, named):
    done = lab.command("promote", *arguments, stdin=b"y\n", status=BAD_USAGE)

    assert named in done.stderr
    assert not decided(lab)


@pytest.mark.parametrize(
    ("typed", "agreed"), [(b"y\n", True), (b"n\n", False), (b"\n", False), (b"\x04", False)]
)
def test_a_person_at_a_terminal_is_asked(lab, evals, typed, agreed):
    arguments = ["promote", "pipeline.json", "b", "--over", "a", "--by", "release-lead"]

    status, stderr = lab.emend.at_terminal(typed, *arguments)

    assert "y/N" in stderr
    assert (status == 0, decided(lab)) == (agreed, agreed)


def test_evaluations_of_other_cases_need_common(lab):
    lab.rivals(edited(10), a="wrong")
    lab.rivals(edited(11), b="right")
    assert "--common" in promote(lab, "b", "--override", "A trial", status=BAD_USAGE).stderr

    promote(lab, "b", "--common")

    assert active(lab)["target"] == "b"


def test_rolling_back_the_first_promotion_restores_the_baseline(lab, evals):
    promote(lab, "b")
    promoted = lab.emend.read(LEDGER)

    rollback(lab)

    assert {"target": "a", "eval": evals["a"], "by": "on-call"}.items() <= active(lab).items()
    assert lab.emend.read(LEDGER).startswith(promoted)
    _, entry = lab.emend.rows(LEDGER)
    assert (entry["action"], entry["by"]) == ("rollback", "on-call")
    assert entry["active"].items() <= active(lab).items()
    assert entry["previous"]["target"] == "b"


def test_rollbacks_undo_promotions_from_the_last_to_the_first(lab, evals):
    promote(lab, "b")
    promote(lab, "c")
    rollback(lab)
    promote(lab, "c")
    rollback(lab)
    rollback(lab)

    rollback(lab, status=BAD_USAGE)

    assert [entry["active"]["target"] for entry in lab.emend.rows(LEDGER)] == list("bcbcba")
    assert active(lab)["target"] == "a"


def test_there_is_nothing_to_roll_back_before_a_promotion(lab, evals):
    rollback(lab, status=BAD_USAGE)

    assert not decided(lab)


def test_a_rollback_needs_a_person_too(lab, evals):
    promote(lab, "b")

    lab.command("rollback", stdin=b"y\n", status=BAD_USAGE)
    lab.command("rollback", "--yes", status=BAD_USAGE)
    lab.emend.at_terminal(b"n\n", "rollback", "pipeline.json", "--by", "on-call")
    assert active(lab)["target"] == "b"

    lab.emend.at_terminal(b"y\n", "rollback", "pipeline.json", "--by", "on-call")
    assert active(lab)["target"] == "a"


def test_a_damaged_ledger_is_named_and_nothing_is_decided_on_it(lab, evals):
    promote(lab, "b")
    damaged = lab.emend.read(LEDGER) + b'{"version":1,"action":"prom'
    lab.emend.write(LEDGER, damaged)

    for done in [promote(lab, "c", status=BAD_DATA), rollback(lab, status=BAD_DATA)]:
        assert "ledger.jsonl:2" in done.stderr

    assert (active(lab)["target"], lab.emend.read(LEDGER)) == ("b", damaged)


def test_runs_lists_evaluations_and_no_active_target_at_first(lab, evals):
    report = lab.report("runs")

    assert (report["runs"], report["promotions"], report["active"]) == ([], [], None)
    listed = {entry["target"]: entry for entry in report["evals"]}
    assert {target: entry["eval"] for target, entry in listed.items()} == evals
    expected = {"run": None, "cases": 10, "errors": 0, "scores": {"exact_match": 1}}
    assert expected.items() <= listed["b"].items()


def test_runs_follows_the_active_model_back_to_its_conversations(lab):
    lab.server.respond = lambda asked: "right" if asked.model == "tuned" else "wrong"
    targets = {"a": lab.server.target("base"), "b": lab.server.target("tuned", run="latest")}
    split = {"train": 1, "hold": [f"s{n}" for n in range(10)]}
    lab.pipeline(edited(13), split=split, targets=targets, accept=IMPROVE)
    lab.eval("a")
    run = lab.report("train")
    tuned = lab.eval("b")
    lab.report("train")

    promote(lab, "b")

    manifest = json.loads(lab.emend.read(f"{run['dir']}/manifest.json"))
    fingerprint = manifest["datasets"]["train"]["fingerprint"]
    chain = {"target": "b", "eval": tuned["eval"], "run": run["run"], "fingerprint": fingerprint}
    listed = lab.report("runs")
    assert chain.items() <= listed["active"].items()
    assert sorted(listed["active"]["sessionIds"]) == ["s10", "s11", "s12"]
    assert [entry["by"] for entry in listed["promotions"]] == ["release-lead"]
    assert (active(lab)["run"], active(lab)["artifact"]["uri"]) == (
        run["run"],
        run["artifact"]["uri"],
    )
    plain = lab.command("runs").stdout
    for shown in [tuned["eval"], run["run"], fingerprint[:12], "release-lead"]:
        assert shown in plain

    rollback(lab)

    assert (active(lab)["run"], active(lab)["artifact"]) == (None, None)
