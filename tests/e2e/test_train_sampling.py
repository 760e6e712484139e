"""The rules of sampling, over seeded random logs."""

import random
from collections import Counter

import pytest

from harness import ids, jsonl
from hosted.training import ALL_TRAIN, FROZEN, corrected
from records import EXAMPLES, UP, approved, edit, example, long_log, session, text, turn

pytest_plugins = ["hosted.fixtures"]

SEEDS = range(6)


def random_log(rng, count):
    """One example a session, and for each `by` the stratum of each example id."""
    log, strata = [], {"tags": {}, "target": {}, "model": {}}
    for n in range(count):
        tags = [tag for tag, share in [("a", 0.6), ("b", 0.2), ("c", 0.03)] if rng.random() < share]
        rng.shuffle(tags)
        edited = rng.random() < 0.2
        (model,) = rng.choices(["large", "small", "rare", None], [20, 8, 1, 3])
        feedback = {**(edit(f"B{n}") if edited else UP), "tags": tags}
        answered = turn(f"Q{n}", f"A{n}", feedback, model=model and {"modelId": model})
        log.append(session(answered, id=f"s{n}"))
        for by, stratum in [("tags", frozenset(tags)), ("target", edited), ("model", model)]:
            strata[by][f"chat:s{n}:1"] = stratum
    return log, strata


def tagged(**sizes):
    return [
        session(turn("Q", "A", {**UP, "tags": [tag]}), id=f"{tag}-{n}")
        for tag, size in sizes.items()
        for n in range(size)
    ]


def sample(local, log, **rule):
    return local.freeze(log, split=ALL_TRAIN, sample=rule)


def tags_in(run):
    return Counter(row["metadata"]["tags"][0] for row in run.rows("train.jsonl.provenance"))


@pytest.mark.parametrize("by", ["tags", "target", "model"])
@pytest.mark.parametrize("seed", SEEDS)
def test_the_count_is_exact_and_every_stratum_has_its_share(local, seed, by):
    rng = random.Random(f"{seed} {by}")
    count = rng.randint(40, 300)
    log, strata = random_log(rng, count)
    sizes = Counter(strata[by].values())

    for limit in [1, len(sizes), rng.randint(len(sizes), count), count - 1, count + 1]:
        run = sample(local, log, limit=limit, by=by, seed=seed)

        wanted = min(limit, count)
        taken = Counter(strata[by][id] for id in run.ids())
        assert len(set(run.ids())) == len(run.rows("train.jsonl")) == wanted
        assert len(taken) == min(limit, len(sizes))
        # A stratum whose share is under one example is raised at the others' expense.
        shares = {stratum: wanted * size / count for stratum, size in sizes.items()}
        raised = sum(share < 1 for share in shares.values())
        for stratum, share in shares.items():
            assert share - 1 - raised < taken[stratum] < share + 1

        sampling = run.manifest["sampling"]
        assert (sampling["candidateCount"], sampling["selectedCount"]) == (count, wanted)
        assert (sampling["limit"], sampling["by"], sampling["seed"]) == (limit, by, seed)
        recorded = [(s["candidates"], s["selected"]) for s in sampling["strata"].values()]
        assert sorted(recorded) == sorted((sizes[s], taken[s]) for s in sizes)


def test_shares_that_come_out_whole_are_met_exactly(local):
    run = sample(local, tagged(a=60, b=30, c=10), limit=20)

    assert tags_in(run) == {"a": 12, "b": 6, "c": 2}


def test_a_rare_stratum_keeps_one_example(local):
    run = sample(local, tagged(common=200, rare=1, scarce=2), limit=10)

    assert tags_in(run) == {"common": 8, "rare": 1, "scarce": 1}


def test_tag_lists_that_read_alike_are_different_strata(local):
    lists = [["a", "b"], ["a,b"], ["a, b"], ["a+b"], ["ab"], []]
    log = [session(turn("Q", "A", {**UP, "tags": tags}), id=n) for n, tags in enumerate(lists)]

    assert len(sample(local, log, limit=6).manifest["sampling"]["strata"]) == 6


