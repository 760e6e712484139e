"""Turns every way of failing into one error line and an exit status."""

import os
import sys
import traceback
from importlib.metadata import version
from pathlib import Path

from .progress import Progress
from .run import Run, RunError

# trainers.py overrides private methods, and the loss masks depend on that.
TRL_VERSION = "1.21.0"


def explain(error: Exception) -> str:
    if isinstance(error, RunError):
        return str(error)
    cause = f"{type(error).__name__}: " + str(error).strip().partition("\n")[0]
    if isinstance(error, ImportError):
        requirements = Path(__file__).parent.parent / "requirements.txt"
        return f"{cause}\n  install {requirements} for {sys.executable}"
    if isinstance(error, MemoryError) or "out of memory" in cause:
        return f"{cause}\n  lower batchSize or maxLength, or tune with lora or qlora"
    return f"{cause}\n  the run's log has the traceback"


def main() -> int:
    progress = Progress(Path(os.environ["EMEND_PROGRESS"]))
    try:
        if version("trl") != TRL_VERSION:
            raise ImportError(f"the driver needs trl {TRL_VERSION}, not {version('trl')}")
        from .training import train

        train(Run.from_environment(), progress)
    except Exception as error:
        traceback.print_exc()
        progress.error(explain(error))
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
