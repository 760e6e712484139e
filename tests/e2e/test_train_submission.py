"""A paid job is neither lost nor submitted twice, whatever happens on the way."""

import itertools
import signal
from concurrent.futures import Future, ThreadPoolExecutor

import pytest

from harness import BAD_USAGE, Emend
from hosted import DROP, OpenAI, Reply, Together, failure
from hosted.training import PATIENCE, Training, corrected

pytest_plugins = ["hosted.fixtures"]

ALWAYS = float("inf")
UNKNOWN_OUTCOMES = pytest.mark.parametrize(
    "outcome",
    [DROP, failure(500), failure(503, retry_after=0), Reply(200, b"<html>")],
    ids=["dropped", "500", "503", "garbled"],
)


def train_until_killed(training, route, **when):
    """Kills emend while it waits for that request's reply. Returns the request, if it came."""
    started, struck = Future(), []

    def kill(request):
        struck.append(request)
        started.result().kill()
        return DROP

    training.service.inject(route, kill, **when)
    with training.background() as process:
        started.set_result(process)
        status = process.wait(PATIENCE)
    assert status == (-signal.SIGKILL if struck else 0), training.background_stderr()
    return struck[0] if struck else None


@pytest.mark.parametrize("after", [False, True], ids=["before", "after"])
@pytest.mark.parametrize("kind", [Together, OpenAI])
def test_a_kill_at_any_request_resumes_to_exactly_one_job(tmp_path, kind, after):
    routes = set()
    for skip in itertools.count():
        with kind() as service:
            training = Training(Emend(tmp_path / str(skip)), service)
            training.pipeline()
            request = train_until_killed(training, None, after=after, skip=skip)
            if request is None:
                break
            routes.add(request.route)

            run = training.train("--resume", "latest")

            where = f"killed at request {skip}, {request.route}"
            assert (run.status, len(service.jobs)) == ("succeeded", 1), where
            assert service.complaints == [], where
            assert run.report["artifact"]["uri"] == service.output_name(service.jobs[0]), where
            assert service.uploaded("training_file") == run.read("train.jsonl"), where
            assert service.uploaded("validation_file") == run.read("test.jsonl"), where
    assert routes >= {"upload", "create", "job"}


@UNKNOWN_OUTCOMES
def test_a_job_whose_create_call_seemed_to_fail_is_adopted(hosted, service, outcome):
    service.add_other_job()
    service.inject("create", outcome, after=True)
    hosted.pipeline()

    run = hosted.train()

    assert len(service.seen("create")) == 1
    assert run.report["artifact"]["uri"] == service.output_name(service.jobs[1])


@UNKNOWN_OUTCOMES
def test_a_create_call_that_made_no_job_is_repeated_only_by_resume(hosted, service, outcome):
    service.add_other_job()
    service.inject("create", outcome)
    hosted.pipeline()

    assert "--resume" in hosted.error()
    assert (hosted.only_run().status, len(service.seen("create"))) == ("running", 1)
    service.requests.clear()

    assert hosted.train("--resume", "latest").status == "succeeded"
    routes = [request.route for request in service.requests]
    assert routes.index("list") < routes.index("create")
    assert len(service.orders) == 1


def test_a_resume_right_after_a_kill_waits_for_a_job_that_is_listed_late(hosted, service):
    service.inject("list", Reply(200, {"object": "list", "data": [], "has_more": False}))
    hosted.pipeline(settleSeconds=PATIENCE)
    train_until_killed(hosted, "create", after=True)

    assert hosted.train("--resume", "latest").status == "succeeded"
    assert len(service.seen("create")) == 1


@pytest.mark.parametrize(
    "outcome",
    [failure(500, retry_after=0), failure(403), Reply(200, b"<html>"), Reply(200, {})],
    ids=["500", "403", "garbled", "no-data"],
)
def test_a_failing_job_list_never_leads_to_a_second_create(hosted, service, outcome):
    service.inject("create", DROP, after=True)
    service.inject("list", outcome, times=ALWAYS)
    hosted.pipeline()

    hosted.error()
    hosted.error("--resume", "latest")
    assert hosted.only_run().status == "running"
    service.faults.clear()

    assert hosted.train("--resume", "latest").status == "succeeded"
    assert len(service.seen("create")) == 1


