"""The process behind the `local` target."""

import io
import json
import os
import shutil
import subprocess
import sys
from unittest.mock import Mock

import pytest
import torch
from transformers import AutoTokenizer, LlamaForCausalLM

from emend_trl.generate import serve
from emend_trl.reply import parse_reply
from host import PLUGIN, FrozenRun, assistant, calling, pairs, user
from tiny_model import TEMPLATE, build

ORDER = {"messages": [user("Where is order 3?")]}
CASES = [ORDER, {"messages": [user("Hi")]}, {"messages": [user("A far longer question. " * 5)]}]


def request(model, *batches, **settings):
    first = {"model": str(model), "revision": None, "adapter": None, "chatTemplate": None}
    first |= {"maxTokens": 24, "temperature": 0, "seed": 0, **settings}
    return "".join(json.dumps(line) + "\n" for line in [first, *({"cases": b} for b in batches)])


def exchange(model, *batches, **settings):
    """Runs in this process, which saves importing torch again."""
    answers = io.StringIO()
    status = serve(io.StringIO(request(model, *batches, **settings)), answers)
    return status, [json.loads(line) for line in answers.getvalue().splitlines()]


def replies(model, *batches, **settings):
    status, (first, *answers) = exchange(model, *batches, **settings)
    assert (status, first) == (0, {"ready": True})
    return [reply for answer in answers for reply in answer["replies"]]


def refusal(model, **settings):
    status, [answer] = exchange(model, [ORDER], **settings)
    assert status == 1
    return answer["error"]


def train_adapter(folder, model, **options):
    run = FrozenRun(folder, model, pairs(8), maxSteps=60, learningRate=0.01, **options)
    return str(run.succeed().output)


@pytest.fixture(scope="module")
def adapter(tmp_path_factory, model):
    return train_adapter(tmp_path_factory.mktemp("run"), model)


@pytest.fixture
def prompts(model, monkeypatch):
    """Collects the text of each batch that the model is given."""
    tokenizer, generate, seen = AutoTokenizer.from_pretrained(model), LlamaForCausalLM.generate, []

    def watch(self, input_ids, **more):
        seen.append(tokenizer.batch_decode(input_ids))
        return generate(self, input_ids=input_ids, **more)

    monkeypatch.setattr(LlamaForCausalLM, "generate", watch)
    return seen


def test_a_line_is_one_batch_and_gives_what_single_cases_give(model, prompts):
    batched = replies(model, CASES)

    assert batched == replies(model, *([case] for case in CASES))
    assert [len(batch) for batch in prompts] == [3, 1, 1, 1]
    assert len({reply["content"] for reply in batched}) > 1


def test_an_adapter_gives_the_reply_that_it_learned(model, adapter):
    [before], [after] = replies(model, [ORDER]), replies(model, [ORDER], adapter=adapter)

    assert before["content"] != after["content"]
    assert after == {
        "content": "It ships on Friday.",
        "cutOff": False,
        "inputTokens": 23,
        "outputTokens": 20,
    }


@pytest.mark.parametrize(
    ("limit", "content", "cut_off"),
    [(8, "It ships", True), (19, "It ships on Friday.", True), (20, "It ships on Friday.", False)],
)
def test_a_reply_that_has_not_ended_is_cut_off(model, adapter, limit, content, cut_off):
    [reply] = replies(model, [ORDER], adapter=adapter, maxTokens=limit)

    assert (reply["content"], reply["cutOff"], reply["outputTokens"]) == (content, cut_off, limit)


def test_an_adapter_keeps_its_template_and_the_end_that_it_marks(tmp_path, model, prompts):
    adapter = train_adapter(tmp_path, model, chatTemplate=TEMPLATE.replace("<|end|>", "<|tool|>"))

    [reply] = replies(model, [ORDER], adapter=adapter, chatTemplate=TEMPLATE)

    assert prompts == [["<s><|user|>\nWhere is order 3?<|tool|><|assistant|>\n"]]
    assert (reply["content"], reply["cutOff"]) == ("It ships on Friday.", False)


def test_a_prompt_is_the_one_that_training_saw(freeze, learned, model, prompts):
    parts = [{"type": "text", "text": "Where"}, {"type": "text", "text": "is it?"}]
    messages = [user(parts), calling('{"id": 7}'), {"role": "tool", "content": "Found."}]
    tools = [{"type": "function", "function": {"name": "find"}}]
    freeze([{"messages": [*messages, assistant("Here.")], "tools": tools}], tuning="full").succeed()

    replies(model, [{"messages": messages, "tools": tools}])

    assert prompts == [[context for context, _ in learned]]


