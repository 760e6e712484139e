"""Commands that read a source twice, or again later, work after `emend forget`."""

import pytest

from harness import EVAL, ids
from records import approved
from reviewing import reviewing

THEIRS, OTHER = approved("theirs", "mine", user="leaving"), approved("other")
CONVERSATION = {"set": "conversation"}


def forget(emend):
    emend.run("forget", "pipeline.json", "--user", "leaving", "--yes")


@pytest.mark.parametrize(
    ("log", "curate"),
    [
        ([THEIRS, OTHER], [{"use": "dedupe"}]),
        ([THEIRS, OTHER, OTHER], []),
        ([approved("theirs"), OTHER, THEIRS], []),
    ],
    ids=["dedupe", "a repeated id", "an earlier copy that names no user"],
)
def test_a_second_pass_leaves_the_user_out(emend, log, curate):
    emend.pipeline(log)
    forget(emend)

    export = emend.export(log, EVAL, options=CONVERSATION, curate=curate)

    assert ids(export.rows) == ["chat:other:1"]
    assert export.report["sessions"] == 1


def test_a_source_with_nobody_else_is_empty(emend):
    emend.pipeline([THEIRS])
    forget(emend)

    assert emend.export([THEIRS]).rows == []


def test_a_workbench_that_starts_later_lists_the_rest(emend):
    emend.pipeline([THEIRS, OTHER])
    forget(emend)

    with reviewing(emend) as bench:
        assert bench.ids() == ["chat:other:1"]