def test_the_job_of_an_earlier_run_on_the_same_data_is_not_adopted(hosted, service):
    hosted.pipeline()
    hosted.train()
    service.inject("create", DROP)
    hosted.error()

    run = hosted.train("--resume", "latest")

    assert run.report["artifact"]["uri"] == service.output_name(service.jobs[1])


def test_cancel_finds_a_job_whose_id_was_never_learned(hosted, service):
    service.course = ["running"]
    hosted.pipeline()
    train_until_killed(hosted, "create", after=True)

    assert hosted.train("--cancel", "latest").status == "canceled"
    assert [job["status"] for job in service.jobs] == ["cancelled"]


@pytest.mark.parametrize("route", ["upload", "create"])
def test_neither_runs_nor_cancel_submits_an_unfinished_run(hosted, service, route):
    hosted.pipeline()
    train_until_killed(hosted, route)

    hosted.listed()

    assert hosted.train("--cancel", "latest").status == "canceled"
    assert service.jobs == []


def test_a_refused_create_call_reports_the_reason_and_is_not_repeated(hosted, service):
    service.inject("create", failure(403, "Training is closed.", code="training_not_available"))
    hosted.pipeline()

    assert "Training is closed." in hosted.error()
    assert (hosted.only_run().status, len(service.seen("create"))) == ("failed", 1)


def test_the_same_training_is_refused_while_it_is_running(hosted, service):
    service.course = ["running"]
    hosted.pipeline()
    first = hosted.train("--detach")

    assert first.id in hosted.error("--detach", status=BAD_USAGE)
    assert (len(service.jobs), len(hosted.runs())) == (1, 1)


@pytest.mark.parametrize("change", [{"epochs": 2}, {"log": corrected(40)}], ids=["epochs", "log"])
def test_other_settings_or_data_may_train_beside_a_running_job(hosted, service, change):
    service.course = ["running"]
    hosted.pipeline()
    hosted.train("--detach")
    hosted.pipeline(**change)

    hosted.train("--detach")

    assert len(service.jobs) == 2


def test_resumes_that_race_each_other_make_one_job(hosted, service):
    id = hosted.freeze().id

    with ThreadPoolExecutor(4) as pool:
        runs = list(pool.map(lambda _: hosted.train("--resume", id), range(4)))

    assert [run.report["status"] for run in runs] == ["succeeded"] * 4
    assert len(service.jobs) == 1


def test_ctrl_c_during_the_create_call_does_not_lose_the_job(hosted, service):
    hosted.pipeline()
    started = Future()

    def interrupt(request):
        started.result().send_signal(signal.SIGINT)
        return DROP

    service.inject("create", interrupt, after=True)
    with hosted.background() as process:
        started.set_result(process)
        process.wait(PATIENCE)

    assert hosted.only_run().status == "running"
    assert hosted.train("--resume", "latest").status == "succeeded"
    assert len(service.jobs) == 1


def test_a_rate_limit_on_every_route_is_waited_out(hosted, service):
    for route in service.routes:
        service.inject(route, failure(429, "Slow down.", retry_after=0), times=2)
    hosted.pipeline()

    run = hosted.train()

    assert (run.status, len(service.jobs), len(service.seen("create"))) == ("succeeded", 1, 3)
    assert service.uploaded("training_file") == run.read("train.jsonl")


def test_an_exhausted_quota_is_not_retried(hosted, service):
    exhausted = failure(429, "No credit is left.", code="insufficient_quota", retry_after=0)
    service.inject("create", exhausted, times=ALWAYS)
    hosted.pipeline()

    assert "No credit is left." in hosted.error()
    assert len(service.seen("create")) == 1


@pytest.mark.parametrize(
    ("route", "outcome"),
    [("upload", DROP), ("upload", failure(502, retry_after=0)), ("job", DROP)],
    ids=["upload-dropped", "upload-502", "job-dropped"],
)
def test_a_passing_fault_is_retried(hosted, service, route, outcome):
    service.inject(route, outcome, after=True)
    hosted.pipeline()

    run = hosted.train()

    assert (run.status, len(service.jobs)) == ("succeeded", 1)
    assert service.uploaded("training_file") == run.read("train.jsonl")


def test_losing_touch_with_a_job_does_not_fail_the_run(hosted, service):
    service.inject("job", failure(401, "The key has expired."), times=ALWAYS)
    hosted.pipeline()

    assert "The key has expired." in hosted.error()
    assert hosted.only_run().status == "running"
    service.faults.clear()

    assert hosted.train("--resume", "latest").status == "succeeded"
    assert len(service.jobs) == 1
