"""The JSON lines that the host follows."""

import fcntl
import json
import os
from contextlib import suppress
from pathlib import Path


class Progress:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._first_rank = os.environ.get("RANK", "0") == "0"
        self._start = path.stat().st_size if path.exists() else 0

    def write(self, **fields: object) -> None:
        if self._first_rank:
            with self._path.open("a") as file:
                file.write(json.dumps(fields) + "\n")

    def say(self, message: str) -> None:
        self.write(message=message)

    def error(self, text: str) -> None:
        """Speaks for the first rank to fail, since torchrun then kills the others."""
        with self._path.open("a+b") as file:
            with suppress(OSError):  # Some cluster file systems have no locks.
                fcntl.flock(file, fcntl.LOCK_EX)
            file.seek(self._start)
            if not any(line.startswith(b'{"error"') for line in file):
                file.write(json.dumps({"error": text}).encode() + b"\n")
