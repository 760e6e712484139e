"""Runs a model on a tree, with each token attending to its own history alone.

The mask is never built for the whole tree, which would cost the square of its length. Each branch
goes through the model's own attention and masks as a prompt does after a cached prefix. So windows
and soft caps hold, and no branch costs more than its sequence would as a row.
"""

import sys
from contextvars import ContextVar
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import torch
from torch.nn.attention import SDPBackend, sdpa_kernel
from transformers import AttentionInterface, AttentionMaskInterface

from .tree import Branch, Tree

BY_BRANCH = {"sdpa": "tree_sdpa", "eager": "tree_eager"}

# Not cuDNN, which builds a plan for every new shape.
KERNELS = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]

_tree: ContextVar[Tree | None] = ContextVar("tree", default=None)


@dataclass(frozen=True)
class TreeMask:
    """Reaches each layer in place of a mask, also when checkpointing runs the layer again."""

    branches: list[Branch]
    masks: list[Any]
    queries: Any  # The places of all branches' queries, one branch after another.
    keys: Any


def encode(forward: Any, tree: Tree, device: Any, **more: Any) -> Any:
    """`forward` is that of a model without its head, whose attention is one of `BY_BRANCH`."""
    tokens = torch.as_tensor(tree.tokens, dtype=torch.long, device=device)[None]
    inputs = {
        "input_ids": tokens,
        "position_ids": torch.as_tensor(tree.positions, device=device)[None],
        # Without one, transformers takes a jump in the positions for the start of another row.
        "attention_mask": torch.ones_like(tokens),
        "use_cache": False,
    }
    before = _tree.set(tree)
    try:
        return forward(**more | inputs)
    finally:
        _tree.reset(before)


def _make_mask(plain: str, **request: Any) -> Any:
    make = AttentionMaskInterface()[plain]
    tree = _tree.get()
    if tree is None:
        return make(**request)
    masks = []
    for branch in tree.branches:
        queries, keys = branch.queries, len(branch.path)
        shape = {"q_length": queries, "kv_length": keys, "q_offset": keys - queries}
        masks.append(
            _additive(make(**request | shape | {"attention_mask": None}), request["dtype"])
        )
    places = (
        np.concatenate([branch.path[-branch.queries :] for branch in tree.branches]),
        np.concatenate([branch.path for branch in tree.branches]),
    )
    return TreeMask(
        tree.branches, masks, *(torch.as_tensor(p, device=request["device"]) for p in places)
    )


def _additive(mask: Any, dtype: Any) -> Any:
    """Or else every layer converts the mask, and keeps its own copy for the backward pass."""
    if mask is None or mask.dtype != torch.bool:
        return mask
    if torch.is_autocast_enabled(mask.device.type):
        dtype = torch.get_autocast_dtype(mask.device.type)
    return torch.full_like(mask, -torch.inf, dtype=dtype).masked_fill_(mask, 0)


def _attend(
    plain: str, layer: Any, query: Any, key: Any, value: Any, attention_mask: Any, **more: Any
) -> Any:
    if plain == "eager":  # Each family of models has its own.
        attend = sys.modules[type(layer).__module__].eager_attention_forward
    else:
        attend = AttentionInterface()[plain]
    if not isinstance(attention_mask, TreeMask):
        return attend(layer, query, key, value, attention_mask, **more)
    branches, masks = attention_mask.branches, attention_mask.masks
    with sdpa_kernel(KERNELS):
        if len(branches) == 1:
            return attend(layer, query, key, value, masks[0], **more)
        lengths = [len(branch.path) for branch in branches]
        queries = _pick(query, attention_mask.queries, [b.queries for b in branches])
        keys, values = (_pick(states, attention_mask.keys, lengths) for states in (key, value))
        outputs = [
            attend(layer, *inputs, **more)[0][:, -len(branch.tokens) :]
            for branch, *inputs in zip(branches, queries, keys, values, masks, strict=True)
        ]
    return torch.cat(outputs, dim=1), None


def _pick(states: Any, places: Any, lengths: list[int]) -> Any:
    """Takes and gives (1, head, token, width), and copies whole tokens, which is faster."""
    picked = states[0].transpose(0, 1).index_select(0, places)
    return [part.transpose(0, 1)[None] for part in picked.split(lengths)]


for _plain, _name in BY_BRANCH.items():
    AttentionInterface.register(_name, partial(_attend, _plain))
    AttentionMaskInterface.register(_name, partial(_make_mask, _plain))
