"""A kill, a full disk, a failed call or a rival at each write of the commands that write files."""

import json

import pytest

from harness import ALPACA, BAD_USAGE, SFT
from injecting import RENAMES, Fault, Sweep, finish, injected, leftovers, start
from records import approved

EXPORTS = [
    {"use": SFT, "path": "out/sft.jsonl"},
    {"use": "sharegpt", "path": "out/chats.jsonl"},
    {"use": ALPACA, "path": "out/alpaca.jsonl.gz", "provenance": "none"},
]
EXPORT = ["export", "pipeline.json"]
UNRELATED = ["export", "--from", "sessions:log.jsonl", "--to", f"{ALPACA}:out/other.jsonl"]


def outputs(emend):
    files = emend.files("out").items()
    return {name: data for name, data in files if not name.startswith((".", "other"))}


def export_earlier(emend):
    with_sidecars = [export | {"provenance": "sidecar"} for export in EXPORTS]
    emend.pipeline([approved("earlier", "Old")], exports=with_sidecars)
    emend.run(*EXPORT)


def sweep_export(emend):
    emend.pipeline([approved("later", "New")], exports=EXPORTS)
    return Sweep(emend, *EXPORT)


def require_old_or_new(now, old, new):
    for name in now | old | new:
        rows = name.removesuffix(".provenance")
        if name == rows:
            assert now.get(name) in (old.get(name), new.get(name))
        elif name in now:
            assert (now[rows], now[name]) in [(e.get(rows), e.get(name)) for e in (old, new)]


@pytest.mark.parametrize("has_earlier", [False, True], ids=["first", "again"])
def test_export_at_each_fault(emend, has_earlier):
    if has_earlier:
        export_earlier(emend)
    sweep = sweep_export(emend)
    old, new = outputs(emend), outputs(sweep.clean)

    def check(trial, succeeded, fault):
        now = outputs(trial)
        require_old_or_new(now, old, new)
        if succeeded or fault.kind == "fail":
            assert now == (new if succeeded else old)
        if now not in (old, new):
            assert (trial.folder / "out/.emend-unfinished").exists()
            assert "putting the old ones back" in trial.run(*UNRELATED, env=injected()).stderr
            assert outputs(trial) == old
        trial.run(*EXPORT, env=injected())
        assert (outputs(trial), leftovers(trial)) == (new, [])

    sweep.each_fault(check)


@pytest.fixture
def killed(emend):
    """Gives the old files and the new, and a way to kill an export before its nth rename."""
    export_earlier(emend)
    sweep = sweep_export(emend)
    renames = [at for at, call in enumerate(sweep.calls, 1) if call in RENAMES]

    def kill(trial, nth):
        finish(start(trial, *EXPORT, env=Fault("kill", renames[nth], "rename").env))
        assert (trial.folder / "out/.emend-unfinished").exists()

    return outputs(emend), outputs(sweep.clean), kill


def test_a_fault_while_a_killed_export_is_undone_does_no_harm(emend, killed):
    old, new, kill = killed
    sweep = Sweep(emend, *UNRELATED, prepare=lambda trial: kill(trial, -1))
    del sweep.calls[sweep.calls.index("create") :]

    def check(trial, succeeded, fault):
        require_old_or_new(outputs(trial), old, new)
        trial.run(*UNRELATED, env=injected())
        assert outputs(trial) == old

    sweep.each_fault(check)


def test_undoing_spares_a_file_that_was_changed_since(emend, killed):
    *_, kill = killed
    kill(emend, -1)
    emend.write("out/sft.jsonl", "by hand")

    emend.run(*UNRELATED)

    assert emend.read("out/sft.jsonl") == b"by hand"
    assert "sft.jsonl.provenance" not in outputs(emend)


def test_of_two_exports_to_the_same_paths_one_has_them_all(emend):
    export_earlier(emend)
    old = outputs(emend)
    emend.write("earlier.jsonl", emend.read("log.jsonl"))
    emend.write("rival.json", emend.read("pipeline.json").replace(b"log.jsonl", b"earlier.jsonl"))
    # Without the shared file, whose own lock would keep them apart.
    emend.pipeline([approved("later", "New")], exports=[EXPORTS[0], EXPORTS[2]])
    sweep = Sweep(emend, *EXPORT)

    def check(trial, both):
        assert [done.returncode for done in both] == [0, 0]
        assert outputs(trial) in (old, outputs(sweep.clean))
        assert leftovers(trial) == []

    sweep.each_overlap(["export", "rival.json"], check)


def test_two_exports_at_once_both_get_their_entry_in_a_shared_file(emend):
    def check(trial, both):
        assert [done.returncode for done in both] == [0, 0]
        assert sorted(json.loads(trial.read("out/dataset_info.json"))) == ["chats", "other"]
        assert leftovers(trial) == []

    sweep_export(emend).each_overlap([*UNRELATED[:-1], "sharegpt:out/other.jsonl"], check)


def test_init_at_each_fault(emend):
    sweep = Sweep(emend, "init")
    whole = sweep.clean.files()

    def check(trial, succeeded, fault):
        now = {name: data for name, data in trial.files().items() if not name.startswith(".")}
        assert now.items() <= whole.items()
        if "pipeline.json" not in now:
            assert not succeeded
            trial.run("init", env=injected())
        assert trial.files() == whole

    sweep.each_fault(check)


def test_of_two_inits_at_once_only_one_writes_the_pipeline(emend):
    for name in "ab":
        emend.write(f"{name}.jsonl", [approved()])

    def check(trial, both):
        statuses = [done.returncode for done in both]
        assert sorted(statuses) == [0, BAD_USAGE]
        assert f'"{"ab"[statuses.index(0)]}.jsonl"' in trial.read("pipeline.json").decode()

    Sweep(emend, "init", "a.jsonl").each_overlap(["init", "b.jsonl"], check)
