"""What a failure says, in training and in generation alike."""

import sys
from pathlib import Path

from .run import RunError


def cause_of(error: Exception) -> str:
    return f"{type(error).__name__}: " + str(error).strip().partition("\n")[0]


def explain_known(error: Exception) -> str | None:
    """The whole message, where the next step does not depend on what was being done."""
    if isinstance(error, RunError):
        return str(error)
    if isinstance(error, ImportError):
        requirements = Path(__file__).parent.parent / "requirements.txt"
        return f"{cause_of(error)}\n  install {requirements} for {sys.executable}"
    return None
