"""ShareGPT rows, and the files beside them that LLaMA-Factory reads."""

import json
import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import BAD_USAGE, SFT
from hosted.training import Training
from random_logs import random_log
from records import (
    DOWN,
    EXAMPLES,
    IMAGE,
    UP,
    approved,
    assistant,
    call,
    calling,
    chat,
    edit,
    example,
    part,
    result,
    session,
    system,
    tool,
    turn,
    user,
)

SHAREGPT = "sharegpt"
PAIRS = {"set": "preference"}
CORRECTED = [session(turn("Q1", "bad", DOWN), turn("Q2", "poor", edit("good")), system="Be brief")]
COLUMNS = {"messages": "conversations", "system": "system", "tools": "tools"}


def says(speaker, value):
    return {"from": speaker, "value": value}


def info(emend, folder="."):
    return json.loads(emend.read(f"{folder}/dataset_info.json"))


def arguments(data):
    return dict(line.split(": ") for line in data.decode().splitlines() if line[0] != "#")


def read_back(emend, options=None, **source):
    exports = [{"use": SFT, "path": "back.jsonl", **(options or {})}]
    sources = [{"use": SHAREGPT, "path": "out.jsonl", **source}]
    emend.pipeline(
        sources=sources, exports=exports, curate=[{"use": "feedback", "include": "true"}]
    )
    emend.run("export", "pipeline.json")
    return emend.rows("back.jsonl")


def test_a_row_ends_with_the_target_and_comes_with_what_masks_its_history(emend):
    done = emend.export(CORRECTED, SHAREGPT)

    history = [says("human", "Q1"), says("gpt", "bad"), says("human", "Q2")]
    assert done.rows == [
        {"conversations": [*history, says("gpt", "good")], "system": "Be brief", "tools": ""}
    ]
    entry = info(emend)["out"]
    assert "mask_history" in entry.pop("note")
    assert entry == {"file_name": "out.jsonl", "formatting": "sharegpt", "columns": COLUMNS}
    assert arguments(emend.read("out.llamafactory.yaml")) == {
        "do_train": "true",
        "dataset_dir": ".",
        "dataset": '"out"',
        "stage": "sft",
        "mask_history": "true",
    }
    assert "mask_history" in emend.run("export", "pipeline.json").stdout


@pytest.mark.parametrize(
    ("log", "source"),
    [([session(turn("Q", "bad", edit("good")))], None), ([example()], EXAMPLES)],
    ids=["turn", "ready-made"],
)
def test_the_preference_set_gives_ranked_pairs_that_read_back(emend, log, source):
    rows = emend.export(log, SHAREGPT, source=source, options=PAIRS).rows

    pair = {"chosen": says("gpt", "good"), "rejected": says("gpt", "bad")}
    assert rows == [{"conversations": [says("human", "Q")], **pair, "system": "", "tools": ""}]
    entry = info(emend)["out"]
    assert entry["ranking"] is True
    assert entry["columns"] == COLUMNS | {"chosen": "chosen", "rejected": "rejected"}
    settings = arguments(emend.read("out.llamafactory.yaml"))
    assert (settings["stage"], "mask_history" in settings) == ("dpo", False)

    emend.run("export", "--from", "sharegpt:out.jsonl", "--to", "preference_chat_dpo:back.jsonl")
    assert emend.rows("back.jsonl") == [
        {"prompt": [user("Q")], "chosen": [assistant("good")], "rejected": [assistant("bad")]}
    ]


def test_calls_and_their_results_read_back(emend):
    tagged = '{"n":12345678901234567890,"q":"<tool_call>\\"é\\n</tool_call>"}'
    steps = [
        calling(call(tagged, "call_1")),
        result("one", "call_1"),
        {**calling(call("{}", "call_2"), call("{}", "call_3", "other")), "content": "Checking."},
        result('three "3"', "call_3"),
        result("two", "call_2"),
    ]
    log = [session(turn("Q", "A", UP, steps=steps), tools=[tool("find")])]

    (row,) = emend.export(log, SHAREGPT).rows

    speakers = ["human", "function_call", "observation", "function_call", "observation", "gpt"]
    values = [entry["value"] for entry in row["conversations"]]
    assert [entry["from"] for entry in row["conversations"]] == speakers
    assert json.loads(values[1]) == {"name": "find", "arguments": json.loads(tagged)}
    assert "<" not in values[1]
    assert values[3].startswith("Checking.<tool_call>[")
    assert json.loads(row["tools"]) == [tool("find")["function"]]
    assert read_back(emend, {"weights": False})[-1] == {
        "messages": [user("Q"), *steps[:3], steps[4], steps[3], assistant("A")],
        "tools": [tool("find")],
    }


def test_steering_parts_and_system_prompts_are_joined(emend):
    messages = [system("One"), system("Two"), user([part("a"), part("b")]), user("c")]

    (row,) = emend.export([example(input=chat(*messages))], SHAREGPT, source=EXAMPLES).rows

    assert row["system"] == "One\n\nTwo"
    assert row["conversations"][0] == says("human", "a\n\nb\n\nc")


