"""`emend forget` itself, and what it does to evaluations and stored replies."""

import hashlib
import json
import os
import random
import signal

import pytest

from evaluating import EXACT, IMPROVE, TURNED_DOWN, case, judge
from forgetting import MARKER, USER, forget, holding, others, theirs
from harness import BAD_USAGE
from hosted.training import PATIENCE, wait_until

pytest_plugins = ["evaluating"]

LOG = [theirs("t0"), *others(12), theirs("t1")]
TOTALS = ["cases", "sessions", "fingerprint", "resultsSha256", "errors", "tokens", "cutOff"]


def echo(asked):
    return asked.question if MARKER in asked.question else "right"


def record(lab, report):
    return json.loads(lab.emend.read(f"{report['dir']}/eval.json"))


def lines_without_them(lab, path):
    return [line for line in lab.emend.read(path).splitlines() if MARKER.encode() not in line]


def test_their_cases_replies_and_verdicts_go_and_all_else_stays(lab, court):
    lab.server.respond = echo
    court.respond = lambda asked: f"{MARKER if MARKER in asked.question else 'Fine'}.\nVERDICT: 4"
    report = lab.evaluate(LOG, graders=[EXACT, judge(court)], repeats=2)
    quoting = [f".emend/{name}" for name in holding(lab.emend)]
    rest = {path: lines_without_them(lab, path) for path in quoting}
    assert len(quoting) == 4

    done = forget(lab)

    assert holding(lab.emend) == []
    assert {path: lab.emend.read(path).splitlines() for path in quoting} == rest
    assert (done["sessions"], done["replies"]) == (2, 8)
    assert done["evals"] == [{"eval": report["eval"], "cases": 2}]
    assert record(lab, report)["forgotten"] == 2
    assert lab.eval()["asked"] == 0
    assert holding(lab.emend) == []


@pytest.mark.parametrize("seed", range(3))
def test_an_evaluation_becomes_the_one_that_never_had_them(lab, seed):
    rng = random.Random(seed)
    log = others(15) + [theirs(f"t{n}") for n in range(rng.randint(1, 5))]
    rng.shuffle(log)
    lab.server.respond = lambda asked: rng.choice(["right", "wrong", "righ"])
    old = lab.evaluate(log, graders=[EXACT, {"use": "similarity"}], accept=IMPROVE)

    forget(lab)

    new = lab.eval()
    mended = record(lab, old)
    assert [mended[key] for key in TOTALS] == [new[key] for key in TOTALS]
    assert mended["scores"] == pytest.approx(new["scores"])
    assert lab.compare(a=old["eval"], b=new["eval"], status=TURNED_DOWN)["cases"] == 15


def test_an_evaluation_of_them_alone_is_left_empty(lab):
    lab.rivals([theirs("t")], a="wrong", b="right")

    forget(lab)

    assert holding(lab.emend) == []
    assert [each["cases"] for each in lab.report("runs")["evals"]] == [0, 0]
    assert lab.compare("--html", "report.html", status=TURNED_DOWN)["cases"] == 0
    assert forget(lab, "someone else")["problems"] == []


@pytest.mark.parametrize("source", [None, b"\xff not JSON"], ids=["gone", "broken"])
def test_the_source_is_not_needed(lab, source):
    lab.server.respond = echo
    lab.evaluate(LOG)
    lab.emend.write("log.jsonl", source) if source else (lab.emend.folder / "log.jsonl").unlink()

    done = forget(lab)

    assert (done["sessions"], holding(lab.emend)) == (2, [])
    assert done["remaining"]["sources"] == ["log.jsonl"]


def test_a_ready_made_examples_user_may_be_a_number(lab):
    number = 123456789012345678901234567890
    lab.evaluate([case("kept", metadata={"user": 7}), case(MARKER, metadata={"user": number})])
    (lab.emend.folder / "log.jsonl").unlink()

    assert forget(lab, str(number))["evals"][0]["cases"] == 1
    assert holding(lab.emend, MARKER, str(number)) == []


@pytest.mark.parametrize("earlier", [None, "guest-1"], ids=["anonymous", "renamed"])
def test_a_session_that_was_stored_under_another_name_goes_too(lab, earlier):
    lab.server.respond = echo
    lab.evaluate([theirs("t0", earlier), *others(2)])
    lab.pipeline(LOG)

    forget(lab)

    assert holding(lab.emend) == []


def test_another_pipelines_session_of_the_same_id_stays(lab):
    report = lab.evaluate(others(2, prefix="t"))
    before = lab.stored(report["dir"]), lab.stored(".emend/replies")
    lab.pipeline(LOG, sections={"name": "another"})

    assert forget(lab)["sessions"] == 2
    assert (lab.stored(report["dir"]), lab.stored(".emend/replies")) == before


@pytest.mark.parametrize("is_killed", [False, True], ids=["under way", "killed"])
def test_an_unfinished_evaluation_leaves_nothing_of_theirs(lab, is_killed):
    lab.server.respond = lambda asked: echo(asked) if asked.number < 3 else lab.server.stall()
    lab.pipeline(LOG, target=lab.server.target(concurrency=1))
    with lab.background() as process:
        wait_until(lambda: len(lab.server.asked) == 4)
        (lab.emend.folder / "log.jsonl").unlink()
        if is_killed:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()

        assert forget(lab)["replies"] == 1

        assert process.wait(PATIENCE) != 0
    assert is_killed or "emend forget" in lab.emend.background_stderr()
    assert holding(lab.emend) == []
    lab.server.play("right")
    assert lab.evaluate(LOG, target=lab.server.target(concurrency=1))["reused"] == 2