def test_only_the_target_s_options_decide_on_sampling(tmp_path, model):
    eager = shutil.copytree(model, tmp_path / "eager")
    config = {"do_sample": True, "temperature": 5.0, "top_k": 2, "repetition_penalty": 9.0}
    (eager / "generation_config.json").write_text(json.dumps(config))

    assert replies(eager, CASES) == replies(model, CASES)
    assert replies(eager, CASES, temperature=1) == replies(model, CASES, temperature=1)


def test_samples_follow_the_seed_and_differ_between_repeats(model):
    first, second = replies(model, [ORDER], [ORDER], temperature=1, seed=1)

    assert first != second
    assert replies(model, [ORDER], temperature=1, seed=1) == [first]
    assert replies(model, [ORDER], temperature=1, seed=2) != [first]


def test_a_long_prompt_is_refused_or_leaves_less_room_but_is_never_cut(tmp_path):
    cases = [{"messages": [user("x" * length)]} for length in (58, 55, 1)]

    too_long, tight, short = replies(build(tmp_path, positions=64), cases)

    assert too_long == {"error": "its prompt has 64 tokens, and the model takes 64 with the reply"}
    assert (tight["inputTokens"], tight["outputTokens"], tight["cutOff"]) == (61, 3, True)
    assert short["outputTokens"] == 24


def test_a_bad_case_fails_alone_and_is_not_quoted(model, capfd):
    picky = "{% if messages[1] %}{{ raise_exception(messages[0].content) }}{% endif %}" + TEMPLATE
    bad = [[user("Private."), user("More.")], [user([{"type": "image_url"}])], ["Private."]]

    answers = replies(model, [*({"messages": chat} for chat in bad), ORDER], chatTemplate=picky)

    assert answers == [
        {"error": "the chat template refuses it (TemplateError)"},
        {"error": "it holds a content part that is not text"},
        {"error": "its messages are malformed"},
        *replies(model, [ORDER]),
    ]
    assert "Private" not in capfd.readouterr().err


def test_running_out_of_memory_fails_its_batch_alone(model, monkeypatch):
    outcomes = [torch.OutOfMemoryError("CUDA out of memory."), torch.zeros((1, 30), dtype=int)]
    monkeypatch.setattr(LlamaForCausalLM, "generate", Mock(side_effect=outcomes))

    *failed, later = replies(model, CASES, [ORDER])

    assert ["lower batchSize" in reply["error"] for reply in failed] == [True] * 3
    assert later["content"] == "!" * 7


def test_a_thought_that_the_template_opens_is_reasoning(model):
    opening = TEMPLATE + "{% if add_generation_prompt %}<think>{% endif %}"

    [reply] = replies(model, [ORDER], chatTemplate=opening)

    assert (reply["content"], reply["cutOff"]) == ("", True)
    assert reply["reasoning"]


def test_what_cannot_be_loaded_is_named(tmp_path, model, adapter):
    plain = build(tmp_path / "plain", template=None)
    torn = shutil.copytree(adapter, tmp_path / "torn")
    (torn / "adapter_model.safetensors").write_bytes(b"")

    assert refusal("no/such-model").startswith("cannot load no/such-model: ")
    assert refusal(plain).startswith(f"{plain} has no chat template\n")
    assert refusal(model, adapter=str(plain)).startswith(f"{plain} holds no adapter\n")
    assert refusal(model, adapter=str(torn)).startswith(f"cannot apply the adapter {torn}: ")


def test_what_a_library_prints_stays_out_of_the_answers(tmp_path):
    (tmp_path / "torch.py").write_text("import os; print('A'); os.write(1, b'B'); import absent")

    done = subprocess.run(
        [sys.executable, "-m", "emend_trl.generate"],
        input=request("any"),
        env=os.environ | {"PYTHONPATH": f"{tmp_path}:{PLUGIN / 'driver'}"},
        capture_output=True,
        text=True,
    )

    assert (done.returncode, sorted(done.stderr.replace("\n", ""))) == (1, ["A", "B"])
    assert "requirements.txt" in json.loads(done.stdout)["error"]


def test_reasoning_and_calls_are_taken_out_of_the_text():
    reply = parse_reply(
        '<think>\nLook it up.\n</think>\n\nOne moment.\n<tool_call>\n{"name": "find",'
        ' "arguments": {"city": "Köln"}}\n</tool_call><tool_call>{"name": "now"}</tool_call>'
    )

    assert (reply["reasoning"], reply["content"]) == ("Look it up.", "One moment.")
    assert [(call["id"], call["function"]) for call in reply["tool_calls"]] == [
        ("call_1", {"name": "find", "arguments": '{"city":"Köln"}'}),
        ("call_2", {"name": "now", "arguments": "{}"}),
    ]


@pytest.mark.parametrize("call", ['{"name": "fi', "[]</tool_call>", '{"name": 7}</tool_call>'])
def test_a_call_that_cannot_be_read_stays_text(call):
    assert parse_reply(f"<tool_call>{call}") == {"content": f"<tool_call>{call}"}