@pytest.mark.parametrize(
    ("reasoning", "value"), [(False, "A"), (True, "<think>\nHm\n</think>\n\nA")]
)
def test_only_the_targets_reasoning_is_written_and_only_if_asked_for(emend, reasoning, value):
    reply = {"content": "A", "reasoning": "Hm"}
    log = [session(turn("Q1", reply), turn("Q2", reply, UP))]

    (row,) = emend.export(log, SHAREGPT, options={"reasoning": reasoning}).rows

    assert [entry["value"] for entry in row["conversations"]] == ["Q1", "A", "Q2", value]


@pytest.mark.parametrize(
    ("messages", "refusal"),
    [
        ([system("S")], "roles must alternate"),
        ([assistant("Hello"), user("Q")], "roles must alternate"),
        ([user("Q"), assistant("A")], "roles must alternate"),
        ([user("Q"), user("More")], "roles must alternate"),
        ([user("Q"), calling(call()), result("R"), user("More")], "roles must alternate"),
        ([user("Q"), assistant("A"), system("S"), user("Q")], "a system message must come before"),
        ([user([IMAGE])], "a message has a part that is not text"),
        ([user("Q"), calling(call("{oops")), result("R")], "a tool call's arguments must be"),
        (
            [user("Q"), {**calling(call()), "content": "<tool_call>"}, result("R")],
            "the text beside a tool call",
        ),
    ],
)
def test_what_llama_factory_would_skip_or_misread_is_refused(emend, messages, refusal):
    log = [example(input=chat(*messages))]

    error = emend.error(log, SHAREGPT, source=EXAMPLES, options={"alternate": False})

    assert f"log.jsonl:1: e: {refusal}" in error
    assert sorted(emend.files()) == ["log.jsonl", "pipeline.json"]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("set", ["conversation", "preference"])
def test_every_row_that_is_written_alternates(emend, seed, set):
    options = {"set": set, "incompatible": "skip"}

    rows = emend.export(random_log(random.Random(seed), 60), SHAREGPT, options=options).rows

    assert rows
    for row in rows:
        entries = row["conversations"] + ([row["chosen"]] if set == "preference" else [])
        assert len(entries) % 2 == 0
        assert {entry["from"] for entry in entries[::2]} <= {"human", "observation"}
        assert {entry["from"] for entry in entries[1::2]} <= {"gpt", "function_call"}
    assert len(read_back(emend)) > 0


def test_exports_share_the_folders_list_with_its_other_entries(emend):
    theirs = {"mine": {"hf_hub_url": "org/données", "num_samples": 5}}
    emend.write("data/dataset_info.json", json.dumps(theirs))
    exports = [
        {"use": SHAREGPT, "path": "data/sft.jsonl"},
        {"use": SHAREGPT, "path": "./data/dpo.json", **PAIRS},
    ]
    emend.pipeline(CORRECTED, exports=exports)

    emend.run("export", "pipeline.json")
    first = emend.files("data")
    emend.run("export", "pipeline.json")

    entries = info(emend, "data")
    assert list(entries) == ["mine", "sft", "dpo"]
    assert entries["mine"] == theirs["mine"]
    assert entries["dpo"]["file_name"] == "dpo.json"
    assert emend.files("data") == first
    assert not [name for name in first if name.startswith(".")]


def test_commands_that_run_at_once_lose_no_entry(emend):
    emend.write("log.jsonl", [approved()])
    names = [f"set{n}" for n in range(12)]

    def export(name):
        emend.run("export", "--from", "sessions:log.jsonl", "--to", f"sharegpt:data/{name}.jsonl")

    with ThreadPoolExecutor(len(names)) as pool:
        list(pool.map(export, names))

    assert sorted(info(emend, "data")) == sorted(names)


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        ('{"out": {"file_name": "theirs.json"}}', 'has an entry "out" for another dataset'),
        ('{"mine": ', "is not a JSON object"),
    ],
)
def test_a_list_that_would_lose_something_is_left_as_it_is(emend, content, problem):
    emend.write("dataset_info.json", content)

    assert problem in emend.error(CORRECTED, SHAREGPT, status=BAD_USAGE)
    assert emend.read("dataset_info.json").decode() == content
    assert "out.jsonl" not in emend.files()


@pytest.mark.parametrize(("method", "is_ranked"), [("sft", False), ("dpo", True)])
def test_a_run_freezes_both_sides_with_their_entries(emend, method, is_ranked):
    training = Training(emend)
    training.pipeline(format=SHAREGPT, method=method)

    run = training.train()

    assert run.status == "succeeded"
    entries = json.loads(run.read("dataset_info.json"))
    assert [entry["file_name"] for entry in entries.values()] == ["train.jsonl", "test.jsonl"]
    assert entries["train"].get("ranking", False) == is_ranked
    assert ("chosen" in run.rows("train.jsonl")[0]) == is_ranked
    assert [file["name"] for file in run.manifest["files"]].count("dataset_info.json") == 1
