"""Slow, busy and broken servers, and the keys that they may echo."""

import json
import threading
import time
from email.utils import formatdate

import pytest

from chat_server import Answer
from evaluating import EXACT, TURNED_DOWN, edited
from hosted import DROP, Reply
from hosted.training import PATIENCE
from records import call

pytest_plugins = ["evaluating"]

RIGHT = {"exact_match": 1}
UNSCORED = {"exact_match": None}


@pytest.mark.parametrize(
    ("options", "limit"), [({}, 8), ({"concurrency": 1}, 1), ({"concurrency": 20}, 20)]
)
def test_requests_fill_the_concurrency_limit_and_never_pass_it(lab, options, limit):
    full = threading.Barrier(limit, action=lambda: time.sleep(0.03), timeout=PATIENCE)

    def respond(asked):
        full.wait()
        return "right"

    lab.server.respond = respond

    report = lab.evaluate(edited(3 * limit), target=lab.server.target(**options))

    assert (report["scores"], lab.server.most_in_flight) == (RIGHT, limit)


def test_a_slow_case_holds_up_no_other(lab):
    def respond(asked):
        if len(lab.server.asked) == 30:
            lab.server.released.set()
        return lab.server.stall() if asked.number == 0 else "right"

    lab.server.respond = respond
    target = lab.server.target(concurrency=2, retries=0, timeoutSeconds=PATIENCE / 2)

    assert lab.evaluate(edited(30), target=target)["errors"] == 0


def test_replies_that_arrive_out_of_order_stay_with_their_cases(lab):
    log = edited(8)
    for n, session in enumerate(log):
        session["turns"][0]["feedback"] = [{"preferred": f"Q{n}"}]

    def respond(asked):
        time.sleep(0.01 * (8 - int(asked.question[1:])))
        return asked.question

    lab.server.respond = respond

    assert lab.evaluate(log)["scores"] == RIGHT


@pytest.mark.parametrize("status", [408, 429, 500, 503, 529])
def test_a_passing_failure_is_retried(each_lab, status):
    each_lab.server.play(each_lab.server.failure(status, retry_after=0), "right")

    assert each_lab.evaluate(edited(1))["scores"] == RIGHT
    assert len(each_lab.server.asked) == 2


@pytest.mark.parametrize(
    "fault", [DROP, Reply(200, b'{"choices"', {"Content-Length": 99})], ids=["dropped", "short"]
)
def test_a_broken_connection_is_retried(lab, fault):
    lab.server.play(fault, "right")

    assert lab.evaluate(edited(1))["scores"] == RIGHT


@pytest.mark.parametrize(("options", "calls"), [({}, 4), ({"retries": 0}, 1), ({"retries": 1}, 2)])
def test_retries_run_out(lab, options, calls):
    lab.server.play(lab.server.failure(503, retry_after=0))

    report = lab.evaluate(edited(1), target=lab.server.target(**options), status=1)

    assert (report["errors"], report["scores"], len(lab.server.asked)) == (1, UNSCORED, calls)


@pytest.mark.parametrize("as_date", [False, True], ids=["seconds", "date"])
def test_a_retry_waits_as_long_as_the_server_asks(lab, as_date):
    opens = []

    def respond(asked):
        if opens:
            return "right" if time.time() >= opens[0] else lab.server.failure(400, "Too soon.")
        opens.append(int(time.time()) + 2 if as_date else time.time() + 1)
        wait = formatdate(opens[0], usegmt=True) if as_date else 1
        return lab.server.failure(429, retry_after=wait)

    lab.server.respond = respond

    assert lab.evaluate(edited(1), target=lab.server.target(retries=1))["scores"] == RIGHT


def test_a_refused_request_is_reported_in_the_servers_words_and_not_retried(each_lab):
    each_lab.server.play(each_lab.server.failure(400, "The prompt is too long."))
    each_lab.pipeline(edited(1))

    done = each_lab.command("eval", "--target", "a", status=1)

    assert "The prompt is too long." in done.stderr
    assert len(each_lab.server.asked) == 1


def test_a_failed_call_is_one_error_and_no_score(lab):
    lab.server.play(lab.server.failure(400), "right")

    report = lab.evaluate(edited(4), graders=[EXACT, {"use": "similarity"}], status=1)

    assert (report["cases"], report["errors"]) == (4, 1)
    assert report["scores"] == {"exact_match": 1, "similarity": 1}
    assert report["graders"]["exact_match"]["scored"] == 3


