"""Each path that has threads, on several blocks of input. `./dev sanitize threads` runs these."""

import gzip
import itertools
import random
import signal

import pytest

from evaluating import shell
from harness import EVAL, SFT, jsonl
from hosted.training import PATIENCE, wait_until
from records import UP, edit, session, turn
from reviewing import reviewing

pytest_plugins = ["evaluating", "hosted.fixtures"]

WORDS = ["".join(letters) for letters in itertools.product("aeiklmno", repeat=4)]
SPLIT = {"train": 0.7, "test": 0.1, "heldout": 0.2}
POLICIES = [{"use": name} for name in ["redact", "dedupe", "decontaminate"]]


def sessions(count=900):
    """Of 2 kB each. Every tenth has the texts of the one before it."""

    def numbered(n):
        words = random.Random(n - (n % 10 == 9)).choices(WORDS, k=400)
        question, reply = (" ".join(part) for part in (words[:20], words[20:]))
        feedback = UP if n % 3 else edit(f"Write to help{words[0]}@example.com.")
        return session(turn(question, reply, feedback, id="1"), id=f"s{n}")

    return [numbered(n) for n in range(count)]


def journal(log):
    """All the feedback comes after all the turns."""
    turns = [(each["id"], *each["turns"]) for each in log]
    said = [{**own, "type": "turn", "session": id, "feedback": None} for id, own in turns]
    judged = [
        {**own["feedback"][0], "type": "feedback", "session": id, "turn": "1"} for id, own in turns
    ]
    return said + judged


CASES = {
    "plain": (jsonl, {}),
    "gzip": (lambda log: gzip.compress(jsonl(log), 1), {}),
    "repeats": (lambda log: jsonl(log + log[::7]), {}),
    "grouped": (lambda log: jsonl(journal(log)), {"source": {"use": "journal"}}),
    "policies": (jsonl, {"curate": POLICIES}),
    "jq": (jsonl, {"curate": [{"use": "feedback", "include": '.turn.input | test("^a")'}]}),
}


@pytest.mark.parametrize(("spell", "pipeline"), CASES.values(), ids=CASES)
def test_threads_change_no_byte_of_an_export(emend, spell, pipeline):
    exports = [{"use": SFT, "path": "out/sft.jsonl"}, {"use": EVAL, "path": "out/eval.jsonl.gz"}]
    emend.pipeline(spell(sessions()), exports=exports, split=SPLIT, **pipeline)

    def export(threads):
        emend.run("export", "pipeline.json", "--threads", threads)
        return emend.read("out/sft.jsonl"), gzip.decompress(emend.read("out/eval.jsonl.gz"))

    alone = export(1)

    assert all(alone)
    assert export(4) == alone


def test_one_threads_error_stops_the_others(emend):
    log = sessions()

    assert "log.jsonl:451" in emend.error(jsonl(log[:450]) + b"{\n" + jsonl(log[450:]), threads=4)


def test_threads_freeze_the_same_sample(local):
    local.pipeline(sessions(), sample={"limit": 300})

    one, four = (local.train("--threads", threads) for threads in (1, 4))

    assert one.read("train.jsonl") == four.read("train.jsonl")
    assert len(four.ids()) == 300


@pytest.mark.parametrize("use", ["openai", "command"])
def test_workers_ask_each_case_once(lab, use):
    target = lab.server.target() if use == "openai" else shell("echo right")

    report = lab.evaluate(sessions(150), target=target | {"concurrency": 8})

    assert (report["cases"], report["asked"], report["errors"]) == (50, 50, 0)


def test_ctrl_c_stops_the_workers(lab):
    lab.server.respond = lambda asked: lab.server.stall()
    lab.pipeline(sessions(30), target=lab.server.target(concurrency=4))

    with lab.background() as process:
        wait_until(lambda: len(lab.server.asked) == 4)
        process.send_signal(signal.SIGINT)

        assert process.wait(PATIENCE) == -signal.SIGINT


def test_the_workbench_answers_while_it_judges_duplicates_again(emend):
    log = sessions(4500)  # Too many blocks to be judged before the answer.
    with reviewing(emend, log, "--threads", "4", curate=[{"use": "dedupe"}]) as workbench:
        before = workbench.list(set="conversation")["total"]
        for n in (18, 48, 78):  # The edited one of two equals.
            workbench.patch(f"chat:s{n}:1", excluded=True)
            workbench.get("chat:s0:1")

        wait_until(lambda: not workbench.overview()["refreshing"])

        assert workbench.list(set="conversation")["total"] == before - 3
