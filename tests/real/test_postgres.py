"""The query in docs/sources/command.md, against a real PostgreSQL server."""

import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from harness import BAD_DATA, ROOT, ids
from records import assistant, user

PAGE = (ROOT / "docs/sources/command.md").read_text()
TABLES, QUERY = re.findall(r"```sql\n(.*?)```", PAGE, re.DOTALL)
PIPELINE = re.findall(r"```json\n(.*?)```", PAGE, re.DOTALL)[-1]

AWKWARD = 'A "path":\n\tC:\\new\\té 👍\r\n\\.'
ROWS = f"""
INSERT INTO turns VALUES
  (9007199254740993, 'a', 'u7', '2026-10-14 18:02:00+02', 'Q3', 'A3'),
  (2, 'a', 'u7', '2026-10-14 18:01:00+02', 'Q2', NULL),
  (3, 'a', 'u7', '2026-10-14 18:00:00.25+02', 'Q1', $${AWKWARD}$$),
  (4, 'b', NULL, '2026-10-14 18:00:30+02', 'Q', 'Disliked in the end');
INSERT INTO ratings VALUES
  (9007199254740993, '2026-10-16 09:00Z', false, 'E3'),
  (3, '2026-10-15 09:00Z', true, ''),
  (4, '2026-10-15 10:00Z', false, NULL),
  (4, '2026-10-15 09:00Z', true, NULL);
INSERT INTO turns SELECT n, 'c' || n, NULL, now(), 'Q', 'A' FROM generate_series(10, 2509) n;
"""


@pytest.fixture(scope="module")
def environment():
    """That of a client of a throwaway server, which listens only on a Unix socket."""
    programs = max(Path("/usr/lib/postgresql").glob("*/bin"), key=lambda p: float(p.parent.name))
    # The server refuses to run as root.
    owner = {"user": "nobody", "group": "nogroup", "extra_groups": []} if os.geteuid() == 0 else {}
    inherited = {key: value for key, value in os.environ.items() if not key.startswith("PG")}
    with tempfile.TemporaryDirectory() as folder:
        if owner:
            shutil.chown(folder, owner["user"], owner["group"])

        def run(program, *arguments):
            command = [programs / program, "--pgdata", "data", *arguments]
            subprocess.run(command, cwd=folder, env=inherited, check=True, **owner)

        run("initdb", "--username=emend", "--auth=trust", "-E", "UTF8", "--no-locale", "--no-sync")
        settings = f"-c listen_addresses='' -k {folder} -c timezone=Asia/Kolkata -c fsync=off"
        run("pg_ctl", "--log", "log", "--options", settings, "start")
        try:
            client = {**inherited, "PGHOST": folder, "PGUSER": "emend", "PGDATABASE": "postgres"}
            psql = ["psql", "--no-psqlrc", "--set=ON_ERROR_STOP=1", "--command", TABLES + ROWS]
            subprocess.run(psql, env={**client, "PGCLIENTENCODING": "UTF8"}, check=True)
            yield client
        finally:
            run("pg_ctl", "--mode", "immediate", "stop")


def test_the_documented_query_gives_the_rated_replies(emend, environment):
    emend.write("chats.sql", QUERY)
    emend.write("pipeline.json", PIPELINE)

    report = emend.report("export", "pipeline.json", env=environment)

    assert (report["sessions"], report["turns"]) == (2502, 2504)
    assert [row["messages"] for row in emend.rows("out/train.jsonl")] == [
        [user("Q1"), assistant(AWKWARD)],
        [user("Q1"), assistant(AWKWARD, weight=0), user("Q3"), assistant("E3")],
    ]
    provenance = emend.rows("out/train.jsonl.provenance")
    assert ids(provenance) == ["chat:a:3", "chat:a:9007199254740993"]
    metadata = provenance[0]["metadata"]
    assert (metadata["user"], metadata["at"]) == ("u7", "2026-10-14T16:00:00.250Z")


def test_a_query_that_fails_part_way_exports_nothing(emend, environment):
    emend.write("chats.sql", QUERY.replace("FROM ratings", "FROM votes"))
    emend.write("pipeline.json", PIPELINE)

    done = emend.run("export", "pipeline.json", status=BAD_DATA, env=environment)

    assert 'relation "votes" does not exist' in done.stderr
    assert not (emend.folder / "out/train.jsonl").exists()
