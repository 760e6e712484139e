"""Shuffles conversations instead of rows, so that rows with one history meet in one step."""

import random
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from ..render import Encoded


class ConversationOrder:
    """A sampler. Each epoch has every row once, and each step as many rows as it always has."""

    def __init__(self, rows: list[Encoded], args: Any) -> None:
        self.epoch = 0
        self._batch_size: int = args.per_device_train_batch_size
        self._accumulation: int = args.gradient_accumulation_steps
        self._step_size: int = self._batch_size * self._accumulation * args.world_size
        self._seed = args.seed if args.data_seed is None else args.data_seed
        self._count = len(rows)
        self._groups = _groups(rows, self._step_size)

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[int]:
        chance = random.Random(f"{self._seed} {self.epoch}")
        groups = chance.sample(self._groups, len(self._groups))
        steps, rest = _fill_steps(groups, self._step_size)
        chance.shuffle(steps)  # Filling leaves the large groups for last.
        for step in steps:
            yield from self._dealt(step)
        yield from rest

    def _dealt(self, step: list[int]) -> Iterator[int]:
        """Batches go to the ranks in turn, and each rank should get neighbours."""
        starts = range(0, len(step), self._batch_size)
        for turn in range(self._accumulation):
            for start in starts[turn :: self._accumulation]:
                yield from step[start : start + self._batch_size]


def _groups(rows: list[Encoded], most: int) -> list[list[int]]:
    conversations = defaultdict(list)
    for index, row in enumerate(rows):
        conversations[row.opening].append(index)
    groups = []
    for members in conversations.values():
        members.sort(key=lambda index: rows[index].prompt.tobytes())  # Neighbours share the most.
        for start in range(0, len(members), most):
            # The longest row comes first, and decides whether the group needs a tree of its own.
            groups.append(sorted(members[start : start + most], key=lambda i: -rows[i].length))
    return groups


def _fill_steps(groups: list[list[int]], size: int) -> tuple[list[list[int]], list[int]]:
    """The full steps, and the rows left over. A group is cut only when no other fits."""
    waiting = defaultdict(list)  # By length, with the next in turn at the end.
    for turn, group in enumerate(groups):
        waiting[len(group)].append((turn, group))
    steps, step = [], list[int]()
    while waiting:
        room = size - len(step)
        fitting = [length for length in waiting if length <= room] or list(waiting)
        length = max(fitting, key=lambda length: waiting[length][-1][0])
        turn, group = waiting[length].pop()
        if not waiting[length]:
            del waiting[length]
        if length > room:
            waiting[length - room].append((turn, group[room:]))
        step += group[:room]
        if len(step) == size:
            steps.append(step)
            step = []
    return steps, step
