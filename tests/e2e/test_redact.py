"""Where `redact` reaches in an example, and how it numbers its placeholders."""

import json
import random

import pytest

from harness import EVAL, SETS, parse_rows
from records import (
    UP,
    assistant,
    call,
    calling,
    chat,
    edit,
    example,
    outputs,
    part,
    result,
    says,
    session,
    text,
    turn,
    user,
)
from redacting import curate, redact, redact_examples

CARD = "4111111111111111"


def mail(n):
    return f"person{n}@example.com"


def sets(emend, log, **options):
    exports = [{"use": EVAL, "path": name, "set": name, "split": "all"} for name in SETS]
    emend.pipeline(log, curate=curate(**options), exports=exports)
    report = emend.report("export", "pipeline.json")
    return *map(emend.rows, SETS), report


def test_every_text_is_reached_and_numbered_in_order(emend):
    def whole(m):
        picture = {"type": "image_url", "image_url": {"url": f"https://x.test/a?to={m(4)}"}}
        tool = {"type": "function", "function": {"name": "find", "description": m(8)}}
        messages = chat(
            {"role": "system", "content": m(1)},
            {"role": "user", "name": m(2), "content": [part(m(3)), picture]},
            {**calling(call(json.dumps({"to": m(6)}))), "reasoning": m(5)},
            result(json.dumps({m(7): [m(1)]})),
        )
        return example(
            input={**messages, "tools": [tool]},
            expectedOutput=says(m(9)),
            rejectedOutput={"type": "json", "value": {m(10): m(11)}},
            rubric={"mention": [m(12)]},
            tags=[m(13)],
            source={"kind": "ticket", "note": m(14)},
            metadata={"tags": [m(13)], "author": m(15)},
        )

    export = redact_examples(emend, [whole(mail)])

    assert export.rows == [whole(lambda n: f"[EMAIL_{n}]")]
    assert export.report["notes"] == {"redacted_email": 16}


@pytest.mark.parametrize(
    "shape",
    [
        lambda m: {"type": "instruction", "instruction": m(1), "context": m(2)},
        lambda m: {"type": "prompt", "prompt": m(1), "system": m(2)},
        lambda m: {"type": "json", "value": [m(1), {"cc": m(2)}]},
    ],
)
def test_inputs_that_are_no_chat(emend, shape):
    rows = redact_examples(emend, [example(input=shape(mail), expectedOutput=text(mail(2)))]).rows

    assert rows[0]["input"] == shape(lambda n: f"[EMAIL_{n}]")
    assert rows[0]["expectedOutput"] == text("[EMAIL_2]")


def test_ids_stay_and_the_provenance_file_has_no_other_value(emend):
    steps = [calling(call(id=CARD)), result("ok", id=CARD)]
    feedback = {**UP, "tags": [mail(3)]}
    one = turn("Q", "A", feedback, id=CARD, steps=steps, traceIds=["10.1.2.3"])
    export = emend.export([session(one, id=mail(1), user=mail(2))], curate=curate())

    [provenance] = parse_rows(emend.read("out.jsonl.provenance"))
    assert provenance["id"] == f"chat:{mail(1)}:{CARD}"
    kept = {"sessionId": mail(1), "turnId": CARD, "user": mail(2), "tags": ["[EMAIL_1]"]}
    assert provenance["metadata"].items() >= kept.items()
    assert export.data.count(CARD.encode()) == 2
    assert export.report["notes"] == {"redacted_email": 1}


def test_media_in_base64_stays(emend):
    data = f"AAAA/{CARD}/AAAA"
    parts = [
        {"type": "image_url", "image_url": {"url": "data:image/png;base64," + data}},
        {"type": "input_audio", "input_audio": {"data": data, "format": "wav"}},
    ]
    examples = [example(input=chat(user(parts)))]

    assert redact_examples(emend, examples, words={"W": ["type", "url", "wav"]}).rows == examples


