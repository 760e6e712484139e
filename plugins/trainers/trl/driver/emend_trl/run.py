"""What the host hands over."""

import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

Json = dict[str, Any]


class RunError(Exception):
    """Ends the run. Its text gives the cause and the next step, and never chat text."""


@dataclass(frozen=True)
class Run:
    id: str
    model: str
    method: str
    tuning: str
    options: Json
    folder: Path
    output: Path
    checkpoints: Path

    @classmethod
    def from_environment(cls) -> Self:
        path = Path(os.environ["EMEND_MANIFEST"])
        manifest = json.loads(path.read_bytes())
        model = Path(manifest["model"])
        return cls(
            id=manifest["id"],
            model=str(model.absolute()) if model.is_dir() else manifest["model"],
            method=manifest["method"],
            tuning=manifest["tuning"],
            options=manifest["trainer"]["options"],
            folder=path.parent,
            output=Path(os.environ["EMEND_OUTPUT"]).absolute(),
            checkpoints=Path(os.environ["EMEND_CHECKPOINTS"]),
        )
