"""The `mapping` source on CSV as spreadsheets save it."""

import csv
import gzip
import io
import itertools
import zipfile

import pytest

from harness import EVAL, ids
from records import outputs

HEADER = ["session", "input", "reply", "rating", "preferred"]
ROWS = [
    ["s1", "Where; or when?", 'Say "Friday",\nor\tSaturday.', "1", ""],
    ["s2", "Größe?", "  indented \\n", "-1", "Größe 42"],
    ["s1", "Thanks", "Welcome", "1", ""],
]


def saved(rows=(HEADER, *ROWS), **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return text.getvalue()


def zipped(text):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        archive.writestr("notes.txt", "Not a table.")
        archive.writestr("chats.csv", text)
    return data.getvalue()


def source(emend, content, options):
    emend.write("t.csv", content)
    return {"use": "mapping", "path": "t.csv", **options}


def read(emend, content, **options):
    return emend.sets(None, source(emend, content, options)).conversation


def error(emend, content, **options):
    return emend.error(use=EVAL, source=source(emend, content, options))


def with_column(name, *cells):
    rows = [[f"Q{n}", f"A{n}", cell] for n, cell in enumerate(cells)]
    return saved([["input", "reply", name], *rows])


def dated(at):
    return saved([["input", "reply", "rating", "at"], ["Q", "A", "up", at]])


def test_the_clean_file(emend):
    examples = read(emend, saved())
    assert ids(examples) == ["chat:s1:1", "chat:s1:2", "chat:s2:1"]
    assert outputs(examples) == [(ROWS[0][2], None), ("Welcome", None), ("Größe 42", ROWS[1][2])]


FORMS = {
    "semicolons": saved(delimiter=";"),
    "tabs": saved(delimiter="\t"),
    "sep line": "sep=|\r\n" + saved(delimiter="|"),
    "byte order mark": "\ufeff" + saved(quoting=csv.QUOTE_ALL),
    "crlf": saved().replace("\n", "\r\n"),
    "cr": saved(lineterminator="\r", quoting=csv.QUOTE_ALL),
    "no last newline": saved().rstrip("\n"),
    "header case": saved([["Session ", " INPUT", "Reply\u00a0", "Rating", "preferred"], *ROWS]),
    "empty rows": saved([[], HEADER, [""] * 5, *ROWS[:2], [], [" "], ROWS[2], [""] * 5]),
    "title": "[Export] Rating, by reply; October\n\n" + saved(delimiter=";"),
    "title with a quotation mark": '"Best" replies\n' + saved(),
    "trailing columns": saved([[*row, "", ""] for row in (HEADER, *ROWS)]),
    "trailing delimiter": saved([HEADER, *([*row, ""] for row in ROWS)]),
    "leading column": saved([["", *row] for row in (HEADER, *ROWS)]),
    "short rows": saved([HEADER, ROWS[0][:4], ROWS[1], ROWS[2][:4]]),
    "header again": saved([HEADER, ROWS[0], HEADER, *ROWS[1:]]),
    "padded": saved(quoting=csv.QUOTE_ALL).replace('","', '", "'),
    "gzip": gzip.compress(saved().encode()),
    "zip": zipped(saved()),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_reads_as_the_clean_file(emend, form):
    assert read(emend, FORMS[form]) == read(emend, saved())


def test_a_file_of_many_chunks(emend):
    rows = [[n % 900, f"Q{n}", f'"é"\r\n{n}' * 40, "up", ""] for n in range(1800)]
    replies = {reply for reply, _ in outputs(read(emend, saved([HEADER, *rows])))}
    assert replies == {row[2].replace("\r", "") for row in rows}


@pytest.mark.parametrize(
    ("up", "down"),
    [
        ("1", "-1"),
        ("+1", "\u22121"),
        ("1.0", "-1,00"),
        ("TRUE", "FALSE"),
        ("WAHR", "FALSCH"),
        (" Up ", "down"),
        ("Yes", "no"),
        ("thumbs_up", "Thumbs down"),
        ("👍", "👎"),
        ("👍🏽", "👎\ufe0f"),
    ],
)
def test_ratings_as_typed(emend, up, down):
    table = with_column("rating", up, down, "")
    sets = emend.sets(None, source(emend, table, {}), negative=True)
    assert outputs(sets.conversation) == [("A0", None)]
    assert outputs(sets.eval) == [(None, "A1")]


def test_a_rating_of_zero_is_ambiguous(emend):
    table = with_column("User Rating", "1", "0")
    fields = {"rating": "user rating"}
    message = error(emend, table, fields=fields)
    assert "t.csv:3: User Rating: 0 may mean a thumb down or no rating" in message
    assert '"ratings"' in message
    examples = read(emend, table, fields=fields, ratings={"positive": [1], "negative": [0]})
    assert outputs(examples) == [("A0", None)]


@pytest.mark.parametrize("on_error", [{}, {"onError": "skip"}])
def test_one_star_never_passes_for_approval(emend, on_error):
    message = error(emend, with_column("rating", "1", "5"), **on_error)
    assert 't.csv:3: source "mapping": rating: is a number other than 1 or -1' in message
    assert '"ratings"' in message


def test_a_declared_scale(emend):
    table = with_column("rating", "1", "5", "3", "great", "skipped")
    scale = {"positive": [4, 5, "Great"], "negative": [1, 2], "neutral": [3, "skipped"]}
    assert outputs(read(emend, table, ratings=scale)) == [("A1", None), ("A3", None)]
    assert "t.csv:2: rating: is a number that" in error(emend, table, ratings={"positive": [5]})


def test_ratings_kept_as_numbers(emend):
    table = source(emend, with_column("rating", "1", "4.5"), {"ratings": "numbers"})
    assert emend.sets(None, table).conversation == []
    assert outputs(emend.sets(None, table, include=".rating > 4").conversation) == [("A1", None)]


@pytest.mark.parametrize(
    ("typed", "dates", "meant"),
    [
        ("2026-10-14", None, "2026-10-14T00:00"),
        ("2026/10/14 9:05", None, "2026-10-14T09:05"),
        ("2026-10-14 18:05:00 +0200", None, "2026-10-14T16:05"),
        ("2026-10-14 16:05:00 UTC", None, "2026-10-14T16:05"),
        ("14/10/2026 16:05", None, "2026-10-14T16:05"),
        ("10/14/2026 12:05:00 AM", None, "2026-10-14T00:05"),
        ("03.04.2026 16:05", None, "2026-04-03T16:05"),
        ("Oct 14, 2026, 4:05\u202fPM", None, "2026-10-14T16:05"),
        ("14-Oct-26", None, "2026-10-14T00:00"),
        ("1791993900", None, "2026-10-14T16:05"),
        ("03/04/2026", "dmy", "2026-04-03T00:00"),
        ("3/4/26 16:05", "mdy", "2026-03-04T16:05"),
        ("46309.5", "serial", "2026-10-14T12:00"),
    ],
)
def test_times_as_typed(emend, typed, dates, meant):
    [example] = read(emend, dated(typed), **({"dates": dates} if dates else {}))
    assert example["metadata"]["at"] == f"{meant}:00.000Z"


@pytest.mark.parametrize(
    ("table", "message", "option"),
    [
        (dated("03/04/2026"), "2: at: may have the day or the month first", {"dates": "dmy"}),
        (dated("14/10/26"), "2: at: may have the day or the month first", {"dates": "dmy"}),
        (dated("46309"), "2: at: may be a spreadsheet's count of days", {"dates": "serial"}),
        (
            "session,input,reply,rating\n1.23E+15,Q,A,1\n",
            "2: session: is a number that a spreadsheet has rounded",
            {"scientificIds": True},
        ),
        (
            "input,reply,rating,Reply\nQ,A,1,B\n",
            '1: columns 2 and 4 are both named "reply"',
            {"fields": {"reply": 2}},
        ),
        (
            'rating,input,reply\n,"Q\r\nR",A\r\n\r\n1,Q,Well, yes\n',
            "5: the row has a cell in column 4, and the header ends at column 3",
            {"extraCells": True},
        ),
        (
            "rating,input,reply,preferred\n,Q,A,\n1,Q,Well, yes,\n",
            "3: the row has a cell in column 5",
            {"extraCells": True},
        ),
        (
            "input,reply,rating,preferred\nQ,A,1,NULL\n",
            '2: preferred: "NULL" may stand for an empty or lost cell',
            {"absent": ["NULL"]},
        ),
        (with_column("preferred", "TRUE"), "2: preferred: is TRUE or FALSE", {"absent": []}),
        (
            "session,input,reply,rating\ns,Q,A,\n,R,B,1\n",
            "3: session: is empty",
            {"emptySession": "alone"},
        ),
        (
            'input\treply\trating\nQ\t"Yes," I said\t1\n',
            "2: reply: goes on after its closing quotation mark",
            {"quotes": False},
        ),
    ],
)
def test_what_is_ambiguous_names_the_option_that_settles_it(emend, table, message, option):
    said = error(emend, table)
    assert f"t.csv:{message}" in said
    assert f'"{next(iter(option))}"' in said
    assert len(read(emend, table, **option)) == 1


def test_merged_session_cells(emend):
    table = "session,input,reply,rating\ns,Q,A,\n,R,B,1\n"
    assert ids(read(emend, table, emptySession="above")) == ["chat:s:2"]


def test_a_quotation_mark_within_a_plain_cell_is_text(emend):
    assert outputs(read(emend, 'input,reply,rating\nQ,5" nails,1\n')) == [('5" nails', None)]


def test_a_row_with_too_many_cells_can_be_skipped(emend):
    table = "rating,input,reply\n1,Q,Well, yes\n1,R,B\n"
    assert outputs(read(emend, table, onError="skip")) == [("B", None)]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (saved().encode("utf-16"), "t.csv: is UTF-16, not UTF-8"),
        (saved().encode("cp1252"), "UTF-8"),
        ("input,reply,Größe\n".encode("cp1252"), "t.csv:1: the header is not UTF-8"),
        ('input,reply\nQ,A\nQ,"secret\nR,B\n', "t.csv:3: reply: opens a quotation mark that is"),
        ("input,at,bot\nQ,,secret\n", 'no column "reply"\n  the columns are: input, at, bot'),
        ("role,text\nuser,secret\n", 't.csv: no header names the columns "input" and "reply"'),
        (with_column("rating", "secret"), "t.csv:2: rating: is no known rating"),
        (dated("31/02/2026"), "t.csv:2: at: must be a time"),
        (dated("1.79E+12"), "t.csv:2: at: is a number that a spreadsheet has rounded"),
        ('// A note\n{"input": "secret", "reply": "A"}\n', "t.csv:1: invalid JSON"),
        ("input,reply\n" + "," * 70_000, "more cells than the limit"),
    ],
    ids=itertools.count(),
)
def test_files_that_are_refused(emend, table, message):
    said = error(emend, table)
    assert message in said
    assert "secret" not in said


def test_a_record_past_the_limit(emend):
    table = gzip.compress(b'input,reply\nQ,"') + gzip.compress(b"a" * 2**20) * 2000
    assert "t.csv:2: reply: the record is larger than the limit of 256 MiB" in error(emend, table)
