"""The reference cases, and the sample that ships with emend."""

import shutil

import pytest

from harness import CASES, DPO, EVAL, FORMATS, ROOT, SFT, parse_rows

LOG = (CASES / "sessions.jsonl").read_bytes()
BOTH_THUMBS = [{"use": "feedback", "positive": True, "negative": True}]


@pytest.mark.parametrize("use", [SFT, DPO, EVAL])
def test_the_cases_give_the_reference_rows(emend, use):
    export = emend.export(LOG, use, curate=BOTH_THUMBS)

    assert export.rows == parse_rows((CASES / f"{use}.jsonl").read_bytes())


def test_the_report_accounts_for_every_turn_of_the_cases(emend):
    report = emend.export(LOG, curate=BOTH_THUMBS).report

    assert (report["sessions"], report["turns"]) == (19, 24)
    assert report["leftOut"] == {
        "not_completed": 2,
        "no_feedback": 2,
        "numeric_rating": 1,
        "rating_withdrawn": 1,
        "blank_target": 2,
    }
    assert report["notes"]["lone_surrogate"] == 1


def test_the_support_sample_fills_all_five_formats(emend):
    for name in ("pipeline.json", "sessions.jsonl"):
        shutil.copy(ROOT / "samples/support" / name, emend.folder)

    exports = emend.report("export", "pipeline.json")["exports"]

    assert {export["format"] for export in exports} == set(FORMATS)
    for export in exports:
        assert len(emend.rows(export["path"])) == export["rows"] >= 3