@pytest.mark.parametrize(
    ("spellings", "kind"),
    [
        (["Ann@Example.com", "ann@example.com", "ann%40example.com"], "EMAIL"),
        (["+1 415 555 0132", "(415) 555-0132", "1-415-555-0132", "4155550132"], "PHONE"),
        (["2079460958", "+44 (0)20 7946 0958", "020 7946 0958", "0044 20 7946 0958"], "PHONE"),
        (["+7 912 345-67-89", "8 (912) 345-67-89"], "PHONE"),
        ([CARD, "4111 1111 1111 1111", "4111-1111-1111-1111"], "CARD"),
        (["DE89 3704 0044 0532 0130 00", "de89370400440532013000"], "IBAN"),
        (["2001:db8::1", "2001:0DB8:0:0:0:0:0:1"], "IP"),
        (["012-34-5678", "012 34 5678", "012345678"], "SSN"),
    ],
)
def test_one_value_has_one_placeholder_however_it_is_written(emend, spellings, kind):
    assert redact(emend, [" | ".join(spellings)]) == [" | ".join([f"[{kind}_1]"] * len(spellings))]


def test_bare_digits_go_only_where_the_example_says_what_they_are(emend):
    asked = "It is 4155550132."
    log = [
        session(
            turn(asked, "Noted.", UP),
            turn("Go on.", {"tool_calls": [call('{"phone": "4155550132"}')]}, UP),
        )
    ]
    first, second = sets(emend, log)[0]

    assert first["input"]["messages"][0]["content"] == asked
    assert second["input"]["messages"][0]["content"] == "It is [PHONE_1]."


def test_placeholders_that_are_there_already_keep_their_numbers(emend):
    texts = [f"{mail(1)}, [EMAIL_1], {mail(2)}, [EMAIL_3]", "[EMAIL_7]"]

    assert redact(emend, texts) == ["[EMAIL_2], [EMAIL_1], [EMAIL_4], [EMAIL_3]", "[EMAIL_7]"]


def test_redacting_twice_changes_nothing(emend):
    options = {"patterns": {"CODE": r"[A-Z]+_\d+"}, "words": {"NAME": ["email", "name"]}}
    once = redact(emend, [f"name {mail(1)} AB_12 ftp://ann:s3cr3t@host.example.com/"], **options)

    assert once == ["[NAME_1] [EMAIL_1] [CODE_1] ftp://ann:[PASSWORD_1]@host.example.com/"]
    assert redact(emend, once, **options) == once


@pytest.mark.parametrize(
    ("written", "redacted"),
    [
        (r'{"to": "Hi,\nann@example.com\n"}', r'{"to": "Hi,\n[EMAIL_1]\n"}'),
        (r'{"to":"\u0061nn\u0040example.co\u006D"}', r'{"to":"[EMAIL_1]"}'),
        (r'["\ud83d\udc4d ann@example.com\ud83d"]', r'["\ud83d\udc4d [EMAIL_1]\ud83d"]'),
        (r'["C:\\", "ftp:\/\/a:s3cr3t@b.org"]', r'["C:\\", "ftp:\/\/a:[PASSWORD_1]@b.org"]'),
        (f'{{ "n" : {CARD}, "total": 1.50 }}', '{ "n" : "[CARD_1]", "total": 1.50 }'),
        (CARD, '"[CARD_1]"'),
        (json.dumps([json.dumps({"n": int(CARD)})]), json.dumps([json.dumps({"n": "[CARD_1]"})])),
        ('{"phone": {"home": 4155550132}}', '{"phone": {"home": "[PHONE_1]"}}'),
        ('{"orderId": 4111111111111111}', '{"orderId": 4111111111111111}'),
        (r'{"cut": "off\nann@example.com and', r'{"cut": "off\n[EMAIL_1] and'),
    ],
)
def test_arguments_and_results_keep_their_json(emend, written, redacted):
    def whole(content):
        return example(input=chat(user("Q"), calling(call(content)), result(content)))

    assert redact_examples(emend, [whole(written)]).rows == [whole(redacted)]


def test_a_number_in_a_json_value_becomes_text(emend):
    rows = redact_examples(emend, [example(rubric={"n": int(CARD), "m": 12345678})]).rows

    assert rows[0]["rubric"] == {"n": "[CARD_1]", "m": 12345678}


