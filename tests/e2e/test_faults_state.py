"""A kill, a full disk, a failed call or a rival at each write of the commands that keep state."""

import http.client
import json

import pytest

from evaluating import EXACT, edited, shell
from forgetting import USER, holding, others, theirs
from hosted import OpenAI
from hosted.training import Run, corrected
from injecting import RENAMES, Fault, Sweep, faults_among, finish, injected, leftovers, start
from reviewing import Workbench, reviewing

TRAINER = {"model": "base", **shell('echo >> started; echo {} > "$EMEND_OUTPUT/config.json"')}
EVALUATE = {
    "targets": {"a": shell("echo wrong"), "b": shell("echo right")},
    "graders": [EXACT],
    "accept": {"improve": ["exact_match"]},
}
DECIDED = ["--yes", "--by", "tester"]


def command(name, *arguments):
    return [name, "pipeline.json", *arguments]


TRAIN = command("train")
RESUME = command("train", "--resume", "latest")
CANCEL = command("train", "--cancel", "latest")
EVAL = command("eval", "--target", "b")
PROMOTE = command("promote", "b", "--over", "a", *DECIDED)
ROLLBACK = command("rollback", *DECIDED)
FORGET = command("forget", "--user", USER, "--yes")


def run(emend, arguments, **options):
    return emend.run(*arguments, env=injected(), **options)


def history(emend):
    """What `emend runs` shows. It must find nothing damaged."""
    done = run(emend, command("runs", "--json"))
    assert "damaged" not in done.stderr
    assert "cannot" not in done.stderr
    return json.loads(done.stdout)


def statuses(emend):
    return [entry["status"] for entry in history(emend)["runs"]]


def require_success(trial, both):
    assert [done.returncode for done in both] == [0, 0], [done.errors for done in both]
    assert leftovers(trial) == []


def for_training(emend, trainer=TRAINER):
    emend.pipeline(corrected(2), split={"train": 1}, train=trainer)


def for_evaluation(emend, log):
    emend.pipeline(log, split={"heldout": 1}, evaluate=EVALUATE)


def test_freezing_at_each_fault(emend):
    for_training(emend)
    sweep = Sweep(emend, *TRAIN, "--dry-run")
    (whole,) = sweep.clean.folder.glob(".emend/runs/*")

    def check(trial, succeeded, fault):
        assert statuses(trial) in ([["frozen"]] if succeeded else [[], ["frozen"]])
        run(trial, [*TRAIN, "--dry-run"])
        assert leftovers(trial) == []
        for folder in trial.folder.glob(".emend/runs/*"):
            assert Run(folder).manifest["files"] == Run(whole).manifest["files"]
            assert sorted(trial.files(folder)) == sorted(emend.files(whole))

    sweep.each_fault(check)


def test_training_at_each_fault_goes_on_and_never_starts_twice(emend):
    for_training(emend)
    run(emend, [*TRAIN, "--dry-run"])

    def check(trial, succeeded, fault):
        run(trial, RESUME)
        (done,) = history(trial)["runs"]
        assert (done["status"], done["artifact"]["type"]) == ("succeeded", "model")
        assert trial.read("started") == b"\n"
        assert leftovers(trial) == []

    sweep = Sweep(emend, *RESUME)
    sweep.each_fault(check)
    sweep.each_overlap(RESUME, lambda trial, both: check(trial, require_success(trial, both), None))


def test_canceling_at_each_fault(emend):
    for_training(emend, TRAINER | shell("exec sleep 60"))
    run(emend, [*TRAIN, "--dry-run"])

    def check(trial, succeeded, fault):
        run(trial, CANCEL)
        assert (statuses(trial), leftovers(trial)) == (["canceled"], [])

    Sweep(emend, *CANCEL, prepare=lambda trial: run(trial, [*RESUME, "--detach"])).each_fault(check)


def test_a_hosted_run_at_each_fault_goes_on_and_pays_for_one_job(emend, monkeypatch):
    def check(trial, succeeded, fault):
        run(trial, RESUME)
        (done,) = history(trial)["runs"]
        assert done["status"] == "succeeded"
        assert sum(done["run"] in json.dumps(order) for order in service.orders) == 1
        assert leftovers(trial) == []

    with OpenAI() as service:
        monkeypatch.setenv("MOCK_KEY", service.key)
        trainer = service.options | {"apiKeyEnv": "MOCK_KEY", "settleSeconds": 0.05}
        emend.pipeline(corrected(10), split={"train": 1}, train=trainer)
        sweep = Sweep(emend, *RESUME, prepare=lambda trial: run(trial, [*TRAIN, "--dry-run"]))
        sweep.each_fault(check, only=RENAMES)  # What a stored state says changes only there.
    assert service.complaints == []


def test_two_trainings_at_once_make_two_runs(emend):
    for_training(emend)

    def check(trial, both):
        require_success(trial, both)
        assert statuses(trial) == ["frozen", "frozen"]

    Sweep(emend, *TRAIN, "--dry-run").each_overlap([*TRAIN, "--dry-run"], check)


