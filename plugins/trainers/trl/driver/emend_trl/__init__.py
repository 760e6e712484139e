"""Trains a frozen emend run with TRL. docs/trl.md describes the contract with the host."""

import os
import sys

# The libraries read these as they are imported.
os.environ.update(
    HF_HUB_DISABLE_TELEMETRY="1",
    HF_HUB_DISABLE_PROGRESS_BARS="1",
    HF_DATASETS_DISABLE_PROGRESS_BARS="1",
    TRL_EXPERIMENTAL_SILENCE="1",
    USE_HUB_KERNELS="0",
)
# Where it can import `kernels`, bitsandbytes uses it to fetch and run code from the hub.
sys.modules["kernels"] = None  # type: ignore[assignment]
