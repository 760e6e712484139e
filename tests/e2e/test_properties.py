"""Seeded random logs: what must hold for any input."""

import json
import random

import pytest

from curation_model import curate
from harness import EVAL, FORMATS, SETS, jsonl
from random_logs import random_log, respell, shuffle_keys, with_details
from records import EXAMPLES

SEEDS = range(3)


def export_everything(emend, log, threads=2):
    """The report, and every byte of every format."""
    exports = [{"use": use, "path": f"out/{use}", "split": "all"} for use in FORMATS]
    exports.append({"use": FORMATS[0], "path": "out/train", "alternate": True, "reasoning": True})
    curate = [{"use": "feedback", "positive": True, "negative": True}]
    emend.pipeline(log, curate=curate, split={"train": 0.5, "test": 0.5}, exports=exports)
    report = emend.report("export", "pipeline.json", "--threads", threads)
    assert all(export["rows"] > 0 for export in report["exports"])
    return report, emend.files("out")


def detailed_log(rng, count=120):
    return with_details(rng, random_log(rng, count))


@pytest.mark.parametrize("seed", range(2))
def test_thread_count_changes_no_byte(emend, seed):
    log = jsonl(detailed_log(random.Random(seed), 2000))

    alone = export_everything(emend, log, threads=1)

    for threads in (2, 7):
        assert export_everything(emend, log, threads) == alone


@pytest.mark.parametrize("seed", SEEDS)
def test_key_order_changes_no_byte(emend, seed):
    rng = random.Random(seed)
    log = detailed_log(rng)

    assert export_everything(emend, shuffle_keys(rng, log)) == export_everything(emend, log)


@pytest.mark.parametrize("seed", SEEDS)
def test_the_spelling_of_escapes_changes_no_byte(emend, seed):
    rng = random.Random(seed)
    log = detailed_log(rng)
    unescaped = "\n".join(json.dumps(record, ensure_ascii=False) for record in log)
    respelled = "\n".join(respell(rng, record) for record in log)

    escaped = export_everything(emend, log)

    assert export_everything(emend, unescaped) == escaped
    assert export_everything(emend, respelled) == escaped


@pytest.mark.parametrize("seed", SEEDS)
def test_examples_read_back_to_the_same_bytes_in_any_spelling_and_key_order(emend, seed):
    rng = random.Random(seed)
    first = emend.export(detailed_log(rng), EVAL)
    rewritten = "\n".join(respell(rng, row) for row in shuffle_keys(rng, first.rows))

    assert emend.export(rewritten, EVAL, source=EXAMPLES).data == first.data != b""


def essentials(example):
    outputs = (example.get(key, {}).get("message") for key in ("expectedOutput", "rejectedOutput"))
    target = example["metadata"].get("target")
    return (example["id"], example["input"]["messages"], *outputs, target, example["tags"])


@pytest.mark.parametrize("positive", [False, True])
@pytest.mark.parametrize("negative", [False, True])
@pytest.mark.parametrize("seed", SEEDS)
def test_branching_sessions_are_curated_as_the_model_does(emend, seed, negative, positive):
    log = random_log(random.Random(seed), 300)
    expected = curate(log, positive, negative)

    sets = emend.sets(log, positive=positive, negative=negative)

    for name in SETS:
        assert list(map(essentials, getattr(sets, name))) == expected[name]
    reached = {example[0] for name in SETS for example in expected[name]}
    turns = sum(len(session["turns"]) for session in log)
    assert sets.report["turns"] == turns == len(reached) + sum(sets.report["leftOut"].values())


VALUE = r'{"a":[-0.5e+10,120,true,false,null,[],{}],"b\n":"é \"\\ \u00e9\ud83d\udc4d"}'
RECORD = (
    f'{{"id":"ID","extra":{VALUE},"turns":[{{"input":"Q\\t","at":17e8,"model":{VALUE},'
    r'"reply":"A\u0041","feedback":[{"rating":"positive"}]},{"input":"Q","reply":"\"B\""}]}'
)
PIECES = [*'{}[]",:\\/ \t\x01\x0c0159-+.eEuabfnrtxé', "null", "\\u", "NaN", '""']


def mutate(rng, text):
    for _ in range(rng.choice([1, 1, 2])):
        at = rng.randrange(len(text))
        text = text[:at] + rng.choice(["", *rng.sample(PIECES, 3)]) + text[at + rng.randrange(2) :]
    return text


def is_json(text):
    def refuse(constant):
        raise ValueError(constant)

    try:
        json.loads(text, parse_constant=refuse)
    except ValueError:
        return False
    return True


@pytest.mark.parametrize("seed", range(30))
def test_a_mutated_record_is_invalid_json_exactly_when_python_says_so(emend, seed):
    rng = random.Random(seed)
    # The first line shows that the file has one record a line. A report lists only 100 places.
    records = [RECORD.replace("ID", f"{rng.getrandbits(40):x}") for _ in range(100)]
    lines = [records[0], *(mutate(rng, record) for record in records[1:])]

    skipped = emend.export("\n".join(lines), source={"onError": "skip"}).report["skipped"]

    places = [
        record["place"] for record in skipped["records"] if "invalid JSON" in record["problem"]
    ]
    refused = {lines[int(place.rpartition(":")[2]) - 1] for place in places}
    assert refused == {line for line in lines if not is_json(line)}
