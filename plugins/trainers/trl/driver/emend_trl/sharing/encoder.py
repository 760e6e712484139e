"""Answers TRL's padded batches from trees, each of which is encoded once.

Only the model below its head is replaced. Batches, heads, losses, their weights and what the ranks
tell each other all stay TRL's, so they cannot differ from those of separate rows.
"""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

import numpy as np
import torch
from peft.tuners.tuners_utils import BaseTunerLayer

from ..render import Tokens
from ..run import Json
from .attention import BY_BRANCH, encode
from .tree import Tree, plan_trees


class Encoding:
    """One forward pass that serves several batches, with one backward pass for them all.

    The earlier batches leave their gradients on a detached copy. The last takes those along.
    """

    def __init__(self, output: Any) -> None:
        self._output_class = type(output)
        self._states = output.last_hidden_state[0]
        self._copy = copy = self._states.detach()
        if self._states.requires_grad:
            copy.requires_grad_()
            self._states.register_hook(lambda own: own if copy.grad is None else own + copy.grad)

    def rows(self, places: Any, is_last: bool) -> Any:
        states = (self._states if is_last else self._copy).index_select(0, places.flatten())
        return self._output_class(last_hidden_state=states.unflatten(0, places.shape))


class SharedEncoder:
    def __init__(self, budget: int) -> None:
        self._budget = budget
        self._plan: Iterator[tuple[Tree, bool]] = iter([])
        self._tree, self._is_last = Tree([]), True
        self._encodings: dict[object, Encoding] = {}

    def take_over(self, backbone: Any) -> None:
        config = backbone.config.get_text_config()
        config._attn_implementation = BY_BRANCH[config._attn_implementation]
        adapter = next((m for m in backbone.modules() if isinstance(m, BaseTunerLayer)), None)
        backbone.forward = partial(self._forward, backbone.forward, adapter)

    def expect(self, batches: Iterable[Json]) -> None:
        """The weights must not change until each of these has been through `serve`."""
        self._plan = plan_trees([_sequences_of(batch) for batch in batches], self._budget)

    def serve(self, work: Any, *args: Any, **kwargs: Any) -> Any:
        """Calls what takes the next batch through the model, and back if it trains."""
        self._tree, self._is_last = next(self._plan)
        result = work(*args, **kwargs)
        if self._is_last:
            self._tree = Tree([])
            self._encodings.clear()
        return result

    def _forward(
        self, forward: Any, adapter: Any, input_ids: Any, attention_mask: Any, **more: Any
    ) -> Any:
        sequences = _unpadded(input_ids, attention_mask)
        if all(sequence in self._tree for sequence in sequences):
            tree, is_last = self._tree, self._is_last
            # The reference is another model, or this one without its adapter.
            reader = (forward, adapter and adapter.disable_adapters, torch.is_grad_enabled())
            if reader not in self._encodings:
                self._encodings[reader] = Encoding(encode(forward, tree, input_ids.device, **more))
            encoding = self._encodings[reader]
        else:  # Such as the mismatched replies of KTO.
            tree, is_last = Tree(sequences), True
            encoding = Encoding(encode(forward, tree, input_ids.device, **more))
        paths = np.concatenate([tree.path(sequence) for sequence in sequences])
        places = torch.zeros_like(input_ids)
        places[attention_mask.bool()] = torch.as_tensor(paths, device=places.device)
        return encoding.rows(places, is_last)


class Sharing:
    """Lets a trainer's encoder, if it has one, see the batches that are coming."""

    encoder: SharedEncoder | None = None

    def get_batch_samples(self, *args: Any) -> Any:
        batches, target_count = super().get_batch_samples(*args)  # type: ignore[misc]
        if self.encoder:
            self.encoder.expect(batches)
        return batches, target_count

    def evaluation_loop(self, dataloader: Any, *args: Any, **kwargs: Any) -> Any:
        if self.encoder:
            with torch.random.fork_rng(devices=[]):  # Each pass over a loader draws a seed.
                self.encoder.expect(dataloader)
        return super().evaluation_loop(dataloader, *args, **kwargs)  # type: ignore[misc]

    def training_step(self, *args: Any, **kwargs: Any) -> Any:
        return self._serve(super().training_step, *args, **kwargs)  # type: ignore[misc]

    def prediction_step(self, *args: Any, **kwargs: Any) -> Any:
        return self._serve(super().prediction_step, *args, **kwargs)  # type: ignore[misc]

    def _serve(self, work: Any, *args: Any, **kwargs: Any) -> Any:
        return self.encoder.serve(work, *args, **kwargs) if self.encoder else work(*args, **kwargs)


def _sequences_of(batch: Json) -> list[Tokens]:
    sides = ("",) if "input_ids" in batch else ("chosen_", "rejected_")
    return [
        sequence
        for side in sides
        for sequence in _unpadded(batch[f"{side}input_ids"], batch[f"{side}attention_mask"])
    ]


def _unpadded(input_ids: Any, attention_mask: Any) -> list[Tokens]:
    rows = zip(input_ids.cpu().numpy(), attention_mask.bool().cpu().numpy(), strict=True)
    return [ids[mask].astype(np.int32) for ids, mask in rows]
