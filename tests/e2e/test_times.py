import pytest

from records import DOWN, UP, edit, outputs, session, turn


@pytest.mark.parametrize(
    ("at", "written"),
    [
        ("2026-10-14T16:12:03.512Z", "2026-10-14T16:12:03.512Z"),
        ("2026-10-14T16:12:03.5Z", "2026-10-14T16:12:03.500Z"),
        ("2026-10-14T16:12:03.512345678Z", "2026-10-14T16:12:03.512Z"),
        ("2026-10-14t16:12:03z", "2026-10-14T16:12:03.000Z"),
        ("2026-10-14 16:12:03", "2026-10-14T16:12:03.000Z"),
        ("2026-01-01T03:00:00+05:45", "2025-12-31T21:15:00.000Z"),
        ("2028-02-28T20:00:00-08:00", "2028-02-29T04:00:00.000Z"),
        ("1969-12-31T23:59:59.250Z", "1969-12-31T23:59:59.250Z"),
        (0, "1970-01-01T00:00:00.000Z"),
        (1_700_000_000, "2023-11-14T22:13:20.000Z"),
        (1_700_000_000.25, "2023-11-14T22:13:20.250Z"),
        (1_700_000_000_123, "2023-11-14T22:13:20.123Z"),
        (99_999_999_999, "5138-11-16T09:46:39.000Z"),
        (100_000_000_000, "1973-03-03T09:46:40.000Z"),
    ],
)
def test_times_are_written_as_utc_with_milliseconds(emend, monkeypatch, at, written):
    monkeypatch.setenv("TZ", "EST5")

    assert emend.example(session(turn("Q", "A", UP, at=at)))["metadata"]["at"] == written


@pytest.mark.parametrize(
    "at",
    [
        "yesterday",
        "2026-13-01T00:00:00Z",
        "2026-02-29T00:00:00Z",
        "2026-10-14T25:00:00Z",
        "2026-10-14T16:12:03Z and on",
        1e300,
        True,
    ],
)
def test_an_impossible_time_is_bad_input(emend, at):
    assert "log.jsonl:1: turns[0].at: " in emend.error([session(turn("Q", "A", UP, at=at))])


@pytest.mark.parametrize(
    ("times", "latest"),
    [
        ([30, 10, 20], "edit 0"),
        ([30, 30, 20], "edit 1"),
        ([30, None, 20], "edit 2"),
        (["2026-10-14T09:00:00-08:00", "2026-10-14T16:00:00Z"], "edit 0"),
        ([1_700_000_001, 1_700_000_000_999, "2023-11-14T22:13:20Z"], "edit 0"),
    ],
    ids=["by time", "ties by list order", "list order if one has no time", "offsets", "units"],
)
def test_which_entry_is_the_latest(emend, times, latest):
    feedback = [{**edit(f"edit {n}"), "at": at} for n, at in enumerate(times)]

    assert outputs([emend.example(session(turn("Q", "A", *feedback)))]) == [(latest, "A")]


def test_even_a_comment_without_a_time_brings_back_list_order(emend):
    log = [session(turn("Q", "A", {**UP, "at": 20}, {**DOWN, "at": 10}, {"comment": "Hm"}))]

    assert emend.export(log).report["leftOut"] == {"rated_negative": 1}
