"""Seeded prose, and what a pipeline with `dedupe` or `decontaminate` keeps of a log."""

import random

from harness import EVAL, ids
from records import UP, session, turn

LETTERS = "etaoinshrdlcumwfgypb"


class Prose(random.Random):
    def word(self):
        return "".join(self.choices(LETTERS, k=self.randint(4, 8)))

    def words(self, count):
        return " ".join(self.word() for _ in range(count))

    def changed(self, text, *places):
        """The text with other words at these places."""
        words = text.split(" ")
        for place in places:
            words[place] = self.word()
        return " ".join(words)


def asked(id, prompt, reply, feedback=UP, **fields):
    return session(turn(prompt, reply, feedback), id=id, **fields)


def talk(id, *texts, feedback=UP, **fields):
    """Inputs and replies by turns. Only the last reply has feedback."""
    turns = [turn(input, reply) for input, reply in zip(texts[::2], texts[1::2], strict=True)]
    turns[-1]["feedback"] = [feedback]
    return session(*turns, id=id, **fields)


def kept(emend, log, curate, set="conversation", side="all", **pipeline):
    """The ids in a set, without the `chat:` and `:1` of a first turn's."""
    export = emend.export(log, EVAL, curate=curate, options={"set": set, "split": side}, **pipeline)
    return [id.removeprefix("chat:").removesuffix(":1") for id in ids(export.rows)]