@pytest.mark.parametrize("replaced", range(3))
def test_a_kill_between_an_evaluations_files_is_made_good(lab, replaced):
    lab.server.respond = echo
    folder = lab.evaluate(LOG)["dir"]
    before = lab.emend.files(folder)
    forget(lab)
    finished = lab.emend.files(folder)
    for name in ["eval.json", "results.jsonl", "cases.jsonl"][replaced:]:
        lab.emend.write(f"{folder}/{name}", before[name])
    for number, data in enumerate(before.values()):
        lab.emend.write(f"{folder}/.emend-draft-{number}", data)

    forget(lab)

    assert lab.emend.files(folder) == finished


def test_a_torn_reply_goes(lab):
    lab.server.respond = echo
    lab.evaluate([theirs("t")])
    (store,) = (lab.emend.folder / ".emend/replies").iterdir()
    store.write_bytes(store.read_bytes()[:-10])

    forget(lab)

    assert holding(lab.emend) == []


def test_changed_results_are_not_made_to_look_sound(lab):
    a, _ = lab.rivals(LOG, a="wrong", b="right")
    path = f"{a['dir']}/results.jsonl"
    lab.emend.write(path, lab.emend.read(path).replace(b'"score":0', b'"score":1'))

    forget(lab)

    assert "no longer matches its hash" in lab.command("compare", "a", "b", status=1).stderr


def test_a_damaged_evaluation_is_named_and_the_rest_is_erased(lab):
    a, _ = lab.rivals(LOG, a="wrong", b="right")
    intact = lab.emend.read(f"{a['dir']}/eval.json")
    lab.emend.write(f"{a['dir']}/eval.json", "{")

    done = forget(lab, status=1)

    assert done["problems"] == [f"{a['dir']}/eval.json: the file is damaged"]
    assert holding(lab.emend) == [f"evals/{a['eval']}/cases.jsonl"]
    assert "has not finished" in lab.command("eval", "--target", "b").stderr
    lab.emend.write(f"{a['dir']}/eval.json", intact)
    forget(lab)
    assert holding(lab.emend) == []
    assert "has not finished" not in lab.command("eval", "--target", "b").stderr


def test_the_fixes_to_their_examples_go(emend):
    emend.pipeline(LOG)
    their_hash = hashlib.sha256(f"emend.user:{USER}".encode()).hexdigest()

    def fix(number, tag, **target):
        line = {"version": 1, "change": f"c{number}", "at": "2026-10-14T16:12:03.512Z"}
        return line | {"set": {"tags": [tag]}, "examples": [{**target, "base": "0" * 32}]}

    kept = fix(1, "fine", id="chat:s0:1")
    fixes = [fix(2, MARKER, id="chat:t0:1"), fix(3, MARKER, id="chat:gone:1", user=their_hash)]
    emend.write(".emend/reviews.jsonl", [kept, *fixes])

    assert emend.report("forget", "pipeline.json", "--user", USER, "--yes")["reviews"] == 2
    assert emend.rows(".emend/reviews.jsonl") == [kept]


def test_redaction_does_not_hide_whose_a_case_is(lab):
    lab.server.respond = echo
    lab.evaluate(LOG, sections={"curate": [{"use": "redact"}]})
    (lab.emend.folder / "log.jsonl").unlink()

    assert forget(lab)["sessions"] == 2
    assert holding(lab.emend) == []


def test_later_exports_leave_them_out_and_earlier_ones_are_listed(emend):
    emend.export(LOG)

    said = emend.run("forget", "pipeline.json", "--user", USER, "--yes").stdout

    assert all(name in said for name in ["2 sessions", "log.jsonl", "out.jsonl.provenance"])
    assert MARKER.encode() in emend.read("out.jsonl")
    assert len(emend.export().rows) == 12
    assert holding(emend) == []


def test_an_id_that_nobody_has_is_recorded_with_a_warning(emend):
    emend.pipeline(others(1))

    assert "no data" in emend.run("forget", "pipeline.json", "--user", USER, "--yes").stderr
    assert len(emend.export(LOG).rows) == 12


@pytest.mark.parametrize(
    ("arguments", "named"),
    [(["--user", USER], "--yes"), (["--yes"], "--user"), (["--yes", "--user", ""], "--user")],
)
def test_it_needs_a_user_and_a_person(emend, arguments, named):
    emend.pipeline(LOG)

    done = emend.run("forget", "pipeline.json", *arguments, stdin=b"y\n", status=BAD_USAGE)

    assert named in done.stderr
    assert not (emend.folder / ".emend").exists()


@pytest.mark.parametrize(("typed", "rows"), [(b"y\n", 12), (b"\n", 14)])
def test_a_person_at_a_terminal_is_asked(emend, typed, rows):
    emend.pipeline(LOG)

    status, stderr = emend.at_terminal(typed, "forget", "pipeline.json", "--user", USER)

    assert "y/N" in stderr
    assert (status == 0, len(emend.export().rows)) == (rows == 12, rows)
