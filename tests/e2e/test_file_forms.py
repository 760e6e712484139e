"""Every way of writing the same records reads as the clean file does."""

import gzip
import io
import json
import zipfile
import zlib

import pytest

from harness import jsonl, zstd
from records import UP, approved, long_log, session, turn

BOM = b"\xef\xbb\xbf"
SHORT = [approved("a", 'Größe }\n{ "x": [\\'), approved("b", "],["), approved("c", '"')]
LONG = [*SHORT, *long_log(1500)]


def zipped(data, method=zipfile.ZIP_DEFLATED):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", method) as members:
        members.writestr("sessions.jsonl", data)
    return archive.getvalue()


def pretty(log):
    return "\n".join(json.dumps(record, indent=2) for record in log).encode()


def in_halves(compress, data):
    return compress(data[: len(data) // 2]) + compress(data[len(data) // 2 :])


FORMS = {
    "bom": lambda log: BOM + jsonl(log),
    "crlf": lambda log: jsonl(log).replace(b"\n", b"\r\n"),
    "blank lines": lambda log: b"\n \n" + jsonl(log).replace(b"\n", b"\n\n\t\r\n"),
    "no last newline": lambda log: jsonl(log)[:-1],
    "array on one line": lambda log: json.dumps(log).encode(),
    "array with a record a line": lambda log: (
        b"[\n" + jsonl(log)[:-1].replace(b"\n", b",\n") + b"\n]"
    ),
    "pretty array": lambda log: json.dumps(log, indent=2).encode(),
    "pretty records": pretty,
    "pretty records with bom and crlf": lambda log: BOM + pretty(log).replace(b"\n", b"\r\n"),
    "gzip": lambda log: gzip.compress(jsonl(log)),
    "gzip in two members": lambda log: in_halves(gzip.compress, jsonl(log)),
    "gzip of an array with bom": lambda log: gzip.compress(BOM + json.dumps(log).encode()),
    "zstd": lambda log: zstd(jsonl(log)),
    "zstd in two frames": lambda log: in_halves(zstd, jsonl(log)),
    "zip": lambda log: zipped(jsonl(log)),
}
ARCHIVES = {"gz": gzip.compress, "zst": zstd, "zip": zipped}


@pytest.mark.parametrize("log", [SHORT, LONG], ids=["short", "long"])
@pytest.mark.parametrize("form", FORMS)
def test_a_form_reads_as_the_clean_file_does(emend, form, log):
    clean = emend.export(log)

    assert emend.export(FORMS[form](log)) == clean
    assert clean.report["sessions"] == len(log)


@pytest.mark.parametrize("form", ["bom", "pretty array", "gzip", "zstd"])
def test_standard_input_reads_as_a_file_does(emend, form):
    piped = emend.export(source={"path": "-"}, stdin=FORMS[form](LONG))

    assert piped == emend.export(LONG)


def test_one_glob_may_mix_forms(emend):
    emend.write("logs/1.jsonl", jsonl(SHORT[:1])[:-1])
    emend.write("logs/2.jsonl.gz", gzip.compress(jsonl(SHORT[1:2])))
    emend.write("logs/3.json", BOM + json.dumps(SHORT[2:]).encode())

    assert emend.export(source={"path": "logs/*"}).data == emend.export(SHORT).data


@pytest.mark.parametrize(
    "content", [b"", b"\n\n", BOM, b"[]", b"[\n]\n", gzip.compress(b"", mtime=0)]
)
def test_a_file_without_records_gives_an_empty_export(emend, content):
    export = emend.export(content)

    assert (export.data, export.report["sessions"]) == (b"", 0)


@pytest.mark.parametrize("form", ["crlf", "blank lines", "pretty array", "pretty records", "gzip"])
def test_an_error_names_a_line_of_the_bad_record_in_any_form(emend, form):
    content = FORMS[form]([*LONG, session(turn("Q", "A", UP, status="odd"), id="culprit")])
    text = gzip.decompress(content) if form == "gzip" else content
    start, field = text.rindex(b"{", 0, text.index(b"culprit")), text.index(b'"odd"')

    error = emend.error(content)

    lines = [text.count(b"\n", 0, offset) + 1 for offset in (start, field)]
    assert any(f"log.jsonl:{line}: turns[0].status: " in error for line in lines), error


@pytest.mark.parametrize("on_error", [{}, {"onError": "skip"}], ids=["stop", "skip"])
@pytest.mark.parametrize("suffix", ARCHIVES)
def test_a_truncated_archive_fails_the_export(emend, suffix, on_error):
    archive = ARCHIVES[suffix](jsonl(LONG))
    emend.write(f"log.{suffix}", archive[: len(archive) // 2])

    assert f"log.{suffix}" in emend.error(source={"path": f"log.{suffix}", **on_error})


def with_wrong_checksum(archive, offset):
    return archive[:offset] + bytes([archive[offset] ^ 1]) + archive[offset:][1:]


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: gzip.compress(data)[:-4],
        lambda data: with_wrong_checksum(gzip.compress(data), -8),
        lambda data: gzip.compress(data, 0).replace(b'"Q"', b'"X"'),
        lambda data: with_wrong_checksum(zstd(data, "--check"), -1),
        lambda data: zipped(data, zipfile.ZIP_STORED).replace(b'"Q"', b'"X"'),
    ],
    ids=["gzip trailer cut", "gzip checksum", "gzip content", "zstd checksum", "zip content"],
)
def test_a_corrupt_archive_fails_even_when_it_unpacks_to_valid_records(emend, damage):
    assert "log.jsonl" in emend.error(damage(jsonl(SHORT)))


@pytest.mark.parametrize(
    "content", ["[RECORD", "[RECORD,", "[RECORD RECORD]", "[RECORD,]", "[RECORD] x"]
)
def test_a_broken_array_is_bad_input(emend, content):
    assert "log.jsonl:1" in emend.error(content.replace("RECORD", json.dumps(approved())))


@pytest.mark.parametrize("bom", ["\ufeff", ""], ids=["bom", "bare"])
@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf16_is_refused_by_name(emend, encoding, bom):
    error = emend.error((bom + jsonl(SHORT).decode()).encode(encoding))

    assert "log.jsonl" in error
    assert "UTF-16" in error


@pytest.mark.parametrize(
    "bad",
    ["Größe".encode("latin-1"), b"\xc3", b"\xc0\xaf", b"\xed\xa0\xbd", b"\xf4\x90\x80\x80"],
    ids=["latin-1", "cut short", "overlong", "surrogate", "beyond unicode"],
)
def test_bytes_that_are_not_utf8_are_refused_even_in_a_turn_without_feedback(emend, bad):
    error = emend.error(jsonl([approved("a"), session(turn("Q", "BAD"))]).replace(b"BAD", bad))

    assert "log.jsonl:2" in error
    assert "UTF-8" in error


def test_a_deflated_file_in_a_zip_must_match_its_checksum(emend):
    data = jsonl([approved()])
    checksum = zlib.crc32(data).to_bytes(4, "little")

    assert "the zip data is damaged" in emend.error(zipped(data).replace(checksum, b"\1\2\3\4"))
