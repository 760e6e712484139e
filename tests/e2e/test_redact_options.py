"""The options of `redact`, and what it does with bad ones."""

import json

import pytest

from harness import BAD_USAGE, ids
from records import approved, example, says
from redacting import curate, redact, redact_examples


def test_kinds_narrows_the_search(emend):
    texts = ["ann@example.com, 415-555-0132, 10.1.2.3"]

    assert redact(emend, texts, kinds=["phone"]) == ["ann@example.com, [PHONE_1], 10.1.2.3"]
    assert redact(emend, texts, kinds=[]) == texts


def test_patterns_see_plain_text_and_may_replace_a_part(emend):
    patterns = {
        "customer": r"(?i)\bc-\d{4}\b",
        "PIN": r'PIN\n"(?P<value>\d+)"',
        "EMAIL": r"\w+ at x",
    }
    texts = ['C-1234\nc-1234 C-12345 C-9999, PIN\n"77"', "ann at x, bo@example.com"]

    assert redact(emend, texts, patterns=patterns) == [
        '[CUSTOMER_1]\n[CUSTOMER_1] C-12345 [CUSTOMER_2], PIN\n"[PIN_1]"',
        "[EMAIL_1], [EMAIL_2]",
    ]


def test_a_greedy_pattern_cannot_break_json(emend):
    texts = [json.dumps({"a": "key 1\n", "b": [True, 120, 3]})]
    [redacted] = redact(emend, texts, patterns={"X": "(?s)key.*|2|true"})

    assert json.loads(redacted) == {"a": "[X_1]", "b": [True, "[X_2]", 3]}


def test_a_pattern_of_bytes_cannot_cut_a_character(emend):
    assert redact(emend, ["aé b"], patterns={"X": r"a\C"}) == ["[X_1] b"]


def test_overlapping_findings_leave_nothing_of_either(emend):
    texts = ["ann@example.com/private"]

    assert redact(emend, texts, patterns={"X": "com/private"}) == ["[EMAIL_1][X_1]"]


def test_a_pattern_that_reads_ahead_finds_all_of_many_matches(emend):
    [redacted] = redact(emend, ["a " * 20_000 + "." * 5000 + "a"], patterns={"X": "a(.*b)?"})

    assert redacted == "[X_1] " * 20_000 + "." * 5000 + "[X_1]"


def test_words_match_whole_in_any_case_and_the_longest_wins(emend):
    words = {"NAME": ["Ann", "Ann Lee", "Иван", "张伟", "C++ team", " "]}
    texts = ["ANN\n lee, Ann's, Anna, Joann, Anné", "ИВАН, Иванов", "我是张伟。找Ann吧", "c++ Team"]

    assert redact(emend, texts, words=words) == [
        "[NAME_1], [NAME_2]'s, Anna, Joann, Anné",
        "[NAME_1], Иванов",
        "我是[NAME_1]。找[NAME_2]吧",
        "[NAME_1]",
    ]


def test_a_long_word_list_in_a_file_beside_the_pipeline(emend):
    names = "".join(f"client{n}\r\n\r\n" for n in range(20_000))
    emend.write("lists/names.txt", "\ufeff" + names)
    log = [approved(reply="client0 Client19999 client20000")]
    emend.pipeline(log, curate=curate(words={"CLIENT": "lists/names.txt"}))
    type(emend)(emend.folder / "lists").run("export", "../pipeline.json")

    [row] = emend.rows("out.jsonl")
    assert row["messages"][-1]["content"] == "[CLIENT_1] [CLIENT_2] client20000"


def test_allowed_values_stay_in_every_spelling(emend):
    options = {"allow": ["Help@Acme.test", "+1 800 555 0100", "@example.org"]}
    kept = "help@acme.test, (800) 555-0100, bo@example.org, "

    assert redact(emend, [kept + "bo@acme.test, Acme"], words={"W": ["acme"]}, **options) == [
        kept + "[EMAIL_1], [W_1]"
    ]


def test_action_drop_leaves_out_the_example(emend):
    examples = [example("a", tags=["ann@example.com"]), example("b", expectedOutput=says("[IP_1]"))]
    export = redact_examples(emend, examples, action="drop")

    assert ids(export.rows) == ["b"]
    assert export.report["dropped"] == {"sensitive_data": 1}


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"patterns": {"A": "x", "B": "(x"}}, "/curate/1/patterns/B: is not a valid pattern"),
        ({"patterns": {"A": r"(x)\1"}}, "/curate/1/patterns/A: is not a valid pattern"),
        ({"patterns": {"A": "x*"}}, "/curate/1/patterns/A: matches empty text"),
        ({"patterns": {'A"': "x"}}, "needs a name of up to 40 letters"),
        ({"words": {"A": "missing.txt"}}, "/curate/1/words/A: cannot read the file missing.txt"),
        ({"words": {"A": "."}}, "/curate/1/words/A: cannot read the file ."),
        ({"words": {"A": "latin1.txt"}}, "/curate/1/words/A: latin1.txt:2 is not UTF-8"),
        ({"words": {"A": "empty.txt"}}, "/curate/1/words/A: the file empty.txt has no words"),
        ({"kinds": ["emails"]}, "/curate/1/kinds/0"),
    ],
)
def test_a_bad_option_is_pointed_at(emend, options, said):
    emend.write("latin1.txt", b"ann\njos\xe9\n")
    emend.write("empty.txt", "\n")

    assert said in emend.error([approved()], curate=curate(**options), status=BAD_USAGE)
