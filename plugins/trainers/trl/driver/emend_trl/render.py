"""Turns a row into tokens, and decides where the target begins."""

import sys
from bisect import bisect_left
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .rows import Row, UnfitError, opening_of, shorter_prompts
from .run import Json

Tokens: TypeAlias = NDArray[np.int32]


@dataclass(frozen=True)
class Encoded:
    prompt: Tokens
    replies: dict[bool, Tokens]
    opening: int  # Equal for the rows of one conversation, within this process.
    shortened: bool = False

    @property
    def length(self) -> int:
        return len(self.prompt) + max(map(len, self.replies.values()))


class Renderer:
    def __init__(self, tokenizer: Any, limit: int) -> None:
        self.limit = limit
        self._tokenizer = tokenizer
        self._markers = tuple(token for token in tokenizer.get_added_vocab() if token.strip())

    def fit(self, row: Row) -> Encoded:
        """Drops as few of the oldest exchanges as the limit allows."""
        encoded = self._encode(row)
        if encoded.length <= self.limit:
            return encoded
        rows = [replace(row, prompt=prompt) for prompt in shorter_prompts(row.prompt)]
        first = bisect_left(rows, True, key=lambda row: self._encode(row).length <= self.limit)
        if first == len(rows):
            least = (self._encode(rows[-1]) if rows else encoded).length
            raise UnfitError(f"it needs {least} tokens, and maxLength is {self.limit}")
        return replace(self._encode(rows[first]), shortened=True)

    def _encode(self, row: Row) -> Encoded:
        prompt = self._text(row, [], opening=True)
        wholes = {label: self._text(row, [reply]) for label, reply in row.replies.items()}
        if not all(whole.startswith(prompt) for whole in wholes.values()):
            prompt = self._shared_prompt(row, prompt, list(wholes.values()))
        prompt_ids = self._ids(prompt)
        replies = {}
        for label, whole in wholes.items():
            self._check_rendered(row, row.replies[label], whole, whole[len(prompt) :])
            ended = prompt + self._ended(row.replies[label], whole[len(prompt) :])
            replies[label] = np.array(self._target_ids(prompt, prompt_ids, ended), np.int32)
        if len(replies) == 2 and np.array_equal(replies[True], replies[False]):
            raise UnfitError("its two replies come to the same tokens")
        return Encoded(np.array(prompt_ids, np.int32), replies, hash(opening_of(row)))

    def _shared_prompt(self, row: Row, prompt: str, wholes: list[str]) -> str:
        """For templates that open a reply to come, say with <think>, unlike a finished one."""
        tokens = self._tokenizer(prompt, add_special_tokens=False, return_offsets_mapping=True)
        starts = (prompt[:start] for start, _ in reversed(tokens["offset_mapping"]))
        prompt = next((s for s in starts if all(whole.startswith(s) for whole in wholes)), "")
        if not prompt.startswith(self._text(row, []).rstrip()):
            raise UnfitError("the chat template rewrites the history once the reply is added")
        return prompt

    def _ended(self, reply: Json, target: str) -> str:
        """Some templates write on after the end of a reply, and some never mark it."""
        end: str = self._tokenizer.eos_token
        if target.count(end) > str(reply).count(end):
            return target[: target.rindex(end)] + end
        return target if target.rstrip().endswith(self._markers) else target + end

    def _target_ids(self, prompt: str, prompt_ids: list[int], whole: str) -> list[int]:
        ids = self._ids(whole)
        if ids[: len(prompt_ids)] == prompt_ids:
            return ids[len(prompt_ids) :]
        # A token spans the boundary. When it is served, the model gets the prompt alone.
        target = self._ids(whole[len(prompt) :])
        if self._tokenizer.decode(prompt_ids + target) != self._tokenizer.decode(ids):
            raise UnfitError("the tokenizer cannot part its target from its prompt")
        return target

    def _check_rendered(self, row: Row, reply: Json, whole: str, target: str) -> None:
        squeezed = "".join(target.split())
        for field in ("content", "reasoning"):
            # The tag that opens a thought may be part of the prompt.
            if "".join(reply.get(field, "").split()).removeprefix("<think>") not in squeezed:
                raise UnfitError(f"the chat template leaves out the target's {field}")
        for index, call in enumerate(reply.get("tool_calls", [])):
            # Templates spell arguments in many ways, but other arguments must give other text.
            other = deepcopy(reply)
            other["tool_calls"][index]["function"]["arguments"] = {"emend_probe": "1"}
            if call["function"]["name"] not in target or self._text(row, [other]) == whole:
                raise UnfitError("the chat template leaves out the target's tool calls")

    def _text(self, row: Row, reply: list[Json], opening: bool = False) -> str:
        try:
            text: str = self._tokenizer.apply_chat_template(
                row.prompt + reply, tools=row.tools, add_generation_prompt=opening, tokenize=False
            )
        except Exception as error:  # A template is a program, and its words may quote the chat.
            print(f"chat template: {error}", file=sys.stderr)
            raise UnfitError("the chat template refuses it (the log says why)") from error
        return text

    def _ids(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=False, verbose=False))
