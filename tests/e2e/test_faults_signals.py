"""Ctrl-C ends every command, and neither it nor a kill leaves a program of emend's running."""

import contextlib
import os
import resource
import signal
from pathlib import Path

import pytest

from evaluating import EXACT, edited, shell
from hosted.training import PATIENCE, script, wait_until
from injecting import Fault, Sweep, await_pause, finish, leftovers, start
from records import approved
from test_train_command import is_alive

pytest_plugins = ["hosted.fixtures"]

# It ignores SIGTERM, and so does its child.
STUBBORN = shell("trap '' TERM; sleep 600 & echo $$ $! >> pids; wait")
TRAIN = {"model": "base", **shell("true")}


def evaluating(target, grader=EXACT):
    return {"split": {"heldout": 1}, "evaluate": {"targets": {"a": target}, "graders": [grader]}}


WAITING = {
    "source": (["export"], {"sources": [STUBBORN]}),
    "target": (["eval", "--target", "a"], evaluating(STUBBORN)),
    "grader": (["eval", "--target", "a"], evaluating(shell("echo right"), STUBBORN)),
}


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL], ids=["ctrl-c", "kill"])
@pytest.mark.parametrize(("arguments", "sections"), WAITING.values(), ids=WAITING)
def test_no_program_outlives_emend(emend, arguments, sections, number):
    emend.pipeline(edited(1), **sections)
    emend.write("pids", "")

    with emend.background(*arguments, "pipeline.json") as process:
        wait_until(lambda: emend.read("pids").endswith(b"\n"))
        wait_until(lambda: is_tethered(process))
        process.send_signal(number)
        assert process.wait(PATIENCE) == -number

    wait_until(lambda: not any(map(is_alive, emend.read("pids").decode().split())))


def is_tethered(process):
    """A kill in the instant after a program's start would come too early."""
    for path in Path(f"/proc/{process.pid}/fdinfo").iterdir():
        with contextlib.suppress(FileNotFoundError):
            flags = int(path.read_text().split()[3], 8)
            if flags & os.O_ASYNC and flags & os.O_WRONLY:
                return True
    return False


@pytest.mark.parametrize("arguments", [["export"], ["train"], ["eval", "--target", "a"]])
def test_ctrl_c_ends_an_expression_that_loops_and_leaves_no_data_behind(emend, arguments):
    sections = evaluating(shell("true")) | {"split": {"train": 0.5, "heldout": 0.5}}
    loops = {"use": "feedback", "include": "def again: again; again"}
    emend.pipeline(edited(20), **sections, train=TRAIN, curate=[loops])

    with emend.background(*arguments, "pipeline.json") as process:
        wait_until(lambda: list(emend.folder.rglob(".emend-draft-*")))
        spent = cpu_ticks(process)
        wait_until(lambda: cpu_ticks(process) > spent + 10)
        process.send_signal(signal.SIGINT)
        assert process.wait(PATIENCE) == -signal.SIGINT

    assert list(emend.folder.rglob(".emend-*")) == []
    assert not (emend.folder / "out.jsonl").exists()


def cpu_ticks(process):
    return int(Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()[11])


def test_ctrl_c_ends_an_export_that_waits_for_another(emend):
    emend.pipeline([approved()])
    sweep = Sweep(emend, "export", "pipeline.json")
    pause = Fault("pause", sweep.calls.index("rename") + 1, "rename")
    first = start(emend, *sweep.arguments, env=pause.env)
    assert await_pause(first)

    with emend.background(*sweep.arguments) as second:
        wait_until(lambda: len(list(emend.folder.glob(".emend-draft-*"))) == 4)
        second.send_signal(signal.SIGINT)
        assert second.wait(PATIENCE) == -signal.SIGINT

    first.send_signal(signal.SIGCONT)
    assert (finish(first).returncode, leftovers(emend)) == (0, [])


def test_many_programs_at_once_fit_under_a_low_limit_on_files(emend):
    emend.pipeline(edited(16), **evaluating(shell("sleep 0.2; echo right", concurrency=16)))
    hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]

    def lower():
        resource.setrlimit(resource.RLIMIT_NOFILE, (40, hard))

    assert emend.report("eval", "pipeline.json", "--target", "a", preexec_fn=lower)["errors"] == 0


SAYS_AND_WAITS = f"""
import os, time
with open(os.environ["EMEND_PROGRESS"], "a") as progress:
    print('{{"message": "Loading the model."}}', file=progress)
with open("leader", "w") as leader:
    print(os.getsid(0), file=leader)
deadline = time.monotonic() + {PATIENCE}
while not os.path.exists("go") and time.monotonic() < deadline:
    time.sleep(0.01)
"""


@pytest.mark.parametrize("is_killed", [False, True], ids=["joined", "started again"])
def test_a_resume_prints_each_message_once(local, emend, is_killed):
    local.pipeline(**script(SAYS_AND_WAITS))
    emend.write("leader", "")
    local.train("--detach")
    wait_until(lambda: emend.read("leader").endswith(b"\n"))
    if is_killed:
        os.killpg(int(emend.read("leader")), signal.SIGKILL)
    emend.write("go", "")

    assert local.train("--resume", "latest").stderr.count("Loading the model.") == 1
