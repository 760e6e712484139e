"""Listing, searching and counting in the workbench."""

import gzip
import json
import random
import time

import pytest

from harness import DPO, EVAL, SFT, jsonl
from records import DOWN, UP, approved, call, calling, edit, example, result, says, session, turn
from reviewing import reviewing

LOG = [
    session(
        turn(
            "Where is Zoë?",
            "Out.",
            {**edit("At HOME."), "tags": ["people"]},
            model={"modelId": "m1"},
        ),
        turn("Thanks", "Sure.", UP, model={"modelId": "m2"}),
        turn("Bye", "Bye."),
        id="a",
    ),
    session(turn("Привет", "one\nice", UP), turn("x" * 200, "No.", DOWN), id="b/c d"),
    session(
        turn("Find it", "Done.", UP, steps=[calling(call('{"sku": 77812}')), result("ok")]), id="t"
    ),
]
KEPT = ["chat:a:1", "chat:a:2", "chat:b/c d:1", "chat:t:1"]


def test_filters(emend):
    with reviewing(emend, LOG, split={"train": 1, "hold": ["t"]}) as bench:
        assert bench.ids(q="", tag="", set="", split="", invalidFor="", cursor="") == KEPT
        assert bench.ids(set="preference") == bench.ids(tag="people") == ["chat:a:1"]
        assert bench.ids(split="heldout") == ["chat:t:1"]
        assert bench.ids(split="all") == KEPT
        assert bench.ids(model="m2") == ["chat:a:2"]
        assert bench.ids(leftOut="any") == ["chat:a:3", "chat:b/c d:2"]
        assert bench.ids(leftOut="rated_negative") == ["chat:b/c d:2"]
        assert bench.ids(leftOut="all", length="128-255") == ["chat:b/c d:2"]
        assert bench.ids(invalidFor=DPO) == []
        bench.patch("chat:b/c d:1", approved=True)
        assert bench.ids(reviewed="true") == ["chat:b/c d:1"]
        assert bench.list(reviewed="false")["total"] == 3


def test_search_reads_all_of_an_example_in_any_letter_case(emend):
    with reviewing(emend, LOG) as bench:
        assert bench.ids(q="ZOË") == ["chat:a:1", "chat:a:2"]
        assert bench.ids(q="at home") == bench.ids(q="PEOPLE") == ["chat:a:1"]
        assert bench.ids(q="пРИВЕТ") == bench.ids(q="e\ni") == bench.ids(q="b/c") == [KEPT[2]]
        assert bench.ids(q='"sku": 778') == ["chat:t:1"]
        assert bench.ids(q="nice") == []
        bench.patch("chat:t:1", expectedOutput=says("Nice."))
        assert bench.ids(q="nice") == ["chat:t:1"]


def test_search_agrees_with_a_plain_one(emend):
    rng = random.Random(5)

    def words(most):
        return "".join(rng.choices('anNuU0\\\n"éÉяЯ中\x01 ', k=rng.randint(1, most)))

    texts = [words(90) for _ in range(150)]
    log = [
        session(turn(text, "-", UP), id=str(n + 1).replace("0", "x"))
        for n, text in enumerate(texts)
    ]
    with reviewing(emend, log) as bench:
        for needle in (words(3) + words(1) for _ in range(60)):
            expected = sum(needle.lower() in text.lower() for text in texts)
            assert bench.list(q=needle, limit=1)["total"] == expected, needle


def test_the_overview_counts_what_matches(emend):
    def counts(rows):
        return {row["name"]: row["count"] for row in rows if row["count"]}

    with reviewing(emend, LOG) as bench:
        bench.patch("chat:t:1", excluded=True)
        whole, some = bench.overview(), bench.overview(q="zoë")
    assert whole["funnel"] == {"sessions": 3, "turns": 6, "readyMade": 0, "selected": 4, "kept": 3}
    assert counts(whole["reasons"]) == {"excluded": 1, "no_feedback": 1, "rated_negative": 1}
    assert counts(whole["sets"]) == {"conversation": 3, "preference": 1, "eval": 1}
    assert counts(whole["lengths"]) == {"0-63": 3}
    assert (some["total"], counts(some["models"])) == (2, {"m1": 1, "m2": 1})
    assert (counts(some["tags"]), counts(some["reasons"])) == ({"people": 1}, {"no_feedback": 1})


