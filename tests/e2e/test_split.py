import hashlib
import random

import pytest

from harness import BAD_USAGE, DPO, EVAL, SETS, SFT, ids
from random_logs import random_log
from records import EXAMPLES, UP, approved, edit, example, session, turn

SIDES = ["train", "test", "heldout"]
SHARES = {"train": 0.5, "test": 0.2, "heldout": 0.3}


def side_of(key, split):
    digest = hashlib.sha256(f"{split.get('seed', 0)}:{key}".encode()).digest()
    point = int.from_bytes(digest[:8], "big") / 2**64
    heldout, test = split.get("heldout", 0), split.get("test", 0)
    return "heldout" if point < heldout else "test" if point < heldout + test else "train"


def sides(emend, log, split, **pipeline):
    """The side that each example of the conversation set went to, by id."""
    exports = [{"use": EVAL, "path": side, "set": "conversation", "split": side} for side in SIDES]
    emend.pipeline(log, split=split, exports=exports, **pipeline)
    emend.run("export", "pipeline.json")
    return {id: side for side in SIDES for id in ids(emend.rows(side))}


@pytest.mark.parametrize(
    "split",
    [
        SHARES,
        {**SHARES, "seed": 7},
        {**SHARES, "seed": 2**40, "by": "session"},
        {"train": 0.7, "test": 0.2, "heldout": 0.1},
        {"train": 0.9, "heldout": 0.1},
        {"test": 1},
    ],
    ids=str,
)
def test_a_sessions_side_follows_from_the_hash_of_seed_and_id(emend, split):
    keys = [*range(100), *(f'größe "{n}"' for n in range(100))]

    found = sides(emend, [approved(key, user="u1") for key in keys], split)

    assert found == {f"chat:{key}:1": side_of(key, split) for key in keys}


def test_by_user_goes_by_the_user_or_else_by_the_session(emend):
    split = {**SHARES, "seed": 7, "by": "user"}
    users = {f"s{n}": f"u{n % 30}" if n % 4 else None for n in range(200)}

    found = sides(emend, [approved(id, user=user) for id, user in users.items()], split)

    assert found == {f"chat:{id}:1": side_of(user or id, split) for id, user in users.items()}


def test_hold_holds_sessions_out_whatever_their_hash(emend):
    found = sides(emend, [approved("a"), approved("b")], {"train": 1, "hold": ["b", "unseen"]})

    assert found == {"chat:a:1": "train", "chat:b:1": "heldout"}


def test_hold_after_holds_out_the_sessions_that_began_later(emend):
    log = [
        session(
            turn("Q", "A", at="2026-05-31T23:00:00Z"),
            turn("Q", "A", UP, at="2026-06-02T00:00:00Z"),
            id="ran-over",
        ),
        session(turn("Q", "A", UP, at="2026-06-01T02:00:00+02:00"), id="on-the-dot"),
        session(turn("Q", "A", UP, at="2026-06-01T00:00:00.001Z"), id="later"),
        session(turn("Q", "A", UP), id="undated"),
    ]

    found = sides(emend, log, {"train": 1, "holdAfter": "2026-06-01T00:00:00Z"})

    assert found == {
        "chat:ran-over:2": "train",
        "chat:on-the-dot:1": "train",
        "chat:later:1": "heldout",
        "chat:undated:1": "train",
    }


@pytest.mark.parametrize("by", ["session", "user"])
def test_a_ready_made_example_goes_by_its_user_its_conversation_or_its_id(emend, by):
    split, log, keys = {**SHARES, "by": by}, [], {}
    for n in range(40):
        source = {"kind": "conversation", "conversationId": f"s{n}"}
        log += [
            example(f"a{n}"),
            example(f"b{n}", source=source),
            example(f"c{n}", source=source, metadata={"user": f"u{n}"}),
        ]
        keys |= {f"a{n}": f"a{n}", f"b{n}": f"s{n}", f"c{n}": f"u{n}" if by == "user" else f"s{n}"}

    found = sides(emend, log, split, source=EXAMPLES)

    assert found == {id: side_of(key, split) for id, key in keys.items()}


def test_training_sets_default_to_train_and_the_eval_set_to_heldout(emend):
    log = [session(turn("Q", "A", edit("B")), id=n) for n in range(50)]
    exports = [
        {"use": SFT, "path": "sft"},
        {"use": DPO, "path": "dpo"},
        {"use": EVAL, "path": "eval"},
        {"use": EVAL, "path": "audit", "set": "conversation"},
        {"use": SFT, "path": "cases", "set": "eval"},
        {"use": SFT, "path": "all", "split": "all"},
    ]
    emend.pipeline(log, split=SHARES, exports=exports)

    report = emend.report("export", "pipeline.json")

    found = [side_of(n, SHARES) for n in range(50)]
    train, heldout = ("train", found.count("train")), ("heldout", found.count("heldout"))
    assert [(export["split"], export["rows"]) for export in report["exports"]] == [
        train,
        train,
        heldout,
        train,
        heldout,
        ("all", 50),
    ]


@pytest.mark.parametrize("side", SIDES)
def test_without_a_split_section_no_side_may_be_named(emend, side):
    error = emend.error([approved()], options={"split": side}, status=BAD_USAGE)

    assert "pipeline.json: /exports/0" in error


def test_without_a_split_the_eval_set_joins_a_training_set_only_when_it_says_all(emend):
    emend.pipeline(
        [session(turn("Q", "A", edit("B")))],
        exports=[{"use": SFT, "path": "sft"}, {"use": EVAL, "path": "eval"}],
    )

    refused = emend.run("export", "pipeline.json", status=BAD_USAGE)
    report = emend.report("export", "pipeline.json", "--set", "exports.1.split=all")

    assert "split" in refused.stderr
    assert [(export["split"], export["rows"]) for export in report["exports"]] == [("all", 1)] * 2


@pytest.mark.parametrize(
    "split",
    [
        {},
        {"train": 0.8, "test": 0.1},
        {"train": 1.5, "test": -0.5},
        {"train": "most"},
        {"train": 1, "by": "turn"},
        {"train": 1, "hold": "s1"},
        {"train": 1, "holdAfter": "June"},
        {"train": 1, "sed": 7},
    ],
    ids=str,
)
def test_a_malformed_split_is_a_pipeline_error(emend, split):
    assert "pipeline.json: /split" in emend.error([approved()], split=split, status=BAD_USAGE)


@pytest.mark.parametrize("by", ["session", "user"])
@pytest.mark.parametrize("seed", range(3))
def test_no_session_or_user_is_on_two_sides(emend, by, seed):
    exports = [
        {"use": EVAL, "path": f"{name}.{side}", "set": name, "split": side}
        for name in SETS
        for side in [*SIDES, "all"]
    ]
    emend.pipeline(
        random_log(random.Random(seed), 150),
        split={**SHARES, "seed": seed, "by": by},
        exports=exports,
    )

    emend.run("export", "pipeline.json")

    side_by_key = {}
    for name in SETS:
        placed = [(row, side) for side in SIDES for row in emend.rows(f"{name}.{side}")]
        assert sorted(row["id"] for row, _ in placed) == sorted(ids(emend.rows(f"{name}.all")))
        for row, side in placed:
            user = row["metadata"].get("user") if by == "user" else None
            assert side_by_key.setdefault(user or row["metadata"]["sessionId"], side) == side
    assert set(side_by_key.values()) == set(SIDES)
