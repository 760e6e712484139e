import json

import pytest

from harness import COMPLETION, ids, jsonl, zstd
from records import UP, approved, long_log, session, turn

SKIP = {"onError": "skip"}


def second_line(line):
    return jsonl([approved("before")]) + line.encode() + b"\n" + jsonl([approved("after")])


def with_turn(*feedback, **fields):
    return session(turn("Q", "A"), {**turn("Q", "A", *feedback), **fields})


@pytest.mark.parametrize(
    ("record", "field"),
    [
        ({"turns": []}, "id"),
        (approved(None), "id"),
        (approved(["s"]), "id"),
        (approved(system=7), "system"),
        (approved(user=["u1"]), "user"),
        (approved(tools={}), "tools"),
        ({"id": "s", "turns": {}}, "turns"),
        (session("Hello"), "turns[0]"),
        (with_turn(id="1"), "turns[1].id"),
        (with_turn(status="done"), "turns[1].status"),
        (with_turn(parent="nowhere"), "turns[1].parent"),
        (with_turn(parent="2"), "turns[1].parent"),
        (session(turn("Q", "A", parent="2"), turn("Q", "A")), "turns[0].parent"),
        (with_turn(input=7), "turns[1].input"),
        (with_turn(input=None), "turns[1]"),
        (with_turn(reply=None), "turns[1]"),
        (with_turn(reply=True), "turns[1].reply"),
        (with_turn(reply={"tool_calls": "find"}), "turns[1].reply.tool_calls"),
        (with_turn(steering="Hurry."), "turns[1].steering"),
        (with_turn(steering=["Hurry.", 7]), "turns[1].steering[1]"),
        (with_turn(steps=[{"content": "no role"}]), "turns[1].steps[0]"),
        (with_turn(context="A passage."), "turns[1].context"),
        (with_turn(traceIds="x"), "turns[1].traceIds"),
        (with_turn(at="noon"), "turns[1].at"),
        (with_turn(feedback=UP), "turns[1].feedback"),
        (with_turn(UP, {"rating": "great"}), "turns[1].feedback[1].rating"),
        (with_turn({"rating": True}, UP), "turns[1].feedback[0].rating"),
        (with_turn({"preferred": 7}), "turns[1].feedback[0].preferred"),
        (with_turn({"lostTo": "nowhere"}), "turns[1].feedback[0].lostTo"),
        (with_turn({"tags": "tone"}), "turns[1].feedback[0].tags"),
        (with_turn({**UP, "at": "noon"}), "turns[1].feedback[0].at"),
        (with_turn({"rating": "great"}, status="failed"), "turns[1].feedback[0].rating"),
    ],
)
def test_a_malformed_session_is_named_by_file_line_and_field(emend, record, field):
    error = emend.error(second_line(json.dumps(record)))

    assert error.startswith("emend: ")
    assert f"log.jsonl:2: {field}" in error


@pytest.mark.parametrize("line", ["7", '"text"', "null"])
def test_a_record_must_be_an_object(emend, line):
    assert "log.jsonl:2: " in emend.error(second_line(line))


def test_an_error_leaves_out_chat_text(emend):
    broken = json.dumps(session(turn("private question", "private answer")))[:-2]

    assert "private" not in emend.error(second_line(broken))


HIDING_PLACES = {
    "unknown key": '{"id":"s","extra":VALUE,"turns":[]}',
    "attributes": '{"id":"s","turns":[],"attributes":{"a":[VALUE]}}',
    "turn without feedback": '{"id":"s","turns":[{"input":"Q","reply":"A","extra":VALUE}]}',
    "failed turn": '{"id":"s","turns":[{"status":"failed","model":{"size":VALUE}}]}',
}
BROKEN_STRINGS = [r'"\x"', r'"\u12"', r'"\u12g4"', r'"\ud83d\u"', '"a\tb"', '"a\x00b"', '"open']
BROKEN_VALUES = [
    *BROKEN_STRINGS,
    *["01", "1.", ".5", "1e", "+1", "-", "1x", "0x10", "NaN", "-Infinity"],
    *["tru", "nul", "falsey", "True", "'a'", ","],
    *["[1,]", "[1 2]", "[}", '{"a"}', '{"a":1,}', "{1:2}", r'{"\q":1}', "/**/1"],
]


def skipped_lines(report):
    return [int(record["place"].rpartition(":")[2]) for record in report["skipped"]["records"]]


