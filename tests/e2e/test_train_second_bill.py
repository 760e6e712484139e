"""The ways in which a user might pay twice, or be stuck with a run that cannot end."""

import subprocess
from concurrent.futures import ThreadPoolExecutor

from harness import BAD_USAGE, BINARY
from hosted.training import script, wait_until

pytest_plugins = ["hosted.fixtures"]


def test_two_commands_at_once_make_one_job(hosted, service):
    hosted.pipeline()
    command = [BINARY, "train", "pipeline.json", "--detach"]

    def train(_):
        folder = hosted.emend.folder
        return subprocess.run(command, cwd=folder, env=hosted.env, capture_output=True).returncode

    with ThreadPoolExecutor() as pool:
        statuses = sorted(pool.map(train, range(3)))

    assert statuses == [0, BAD_USAGE, BAD_USAGE]
    assert len(service.jobs) == 1


def test_a_dry_run_is_not_submitted_beside_its_twin(hosted, service):
    dry = hosted.freeze()
    hosted.train("--detach")

    assert "same data and settings" in hosted.error("--resume", dry.id, status=BAD_USAGE)
    assert (dry.status, len(service.jobs)) == ("frozen", 1)


def test_an_operational_option_makes_no_other_job(hosted, service):
    hosted.pipeline()
    hosted.train("--detach")

    hosted.error("--detach", "--set", "train.settleSeconds=9", status=BAD_USAGE)

    assert len(service.jobs) == 1


def test_a_resume_takes_the_keys_variable_from_the_pipeline_as_it_is_now(hosted, service):
    run = hosted.freeze()
    hosted.env["MOVED"] = hosted.env.pop(service.key_variable)

    assert hosted.train("--resume", run.id, "--set", "train.apiKeyEnv=MOVED").status == "succeeded"


def test_a_run_whose_job_cannot_be_reached_is_given_up_by_force(hosted, service):
    hosted.pipeline()
    run = hosted.train("--detach")
    del hosted.env[service.key_variable]

    assert "--force" in hosted.error("--cancel", run.id)
    assert hosted.train("--cancel", run.id, "--force").status == "canceled"


def test_a_canceled_job_stays_so_when_a_resume_has_no_key(hosted, service):
    hosted.pipeline()
    run = hosted.train("--detach")
    hosted.train("--cancel", run.id)
    del hosted.env[service.key_variable]

    assert hosted.train("--resume", run.id, status=1).status == "canceled"


def test_a_key_that_a_program_prints_is_in_no_log(local):
    local.env["SERVICE_TOKEN"] = "not-for-the-log"
    local.pipeline(**script("import os; print(os.environ['SERVICE_TOKEN'])"))

    run = local.train()

    assert run.log == "[key]\n"
    assert "not-for-the-log" not in run.stderr


def test_a_programs_children_end_with_it(local):
    child = "trap 'touch ended; exit' TERM; touch ready; sleep 60 & wait"
    local.pipeline(argv=["sh", "-c", f'sh -c "{child}" & until [ -e ready ]; do sleep 0.01; done'])

    assert local.train().status == "succeeded"
    wait_until((local.emend.folder / "ended").exists)
