"""An export of all chats, in which one reply in twenty is rated."""

from typing import BinaryIO

from source_files.chat_files import START, new_id, write_array
from source_files.text import Texts

OPTIONS: dict[str, object] = {}
IS_ARRAY = True


def make_chat(texts: Texts) -> object:
    messages: dict[str, dict[str, object]] = {}
    parent = None
    for number in range(texts.rng.randint(1, 6)):
        question, answer, text = new_id(texts), new_id(texts), texts.answer()
        messages[question] = {
            "id": question,
            "parentId": parent,
            "childrenIds": [answer],
            "role": "user",
            "content": texts.question(),
            "timestamp": START + number,
            "models": ["small"],
        }
        content = [{"type": "output_text", "text": text}]
        messages[answer] = {
            "id": answer,
            "parentId": question,
            "childrenIds": [],
            "role": "assistant",
            "content": text,
            "output": [{"type": "message", "id": answer, "role": "assistant", "content": content}],
            "model": "small",
            "modelIdx": 0,
            "done": True,
            "timestamp": START + number,
        }
        if texts.rng.random() < 0.05:
            rating = texts.rng.choice([1, 1, -1])
            messages[answer] |= {"annotation": {"rating": rating}, "feedbackId": new_id(texts)}
        parent = answer
    return {
        "id": new_id(texts),
        "user_id": f"u{texts.rng.randrange(500)}",
        "chat": {"models": ["small"], "history": {"messages": messages, "currentId": parent}},
        "created_at": START,
        "updated_at": START + 60,
        "meta": {},
    }


def write(file: BinaryIO, megabytes: float) -> None:
    write_array(file, megabytes, make_chat)
