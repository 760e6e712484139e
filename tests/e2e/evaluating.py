"""Drives `emend eval` and the commands that build on it, and holds their tests' fixtures.

Tests import it and also name it in `pytest_plugins`, hence PYTEST_DONT_REWRITE.
"""

import json
import os

import pytest

from chat_server import Answer, AnthropicChat, OpenAIChat
from hosted.training import WRITES_ADAPTER, script
from records import EXAMPLES, chat, edit, example, says, session, turn, user

TURNED_DOWN = 3
ALL_HELD_OUT = {"heldout": 1}
EXACT = {"use": "exact_match"}
SHORT = {"use": "length", "name": "short", "max": 5}
IMPROVE = {"improve": ["exact_match"]}
RUBRIC = "Is it accurate?"
TRAIN = {"model": "base", **script(WRITES_ADAPTER)}


def edited(count, first=0):
    """Sessions `s0`, `s1`… of one case each, which ask `Q0`, `Q1`… and expect "right"."""
    numbers = range(first, first + count)
    return [session(turn(f"Q{n}", "wrong", edit("right")), id=f"s{n}") for n in numbers]


def case(id="e", expected="right", **fields):
    """A ready-made example that asks its own id."""
    defaults = {"input": chat(user(id)), "expectedOutput": expected and says(expected)}
    return example(id, **{**defaults, "rejectedOutput": None, **fields})


def replies(scores):
    """Replies that `exact_match` scores as these digits."""
    return ["right" if score == "1" else "wrong" for score in scores]


def conversations(owners):
    """Cases `Q0`, `Q1`…, each in the conversation that `owners` names at its position."""
    return [
        case(f"Q{n}", source={"kind": "conversation", "conversationId": owner})
        for n, owner in enumerate(owners)
    ]


def shell(source, **options):
    """A `command` target or grader."""
    return {"use": "command", "argv": ["sh", "-c", source], **options}


def judge(court, **options):
    return {"use": "judge", "target": court.target("judge"), "rubric": RUBRIC, **options}


def preferring(*ranking):
    """A judge that picks whichever reply comes first in `ranking`."""

    def respond(asked):
        brief = json.loads(asked.question)
        a, b = ranking.index(brief["replyA"]), ranking.index(brief["replyB"])
        return f"Reasons.\nVERDICT: {'A' if a < b else 'B'}"

    return respond


class Evaluating:
    def __init__(self, emend, server):
        self.emend = emend
        self.server = server
        # No real key and no proxy of the person who runs the tests may take part.
        self.env = {
            name: value
            for name, value in os.environ.items()
            if not name.upper().endswith(("_API_KEY", "_PROXY"))
        }
        self.env[server.key_variable] = server.key

    def pipeline(self, log=None, *, target=None, split=ALL_HELD_OUT, sections=None, **evaluate):
        """Writes a pipeline over `log`, which holds sessions or ready-made examples.

        Without a log, the last one stays. Unless `targets` are given, there is one, named `a`.
        """
        if log is not None:
            self.source = EXAMPLES if log and "turns" not in log[0] else None
        defaults = {"targets": {"a": target or self.server.target()}, "graders": [EXACT]}
        whole = {"evaluate": defaults | evaluate, "train": TRAIN, **(sections or {})}
        self.emend.pipeline(log, source=self.source, **whole, **({"split": split} if split else {}))

    def command(self, name, *arguments, **options):
        return self.emend.run(name, "pipeline.json", *arguments, env=self.env, **options)

    def report(self, name, *arguments, **options):
        return json.loads(self.command(name, *arguments, "--json", **options).stdout)

    def eval(self, target="a", *arguments, **options):
        return self.report("eval", "--target", target, *arguments, **options)

    def evaluate(self, log=None, *, status=0, **pipeline):
        self.pipeline(log, **pipeline)
        return self.eval(status=status)

    def refusal(self, log, *, status=2, **pipeline):
        """The standard error of an evaluation that must not start."""
        self.pipeline(log, **pipeline)
        stderr = self.command("eval", "--target", "a", status=status).stderr
        assert self.server.asked == [], "the target was asked"
        return stderr

    def sent(self, log, **options):
        """What the server is asked for the one case in `log`, by a target with these options."""
        self.evaluate(log, target=self.server.target(**options))
        (asked,) = self.server.asked
        return asked

    def grade(self, grader, reply, example=None):
        """The score of one reply, or None where the grader does not apply."""
        self.server.play(reply)
        report = self.evaluate([example or case()], graders=[grader])
        (score,) = report["scores"].values()
        return score

    def received(self, log, **pipeline):
        """The message that graders get for the one case in `log`."""
        self.evaluate(log, graders=[shell("cat > graded.json; echo 1")], **pipeline)
        return json.loads(self.emend.read("graded.json"))["reply"]

    def rivals(self, log, *, accept=IMPROVE, graders=(EXACT,), **replies):
        """Evaluates one target for each keyword, and returns their reports.

        A keyword's value is the reply to every case, or a list with the reply to `Q0`, `Q1`…,
        where None stands for a failed call.
        """

        def respond(asked):
            own = replies[asked.model]
            reply = own if isinstance(own, str) else own[int(asked.question[1:])]
            return self.server.failure(400) if reply is None else Answer(reply)

        self.server.respond = respond
        targets = {name: self.server.target(name) for name in replies}
        self.pipeline(
            log, targets=targets, graders=graders, **({"accept": accept} if accept else {})
        )
        fails = {name: isinstance(own, list) and None in own for name, own in replies.items()}
        return [self.eval(name, status=int(fails[name])) for name in replies]

    def compare(self, *arguments, a="a", b="b", status=0):
        return self.report("compare", a, b, *arguments, status=status)

    def case_ids(self, report):
        return sorted(row["id"] for row in self.emend.rows(f"{report['dir']}/cases.jsonl"))

    def stored(self, under=".emend"):
        """The bytes of every file in a folder, run together."""
        return b"".join(self.emend.files(under).values())

    def background(self, *arguments):
        command = ["eval", "pipeline.json", "--target", "a", *arguments]
        return self.emend.background(*command, env=self.env)


def serving(emend, kind):
    """The test fails if emend sends the server anything outside its definition."""
    with kind() as server:
        yield Evaluating(emend, server)
    assert server.complaints == [], server.complaints


@pytest.fixture
def lab(emend):
    """Evaluates against an OpenAI-compatible server."""
    yield from serving(emend, OpenAIChat)


@pytest.fixture
def anthropic_lab(emend):
    yield from serving(emend, AnthropicChat)


@pytest.fixture(params=[OpenAIChat, AnthropicChat], ids=["openai", "anthropic"])
def each_lab(emend, request):
    yield from serving(emend, request.param)


@pytest.fixture
def court():
    """The judge's own server."""
    with OpenAIChat() as server:
        yield server
    assert server.complaints == [], server.complaints
