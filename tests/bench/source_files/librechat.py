"""Exported conversations, gathered in one array. One reply in twenty is rated."""

from typing import BinaryIO

from source_files.chat_files import new_id, write_array
from source_files.text import Texts

OPTIONS: dict[str, object] = {}
IS_ARRAY = True


def make_conversation(texts: Texts) -> object:
    conversation = new_id(texts)
    messages: list[dict[str, object]] = []
    parent = "00000000-0000-0000-0000-000000000000"
    for number in range(2 * texts.rng.randint(1, 6)):
        id, is_prompt = new_id(texts), number % 2 == 0
        message: dict[str, object] = {
            "messageId": id,
            "conversationId": conversation,
            "parentMessageId": parent,
            "createdAt": f"2026-03-01T10:00:{number:02}.000Z",
            "isCreatedByUser": is_prompt,
            "sender": "User" if is_prompt else "Assistant",
            "text": texts.question() if is_prompt else "",
            "error": False,
            "unfinished": False,
        }
        if not is_prompt:
            message |= {"model": "small", "content": [{"type": "text", "text": texts.answer()}]}
            if texts.rng.random() < 0.05:
                message["feedback"] = {"rating": "thumbsUp", "tag": "accurate_reliable"}
        messages.append(message)
        parent = id
    return {
        "conversationId": conversation,
        "endpoint": "openAI",
        "branches": True,
        "recursive": False,
        "options": {"model": "small", "promptPrefix": "Be brief."},
        "messages": messages,
    }


def write(file: BinaryIO, megabytes: float) -> None:
    write_array(file, megabytes, make_conversation)
