"""What the generators of chat application exports share."""

import json
import uuid
from collections.abc import Callable
from typing import BinaryIO

from source_files.text import Texts

START = 1_750_000_000


def new_id(texts: Texts) -> str:
    return str(uuid.UUID(int=texts.rng.getrandbits(128), version=4))


def write_array(file: BinaryIO, megabytes: float, make: Callable[[Texts], object]) -> None:
    texts = Texts()
    size = file.write(b"[" + json.dumps(make(texts)).encode())
    while size < megabytes * 1e6:
        size += file.write(b"," + json.dumps(make(texts)).encode())
    file.write(b"]")
