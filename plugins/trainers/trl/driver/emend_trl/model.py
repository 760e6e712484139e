"""Loads the base model in the form that a tuning needs."""

from typing import Any

import torch
from peft import LoraConfig
from transformers import AutoModelForCausalLM, BitsAndBytesConfig

from .pretrained import Pretrained
from .run import Run, RunError

LENGTH_CAP = 4096


class Base(Pretrained):
    """The model that a run tunes."""

    def __init__(self, run: Run, revision: str | None) -> None:
        super().__init__(run.model, revision, run.options.get("chatTemplate"))
        self._run = run

    def length_limit(self) -> int:
        positions = self.positions
        limit: int = self._run.options.get("maxLength", min(LENGTH_CAP, positions or LENGTH_CAP))
        if positions and limit > positions:
            raise RunError(f"maxLength is {limit}\n  lower it to the model's {positions} positions")
        return limit

    def weights(self, args: Any) -> Any:
        # Small updates vanish in bf16, so weights that are trained stay in fp32.
        dtype = torch.bfloat16 if args.bf16 and self._run.tuning != "full" else torch.float32
        if self._run.tuning != "qlora":
            return self.load(AutoModelForCausalLM, dtype=dtype)
        four_bit = BitsAndBytesConfig(
            load_in_4bit=True,
            bnb_4bit_quant_type="nf4",
            bnb_4bit_use_double_quant=True,
            bnb_4bit_compute_dtype=dtype,
        )
        device = {"": "cpu" if args.use_cpu else args.device}
        model = self.load(
            AutoModelForCausalLM, dtype=dtype, quantization_config=four_bit, device_map=device
        )
        for module in model.modules():
            # Evaluation would repack the weights into a form that has no backward pass.
            if hasattr(module, "support_avx512bf16_for_cpu"):
                module.support_avx512bf16_for_cpu = False
        return model

    def adapter(self) -> Any:
        if self._run.tuning == "full":
            return None
        return LoraConfig(
            task_type="CAUSAL_LM",
            r=self._run.options["loraRank"],
            lora_alpha=self._run.options["loraAlpha"],
            target_modules="all-linear",
            revision=self.revision,
        )