def test_no_escape_is_cut_at_any_depth(emend):
    rng = random.Random(1)
    noise = ["\n", "\t", '"', "\x01", "\x1f", "\u2028", "\x85", "/ ", "é ", "👍", "中", " \\ "]
    values = [(mail(1), "[EMAIL_1]"), ("+1 415 555 0132", "[PHONE_1]"), (CARD, "[CARD_1]")]
    written, wanted = [], []
    for _ in range(400):
        before, after = ("".join(rng.choices(noise, k=rng.randint(1, 70))) for _ in range(2))
        pair = [before + side + after.replace("é", " é") for side in rng.choice(values)]
        for _ in range(rng.randint(0, 3)):
            ascii_only = rng.random() < 0.5
            pair = [json.dumps({"k": side}, ensure_ascii=ascii_only) for side in pair]
        written.append(pair[0])
        wanted.append(pair[1])

    assert redact(emend, written) == wanted


def test_a_pair_made_equal_is_dropped_but_its_target_is_still_learnt(emend):
    log = [session(turn("Q", f"Write to {mail(1)}.", edit(f"Write to {mail(1).upper()}.")))]
    conversation, preference, cases, report = sets(emend, log)

    assert outputs(conversation) == outputs(cases) == [("Write to [EMAIL_1].", None)]
    assert preference == []
    assert report["dropped"] == {"same_after_redaction": 1}


def test_an_edit_to_another_value_is_still_a_pair(emend):
    log = [session(turn(f"I am {mail(1)}", f"Hi {mail(2)}", edit(f"Hi {mail(1)}")))]

    assert outputs(sets(emend, log)[1]) == [("Hi [EMAIL_1]", "Hi [EMAIL_2]")]


def test_a_ready_made_pair_is_dropped_only_if_redaction_made_it_equal(emend):
    examples = [
        example("made", expectedOutput=text(CARD), rejectedOutput=text("4111 1111 1111 1111")),
        example("was", expectedOutput=says(CARD), rejectedOutput=says(CARD)),
    ]
    export = redact_examples(emend, examples)

    assert outputs(export.rows) == [("[CARD_1]", "[CARD_1]")]
    assert export.report["dropped"] == {"same_after_redaction": 1}


def test_an_example_is_redacted_alike_alone_and_among_those_that_share_its_messages(emend):
    rng = random.Random(2)
    words = [*map(mail, range(5)), "[EMAIL_2]", "4155550132", "415-555-0132", "so", "so", "so"]

    def say():
        return ", ".join(rng.choices(words, k=2))

    def tree(id):
        turns = []
        for n in range(25):
            parent = str(rng.choice([n, n, rng.randint(0, n)]) or "")
            feedback = rng.choice([[], [UP], [edit("Well, " + say())]])
            turns.append(turn(say(), say(), *feedback, parent=parent))
        return session(*turns, id=id, system=say())

    log = [tree(str(n)) for n in range(20)]
    together = sets(emend, log)[0]
    alone = redact_examples(emend, emend.sets(log).conversation).rows

    assert together == alone
    assert "example.com" not in json.dumps(together)


def test_the_last_turn_of_a_long_session_has_every_number(emend):
    turns = [turn(mail(n), "ok", edit("fine")) for n in range(1, 3000)]
    log = [session(*turns, turn(mail(3000), mail(1), UP))]
    curation = [{"use": "feedback", "include": '.rating == "positive"'}, {"use": "redact"}]
    [row] = emend.export(log, curate=curation).rows

    asked = [message["content"] for message in row["messages"][::2]]
    assert asked == [f"[EMAIL_{n}]" for n in range(1, 3001)]
    assert row["messages"][-1] == assistant("[EMAIL_1]")


def test_explain_gives_the_counts(emend):
    log = [session(turn(f"{mail(1)} or {mail(2)}", "Or 415-555-0132.", UP))]
    emend.pipeline(log, curate=curate())

    assert "2 EMAIL, 1 PHONE" in emend.run("explain", "pipeline.json", "chat:s:1").stdout
