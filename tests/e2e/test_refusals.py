"""Examples that a format cannot take."""

import re

import pytest

from harness import ALPACA, COMPLETION, DPO, SFT, ids
from records import EXAMPLES, IMAGE, UP, example, part, says, session, text, turn, user

FROM_USER = {"type": "chat_message", "message": user("A")}
NOT_CHAT = "input must be chat"
BAD_EXPECTED = "expectedOutput must be an assistant chat_message"
BAD_REJECTED = "rejectedOutput must be an assistant chat_message"


@pytest.mark.parametrize(
    ("use", "fields", "message"),
    [
        (SFT, {"input": text("Q")}, NOT_CHAT),
        (SFT, {"expectedOutput": None}, BAD_EXPECTED),
        (SFT, {"expectedOutput": text("A")}, BAD_EXPECTED),
        (SFT, {"expectedOutput": FROM_USER}, BAD_EXPECTED),
        (COMPLETION, {"expectedOutput": None}, "expectedOutput is required"),
        (ALPACA, {"expectedOutput": None}, "expectedOutput is required"),
        (DPO, {"input": {"type": "prompt", "prompt": "Q"}}, NOT_CHAT),
        (DPO, {"expectedOutput": None}, BAD_EXPECTED),
        (DPO, {"rejectedOutput": None}, BAD_REJECTED),
        (DPO, {"rejectedOutput": text("A")}, BAD_REJECTED),
        (DPO, {"rejectedOutput": FROM_USER}, BAD_REJECTED),
        (DPO, {"rejectedOutput": says("good")}, "chosen and rejected must differ"),
        (DPO, {"rejectedOutput": says(" good\r\n")}, "chosen and rejected must differ"),
    ],
)
def test_a_refusal_names_the_example_its_origin_and_the_rule(emend, use, fields, message):
    error = emend.error([example("fine"), example("misfit", **fields)], use, source=EXAMPLES)

    [line] = [line for line in error.splitlines() if "misfit" in line]
    assert "log.jsonl:2" in line
    assert message in line
    assert not (emend.folder / "out.jsonl").exists()


@pytest.mark.parametrize("use", [COMPLETION, ALPACA])
def test_an_image_cannot_be_flattened(emend, use):
    error = emend.error([session(turn([part("What is this?"), IMAGE], "A", UP))], use)

    assert "chat:s:1" in error
    assert "log.jsonl:1" in error


@pytest.mark.parametrize("threads", [1, 4])
def test_the_first_twenty_refusals_are_named_and_all_are_counted(emend, threads):
    log = [example(f"misfit-{n}", input=text("Q" * 100_000)) for n in range(57)]

    error = emend.error(log, source=EXAMPLES, threads=threads)

    assert re.findall(r"misfit-\d+", error) == ids(log[:20])
    assert re.search(r"\b57\b", error)


def test_incompatible_skip_leaves_refused_examples_out_and_counts_them(emend):
    log = [example("a"), example("misfit", input=text("Q")), example("b")]

    export = emend.export(log, source=EXAMPLES, options={"incompatible": "skip"})

    [counts] = export.report["exports"]
    assert (len(export.rows), counts["rows"], counts["refused"]) == (2, 2, 1)
    assert ids(emend.rows("out.jsonl.provenance")) == ["a", "b"]


def test_an_example_bound_for_another_side_is_not_refused(emend):
    log = [example("fine"), example("misfit", input=text("Q"))]

    export = emend.export(log, source=EXAMPLES, split={"train": 1, "hold": ["misfit"]})

    assert len(export.rows) == 1
