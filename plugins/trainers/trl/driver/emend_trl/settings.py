"""From the run's options to a TRL config."""

import re
from dataclasses import fields
from difflib import get_close_matches
from typing import Any

import torch

from .run import Json, Run, RunError

OPTION_FIELDS = {
    "epochs": "num_train_epochs",
    "maxSteps": "max_steps",
    "learningRate": "learning_rate",
    "batchSize": "per_device_train_batch_size",
    "gradientAccumulation": "gradient_accumulation_steps",
    "maxLength": "max_length",
    "beta": "beta",
    "seed": "seed",
    "saveSteps": "save_steps",
}

# For an adapter, and for full tuning.
LEARNING_RATES = {
    "sft": (2e-4, 2e-5),
    "dpo": (1e-5, 1e-6),
    "orpo": (5e-5, 5e-6),
    "kto": (1e-5, 1e-6),
}

REFUSED = {
    "the driver decides which rows and tokens are trained on": (
        ".*packing.*|padding_.*|truncation_mode|max_completion_length|.*_only_loss|dataset_.*"
        "|chat_template_path|(eos|pad)_token|dataloader_drop_last|is_encoder_decoder"
        "|remove_unused_columns|label_names|accelerator_config"
    ),
    "a run must resume from its last whole checkpoint": (
        "output_dir|save_.*|resume_from_checkpoint|ignore_data_skip|enable_jit_checkpoint"
        "|load_best_model_at_end|auto_find_batch_size|sync_ref_model|fsdp.*|deepspeed"
        "|parallelism_config"
    ),
    "every loss is checked and reported": "logging_.*|disable_tqdm|eval_on_start|fp16.*",
    "a run sends nothing away and runs no remote code": (
        "report_to|push_to_hub|hub_.*|trackio_.*|generate_during_eval|trust_remote_code"
        "|model_init_kwargs"
    ),
}


def make_config(config_class: Any, run: Run, limit: int, has_test: bool, resuming: bool) -> Any:
    known = [field.name for field in fields(config_class)]
    passed: Json = run.options["config"]
    for name in passed:
        _check_passed(name, known)
    cpu = passed.get("use_cpu", not torch.cuda.is_available())
    values: Json = {
        "output_dir": str(run.checkpoints),
        "learning_rate": LEARNING_RATES[run.method][run.tuning == "full"],
        "per_device_train_batch_size": 2 if run.method == "kto" else 1,
        "use_cpu": cpu,
        "bf16": _has_native_bf16(cpu),
        "dataloader_pin_memory": not cpu,
        "ddp_find_unused_parameters": False,
        "eval_strategy": "epoch" if has_test else "no",
        "eval_on_start": has_test and not resuming,
        "prediction_loss_only": True,
        "logging_steps": 1,
        "logging_nan_inf_filter": False,
        "disable_tqdm": True,
        "report_to": "none",
    }
    if "gradient_checkpointing" not in passed:  # The older name of the same switch.
        values["activation_checkpointing"] = not cpu
    if cpu:
        values["pad_to_multiple_of"] = None
    values |= {name: run.options[key] for key, name in OPTION_FIELDS.items() if key in run.options}
    values["per_device_eval_batch_size"] = values["per_device_train_batch_size"]
    values["max_length"] = limit
    if run.method == "kto" and values["per_device_train_batch_size"] < 2:
        raise RunError("kto compares the rows of a batch\n  set batchSize to 2 or more")
    try:
        return config_class(**{name: values[name] for name in known if name in values} | passed)
    except (TypeError, ValueError) as error:
        raise RunError(f"config: {error}\n  correct the trainer's config option") from error


def _check_passed(name: str, known: list[str]) -> None:
    for option, field in OPTION_FIELDS.items():
        if name == field:
            raise RunError(f'config: "{name}" has an option of its own\n  set {option} instead')
    for reason, pattern in REFUSED.items():
        if re.fullmatch(pattern, name):
            raise RunError(f'config: "{name}" is refused, since {reason}\n  remove it')
    if name not in known:
        close = get_close_matches(name, known, 1)
        hint = f'did you mean "{close[0]}"?' if close else "remove it"
        raise RunError(f'config: TRL has no field "{name}" for this method\n  {hint}')


def _has_native_bf16(cpu: bool) -> bool:
    if cpu:
        return bool(torch.cpu._is_avx512_bf16_supported())
    return bool(torch.cuda.is_bf16_supported(including_emulation=False))