@pytest.mark.parametrize("place", HIDING_PLACES)
def test_broken_json_is_found_where_nothing_is_exported_from(emend, place):
    lines = [HIDING_PLACES[place].replace("VALUE", value) for value in ["0", *BROKEN_VALUES]]

    report = emend.export("\n".join(lines), source=SKIP).report

    assert skipped_lines(report) == list(range(2, len(lines) + 1))
    for record in report["skipped"]["records"]:
        assert "invalid JSON" in record["problem"]


@pytest.mark.parametrize("string", BROKEN_STRINGS, ids=ascii)
def test_a_broken_string_in_a_reply_without_feedback_stops_the_run(emend, string):
    error = emend.error(second_line(f'{{"id":"s","turns":[{{"input":"Q","reply":{string}}}]}}'))

    assert "log.jsonl:2: " in error
    assert "invalid JSON" in error


@pytest.mark.parametrize("value", ["-0", "1e999", "1E-999", "9" * 40, r'"\u0000\ud83d"', '{"":{}}'])
def test_unusual_but_valid_json_is_accepted(emend, value):
    line = HIDING_PLACES["unknown key"].replace("VALUE", value)

    assert emend.export(second_line(line)).report["sessions"] == 3


def test_a_torn_last_line_is_bad_input(emend):
    error = emend.error(jsonl([approved("a"), approved("b")])[:-10])

    assert "log.jsonl:2: " in error
    assert "invalid JSON" in error


def nested(key, levels):
    """A session of so many levels, counting its own."""
    return f'{{"id":"s","turns":[],"{key}":{"[" * (levels - 1)}{"]" * (levels - 1)}}}'


@pytest.mark.parametrize("key", ["attributes", "extra"])
def test_a_record_may_be_256_levels_deep(emend, key):
    assert emend.export(second_line(nested(key, 256))).report["sessions"] == 3


@pytest.mark.parametrize("levels", [257, 200_000])
@pytest.mark.parametrize("key", ["attributes", "extra"])
def test_a_deeper_record_is_refused(emend, key, levels):
    error = emend.error(second_line(nested(key, levels)))

    assert "log.jsonl:2: " in error
    assert "256" in error


def test_a_record_may_be_far_larger_than_a_block(emend):
    replies = ["before", "é\n" * 3_000_000, "after"]

    rows = emend.export([approved(n, reply) for n, reply in enumerate(replies)], COMPLETION).rows

    assert rows == [{"prompt": "Q", "completion": reply} for reply in replies]


def test_a_record_over_256_mib_is_refused(emend):
    head, tail = second_line(json.dumps(approved(reply="HUGE"))).split(b"HUGE")

    error = emend.error(zstd(head) + zstd(b"a" * 2**20) * 257 + zstd(tail))

    assert "log.jsonl:2: " in error
    assert "256 MiB" in error


@pytest.mark.parametrize("threads", [1, 4])
def test_the_first_error_in_the_file_is_the_one_reported(emend, threads):
    log = long_log()
    for index in range(2000, 3000, 100):
        log[index]["turns"][0]["status"] = "odd"

    assert "log.jsonl:2001: turns[0].status: " in emend.error(log, threads=threads)


def test_on_error_skip_goes_on_and_lists_each_place(emend):
    half_good = session(turn("Q", "A", UP), turn("Q", "A", status="odd"))
    log = (
        jsonl([approved("a"), half_good])
        + b'{"id":"torn","turns":[\n\n"\xff"\n'
        + jsonl([approved("b")])
    )

    report = emend.export(log, source=SKIP).report

    assert ids(emend.rows("out.jsonl.provenance")) == ["chat:a:1", "chat:b:1"]
    assert (report["sessions"], report["turns"], report["skipped"]["count"]) == (2, 2, 3)
    assert skipped_lines(report) == [2, 3, 5]
    assert report["skipped"]["records"][0]["place"].endswith("log.jsonl:2")
    assert "turns[1].status" in report["skipped"]["records"][0]["problem"]


def test_a_torn_first_line_is_skipped_like_any_other(emend):
    export = emend.export(b'{"id":"torn","turns":[{"input":"Q\n' + jsonl([approved()]), source=SKIP)

    assert (len(export.rows), skipped_lines(export.report)) == (1, [1])


def test_the_first_hundred_skipped_records_are_listed_and_all_are_counted(emend):
    log = long_log(3000)
    for record in log[::20]:
        del record["id"]

    report = emend.export(log, source=SKIP, threads=4).report

    assert report["skipped"]["count"] == 150
    assert skipped_lines(report) == list(range(1, 2000, 20))


def test_a_skipped_copy_replaces_nothing(emend):
    export = emend.export([approved(), session(turn("Q", "A", status="odd"))], source=SKIP)

    assert (len(export.rows), export.report["replaced"]) == (1, 0)
