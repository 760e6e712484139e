from pathlib import Path

import pytest

from harness import BAD_DATA, DPO, EVAL, SFT
from records import DOWN, EXAMPLES, UP, approved, edit, example, session, turn

SMALL, LARGE = {"modelId": "small"}, {"modelId": "large"}
LOG = [
    session(
        turn("Größe", "é", {**UP, "tags": ["tone"]}, model=SMALL), turn("Q", "A", DOWN), id="a"
    ),
    session(
        turn("Why so?", "A", {**edit("Because."), "tags": ["tone", "accuracy"]}, model=LARGE),
        id="b",
    ),
    session(turn("👍", "Good", UP, model=SMALL, id="x:1"), id="c"),
]


@pytest.fixture(autouse=True)
def _pipeline(emend):
    exports = [
        {"use": SFT, "path": "sft"},
        {"use": DPO, "path": "dpo"},
        {"use": EVAL, "path": "eval"},
    ]
    emend.pipeline(LOG, split={"train": 1, "hold": ["b"]}, exports=exports)


def explain(emend, id):
    return emend.report("explain", "pipeline.json", id)["turns"]


def test_summary_has_the_totals_of_an_export(emend):
    summary, export = (emend.report(name, "pipeline.json") for name in ("summary", "export"))

    for key in ("sessions", "turns", "examples", "leftOut", "replaced", "skipped", "notes"):
        assert summary[key] == export[key]
    assert summary["leftOut"] == {"rated_negative": 1}


def test_summary_counts_by_set_split_tag_and_model(emend):
    sets = emend.report("summary", "pipeline.json")["sets"]

    conversation = sets["conversation"]
    assert [sets[name]["examples"] for name in ("conversation", "preference", "eval")] == [3, 1, 1]
    assert (conversation["splits"]["train"], conversation["splits"]["heldout"]) == (2, 1)
    assert conversation["tags"] == {"tone": 2, "accuracy": 1}
    assert conversation["models"] == {"small": 2, "large": 1}


def test_summary_measures_lengths_in_characters(emend):
    conversation = emend.report("summary", "pipeline.json")["sets"]["conversation"]

    for key, expected in [("inputLength", (1, 5, 7)), ("outputLength", (1, 4, 8))]:
        lengths = conversation[key]
        assert (lengths["min"], lengths["median"], lengths["max"]) == expected
        assert lengths["median"] <= lengths["p95"] <= lengths["max"]


def test_summary_counts_ready_made_examples_apart(emend):
    emend.pipeline([example("a", tags=["tone"]), example("b")], source=EXAMPLES)

    ready_made = emend.report("summary", "pipeline.json")["sets"]["readyMade"]

    assert (ready_made["examples"], ready_made["tags"]) == (2, {"tone": 1})


def test_summary_leaves_out_a_replaced_copy(emend):
    emend.pipeline([session(turn("Q", "A", {**UP, "tags": ["stale"]})), approved()])

    summary = emend.report("summary", "pipeline.json")

    assert summary["replaced"] == summary["sets"]["conversation"]["examples"] == 1
    assert summary["sets"]["conversation"]["tags"] == {}


def test_summary_prints_its_counts_for_people(emend):
    text = emend.run("summary", "pipeline.json").stdout

    assert [
        word for word in ("conversation", "heldout", "accuracy", "small") if word not in text
    ] == []


def test_explain_says_which_sets_and_files_a_turn_reached(emend):
    [found] = explain(emend, "chat:b:1")

    assert (found["id"], found["split"], found["leftOut"]) == ("chat:b:1", "heldout", None)
    assert found["place"].endswith("log.jsonl:2")
    assert {name: verdict["included"] for name, verdict in found["sets"].items()} == {
        "conversation": True,
        "preference": True,
        "eval": True,
    }
    assert {Path(export["path"]).name: export["written"] for export in found["exports"]} == {
        "sft": False,
        "dpo": False,
        "eval": True,
    }
    assert all(export["why"] for export in found["exports"] if not export["written"])


def test_explain_names_the_rule_that_left_a_turn_out(emend):
    [found] = explain(emend, "chat:a:2")

    assert found["leftOut"] == found["sets"]["conversation"]["reason"] == "rated_negative"
    assert [export["written"] for export in found["exports"]] == [False] * 3
    assert "negative" in emend.run("explain", "pipeline.json", "chat:a:2").stdout


@pytest.mark.parametrize(
    ("id", "turns"), [("a", ["chat:a:1", "chat:a:2"]), ("chat:c:x%3A1", ["chat:c:x%3A1"])]
)
def test_explain_takes_a_sessions_id_or_a_turns(emend, id, turns):
    assert [found["id"] for found in explain(emend, id)] == turns


def test_explain_speaks_of_the_copy_that_counts(emend):
    emend.pipeline([approved(), session(turn("Q", "A", DOWN))])

    [found] = explain(emend, "chat:s:1")

    assert found["place"].endswith("log.jsonl:2")
    assert found["leftOut"] == "rated_negative"


def test_explain_gives_a_formats_refusal(emend):
    emend.pipeline([approved()], DPO, options={"set": "conversation"})

    [export] = explain(emend, "chat:s:1")[0]["exports"]

    assert not export["written"]
    assert "rejectedOutput must be an assistant chat_message" in export["why"]


@pytest.mark.parametrize("id", ["nowhere", "chat:a:9"])
def test_explain_fails_on_an_unknown_id(emend, id):
    assert id in emend.run("explain", "pipeline.json", id, status=BAD_DATA).stderr
