"""Which cases `emend eval` grades, and the pipelines that it refuses."""

import pytest

from evaluating import ALL_HELD_OUT, EXACT, TRAIN, case, edited
from harness import BAD_DATA, BAD_USAGE, EVAL, ids
from hosted.training import ALL_TRAIN, SPLIT, script
from records import DOWN, UP, edit, session, turn

pytest_plugins = ["evaluating"]


def train(lab, log, *arguments, split=ALL_TRAIN, status=0, **options):
    lab.pipeline(log, split=split, sections={"train": TRAIN | options})
    return lab.report("train", *arguments, status=status)["run"]


@pytest.mark.parametrize(
    "log", [edited(40), [case(f"e{n}") for n in range(40)]], ids=["sessions", "examples"]
)
def test_the_cases_are_the_held_out_side_of_the_eval_set(lab, log):
    exports = [{"use": EVAL, "path": "held.jsonl"}]

    report = lab.evaluate(log, split=SPLIT, sections={"exports": exports})

    lab.command("export")
    held_out = lab.emend.rows("held.jsonl")
    assert 0 < len(held_out) == report["cases"] == len(lab.server.asked) < 40
    assert lab.case_ids(report) == sorted(ids(held_out))


def test_the_report_counts_cases_sessions_and_grades(lab):
    turns = [turn("Q0", "right", UP), turn("Q1", "wrong", DOWN), turn("Q2", "A", edit("other"))]
    curate = [{"use": "feedback", "positive": True, "negative": True}]

    report = lab.evaluate([session(*turns, turn("Q3", "A"))], sections={"curate": curate})

    counts = {"target": "a", "run": None, "cases": 3, "sessions": 1, "errors": 0, "cutOff": 0}
    assert counts.items() <= report.items()
    grades = {"mean": 0.5, "scored": 2, "notApplicable": 1, "errors": 0}
    assert report["graders"] == {"exact_match": grades}
    assert (report["trainedOn"], report["sameInput"]) == ({"cases": 0, "sessions": 0}, [])


def test_the_plain_report_names_the_evaluation_and_its_scores(lab):
    lab.server.play("wrong", "right")
    lab.pipeline(edited(4))

    stdout = lab.command("eval", "--target", "a").stdout

    (listed,) = lab.report("runs")["evals"]
    for shown in [listed["eval"], "exact_match", "0.75"]:
        assert shown in stdout


def test_sessions_that_were_trained_or_tested_on_stay_out_when_the_split_changes(lab):
    train(lab, edited(40), split=SPLIT)
    before = lab.evaluate(split=SPLIT)

    after = lab.evaluate(split=ALL_HELD_OUT)

    used = 40 - before["cases"]
    assert lab.case_ids(after) == lab.case_ids(before)
    assert after["trainedOn"] == {"cases": used, "sessions": used}
    assert len(lab.server.asked) == before["cases"]


def test_the_plain_report_says_how_many_were_left_out(lab):
    train(lab, edited(37))
    lab.pipeline(edited(38))

    done = lab.command("eval", "--target", "a")

    assert "37 sessions" in done.stdout + done.stderr


def test_later_turns_of_a_trained_session_stay_out_too(lab):
    log = edited(2)
    train(lab, log[:1])
    log[0]["turns"].append(turn("Later", "wrong", edit("right")))

    report = lab.evaluate(log)

    assert (report["trainedOn"], lab.server.questions()) == ({"cases": 2, "sessions": 1}, ["Q1"])


def test_every_run_counts_for_every_target(lab):
    first = train(lab, edited(2))
    train(lab, edited(2, first=2))
    targets = {"base": lab.server.target(), "tuned": lab.server.target(run=first)}
    lab.pipeline(edited(5), targets=targets)

    base, tuned = lab.eval("base"), lab.eval("tuned")

    assert lab.case_ids(base) == lab.case_ids(tuned) == ["chat:s4:1"]
    assert (base["run"], tuned["run"]) == (None, first)


def test_a_run_that_failed_has_still_seen_its_sessions(lab):
    train(lab, edited(2), status=1, **script("raise SystemExit(1)"))

    assert lab.case_ids(lab.evaluate(edited(3))) == ["chat:s2:1"]


def test_a_run_that_was_only_frozen_has_seen_nothing(lab):
    train(lab, edited(2), "--dry-run")

    assert lab.evaluate(edited(3))["cases"] == 3


def test_sessions_that_sampling_passed_over_are_graded(lab):
    train(lab, edited(5), sample={"limit": 2})

    assert lab.evaluate()["cases"] == 3