def test_eval_at_each_fault(emend):
    for_evaluation(emend, edited(2))

    def check(trial, *_):
        run(trial, EVAL)
        assert {entry["scores"]["exact_match"] for entry in history(trial)["evals"]} == {1}
        assert leftovers(trial) == []

    sweep = Sweep(emend, *EVAL)
    sweep.each_fault(check)
    sweep.each_overlap(EVAL, lambda trial, both: check(trial, require_success(trial, both)))


def test_agreement_at_each_fault(emend):
    for_evaluation(emend, edited(2))
    agreement = command("agreement", "--grader", "exact_match")
    run(emend, agreement)

    def check(trial, succeeded, fault):
        assert history(trial)["evals"] == []
        run(trial, agreement)
        assert leftovers(trial) == []

    Sweep(emend, *agreement).each_fault(check)


@pytest.fixture
def rivals(emend):
    for_evaluation(emend, edited(12))
    for target in "ab":
        run(emend, command("eval", "--target", target))
    return emend


def test_a_report_at_each_fault(rivals):
    rivals.write("report.html", "old")
    compare = command("compare", "a", "b", "--html", "report.html")

    def check(trial, succeeded, fault):
        page = trial.read("report.html")
        assert page.rstrip().endswith(b"</html>") or (page == b"old" and not succeeded)
        run(trial, compare)
        assert leftovers(trial) == []

    Sweep(rivals, *compare).each_fault(check)


@pytest.mark.parametrize(("decision", "entries"), [(PROMOTE, 1), (ROLLBACK, 2)], ids=["on", "back"])
def test_a_decision_at_each_fault_is_recorded_and_active_or_neither(rivals, decision, entries):
    if decision is ROLLBACK:
        run(rivals, PROMOTE)

    def decisions(trial):
        found = history(trial)
        recorded = [entry["active"]["target"] for entry in found["promotions"]]
        assert recorded[-1:] == ([found["active"]["target"]] if found["active"] else [])
        return len(recorded)

    def check(trial, succeeded, fault):
        made = decisions(trial) == entries
        assert made == succeeded or fault.kind == "kill"
        if not made:
            run(trial, decision)
        assert (decisions(trial), leftovers(trial)) == (entries, [])

    def check_both(trial, both):
        assert [done.returncode == 0 for done in both] == [True, False]
        assert (decisions(trial), leftovers(trial)) == (entries, [])

    sweep = Sweep(rivals, *decision)
    sweep.each_fault(check)
    sweep.each_overlap(decision, check_both)


def test_forget_at_each_fault(emend):
    log = [theirs("trained"), theirs("held"), *others(2)]
    split = {"train": 1, "hold": ["held", "s0"]}
    emend.pipeline(log, split=split, train=TRAINER, evaluate=EVALUATE)
    with reviewing(emend) as workbench:
        workbench.patch("chat:held:1", tags=["PRIVATE-MARKER"])
        workbench.patch("chat:s0:1", tags=["staying"])
    run(emend, [*TRAIN, "--dry-run"])
    run(emend, EVAL)

    def check(trial, succeeded, fault):
        if not succeeded:
            run(trial, FORGET)
            assert leftovers(trial) == []
        found = history(trial)
        assert holding(trial) == []
        assert [entry["status"] for entry in found["runs"]] == ["revoked"]
        assert [entry["cases"] for entry in found["evals"]] == [1]
        assert b"staying" in trial.read(".emend/reviews.jsonl")

    sweep = Sweep(emend, *FORGET)
    sweep.each_fault(check)
    sweep.each_overlap(FORGET, lambda trial, both: check(trial, require_success(trial, both), None))


def test_a_fix_at_each_fault_lasts_if_acknowledged_and_not_if_refused(emend):
    emend.pipeline(edited(2))
    review = command("review", "--port", "0", "--json")

    def serve(trial, env):
        """How each of two fixes was answered. None stands for no answer."""
        process = start(trial, *review, env=env)
        answers = {}
        if process.stdout.buffer.peek(1):
            workbench = Workbench(process)
            for id in ["chat:s0:1", "chat:s1:1"]:
                try:
                    answers[id] = workbench.send(
                        "PATCH", f"/api/examples/{id}", {"tags": ["x"]}
                    ).status
                except (OSError, http.client.HTTPException):
                    answers[id] = None
        process.kill()
        finish(process)
        return answers

    class Serving(Sweep):
        def survey(self, trial, env):
            assert set(serve(trial, env).values()) == {200}

    def attempt(trial, fault):
        answers = serve(trial, fault.env)
        run(trial, command("export"))
        tagged = {
            row["id"] for row in trial.rows("out.jsonl.provenance") if row["metadata"]["tags"]
        }
        assert {id for id, status in answers.items() if status == 200} <= tagged
        assert tagged <= {id for id, status in answers.items() if status in (200, None)}
        assert set(serve(trial, injected()).values()) == {200}
        assert leftovers(trial) == []

    sweep = Serving(emend)
    torn = [Fault("fail", at, call) for at, call in enumerate(sweep.calls, 1) if call == "pwrite"]
    sweep.each(faults_among(sweep.calls) + torn, attempt)