@pytest.mark.parametrize("seed", SEEDS)
def test_the_order_of_the_input_does_not_matter(local, seed):
    rng = random.Random(seed)
    log, _ = random_log(rng, 120)
    rule = {"limit": rng.choice([2, 3, 17, 60]), "seed": seed}
    first = sample(local, log, **rule)
    rng.shuffle(log)

    second = sample(local, log, **rule)

    in_source_order = [f"chat:{record['id']}:1" for record in log]
    assert second.ids() == [id for id in in_source_order if id in first.ids()]
    assert ids(second.rows("train.jsonl.provenance")) == second.ids()
    fingerprints = {run.manifest["datasets"]["train"]["fingerprint"] for run in [first, second]}
    assert len(fingerprints) == 1


def test_strata_of_one_size_are_chosen_whatever_their_order(local):
    log = tagged(a=5, b=5, c=5, d=5)

    for limit in [2, 6]:
        forward, backward = (sample(local, order, limit=limit) for order in [log, log[::-1]])
        assert forward.ids() == backward.ids()[::-1]


def test_another_seed_selects_others(local):
    first, second = (sample(local, corrected(100), limit=20, seed=seed) for seed in [1, 2])

    assert first.ids() != second.ids()


def test_threads_and_standard_input_give_the_same_files(local):
    log, rule = long_log(), {"limit": 500, "seed": 3}
    local.pipeline(log, sample=rule)
    runs = [local.train("--dry-run", "--threads", threads) for threads in [1, 4]]
    local.pipeline([], sample=rule, source={"path": "-"})
    runs.append(local.train("--dry-run", stdin=jsonl(log)))

    assert len(runs[0].ids()) == 500
    assert len({tuple(run.read(name) for name in FROZEN) for run in runs}) == 1


@pytest.mark.parametrize("seed", SEEDS)
def test_a_repeated_session_counts_once_as_its_last_copy(local, seed):
    rng = random.Random(seed)
    log, _ = random_log(rng, 80)
    stale = [
        session(turn(record["turns"][0]["input"], "stale", {**UP, "tags": ["x"]}), id=record["id"])
        for record in rng.sample(log, 30)
    ]
    clean = sample(local, log, limit=25, seed=seed)

    repeated = sample(local, stale + log, limit=25, seed=seed)

    assert repeated.read("train.jsonl") == clean.read("train.jsonl")
    assert repeated.manifest["sampling"] == clean.manifest["sampling"]
    assert repeated.manifest["datasets"] == clean.manifest["datasets"]


def test_a_sample_has_the_fingerprint_of_an_export_of_its_examples(emend, local):
    log = [approved(n, f"A{n}") for n in range(50)]
    run = sample(local, log, limit=10)

    export = emend.export([record for record in log if f"chat:{record['id']}:1" in run.ids()])

    assert run.read("train.jsonl") == export.data
    assert run.manifest["datasets"]["train"]["fingerprint"] == export.fingerprint
    assert len(run.manifest["datasets"]["train"]["sessionIds"]) == 10


def test_the_test_side_is_not_sampled(local):
    whole = local.freeze(corrected(60))

    sampled = local.freeze(corrected(60), sample={"limit": 2})

    assert len(sampled.ids()) == 2 < len(sampled.ids("test"))
    assert sampled.read("test.jsonl") == whole.read("test.jsonl")


def test_refused_examples_take_no_place_in_the_sample(local):
    log = [example(f"e{n}", input=text("Q")) for n in range(50)] + list(map(example, "abcde"))

    run = local.freeze(log, source=EXAMPLES, split=ALL_TRAIN, sample={"limit": 4})

    assert len(run.ids()) == 4
    assert set(run.ids()) < set("abcde")


def test_the_two_rows_of_an_example_are_sampled_together(local):
    run = local.freeze(split=ALL_TRAIN, method="kto", format="kto_unpaired", sample={"limit": 5})

    assert [row["label"] for row in run.rows("train.jsonl")] == [True, False] * 5
    assert run.manifest["sampling"]["selectedCount"] == 5
