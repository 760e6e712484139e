"""Loads the base model, always from one commit and never with its own code."""

from pathlib import Path
from typing import Any

import torch
from peft import LoraConfig
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer, BitsAndBytesConfig
from transformers.utils.hub import cached_file

from .run import Run, RunError

LENGTH_CAP = 4096


class Base:
    """Everything but the weights, which wait until the rows have been checked."""

    def __init__(self, run: Run, revision: str | None) -> None:
        self._run = run
        try:
            self.folder = Path(str(cached_file(run.model, "config.json", revision=revision))).parent
            # The hub's cache names each snapshot by its commit.
            self.revision = None if Path(run.model).is_dir() else self.folder.name
            self.config = self._load(AutoConfig).get_text_config()
            self.tokenizer = self._load(AutoTokenizer)
        except (OSError, ValueError) as error:
            cause = str(error).strip().partition("\n")[0]
            raise RunError(
                f"cannot load {run.model}: {cause}\n  check model and revision, and HF_TOKEN for"
                " a gated model; models that need their own code are not supported"
            ) from error
        if "chatTemplate" in run.options:
            self.tokenizer.chat_template = run.options["chatTemplate"]
        if not self.tokenizer.chat_template:
            raise RunError(
                f"{run.model} has no chat template\n"
                "  set chatTemplate, or take the model's instruction-tuned version"
            )
        if self.tokenizer.pad_token is None:
            self.tokenizer.pad_token = self.tokenizer.eos_token

    def length_limit(self) -> int:
        positions = getattr(self.config, "max_position_embeddings", None)
        limit: int = self._run.options.get("maxLength", min(LENGTH_CAP, positions or LENGTH_CAP))
        if positions and limit > positions:
            raise RunError(f"maxLength is {limit}\n  lower it to the model's {positions} positions")
        return limit

    def weights(self, args: Any) -> Any:
        # Small updates vanish in bf16, so weights that are trained stay in fp32.
        dtype = torch.bfloat16 if args.bf16 and self._run.tuning != "full" else torch.float32
        if self._run.tuning != "qlora":
            return self._load(AutoModelForCausalLM, dtype=dtype)
        four_bit = BitsAndBytesConfig(
            load_in_4bit=True,
            bnb_4bit_quant_type="nf4",
            bnb_4bit_use_double_quant=True,
            bnb_4bit_compute_dtype=dtype,
        )
        device = {"": "cpu" if args.use_cpu else args.device}
        model = self._load(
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

    def _load(self, auto: Any, **more: object) -> Any:
        return auto.from_pretrained(
            self._run.model, revision=self.revision, trust_remote_code=False, **more
        )