@pytest.mark.parametrize(
    "body",
    [
        b"<html>Sign in</html>",
        b"",
        b"[]",
        {"choices": [], "content": 7},
        {"error": {"message": "No"}},
    ],
    ids=["html", "empty", "list", "no reply", "error"],
)
def test_a_success_that_holds_no_reply_is_an_error(each_lab, body):
    each_lab.server.play(Reply(200, body))

    report = each_lab.evaluate(edited(1), target=each_lab.server.target(retries=0), status=1)

    assert (report["errors"], report["scores"]) == (1, UNSCORED)


def test_a_call_that_times_out_is_an_error(each_lab):
    each_lab.server.respond = lambda asked: each_lab.server.stall()
    target = each_lab.server.target(timeoutSeconds=0.1, retries=0)

    report = each_lab.evaluate(edited(2), target=target, status=1)

    assert (report["errors"], report["scores"]) == (2, UNSCORED)


def test_the_key_comes_from_the_usual_variable(each_lab):
    assert each_lab.server.key_in(each_lab.sent(edited(1))) == each_lab.server.key


def test_the_key_comes_from_the_variable_that_is_named(each_lab):
    each_lab.env["TEAM_KEY"] = "team-key-0123456789"

    asked = each_lab.sent(edited(1), apiKeyEnv="TEAM_KEY")

    assert each_lab.server.key_in(asked) == "team-key-0123456789"


def test_the_key_may_go_in_another_header(lab):
    headers = lab.sent(edited(1), authHeader="api-key").request.headers

    assert (headers["api-key"], headers["Authorization"]) == (lab.server.key, None)


def test_a_server_on_loopback_needs_no_key(lab):
    del lab.env[lab.server.key_variable]

    assert lab.sent(edited(1)).request.headers["Authorization"] is None


def test_a_redirect_does_not_take_the_key_elsewhere(lab):
    with type(lab.server)() as other:
        lab.server.play(Reply(307, b"", {"Location": f"{other.url}/chat/completions"}))

        report = lab.evaluate(edited(1), target=lab.server.target(retries=0), status=1)

    assert (report["errors"], other.asked) == (1, [])


def escaped(server, key):
    body = json.dumps(server.body(Answer(f"It is {key}.")))
    return Reply(200, body.replace(key, f"\\u{ord(key[0]):04x}{key[1:]}").encode())


ECHOES = {
    "error": (lambda server, key: server.failure(400, f"Bad key {key}."), 1),
    "retried error": (lambda server, key: server.failure(500, f"At {key}.", retry_after=0), 1),
    "plain error": (lambda server, key: Reply(400, f"Bad key {key}.".encode()), 1),
    "reply": (lambda server, key: f"It is {key}.", 0),
    "escaped reply": (escaped, 0),
    "tool call": (lambda server, key: Answer(calls=[call(json.dumps({"key": key}))]), 0),
}


@pytest.mark.parametrize(("echo", "status"), ECHOES.values(), ids=ECHOES)
def test_an_echoed_key_reaches_no_file_and_no_output(each_lab, echo, status):
    lab, server = each_lab, each_lab.server
    server.respond = lambda asked: "right" if asked.model == "a" else echo(server, server.key)
    lab.pipeline(edited(1), targets={name: server.target(name) for name in "ab"})
    lab.eval("a")

    runs = [
        lab.command("eval", "--target", "b", "--json", status=status),
        lab.command("compare", "a", "b", "--html", "report.html", status=TURNED_DOWN),
        lab.command("promote", "b", "--over", "a", "--override", "A trial", "--yes", "--by", "ops"),
        lab.command("runs", "--json"),
    ]

    assert server.key_in(server.asked[-1]) == server.key
    assert server.key not in "".join(done.stdout + done.stderr for done in runs)
    assert server.key.encode() not in lab.stored(".")


def test_a_key_that_a_judge_echoes_reaches_no_file_and_no_output(lab):
    verdicts = {"Q0": f"By {lab.server.key}.\nVERDICT: 5", "Q1": f"Only {lab.server.key}."}

    def respond(asked):
        if asked.model != "judge":
            return "right"
        return verdicts["Q0" if "Q0" in asked.question else "Q1"]

    lab.server.respond = respond
    judge = {"use": "judge", "target": lab.server.target("judge"), "rubric": "Is it kind?"}
    lab.pipeline(edited(2), graders=[judge])

    done = lab.command("eval", "--target", "a", "--json", status=1)

    assert json.loads(done.stdout)["scores"] == {"judge": 1}
    assert lab.server.key not in done.stdout + done.stderr
    assert lab.server.key.encode() not in lab.stored(".")
