"""What only the `openai` trainer does: its fields, its paged lists and Azure's dialect."""

import pytest

from hosted import DROP, Azure, OpenAI, failure
from hosted.training import ALL_TRAIN, corrected

pytest_plugins = ["hosted.fixtures"]
pytestmark = pytest.mark.parametrize("service", [OpenAI, Azure], indirect=True)


@pytest.mark.parametrize(
    ("method", "type", "more"), [("sft", "supervised", {}), ("dpo", "dpo", {"beta": 0.2})]
)
def test_options_become_the_services_fields(hosted, service, method, type, more):
    options = {"epochs": 3, "batchSize": 16, "learningRateMultiplier": 1.5, **more}
    hosted.pipeline(method=method, seed=11, suffix="support", **options)

    run = hosted.train()

    (order,) = service.orders
    tuning = {"n_epochs": 3, "batch_size": 16, "learning_rate_multiplier": 1.5, **more}
    assert order["method"] == {"type": type, type: {"hyperparameters": tuning}}
    assert (order["seed"], order["suffix"]) == (11, "support")
    assert order["metadata"] == {"emend_run": run.id}


def test_metadata_in_the_body_joins_the_runs_own(hosted, service):
    hosted.pipeline(body={"metadata": {"team": "support"}})

    run = hosted.train()

    assert service.orders[0]["metadata"] == {"emend_run": run.id, "team": "support"}


def test_a_lost_job_is_found_at_a_service_that_takes_no_metadata(hosted, service):
    service.add_other_job()
    service.inject("create", DROP, after=True)
    hosted.pipeline(body={"metadata": None})

    run = hosted.train()

    assert "metadata" not in service.orders[0]
    assert run.report["artifact"]["uri"] == service.output_name(service.jobs[1])


def test_nine_rows_are_too_few_and_ten_are_enough(hosted, service):
    hosted.pipeline(corrected(9), split=ALL_TRAIN)
    assert "at least 10" in hosted.error()
    assert service.requests == []

    hosted.pipeline(corrected(10), split=ALL_TRAIN)
    assert hosted.train().status == "succeeded"


def test_a_file_is_waited_for_until_it_is_processed(hosted, service):
    service.file_course = ["pending", "running", "processed"]
    hosted.pipeline(split=ALL_TRAIN)

    assert hosted.train().status == "succeeded"
    assert len(service.seen("file")) == 2


def test_a_file_that_the_service_refuses_makes_no_job(hosted, service):
    service.file_course = ["pending", "error"]
    service.cause = "Line 3 is too long."
    hosted.pipeline()

    assert service.cause in hosted.error()
    assert service.seen("create") == []


def bury_the_next_job(service):
    """Loses the reply to the create call, and pushes its job off the list's first pages."""

    def bury(request):
        for _ in range(7):
            service.add_other_job()
        return DROP

    service.filters_jobs = False
    service.inject("create", bury, after=True)


def test_a_lost_job_is_found_on_a_later_page(hosted, service):
    bury_the_next_job(service)
    hosted.pipeline()

    run = hosted.train()

    assert run.report["artifact"]["uri"] == service.output_name(service.jobs[0])
    assert len(service.seen("create")) == 1


def test_a_list_whose_later_page_fails_proves_nothing(hosted, service):
    bury_the_next_job(service)
    service.inject("list", lambda r: failure(403) if "after" in r.query else None, times=99)
    hosted.pipeline()

    hosted.error()
    hosted.error("--resume", "latest")

    assert len(service.seen("create")) == 1


def test_the_loss_is_read_from_every_page_of_events(hosted, service):
    service.losses = [2.5, 2.25, 2.0, 1.75, 1.5, 1.25, 1.0]
    hosted.pipeline()

    run = hosted.train()

    found = [(row["step"], row["loss"]) for row in run.rows("progress.jsonl") if "loss" in row]
    assert found == list(enumerate(service.losses, 1))


def test_a_paused_job_is_still_running_and_can_be_canceled(hosted, service):
    service.course = ["paused"]
    hosted.pipeline()
    hosted.train("--detach")

    assert hosted.listed()[0]["status"] == "running"
    assert hosted.train("--cancel", "latest").status == "canceled"
