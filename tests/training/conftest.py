import itertools
import os

import pytest

from host import FrozenRun

# Set before torch and the hub client are imported. The tests need no network and no GPU.
os.environ.update(HF_HUB_OFFLINE="1", CUDA_VISIBLE_DEVICES="", OMP_NUM_THREADS="1")


@pytest.fixture(scope="session")
def model(tmp_path_factory):
    import tiny_model

    return tiny_model.build(tmp_path_factory.mktemp("model"))


@pytest.fixture
def freeze(tmp_path, model):
    numbers = itertools.count()

    def freeze(train, test=(), model=model, **settings):
        return FrozenRun(tmp_path / f"run{next(numbers)}", model, train, test, **settings)

    return freeze


@pytest.fixture
def learned(model, monkeypatch):
    """Collects (context, text under loss) for each sequence of a forward pass with gradients."""
    import torch
    from transformers import AutoTokenizer, LlamaForCausalLM

    decode = AutoTokenizer.from_pretrained(model).decode
    seen = set()

    def watch(module, args, inputs):
        if not torch.is_grad_enabled():
            return
        batch = zip(inputs["input_ids"], inputs["labels"], inputs["attention_mask"], strict=True)
        for ids, labels, mask in batch:
            context = ids[(labels == -100) & (mask == 1)]
            seen.add((decode(context), decode(labels[labels != -100])))

    load = LlamaForCausalLM.from_pretrained

    def load_watched(*args, **kwargs):
        loaded = load(*args, **kwargs)
        loaded.register_forward_pre_hook(watch, with_kwargs=True)
        return loaded

    monkeypatch.setattr(LlamaForCausalLM, "from_pretrained", load_watched)
    return seen
