"""No target is cut short, and no row is dropped in silence."""

import shutil

import pytest

from emend_trl import trainers
from emend_trl.rows import shorter_prompts
from host import assistant, calling, pairs, user
from tiny_model import TEMPLATE, build

ADVICE = '\n  correct them, change maxLength or chatTemplate, or set "unfit": "skip"'
SYSTEM = {"role": "system", "content": "Be brief."}
RESULT = {"role": "tool", "tool_call_id": "c1", "content": "Found."}
TOO_LONG = {"messages": [user("Private."), assistant("x" * 100)]}


def chat(reply):
    return {"messages": [user("Private."), reply]}


@pytest.mark.parametrize("method", ["sft", "dpo", "orpo", "kto"])
def test_the_oldest_exchanges_go_until_the_row_just_fits(freeze, learned, method):
    old = [user("x" * 50), calling({}), RESULT, assistant("Old.")]
    prompt = [SYSTEM, *old, user("A"), assistant("B"), user("C")]
    row = {"prompt": prompt, "chosen": [assistant("Friday.")], "rejected": [assistant("No.")]}

    run = freeze([row], method=method, tuning="full", maxLength=35).succeed()

    assert (
        "<s><|system|>\nBe brief.<|end|><|user|>\nA<|end|><|assistant|>\nB<|end|>"
        "<|user|>\nC<|end|><|assistant|>\n",
        "Friday.<|end|>",
    ) in learned
    assert run.values("message")[0] == (
        "Shortened 1 of 1 train rows to 35 tokens by dropping their oldest exchanges."
    )


def test_shortening_keeps_steering_with_its_input_and_results_with_their_calls():
    turn = [user("Find it."), user("Now."), calling({}), RESULT, user("Faster.")]
    late_result = [user("A"), calling({}), assistant("Wait."), user("B"), RESULT]

    assert shorter_prompts([SYSTEM, user("Hi."), assistant("Hi."), *turn]) == [[SYSTEM, *turn]]
    assert shorter_prompts(late_result) == []


@pytest.mark.parametrize(
    ("row", "settings", "reason"),
    [
        (TOO_LONG, {"maxLength": 64}, "it needs 115 tokens, and maxLength is 64"),
        (chat(assistant(" ")), {}, "its target is blank"),
        (chat(user("Hi.")), {}, "its target is not one assistant message"),
        (chat({"content": "No role."}), {}, "its messages are malformed"),
        (chat(assistant([{"type": "image_url"}])), {}, "it holds a content part that is not text"),
        (chat(assistant("A")), {"method": "dpo"}, "dpo needs a chosen and a rejected reply"),
        (
            {"prompt": "Flat.", "completion": "Text."},
            {},
            "it needs a prompt and a reply, both as chat messages",
        ),
        (
            {"prompt": [user("A")], "completion": [assistant("B")], "label": False},
            {},
            "sft cannot learn from a reply that is labelled false",
        ),
        (
            {"prompt": [user("A")], "chosen": [calling({})], "rejected": [calling("{ }")]},
            {"method": "dpo"},
            "its two replies come to the same tokens",
        ),
        (
            chat(assistant("A")),
            {"chatTemplate": "{{ raise_exception(messages[0].content) }}"},
            "the chat template refuses it (the log says why)",
        ),
        (
            chat(assistant("A")),
            {"chatTemplate": "{{ messages | length }}" + TEMPLATE},
            "the chat template rewrites the history once the reply is added",
        ),
        (
            chat(calling({"id": 7})),
            {"chatTemplate": TEMPLATE.replace("message.tool_calls or ", "")},
            "the chat template leaves out the target's tool calls",
        ),
        (
            chat(calling({"id": 7})),
            {"chatTemplate": TEMPLATE.replace("call.function.arguments", "''")},
            "the chat template leaves out the target's tool calls",
        ),
        (
            chat(assistant("A", reasoning="Hm.")),
            {"chatTemplate": TEMPLATE.replace("if message.reasoning_content", "if false")},
            "the chat template leaves out the target's reasoning",
        ),
        (
            chat(assistant("A long reply.")),
            {"chatTemplate": TEMPLATE.replace("message.content", "message.content[:8]")},
            "the chat template leaves out the target's content",
        ),
    ],
)
def test_an_unfit_row_fails_the_run_by_id(freeze, row, settings, reason):
    assert freeze([row], **settings).failure() == (
        f"1 of 1 train rows cannot be trained on:\n  train:0: {reason}{ADVICE}"
    )


def test_twenty_ids_are_named_before_any_weights_are_read(freeze, model, tmp_path):
    bare = shutil.copytree(model, tmp_path / "bare", ignore=shutil.ignore_patterns("*.safetensors"))

    lines = freeze(pairs(1), [TOO_LONG] * 23, model=bare, maxLength=64).failure().splitlines()

    assert lines[0] == "23 of 23 test rows cannot be trained on:"
    assert lines[20:22] == ["  test:19: it needs 115 tokens, and maxLength is 64", "  and 3 more"]


def test_skipped_rows_are_reported_and_the_limit_follows_the_model(freeze, tmp_path):
    short = build(tmp_path / "short", positions=64)

    run = freeze([*pairs(2), TOO_LONG], model=short, unfit="skip").succeed()

    assert run.values("message")[0] == (
        "Skipped 1 of 3 train rows:\n  train:2: it needs 115 tokens, and maxLength is 64"
    )
    assert run.values("steps") == [2, 2]


@pytest.mark.parametrize("rows", [[], [TOO_LONG]])
def test_a_run_with_nothing_to_learn_from_fails(freeze, rows):
    assert freeze(rows, maxLength=64, unfit="skip").failure() == (
        "there is nothing to learn from\n  the run needs a train row that fits"
    )


def test_a_row_lost_inside_the_trainer_fails_the_run(freeze, monkeypatch):
    monkeypatch.setattr(trainers.Sft, "_prepare_dataset", lambda _, rows, *more: rows.skip(1))

    assert freeze(pairs(3)).failure().startswith("TRL kept 2 of the 3 rows of its train_dataset")
