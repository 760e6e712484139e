#!/usr/bin/env python3
"""The benchmark job in Hugging Face `datasets`: load, a batched map on all cores, and write.

It loads lines as text, since a rating may be a word or a number.

usage: peer_datasets.py SESSIONS.jsonl OUT_DIR
"""

import os
import sys
from typing import Any

import datasets
import orjson

Message = dict[str, str]


def select(batch: dict[str, list[str]]) -> dict[str, list[Any]]:
    prompts, targets, replies = [], [], []
    for session in map(orjson.loads, batch["text"]):
        history: list[Message] = [{"role": "system", "content": session["system"]}]
        for turn in session["turns"]:
            if turn["status"] != "completed":
                continue
            asked = (turn["input"], *turn.get("steering", ()))
            history += [{"role": "user", "content": text} for text in asked]
            latest = {k: v for entry in turn.get("feedback", ()) for k, v in entry.items()}
            reply = {"role": "assistant", "content": turn["reply"]}
            if "preferred" in latest or latest.get("rating") == "positive":
                prompts.append(history[:])
                targets.append([{**reply, "content": latest.get("preferred", turn["reply"])}])
                replies.append([reply])
            history.append(reply)
    return {
        "messages": [prompt + target for prompt, target in zip(prompts, targets, strict=True)],
        "prompt": [p if t != r else [] for p, t, r in zip(prompts, targets, replies, strict=True)],
        "chosen": targets,
        "rejected": replies,
        "is_pair": [target != reply for target, reply in zip(targets, replies, strict=True)],
    }


if __name__ == "__main__":
    path, out = sys.argv[1:]
    cores = len(os.sched_getaffinity(0))
    datasets.disable_progress_bars()
    lines = datasets.Dataset.from_text(path, cache_dir=f"{out}/cache")
    rows = lines.map(select, batched=True, remove_columns=["text"], num_proc=cores)
    rows.select_columns("messages").to_json(f"{out}/sft.0.jsonl", num_proc=cores, force_ascii=False)
    pairs = rows.filter(bool, input_columns="is_pair").remove_columns(["messages", "is_pair"])
    pairs.to_json(f"{out}/dpo.0.jsonl", num_proc=cores, force_ascii=False)
