"""Runs emend with a fault at each of its writes in turn. See tests/faults/injector.c."""

import contextlib
import os
import shutil
import signal
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from harness import BAD_DATA, BINARY, Emend, require_no_sanitizer_report

INJECTOR = BINARY.parents[1] / "tests/libfault_injector.so"
SYNCS = {"fsync", "fdatasync"}
MAKING = {"create", "mkdir", "mkostemp", "pwrite"}
RENAMES = {"rename", "renameat2"}
CAUSES = ["No space left on device", "Input/output error"]
# A sanitized emend takes ten times as long to start, so it gets a share of the faults.
STRIDE = 7 if b"__asan_init" in BINARY.read_bytes() else 1


@dataclass(frozen=True)
class Fault:
    kind: str
    at: int
    call: str

    @property
    def env(self):
        return injected(FAULT=self.kind, FAULT_AT=str(self.at))


def injected(**settings):
    assert INJECTOR.exists(), "build the target fault_injector"
    own = {k: v for k, v in os.environ.items() if not k.upper().endswith(("_API_KEY", "_PROXY"))}
    asan = own.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0"
    return own | {"LD_PRELOAD": str(INJECTOR), "ASAN_OPTIONS": asan, **settings}


def faults_among(calls):
    """At each call a kill, and the failure that is typical of it."""
    faults = []
    for at, call in enumerate(calls, 1):
        kinds = ["full"] if call in MAKING else ["fail"]
        if call not in SYNCS:  # A kill there leaves what one at the next call does.
            kinds.append("kill")
        faults += [Fault(kind, at, call) for kind in kinds]
    return faults


def start(emend, *arguments, env):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    command = [BINARY, *map(str, arguments)]
    return subprocess.Popen(command, cwd=emend.folder, env=env, stdin=subprocess.DEVNULL, **pipes)


def finish(process):
    try:
        process.output, process.errors = process.communicate(timeout=120)
    finally:
        process.kill()
    require_no_sanitizer_report(process.errors)
    return process


def await_pause(process):
    """False if it has ended instead."""
    seen = os.waitid(os.P_PID, process.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)
    return seen.si_code == os.CLD_STOPPED


def leftovers(emend):
    """Drafts, backups, plans and draft folders."""
    found = [*emend.folder.rglob(".emend-*"), *emend.folder.glob("out/.*")]
    for folder in [*emend.folder.glob(".emend/runs/*"), *emend.folder.glob(".emend/evals/*")]:
        if (folder / "draft").exists() or not any(folder.iterdir()):
            found.append(folder)
    return found


class Sweep:
    """Each trial gets a copy of the folder that `emend` has been set up in."""

    def __init__(self, emend, *arguments, prepare=lambda trial: None):
        self.origin, self.arguments, self.prepare = emend.folder, arguments, prepare
        self.trials = Path(tempfile.mkdtemp(prefix="trials", dir=emend.folder.parent))
        self.clean = self.copy("clean")
        log = self.trials / "calls"
        self.survey(self.clean, injected(FAULT_LOG=str(log)))
        self.calls = log.read_text().split()
        assert RENAMES & set(self.calls)

    def survey(self, trial, env):
        trial.run(*self.arguments, env=env)

    def copy(self, name):
        trial = Emend(shutil.copytree(self.origin, self.trials / name))
        self.prepare(trial)
        return trial

    def each_fault(self, check, only=None):
        """Calls `check(trial, succeeded, fault)` after the command has met each fault."""

        def attempt(trial, fault):
            done = finish(start(trial, *self.arguments, env=fault.env))
            expected = [-signal.SIGKILL] if fault.kind == "kill" else [0, BAD_DATA]
            assert done.returncode in expected, done.errors
            if done.returncode == BAD_DATA:
                assert any(cause in done.errors for cause in CAUSES), done.errors
            check(trial, done.returncode == 0, fault)

        faults = faults_among(self.calls)
        self.each([fault for fault in faults if not only or fault.call in only], attempt)

    def each_overlap(self, other, check):
        """Runs `other` while the command stands before each rename. Calls `check(trial, both)`."""

        def attempt(trial, fault):
            first = start(trial, *self.arguments, env=fault.env)
            assert await_pause(first)
            second = start(trial, *other, env=injected())
            with contextlib.suppress(subprocess.TimeoutExpired):  # It may wait for the first.
                second.wait(0.1)
            first.send_signal(signal.SIGCONT)
            check(trial, [finish(first), finish(second)])

        pauses = [Fault("pause", at, c) for at, c in enumerate(self.calls, 1) if c in RENAMES]
        self.each(pauses, attempt)

    def each(self, faults, attempt):
        def in_copy(fault):
            trial = self.copy(f"{fault.kind}-{fault.at}")
            try:
                attempt(trial, fault)
            except Exception as error:
                error.add_note(f"{fault} in {trial.folder}")
                raise
            shutil.rmtree(trial.folder)

        with ThreadPoolExecutor(4) as pool:
            list(pool.map(in_copy, faults[::STRIDE]))