def test_an_example_shows_what_policies_make_of_it_and_is_edited_without_that(emend):
    log = [session(turn("Mail ann@example.org", "Done.", UP))]
    with reviewing(emend, log, curate=[{"use": "redact"}]) as bench:
        shown = bench.get("chat:s:1")
        assert shown["input"]["messages"][0]["content"] == "Mail ann@example.org"
        assert shown["curated"]["input"]["messages"][0]["content"] == "Mail [EMAIL_1]"
        assert shown["place"] == "log.jsonl:1"
        emend.run("export", "pipeline.json")
        assert bench.row(SFT, "chat:s:1")["row"].encode() == emend.read("out.jsonl")


def test_an_id_is_listed_once_even_if_two_sources_give_it(emend):
    emend.write("old.jsonl", [example("chat:s:1"), example("e")])
    sources = [{"use": "sessions", "path": "log.jsonl"}, {"use": "examples", "path": "old.jsonl"}]
    with reviewing(emend, [approved()], sources=sources) as bench:
        assert bench.ids() == ["chat:s:1", "e"]


def journal(sessions):
    turns = [{"type": "turn", "session": s["id"], "id": "1", **s["turns"][0]} for s in sessions]
    return jsonl(turns)


FORMS = {
    "in place": ("sessions", jsonl),
    "gzip": ("sessions", lambda log: gzip.compress(jsonl(log), 1)),
    "array": ("sessions", lambda log: json.dumps(log)),
    "repeated": ("sessions", lambda log: jsonl([approved("s5", "old"), *log])),
    "grouped": ("journal", journal),
}


def large_log():
    return [approved(f"s{n}", f"<{n}> " + "lorem ipsum " * 1500) for n in range(1000)]


@pytest.mark.parametrize("form", FORMS)
def test_a_large_source_pages_and_opens_in_any_form(emend, form):
    use, spell = FORMS[form]
    with reviewing(emend, spell(large_log()), source={"use": use}) as bench:
        listed, cursor = [], ""
        while cursor is not None:
            page = bench.list(cursor=cursor, limit=333, view="brief")
            listed += [(e["id"], e["preview"]["reply"].split()[0]) for e in page["examples"]]
            cursor = page["cursor"]
        assert listed == [(f"chat:s{n}:1", f"<{n}>") for n in range(1000)]
        assert bench.ids(q="<987>") == ["chat:s987:1"]
        fixed = bench.patch("chat:s987:1", tags=["t"])
        assert (
            fixed["place"] == emend.report("explain", "pipeline.json", "s987")["turns"][0]["place"]
        )
        assert bench.ids(tag="t") == ["chat:s987:1"]


def test_a_large_source_that_is_written_over_is_read_anew(emend):
    log = large_log()
    with reviewing(emend, log) as bench:
        with open(emend.folder / "log.jsonl", "ab") as file:
            file.write(jsonl([approved("late")]))
        assert (bench.overview()["sourcesChanged"], bench.list(limit=1)["total"]) == (True, 1000)
        assert bench.call("POST", "/api/reload")["total"] == 1001
        emend.write("log.jsonl", log[::-1])
        assert bench.get("chat:s7:1")["expectedOutput"]["message"]["content"].startswith("<7>")
        emend.write("log.jsonl", log[:3])
        bench.get("chat:s7:1", status=404)


def test_duplicates_in_a_large_source_are_judged_again_after_a_fix(emend):
    log = [session(turn(f"Q{n}", f"A{n}", UP), id=f"s{n}") for n in range(10001)]
    log.append(session(turn("Q0", "A0", UP), id="twin"))
    with reviewing(emend, log, use=EVAL, curate=[{"use": "dedupe"}]) as bench:
        (dropped,) = bench.ids(leftOut="any")
        bench.patch("chat:s0:1" if "twin" in dropped else "chat:twin:1", excluded=True)
        while bench.overview()["refreshing"]:
            time.sleep(0.02)
        assert bench.get(dropped)["sets"] == ["conversation"]
