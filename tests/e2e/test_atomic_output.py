"""Whatever ends a run, each output holds its old content or the whole new one."""

import resource
import signal
import subprocess

import pytest

from harness import ALPACA, BAD_DATA, BAD_USAGE, BINARY, SFT, jsonl
from records import IMAGE, UP, approved, long_log, session, turn

EXPORTS = [{"use": SFT, "path": "out/sft.jsonl"}, {"use": ALPACA, "path": "out/alpaca.jsonl.gz"}]


@pytest.fixture
def earlier(emend):
    """The files of an earlier, successful export."""
    emend.pipeline([approved("earlier")], exports=EXPORTS)
    emend.run("export", "pipeline.json")
    return emend.files("out")


@pytest.mark.parametrize(
    "last",
    [
        b"{broken\n",
        jsonl([session(turn([IMAGE], "A", UP))]),
        jsonl([session(turn("Other", "A"), id="s0")]),
    ],
    ids=["bad input", "a refusal by one export", "a clash of ids"],
)
def test_a_late_error_leaves_every_output_as_it_was(emend, earlier, last):
    emend.error(jsonl(long_log()) + last, exports=EXPORTS)

    assert emend.files("out") == earlier


def test_a_failed_first_export_leaves_no_file(emend):
    emend.error(jsonl(long_log()) + b"{broken\n", exports=EXPORTS)

    assert emend.files("out") == {}


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM], ids=["kill", "term"])
def test_a_killed_export_leaves_every_output_as_it_was(emend, earlier, number):
    emend.pipeline(source={"path": "-"}, exports=EXPORTS)

    with subprocess.Popen(
        [BINARY, "export", "pipeline.json"], cwd=emend.folder, stdin=subprocess.PIPE
    ) as process:
        # Far more than a pipe holds, so emend is under way, and waits for more, at the signal.
        process.stdin.write(jsonl(long_log(6000)))
        process.stdin.flush()
        process.send_signal(number)
        assert process.wait(timeout=60) != 0

    assert {name: emend.read(f"out/{name}") for name in earlier} == earlier
    emend.run("export", "pipeline.json", stdin=jsonl([approved("a"), approved("b")]))
    assert len(emend.rows("out/sft.jsonl")) == 2


@pytest.mark.parametrize(("sessions", "limit"), [(3000, 2_000_000), (2, 1000)])
def test_a_failed_write_leaves_every_output_as_it_was(emend, earlier, sessions, limit):
    def fill_the_disk_early():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))

    emend.write("log.jsonl", long_log(sessions))

    done = emend.run("export", "pipeline.json", status=BAD_DATA, preexec_fn=fill_the_disk_early)

    assert "sft.jsonl" in done.stderr
    assert emend.files("out") == earlier


def test_a_new_export_replaces_a_longer_one_and_leaves_nothing_else(emend, earlier):
    for log in (long_log(10), [approved("earlier")]):
        emend.write("log.jsonl", log)
        emend.run("export", "pipeline.json")

    assert emend.files("out") == earlier
    assert sorted(earlier) == [
        "alpaca.jsonl.gz",
        "alpaca.jsonl.gz.provenance",
        "sft.jsonl",
        "sft.jsonl.provenance",
    ]


@pytest.mark.parametrize(
    ("source", "output"),
    [
        ("logs/a.jsonl", "logs/a.jsonl"),
        ("logs/a.jsonl", "logs/../logs/a.jsonl"),
        ("logs/*.jsonl", "logs/a.jsonl"),
        ("logs/a.jsonl", "linked/a.jsonl"),
        ("logs/b.provenance", "logs/b"),
    ],
)
def test_an_output_that_is_also_an_input_is_refused(emend, source, output):
    emend.write("logs/a.jsonl", [approved()])
    emend.write("logs/b.provenance", [approved()])
    (emend.folder / "linked").symlink_to("logs")
    before = emend.files("logs")

    emend.error(source={"path": source}, options={"path": output}, status=BAD_USAGE)

    assert emend.files("logs") == before


def test_two_exports_may_not_share_a_path(emend):
    exports = [{"use": SFT, "path": "out.jsonl"}, {"use": ALPACA, "path": "./out.jsonl"}]

    assert "out.jsonl" in emend.error([approved()], exports=exports, status=BAD_USAGE)
