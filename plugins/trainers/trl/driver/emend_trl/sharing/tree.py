"""Lays sequences out in one row, in which each distinct prefix stands once."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from ..render import Tokens

Places: TypeAlias = NDArray[np.int64]

# A layer keeps at least so many vectors of the model's width for a token's backward pass.
VECTORS_OF_A_TOKEN = 16


@dataclass(frozen=True)
class Branch:
    """The tokens of one sequence that no longer sequence has already brought."""

    tokens: Tokens
    path: Places  # Where the whole sequence stands in the row.

    @property
    def history(self) -> int:
        return len(self.path) - len(self.tokens)

    @property
    def queries(self) -> int:
        """After a short history, the causal kernel is faster even with that history's queries."""
        return len(self.path) if self.history < len(self.tokens) else len(self.tokens)


class Tree:
    def __init__(self, sequences: Iterable[Tokens]) -> None:
        self.branches: list[Branch] = []
        self.length = 0
        self._forks: dict[tuple[int, int], Branch] = {}  # By the place before, and first token.
        # Longest first, a conversation is one branch, and its earlier turns add none.
        longest_first = sorted(sequences, key=len, reverse=True)
        self._paths = {tokens.tobytes(): self._insert(tokens) for tokens in longest_first}

    def __contains__(self, sequence: Tokens) -> bool:
        return sequence.tobytes() in self._paths

    def path(self, sequence: Tokens) -> Places:
        return self._paths[sequence.tobytes()]

    @property
    def tokens(self) -> Tokens:
        return np.concatenate([branch.tokens for branch in self.branches])

    @property
    def positions(self) -> Places:
        return np.concatenate([np.arange(b.history, len(b.path)) for b in self.branches])

    @property
    def cost(self) -> float:
        """The length of a plain row whose backward pass would need as much memory."""
        if len(self.branches) == 1:
            return self.length
        # A branch copies its history's keys and values, any further queries, and its results.
        copies = sum(2 * b.history + 2 * b.queries - len(b.tokens) for b in self.branches)
        return self.length + copies / VECTORS_OF_A_TOKEN

    def _insert(self, sequence: Tokens) -> Places:
        path: Places = np.empty(0, np.int64)
        while len(rest := sequence[len(path) :]):
            fork = (int(path[-1]) if len(path) else -1, int(rest[0]))
            if fork not in self._forks:
                own = np.arange(self.length, self.length + len(rest))
                self._forks[fork] = Branch(rest, np.concatenate([path, own]))
                self.branches.append(self._forks[fork])
                self.length += len(rest)
            branch = self._forks[fork]
            path = branch.path[: branch.history + _common_length(rest, branch.tokens)]
        return path


def plan_trees(batches: Iterable[list[Tokens]], budget: int) -> Iterator[tuple[Tree, bool]]:
    """For each batch, a tree that holds it, and whether it is that tree's last.

    Neighbours share a tree for as long as its cost stays within the budget.
    """
    tree, sequences, count = Tree([]), list[Tokens](), 0
    for batch in batches:
        if new := [sequence for sequence in batch if sequence not in tree]:
            grown = Tree(sequences := sequences + new)
            if count and grown.cost > budget:
                yield from _turns(tree, count)
                grown, count = Tree(sequences := batch), 0
            tree = grown
        count += 1
    yield from _turns(tree, count)


def _turns(tree: Tree, count: int) -> Iterator[tuple[Tree, bool]]:
    return ((tree, turn == count - 1) for turn in range(count))


def _common_length(one: Tokens, other: Tokens) -> int:
    length = min(len(one), len(other))
    differences = np.flatnonzero(one[:length] != other[:length])
    return int(differences[0]) if len(differences) else length
