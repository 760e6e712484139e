"""Finds out whether a model makes of a tree what it makes of separate rows."""

import math
import re
import traceback
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import torch
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_map

from ..render import Tokens
from .attention import BY_BRANCH, encode
from .tree import Tree

FORK_LENGTH = 16
GRADIENT_LENGTH = 48
# Relative errors. Rounding gives less than a tenth of each.
STATE_TOLERANCE = 2e-4
GRADIENT_TOLERANCE = {False: 1e-3, True: 0.3}  # By whether the run is in bf16.


class InFloat32(TorchFunctionMode):
    """Widens each weight as it is used, since bf16's rounding would hide a small leak."""

    def __torch_function__(
        self, function: Any, types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        if re.fullmatch(r".*[^_]_|__[gs]et__|__setitem__", function.__name__):
            return function(*args, **kwargs or {})  # A write to a copy would be lost.
        if function is not torch.nn.functional.embedding:  # Which reads little of a large table.
            args, kwargs = tree_map(_widened, (args, kwargs))
        return _widened(function(*args, **kwargs or {}))


def _widened(value: Any) -> Any:
    if value is torch.bfloat16:
        return torch.float32
    return value.float() if torch.is_tensor(value) and value.dtype == torch.bfloat16 else value


def find_difference(backbone: Any, first: Tokens, longest: Tokens, bf16: bool) -> str | None:
    """Why this model cannot share, or None. It changes no weight, gradient or random state.

    The first batch may share nothing, so forks are added to its row, which gives the gradients.
    Some models change with the length, so the longest row gives the states.
    """
    attention = backbone.config.get_text_config()._attn_implementation
    if attention not in BY_BRANCH:
        return f"its attention is {attention}, which takes no tree"
    was_training = backbone.training
    backbone.eval()  # Dropout would differ between any two passes.
    try:
        if not (error := _state_error(backbone, Probe(longest))) <= STATE_TOLERANCE:
            return f"its states differ by {error:.2g} from those of separate rows"
        short = Probe(first[-GRADIENT_LENGTH:])
        if not (error := _gradient_error(backbone, short, bf16)) <= GRADIENT_TOLERANCE[bf16]:
            return f"its gradients differ by {error:.2g} from those of separate rows"
    except Exception as failure:  # A model's code may do anything with a mask or positions.
        traceback.print_exc()
        return f"it fails the check with {type(failure).__name__}, as the log shows"
    finally:
        backbone.train(was_training)
    return None


class Probe:
    """A row that forks off near its end, a short row that forks off early, and another root."""

    def __init__(self, row: Tokens) -> None:
        other = row[::-1][: min(FORK_LENGTH, 1 + len(row) // 3)].copy()
        self._sequences = [row, np.concatenate([row[:2], other]), other]
        self._tree = Tree([np.concatenate([row[: -len(other)], other]), *self._sequences])

    def apart(self, backbone: Any) -> Any:
        as_row = partial(torch.as_tensor, dtype=torch.long, device=backbone.device)
        outputs = (backbone(input_ids=as_row(s)[None], use_cache=False) for s in self._sequences)
        return torch.cat([output.last_hidden_state[0] for output in outputs])

    def shared(self, backbone: Any) -> Any:
        config = backbone.config.get_text_config()
        plain = config._attn_implementation
        config._attn_implementation = BY_BRANCH[plain]
        try:
            states = encode(backbone, self._tree, backbone.device).last_hidden_state[0]
        finally:
            config._attn_implementation = plain
        return states[np.concatenate([self._tree.path(s) for s in self._sequences])]


def _state_error(backbone: Any, probe: Probe) -> float:
    with torch.no_grad(), InFloat32():
        apart, shared = probe.apart(backbone), probe.shared(backbone)
    return float(((shared - apart).norm(dim=1) / apart.norm(dim=1)).max())


def _gradient_error(backbone: Any, probe: Probe, bf16: bool) -> float:
    """In the run's own precision, and so through the kernels that it will train with."""
    weights = [weight for weight in backbone.parameters() if weight.requires_grad]

    def gradients(states_of: Callable[[Any], Any]) -> Any:
        with torch.autocast(backbone.device.type, torch.bfloat16, enabled=bf16):
            states = states_of(backbone)
        direction = torch.randn(states.shape, generator=torch.Generator().manual_seed(0))
        return torch.autograd.grad(states, weights, direction.to(states), materialize_grads=True)

    apart, shared = gradients(probe.apart), gradients(probe.shared)
    errors = (float((one - other).norm()) for one, other in zip(apart, shared, strict=True))
    return math.hypot(*errors) / math.hypot(*(float(gradient.norm()) for gradient in apart))
