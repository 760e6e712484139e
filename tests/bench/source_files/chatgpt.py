"""conversations.json, with the bookkeeping that each of its messages carries."""

from typing import BinaryIO

from source_files.chat_files import START, new_id, write_array
from source_files.text import Texts

OPTIONS: dict[str, object] = {}
IS_ARRAY = True


def make_message(texts: Texts, id: str, number: int) -> object:
    is_prompt = number % 2 == 0
    metadata: dict[str, object] = {"request_id": new_id(texts), "timestamp_": "absolute"}
    if not is_prompt:
        metadata |= {
            "finish_details": {"type": "stop", "stop_tokens": [200002]},
            "citations": [],
            "content_references": [],
            "is_complete": True,
            "model_slug": "small",
            "default_model_slug": "auto",
        }
    return {
        "id": id,
        "author": {"role": "user" if is_prompt else "assistant", "name": None, "metadata": {}},
        "create_time": START + number + 0.25,
        "update_time": None,
        "content": {
            "content_type": "text",
            "parts": [texts.question() if is_prompt else texts.answer()],
        },
        "status": "finished_successfully",
        "end_turn": None if is_prompt else True,
        "weight": 1.0,
        "metadata": metadata,
        "recipient": "all",
        "channel": None,
    }


def make_conversation(texts: Texts) -> object:
    ids = [new_id(texts) for _ in range(1 + 2 * texts.rng.randint(1, 6))]
    mapping = {
        id: {
            "id": id,
            "message": make_message(texts, id, n - 1) if n else None,
            "parent": ids[n - 1] if n else None,
            "children": ids[n + 1 : n + 2],
        }
        for n, id in enumerate(ids)
    }
    return {"id": new_id(texts), "create_time": START, "mapping": mapping, "current_node": ids[-1]}


def write(file: BinaryIO, megabytes: float) -> None:
    write_array(file, megabytes, make_conversation)
