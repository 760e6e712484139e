"""Stored replies: when they are reused, and resuming after an interruption."""

import os
import signal
import stat

import pytest

from evaluating import EXACT, edited
from hosted.training import PATIENCE, wait_until
from records import edit, session, tool, turn

pytest_plugins = ["evaluating"]

HOLD_TWO = {"train": 1, "hold": ["s0", "s1"]}


def calls(report):
    return report["asked"], report["reused"]


def test_a_second_evaluation_asks_nothing(each_lab):
    first = each_lab.evaluate(edited(3))

    second = each_lab.eval()

    assert (calls(first), calls(second)) == ((3, 0), (0, 3))
    assert (second["scores"], len(each_lab.server.asked)) == (first["scores"], 3)


def test_a_new_grader_costs_no_calls(lab):
    lab.evaluate(edited(3))

    report = lab.evaluate(graders=[EXACT, {"use": "length", "max": 2}])

    assert (report["scores"], len(lab.server.asked)) == ({"exact_match": 1, "length": 0}, 3)


def test_a_new_edit_regrades_the_stored_reply(lab):
    lab.evaluate(edited(1))

    report = lab.evaluate([session(turn("Q0", "wrong", edit("better")), id="s0")])

    assert (calls(report), report["scores"]) == ((0, 1), {"exact_match": 0})


def test_only_new_and_changed_cases_are_asked(lab):
    lab.evaluate(edited(3))
    log = edited(4)
    log[0]["system"] = "Be brief."
    log[1]["tools"] = [tool("find")]
    lab.server.asked.clear()

    report = lab.evaluate(log)

    assert (calls(report), lab.server.questions()) == ((3, 1), ["Q0", "Q1", "Q3"])


@pytest.mark.parametrize(
    "change",
    [
        {"model": "other"},
        {"system": "Be brief."},
        {"temperature": 0},
        {"seed": 1},
        {"maxTokens": 9},
        {"body": {"top_p": 0.5}},
        {"query": {"api-version": "2"}},
    ],
    ids=lambda change: next(iter(change)),
)
def test_another_model_prompt_or_setting_is_asked_anew(lab, change):
    lab.evaluate(edited(2))

    changed = lab.evaluate(target=lab.server.target(**change))
    changed_back = lab.evaluate()

    assert (calls(changed), calls(changed_back)) == ((2, 0), (0, 2))


def test_another_server_is_asked_anew(lab):
    lab.evaluate(edited(2))

    with type(lab.server)() as other:
        lab.evaluate(target=other.target())

    assert other.questions() == ["Q0", "Q1"]


def test_a_newer_run_behind_the_same_name_is_asked_anew(lab):
    lab.pipeline(edited(4), split=HOLD_TWO, target=lab.server.target(run="latest"))
    lab.report("train")
    lab.eval()
    assert calls(lab.eval()) == (0, 2)

    lab.report("train")

    assert calls(lab.eval()) == (2, 0)


def test_patience_and_concurrency_do_not_make_another_target(lab):
    lab.evaluate(edited(2))

    report = lab.evaluate(target=lab.server.target(timeoutSeconds=9, retries=1, concurrency=2))

    assert calls(report) == (0, 2)


def test_the_order_of_a_targets_keys_does_not_matter(lab):
    target = lab.server.target(temperature=0, seed=1)
    lab.evaluate(edited(2), target=target)

    assert calls(lab.evaluate(target=dict(reversed(target.items())))) == (0, 2)


def test_fresh_asks_anew_and_its_replies_are_the_ones_kept(lab):
    lab.server.play("wrong")
    lab.evaluate(edited(2))
    lab.server.play("right")

    fresh, after = lab.eval("a", "--fresh"), lab.eval()

    assert (calls(fresh), calls(after)) == ((2, 0), (0, 2))
    assert fresh["scores"] == after["scores"] == {"exact_match": 1}


def test_a_failed_call_is_asked_again(lab):
    lab.server.play(lab.server.failure(400), "right")
    lab.evaluate(edited(3), status=1)

    report = lab.eval()

    assert (calls(report), report["errors"]) == ((1, 2), 0)


def test_repeats_are_separate_calls_and_are_averaged(lab):
    lab.server.play("wrong", "right")

    first = lab.evaluate(edited(2), repeats=2)
    again = lab.eval()

    assert lab.server.questions() == ["Q0", "Q0", "Q1", "Q1"]
    assert (first["cases"], first["scores"]) == (2, {"exact_match": 0.75})
    assert (calls(again), again["scores"]) == ((0, 4), first["scores"])


def test_more_repeats_ask_only_for_the_extra_ones(lab):
    lab.evaluate(edited(2))

    assert calls(lab.evaluate(repeats=3)) == (4, 2)


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT], ids=["kill", "ctrl-c"])
def test_an_interrupted_evaluation_resumes(lab, stop):
    lab.server.respond = lambda asked: (
        f"kept-{asked.number}" if asked.number < 4 else lab.server.stall()
    )
    lab.pipeline(edited(10), target=lab.server.target(concurrency=1))
    with lab.background() as process:
        wait_until(lambda: len(lab.server.asked) == 5 and b"kept-3" in lab.stored(".emend/replies"))
        os.killpg(process.pid, stop)

        assert process.wait(PATIENCE / 2) != 0
    assert lab.report("runs")["evals"] == []
    lab.server.play("right")

    report = lab.eval()

    assert (calls(report), report["scores"]) == ((6, 4), {"exact_match": 0.6})


def test_ctrl_c_ends_the_wait_for_a_retry(lab):
    lab.server.play(lab.server.failure(429, retry_after=PATIENCE - 1))
    lab.pipeline(edited(1))
    with lab.background() as process:
        wait_until(lambda: lab.server.asked)
        os.killpg(process.pid, signal.SIGINT)

        assert process.wait(PATIENCE / 2) != 0
    assert len(lab.server.asked) == 1


def test_a_reply_that_was_half_written_is_asked_again(lab):
    lab.evaluate(edited(3))
    (store,) = (path for path in (lab.emend.folder / ".emend/replies").rglob("*") if path.is_file())
    store.write_bytes(store.read_bytes()[:-10])

    mended, after = lab.eval(), lab.eval()

    assert (calls(mended), calls(after)) == ((1, 2), (0, 3))
    assert mended["scores"] == after["scores"] == {"exact_match": 1}


def test_two_targets_can_be_evaluated_at_once(lab):
    lab.server.respond = lambda asked: lab.server.stall() if asked.model == "a" else "right"
    lab.pipeline(edited(2), targets={name: lab.server.target(name) for name in "ab"})
    with lab.background() as process:
        wait_until(lambda: lab.server.asked)
        lab.eval("b")
        lab.server.released.set()

        assert process.wait(PATIENCE) == 0

    scores = {entry["target"]: entry["scores"] for entry in lab.report("runs")["evals"]}
    assert scores == {"a": {"exact_match": 0}, "b": {"exact_match": 1}}


def test_what_is_stored_is_private_versioned_and_ignored_by_git(lab):
    report = lab.evaluate(edited(1))

    files = lab.emend.files(report["dir"])
    assert {"eval.json", "cases.jsonl", "results.jsonl"} <= files.keys()
    assert b'"version"' in files["eval.json"]
    assert b'"version"' in lab.stored(".emend/replies")
    assert stat.S_IMODE((lab.emend.folder / ".emend").stat().st_mode) == 0o700
    assert b"*" in lab.emend.read(".emend/.gitignore")
