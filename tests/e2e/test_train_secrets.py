"""Nothing goes to a hosted service while a frozen row holds a secret."""

import json

import pytest

from hosted.training import ALL_TRAIN, corrected
from records import call, calling, edit, result, session, turn
from redacting import curate

pytest_plugins = ["hosted.fixtures"]

BODY = "q7Lm2Xv9Rt4Bn8Kc3Wz6Hd1Fy5Gp0JsAe2Ui"
KEY = "gh" + "p_" + BODY
SECRETS = {
    "API_KEY": KEY,
    "JWT": f"ey{'J' + BODY}.ey{'J' + BODY}.{BODY}",
    "PASSWORD": f"postgres://app:{BODY}@db.example.com/shop",
    "PRIVATE_KEY": f"-----BEGIN {'PRIVATE'} KEY-----\n{BODY}\n-----END {'PRIVATE'} KEY-----",
}


def holding(secret, id):
    """The secret is behind two levels of escapes."""
    steps = [calling(call(json.dumps({"note": "see\n" + secret}))), result("ok")]
    return session(turn("Q", "Poor", edit("Good"), steps=steps), id=id)


def leaky_log():
    return [*corrected(), *(holding(secret, kind.lower()) for kind, secret in SECRETS.items())]


@pytest.mark.parametrize("arguments", [[], ["--dry-run"]])
def test_secrets_stop_a_run_and_are_named_but_not_shown(hosted, service, arguments):
    hosted.pipeline(leaky_log(), split=ALL_TRAIN)

    error = hosted.error(*arguments)

    assert "4 rows hold a secret" in error
    for line, kind in enumerate(SECRETS, 31):
        assert f"train.jsonl:{line}: chat:{kind.lower()}:1: {kind}\n" in error
    assert '{"use": "redact"}' in error
    assert BODY not in error
    assert (hosted.runs(), service.requests) == ([], [])


def test_the_test_file_and_rejected_replies_are_scanned_and_a_long_list_is_cut(hosted):
    log = [session(turn(f"Q{n}", KEY, edit("Good")), id=str(n)) for n in range(25)]
    hosted.pipeline(log, split={"train": 0.5, "test": 0.5}, method="dpo")

    error = hosted.error("--dry-run")

    assert "25 rows hold" in error
    assert "test.jsonl:1: " in error
    assert "and 5 more" in error


def test_an_id_that_is_a_secret_is_not_shown(hosted):
    hosted.pipeline([*corrected(), holding(KEY, id=KEY)], split=ALL_TRAIN)

    error = hosted.error("--dry-run")

    assert "train.jsonl:31: API_KEY\n" in error
    assert BODY not in error


def test_with_redact_the_run_goes_ahead(hosted, service):
    hosted.pipeline(leaky_log(), split=ALL_TRAIN)
    pipeline = json.loads(hosted.emend.read("pipeline.json"))
    hosted.emend.write("pipeline.json", json.dumps({**pipeline, "curate": curate()}))

    assert hosted.train().status == "succeeded"
    sent = b"".join(request.body for request in service.requests)
    assert b"[API_KEY_1]" in sent
    assert BODY.encode() not in sent


def test_personal_data_is_no_secret(hosted):
    log = [*corrected(), holding("ann@example.com, +1 415 555 0132", "ann")]

    assert hosted.freeze(log, split=ALL_TRAIN).status == "frozen"


def test_allow_secrets_lets_only_its_own_values_pass(hosted):
    hosted.pipeline(leaky_log(), split=ALL_TRAIN, allowSecrets=[KEY, SECRETS["PASSWORD"]])

    error = hosted.error("--dry-run")

    assert ("API_KEY" in error, "PASSWORD" in error, "JWT" in error) == (False, False, True)


def test_a_resume_scans_again(hosted, service):
    log = [*corrected(), holding(KEY, "ann")]
    hosted.freeze(log, split=ALL_TRAIN, allowSecrets=[KEY])
    hosted.pipeline(log, split=ALL_TRAIN, allowSecrets=[])

    assert "chat:ann:1: API_KEY" in hosted.error("--resume", "latest")
    assert service.requests == []
