"""Trees, the passes that they are cut into, and the order of rows."""

import random
from types import SimpleNamespace

import numpy as np
import pytest
import torch

from emend_trl.render import Encoded
from emend_trl.sharing.attention import BY_BRANCH, encode
from emend_trl.sharing.order import ConversationOrder
from emend_trl.sharing.tree import Tree, plan_trees
from tiny_model import random_model


def related_sequences(chance, count):
    """With three tokens there are many forks, prefixes and equal sequences."""
    sequences = [[0]]
    for _ in range(count):
        start = chance.choice(sequences)[: chance.randint(0, 30)]
        sequences.append(start + chance.choices(range(3), k=chance.randint(not start, 9)))
    return [np.array(sequence, np.int32) for sequence in sequences]


def test_each_distinct_prefix_stands_once_at_its_own_position():
    for seed in range(200):
        sequences = related_sequences(random.Random(seed), 12)

        tree = Tree(sequences)

        prefixes = {tuple(s[: end + 1]) for s in sequences for end in range(len(s))}
        assert tree.length == len(tree.tokens) == len(prefixes)
        for sequence in sequences:
            assert tree.tokens[tree.path(sequence)].tolist() == sequence.tolist()
            assert tree.positions[tree.path(sequence)].tolist() == list(range(len(sequence)))


@pytest.mark.parametrize("plain", BY_BRANCH)
def test_any_tree_gives_each_sequence_the_states_that_it_has_alone(plain):
    backbone = random_model("mistral", sliding_window=7, num_key_value_heads=1).base_model
    for seed in range(10):
        sequences = related_sequences(random.Random(seed), 8)
        backbone.config._attn_implementation = plain
        alone = [backbone(torch.tensor(s)[None]).last_hidden_state[0] for s in sequences]
        backbone.config._attn_implementation = BY_BRANCH[plain]
        tree = Tree(sequences)

        states = encode(backbone, tree, "cpu").last_hidden_state[0]

        torch.testing.assert_close([states[tree.path(s)] for s in sequences], alone)


@pytest.mark.parametrize(("history", "tail"), [(400, 4), (200, 40), (40, 60)])
def test_a_tree_keeps_no_more_for_the_backward_pass_than_a_row_of_its_cost(history, tail):
    backbone = random_model("llama", num_key_value_heads=1).base_model
    backbone.config._attn_implementation = BY_BRANCH["sdpa"]

    def kept(tree):
        storages = {}

        def keep(tensor):
            storages[tensor.untyped_storage().data_ptr()] = tensor.untyped_storage().nbytes()
            return tensor

        with torch.autograd.graph.saved_tensors_hooks(keep, lambda tensor: tensor):
            output = encode(backbone, tree, "cpu")
        assert output.last_hidden_state.requires_grad
        return sum(storages.values())

    tree = Tree(np.array([0] * history + [fork] * tail, np.int32) for fork in range(12))

    assert kept(tree) <= kept(Tree([np.zeros(int(tree.cost), np.int32)]))


def test_batches_share_a_tree_within_the_budget():
    for seed in range(100):
        chance = random.Random(seed)
        sequences, budget = related_sequences(chance, 19), chance.randint(1, 80)
        batches = [sequences[start : start + 2] for start in range(0, 20, 2)]

        plan = list(plan_trees(batches, budget))

        trees = [tree for tree, _ in plan]
        assert [is_last for _, is_last in plan] == [
            tree is not following for tree, following in zip(trees, [*trees[1:], None], strict=True)
        ]
        for tree, batch in zip(trees, batches, strict=True):
            assert all(sequence in tree for sequence in batch)
            assert tree.cost <= max(budget, Tree(batches[trees.index(tree)]).cost)


def order_of(sizes, batch=1, accumulation=8, ranks=1, seed=0):
    """The conversation of each row, and the order of the rows."""
    openings = [number for number, size in enumerate(sizes) for _ in range(size)]
    random.Random(0).shuffle(openings)
    tokens = np.zeros(1, np.int32)
    args = SimpleNamespace(
        per_device_train_batch_size=batch,
        gradient_accumulation_steps=accumulation,
        world_size=ranks,
        seed=seed,
        data_seed=None,
    )
    return openings, ConversationOrder([Encoded(tokens, {True: tokens}, o) for o in openings], args)


def test_an_epoch_has_every_row_once():
    for seed in range(200):
        chance = random.Random(seed)
        sizes = [chance.randint(1, 20) for _ in range(chance.randint(1, 12))]

        _, order = order_of(sizes, *(chance.randint(1, 4) for _ in range(3)))

        assert sorted(order) == list(range(sum(sizes))) == list(range(len(order)))


def test_the_order_follows_the_seed_and_the_epoch():
    order = order_of([3] * 20)[1]
    first = list(order)
    order.epoch = 1

    assert first == list(order_of([3] * 20)[1])
    assert first not in (list(order), list(order_of([3] * 20, seed=1)[1]))


def test_a_conversation_stays_in_one_step_of_one_rank():
    openings, order = order_of([4] * 16, batch=2, accumulation=2, ranks=2)

    batches = np.array([openings[index] for index in order]).reshape(-1, 2, 2, 2)

    for step in batches:
        assert [len(set(step[:, rank].flat)) for rank in range(2)] == [1, 1]