def test_ready_made_examples_stay_out_by_their_conversation(lab):
    source = {"kind": "conversation", "conversationId": "c1"}
    train(lab, [case("trained", source=source), case("alone")])

    report = lab.evaluate([case("sibling", source=source), case("alone"), case("new")])

    assert lab.case_ids(report) == ["new"]


def test_an_unreadable_manifest_stops_the_evaluation(lab):
    manifest = lab.emend.folder / ".emend/runs" / train(lab, edited(2)) / "manifest.json"
    manifest.unlink()
    manifest.write_text('{"version": 1, "datas')

    assert "manifest.json" in lab.refusal(edited(3), status=BAD_DATA)


@pytest.mark.parametrize("options", [{}, {"method": "dpo"}], ids=["sft", "dpo"])
def test_a_case_that_asks_what_a_training_row_asks_is_graded_and_named(lab, options):
    def asking(id, question):
        return session(turn("Hello", "Hi"), turn(question, "wrong", edit(id)), id=id)

    train(lab, [asking("trained", "Where is it?")], **options)

    report = lab.evaluate([asking("twin", "Where is it?"), asking("other", "When is it?")])

    assert (report["cases"], report["sameInput"]) == (2, ["chat:twin:2"])


def test_latest_is_the_newest_run_that_succeeded(lab):
    train(lab, edited(1))
    newest = train(lab, edited(1))
    train(lab, edited(1), status=1, **script("raise SystemExit(1)"))
    train(lab, edited(1), "--dry-run")

    assert lab.evaluate(edited(2), target=lab.server.target(run="latest"))["run"] == newest


@pytest.mark.parametrize("run", ["latest", "no-such-run"])
def test_a_run_that_does_not_exist_is_refused(lab, run):
    assert "/evaluate/targets/a/run" in lab.refusal(edited(1), target=lab.server.target(run=run))


def test_train_stops_asking_for_a_baseline_once_there_is_one(lab):
    lab.evaluate(edited(2), split={"train": 1, "hold": ["s0"]})

    assert "baseline" not in lab.command("train", "--dry-run").stderr


def test_without_a_split_nothing_is_evaluated(lab):
    assert "split" in lab.refusal(edited(1), split=None)


def test_no_cases_is_a_failure(lab):
    assert "held" in lab.refusal(edited(3), split=ALL_TRAIN, status=BAD_DATA)


def test_bad_input_stops_the_evaluation_before_any_call(lab):
    log = [*edited(2), {"id": "bad", "turns": 7}]

    assert "log.jsonl:3" in lab.refusal(log, status=BAD_DATA)
    assert lab.report("runs")["evals"] == []


def test_an_unknown_target_is_refused_with_the_known_ones(lab):
    assert "tuned" in lab.refusal(edited(1), targets={"tuned": lab.server.target()})


def test_a_misspelt_key_of_a_target_gets_a_suggestion(lab):
    stderr = lab.refusal(edited(1), target=lab.server.target(temprature=0))

    assert "/evaluate/targets/a" in stderr
    assert '"temperature"' in stderr


@pytest.mark.parametrize(
    ("evaluate", "named"),
    [
        ({"graders": [{"use": "exact_mach"}]}, "exact_match"),
        ({"graders": [EXACT, EXACT]}, "exact_match"),
        ({"graders": [{"use": "length", "maxx": 3}]}, '"max"'),
        ({"accept": {"improve": ["tone"]}}, "tone"),
        ({"accept": {"notWorse": {"tone": 0.1}}}, "tone"),
        ({"accept": {"notWorse": {"exact_match": -0.1}}}, "notWorse"),
        ({"accept": {"improves": ["exact_match"]}}, '"improve"'),
        ({"repeats": 0}, "repeats"),
    ],
    ids=str,
)
def test_a_bad_section_is_refused_by_eval_and_by_validate(lab, evaluate, named):
    assert named in lab.refusal(edited(1), **evaluate)
    assert named in lab.command("validate", status=BAD_USAGE).stderr


def test_a_pipeline_without_the_section_is_refused(emend):
    emend.pipeline(edited(1), split=ALL_HELD_OUT)

    done = emend.run("eval", "pipeline.json", "--target", "a", status=BAD_USAGE)

    assert "evaluate" in done.stderr


def test_validate_and_export_call_no_model(lab):
    lab.pipeline(edited(2))

    lab.command("validate")
    lab.command("export")

    assert lab.server.asked == []
