import json
import shutil
import sys
from pathlib import Path

import pytest

from harness import BAD_DATA, Emend
from runs import LOG, QUICK, events, has_resumed, train_pipeline, wait_for_checkpoint, wait_until

SLURM = {"use": "slurm"}


def command_pipeline(emend, script, *arguments, **launcher):
    argv = [sys.executable, "-c", script, *arguments]
    train = {"use": "command", "model": "m", "argv": argv, "launcher": SLURM | launcher}
    emend.pipeline(LOG, split={"train": 1}, train=train)


def jobs_of(slurm, run):
    name = f"--name=emend-{run['run']}"
    return slurm("squeue", "--noheader", "--states=all", name, "--format=%A").split()


def test_two_ranks_train_and_a_requeued_job_goes_on_from_its_checkpoint(emend, model, slurm):
    launcher = SLURM | {"ranks": 2, "cpus": 2}
    train_pipeline(emend, model, maxSteps=300, saveSteps=10, launcher=launcher, **QUICK)
    run = emend.report("train", "pipeline.json", "--detach")
    wait_for_checkpoint(run)
    [job] = jobs_of(slurm, run)
    slurm("scontrol", "requeue", job)
    wait_until(lambda: slurm("squeue", "--noheader", f"--jobs={job}", "--format=%T") == "PENDING")
    assert emend.report("runs", "pipeline.json")["runs"][0]["status"] == "running"
    # Slurm refuses a restart within the second of the requeue, and by itself waits two minutes.
    slurm("scontrol", "update", f"JobId={job}", "StartTime=now+3")

    done = emend.report("train", "pipeline.json", "--resume", run["run"])

    assert done["status"] == "succeeded"
    assert jobs_of(slurm, run) == [job]
    assert has_resumed(run)
    assert any("on 2 x cpu" in text for text in events(run, "message"))
    assert Path(done["artifact"]["uri"], "adapter_model.safetensors").exists()


def test_a_command_gets_its_arguments_as_text_in_any_folder(tmp_path, slurm):
    emend = Emend(tmp_path / "it's 100%j $HOME")
    script = "import json, os, sys; print(json.dumps([*sys.argv[1:], os.getcwd()]))"
    arguments = ["$(touch x)", "a 'b' \"c\"", "%j\n#SBATCH --nodes=9", ""]
    command_pipeline(emend, script, *arguments, time=5)

    emend.run("train", "pipeline.json")

    log = emend.run("runs", "pipeline.json", "latest", "--log").stdout
    assert json.loads(log) == [*arguments, str(emend.folder)]


def test_a_failed_job_gives_its_status_and_a_resume_submits_it_again(emend, slurm):
    command_pipeline(emend, "import os, sys; sys.exit(0 if os.path.exists('mended') else 7)")
    failed = emend.report("train", "pipeline.json", status=BAD_DATA)
    emend.write("mended", "")

    resumed = emend.report("train", "pipeline.json", "--resume", "latest")

    assert (failed["status"], failed["error"]) == ("failed", "the program ended with status 7")
    assert resumed["status"] == "succeeded"
    assert len(jobs_of(slurm, failed)) == 2


def test_a_job_is_canceled(emend, slurm):
    command_pipeline(emend, "import time; open('started', 'w'); time.sleep(300)")
    emend.run("train", "pipeline.json", "--detach")
    wait_until((emend.folder / "started").exists)

    assert emend.report("train", "pipeline.json", "--cancel", "latest")["status"] == "canceled"
    assert slurm("squeue", "--noheader") == ""


def test_a_job_whose_id_was_lost_with_emend_is_found_and_not_submitted_again(
    emend, slurm, monkeypatch
):
    command_pipeline(emend, "print('done')")
    emend.write("bin/sbatch", f'#!/bin/sh\n{shutil.which("sbatch")} "$@"\nkill -9 $PPID\n')
    (emend.folder / "bin/sbatch").chmod(0o755)
    with monkeypatch.context() as patched:
        patched.setenv("PATH", str(emend.folder / "bin"), prepend=":")
        emend.run("train", "pipeline.json", status=-9)

    run = emend.report("train", "pipeline.json", "--resume", "latest")

    assert run["status"] == "succeeded"
    assert len(jobs_of(slurm, run)) == 1


@pytest.mark.parametrize("launcher", [{"partition": "none"}, {"gpus": 8}])
def test_what_slurm_turns_down_fails_the_run_with_its_words(emend, slurm, launcher):
    command_pipeline(emend, "pass", **launcher)

    run = emend.report("train", "pipeline.json", status=BAD_DATA)

    assert run["status"] == "failed"
    assert run["error"].startswith("sbatch failed: sbatch: error: ")
