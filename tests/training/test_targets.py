"""Loss falls on the target and on nothing else."""

import math
from pathlib import Path

import pytest
import torch
import trl
from transformers import AutoModelForCausalLM, AutoTokenizer

from host import assistant, calling, user
from tiny_model import TEMPLATE

HISTORY = [user("Where?"), assistant("A bad reply.", weight=0), user("Again?")]
CONTEXT = (
    "<|user|>\nWhere?<|end|><|assistant|>\nA bad reply.<|end|>"
    "<|user|>\nAgain?<|end|><|assistant|>\n"
)
PAIR = {"prompt": HISTORY, "chosen": [assistant("Friday.")], "rejected": [assistant("No.")]}


def replying(reply):
    return [{"prompt": HISTORY, "completion": [reply]}]


@pytest.mark.parametrize("method", ["sft", "dpo", "orpo", "kto"])
def test_only_replies_are_labelled_and_tools_reach_the_model(freeze, learned, method):
    freeze([PAIR | {"tools": [{"name": "find"}]}], method=method, tuning="full").succeed()

    context = '<s><|tools|>[{"name": "find"}]<|end|>' + CONTEXT
    replies = ["Friday."] if method == "sft" else ["Friday.", "No."]
    assert learned == {(context, f"{reply}<|end|>") for reply in replies}


@pytest.mark.parametrize("method", ["sft", "orpo"])
def test_the_loss_equals_one_worked_out_from_the_replies_alone(freeze, model, method):
    plain = AutoModelForCausalLM.from_pretrained(model)
    tokenizer = AutoTokenizer.from_pretrained(model)

    def mean_log_probability(reply):
        ids = torch.tensor([tokenizer.encode(f"{CONTEXT}{reply}<|end|>")])
        labels = ids.clone()
        labels[0, : len(tokenizer.encode(CONTEXT))] = -100
        return -plain(ids, labels=labels).loss.item()

    chosen, rejected = mean_log_probability("Friday."), mean_log_probability("No.")
    odds_ratio = math.expm1(-rejected) / math.expm1(-chosen)
    expected = -chosen + (0.1 * math.log1p(1 / odds_ratio) if method == "orpo" else 0)

    run = freeze([PAIR], method=method, config={"bf16": False}).succeed()

    assert run.values("loss") == [pytest.approx(expected, abs=1e-4)]


@pytest.mark.parametrize(
    ("reply", "target"),
    [
        (calling('{"id": 7}'), '<call>find{"id": 7}</call>'),
        (calling({"id": 7}), '<call>find{"id": 7}</call>'),
        (calling("not JSON"), '<call>find"not JSON"</call>'),
        (assistant([{"type": "text", "text": "A"}, {"type": "text", "text": "B"}]), "A\n\nB"),
        (assistant("Friday.", reasoning="Look it up."), "<think>Look it up.</think>Friday."),
        (assistant("It ends with <|end|>, you see."), "It ends with <|end|>, you see."),
        (assistant("\nA token spans the boundary."), "\nA token spans the boundary."),
    ],
)
def test_each_kind_of_reply_is_learned_whole(freeze, learned, reply, target):
    freeze([{"messages": [*HISTORY, reply]}], tuning="full").succeed()

    assert learned == {(f"<s>{CONTEXT}", f"{target}<|end|>")}


def test_kto_learns_from_unpaired_rows_in_the_direction_of_their_label(freeze, model):
    def likelihood_after(label):
        rows = [row | {"label": label} for row in replying(assistant("Friday."))]
        run = freeze(rows, method="kto", tuning="full", learningRate=1e-3).succeed()
        ids = torch.tensor([AutoTokenizer.from_pretrained(model).encode(f"{CONTEXT}Friday.")])
        return -AutoModelForCausalLM.from_pretrained(run.output)(ids, labels=ids).loss.item()

    assert likelihood_after(True) > likelihood_after(False)


def test_an_opening_that_finished_replies_lack_costs_no_part_of_the_target(freeze, learned):
    template = TEMPLATE + "{% if add_generation_prompt %}<think>{% endif %}"

    freeze(replying(assistant("Friday.")), tuning="full", chatTemplate=template).succeed()

    assert learned == {(f"<s>{CONTEXT}", "Friday.<|end|>")}


def test_qwen3_learns_its_thinking_block_and_nothing_before_it(freeze, learned):
    template = (Path(trl.__file__).parent / "chat_templates/qwen3.jinja").read_text()
    template = template.replace("<|im_end|>", "<|end|>")
    rows = replying(assistant("Friday.")) + replying(assistant("Friday.", reasoning="Hm."))

    freeze(rows, tuning="full", chatTemplate=template).succeed()

    assert {target for _, target in learned} == {
        "<think>\n\n</think>\n\nFriday.<|end|>",
        "<think>\nHm.\n</think>\n\nFriday.<|end|>",
    }


def test_a_template_that_never_ends_a_reply_gets_one_end_token(freeze, learned):
    template = TEMPLATE.replace("<|end|>", "")

    freeze(replying(assistant("Friday.")), tuning="full", chatTemplate=template).succeed()

    assert [target for _, target in learned] == ["Friday.<|end|>"]


def test_what_a_template_writes_after_the_end_token_is_no_target(freeze, learned):
    template = TEMPLATE.replace("if add_generation_prompt", "if true")

    freeze(replying(assistant("Friday.")), tuning="full", chatTemplate=template).succeed()

    assert learned == {(f"<s>{CONTEXT}", "Friday.<|end|>")}
