"""Strict loopback stand-ins for OpenAI's chat completions and Anthropic's messages.

They take the fields of those APIs that a case or a test can lead to, and refuse all others.
"""

import json
import re
import threading
import traceback
from dataclasses import dataclass, field
from http.server import ThreadingHTTPServer

from hosted.server import Handler, Reply, Request, failure
from hosted.shapes import (
    BOOLEAN,
    NULL,
    OBJECT,
    Invalid,
    either,
    integer,
    list_of,
    number,
    one_of,
    record,
    require,
    satisfying,
    string,
)
from hosted.training import PATIENCE

INPUT_TOKENS = 11
OUTPUT_TOKENS = 7


@dataclass
class Answer:
    text: str | None = None
    calls: list = field(default_factory=list)  # As `records.call` makes them.
    cut_off: bool = False


@dataclass
class Asked:
    request: Request
    body: dict
    number: int  # From 0, in order of arrival.

    @property
    def model(self):
        return self.body["model"]

    @property
    def messages(self):
        return self.body["messages"]

    @property
    def question(self):
        """The text of the last message from the user."""
        return text_of([m for m in self.messages if m["role"] == "user"][-1]["content"])


def blocks(content):
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def text_of(content):
    return "".join(block["text"] for block in blocks(content) if block["type"] == "text")


def matching(pattern):
    return satisfying(lambda text: type(text) is str and re.fullmatch(pattern, text), pattern)


def typed(kind, required, **optional):
    return record({"type": one_of(kind), **required}, **optional)


def message(role, required, **optional):
    return record({"role": one_of(role), **required}, **optional)


class Listener(ThreadingHTTPServer):
    request_queue_size = 128


class ChatServer:
    """Serves on 127.0.0.1 inside a `with` block.

    `respond` is called, on the connection's own thread, with each valid request as an `Asked`. It
    returns a text or an `Answer`, or else a raw `Reply` or DROP as a fault.
    """

    key = "sk-chat-9d41c07be65a2f38"

    def __init__(self):
        self.respond = lambda asked: "right"
        self.asked = []
        self.complaints = []  # About each request that broke the API's definition.
        self.in_flight = 0
        self.most_in_flight = 0
        self.released = threading.Event()
        self.lock = threading.Lock()

    def __enter__(self):
        self.listener = Listener(("127.0.0.1", 0), Handler)
        self.listener.service = self
        self.url = f"http://127.0.0.1:{self.listener.server_port}/v1"
        threading.Thread(target=self.listener.serve_forever, args=[0.005], daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.released.set()
        self.listener.shutdown()
        self.listener.server_close()

    def target(self, model="model", **options):
        return {"use": self.use, "baseUrl": self.url, "model": model, **options}

    def play(self, *outcomes):
        """Meets the next requests with these outcomes in turn. The last one stays."""
        first = len(self.asked)
        self.respond = lambda asked: outcomes[min(asked.number - first, len(outcomes) - 1)]

    def stall(self):
        """For `respond`: holds the request until `released` is set, as it is when a test ends."""
        self.released.wait(PATIENCE)
        return "late"

    def questions(self):
        return sorted(asked.question for asked in self.asked)

    def answer(self, request):
        try:
            require(f"{request.method} {request.path}" == f"POST /v1/{self.path}", "no such route")
            body = request.json()
            self.check(request, body)
            return self.serve(request, body)
        except Invalid as problem:
            self.complaints.append(f"{request.method} {request.path}: {problem}")
            return self.failure(400, str(problem))
        except Exception:
            self.complaints.append(traceback.format_exc())
            return self.failure(400, "The mock failed.")

    def serve(self, request, body):
        with self.lock:
            asked = Asked(request, body, len(self.asked))
            self.asked.append(asked)
            self.in_flight += 1
            self.most_in_flight = max(self.most_in_flight, self.in_flight)
        try:
            outcome = self.respond(asked)
        finally:
            with self.lock:
                self.in_flight -= 1
        if isinstance(outcome, str):
            outcome = Answer(outcome)
        return Reply(200, self.body(outcome)) if isinstance(outcome, Answer) else outcome


TOOL_NAME = matching(r"[A-Za-z0-9_-]{1,64}")
TEXT_PART = typed("text", {"text": string(0)})
IMAGE_PART = typed("image_url", {"image_url": record({"url": string()}, detail=string())})
TEXT = either(string(0), list_of(TEXT_PART))
FUNCTION = record({"name": TOOL_NAME}, description=string(0), parameters=OBJECT, strict=BOOLEAN)
TOOL_CALL = typed(
    "function", {"id": string(), "function": record({"name": TOOL_NAME, "arguments": string(0)})}
)
CHAT_MESSAGE = either(
    message("system", {"content": TEXT}, name=string()),
    message("developer", {"content": TEXT}, name=string()),
    message("user", {"content": either(TEXT, list_of(either(TEXT_PART, IMAGE_PART)))}),
    message("assistant", {"content": TEXT}, name=string()),
    message("assistant", {"tool_calls": list_of(TOOL_CALL)}, content=either(TEXT, NULL)),
    message("tool", {"content": TEXT, "tool_call_id": string()}),
)
CHAT_REQUEST = record(
    {"model": string(), "messages": list_of(CHAT_MESSAGE)},
    tools=list_of(typed("function", {"function": FUNCTION})),
    max_tokens=integer(1),
    max_completion_tokens=integer(1),
    temperature=number(0, 2),
    top_p=number(0, 1),
    seed=integer(-(2**63)),
    stream=one_of(False),
    metadata=OBJECT,
)


class OpenAIChat(ChatServer):
    use = "openai"
    path = "chat/completions"
    key_variable = "OPENAI_API_KEY"
    failure = staticmethod(failure)

    def key_in(self, asked):
        return asked.request.headers.get("Authorization", "").removeprefix("Bearer ")

    def check(self, request, body):
        CHAT_REQUEST(body, "")
        require(not {"max_tokens", "max_completion_tokens"} <= body.keys(), "two token limits")
        unanswered = []
        for entry in body["messages"]:
            if entry["role"] == "tool":
                require(entry["tool_call_id"] in unanswered, "a tool result answers no call")
                unanswered.remove(entry["tool_call_id"])
            else:
                require(not unanswered, "a tool call has no result")
                unanswered = [call["id"] for call in entry.get("tool_calls", [])]
        require(not unanswered, "a tool call has no result")

    def body(self, answer):
        reply = {"role": "assistant", "content": answer.text, "refusal": None, "annotations": []}
        if answer.calls:
            reply["tool_calls"] = answer.calls
        reason = "length" if answer.cut_off else "tool_calls" if answer.calls else "stop"
        return {
            "id": "chatcmpl-1",
            "object": "chat.completion",
            "created": 1790000000,
            "model": "model",
            "choices": [{"index": 0, "message": reply, "logprobs": None, "finish_reason": reason}],
            "usage": {
                "prompt_tokens": INPUT_TOKENS,
                "completion_tokens": OUTPUT_TOKENS,
                "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
            },
        }


NOT_BLANK = matching(r"(?s).*\S.*")
USE_ID = matching(r"[A-Za-z0-9_-]+")
TEXT_BLOCK = typed("text", {"text": NOT_BLANK})
IMAGE_SOURCE = either(
    typed("base64", {"media_type": matching("image/(jpeg|png|gif|webp)"), "data": string()}),
    typed("url", {"url": matching("https?://.+")}),
)
USER_BLOCK = either(
    TEXT_BLOCK,
    typed("image", {"source": IMAGE_SOURCE}),
    typed(
        "tool_result", {"tool_use_id": USE_ID}, content=either(string(0), list_of(TEXT_BLOCK, 0))
    ),
)
TOOL_USE = typed("tool_use", {"id": USE_ID, "name": TOOL_NAME, "input": OBJECT})
TURN = either(
    message("user", {"content": either(NOT_BLANK, list_of(USER_BLOCK))}),
    message("assistant", {"content": either(NOT_BLANK, list_of(either(TEXT_BLOCK, TOOL_USE)))}),
)
INPUT_SCHEMA = satisfying(
    lambda schema: type(schema) is dict and schema.get("type") == "object", "an object's schema"
)
MESSAGES_REQUEST = record(
    {"model": string(), "max_tokens": integer(1), "messages": list_of(TURN)},
    system=either(string(0), list_of(TEXT_BLOCK)),
    tools=list_of(record({"name": TOOL_NAME, "input_schema": INPUT_SCHEMA}, description=string(0))),
    temperature=number(0, 1),
    top_p=number(0, 1),
    stream=one_of(False),
    metadata=OBJECT,
)


def turns(messages):
    """Each role with its blocks, as Anthropic reads them: neighbours of one role are one turn."""
    merged = []
    for entry in messages:
        if not merged or merged[-1][0] != entry["role"]:
            merged.append((entry["role"], []))
        merged[-1][1].extend(blocks(entry["content"]))
    return merged


class AnthropicChat(ChatServer):
    use = "anthropic"
    path = "messages"
    key_variable = "ANTHROPIC_API_KEY"

    def failure(self, status, message="It went wrong.", *, retry_after=None):
        kinds = {401: "authentication_error", 429: "rate_limit_error", 529: "overloaded_error"}
        kind = kinds.get(status, "api_error" if status >= 500 else "invalid_request_error")
        body = {"type": "error", "error": {"type": kind, "message": message}, "request_id": "req_1"}
        return Reply(status, body, failure(status, retry_after=retry_after).headers)

    def key_in(self, asked):
        return asked.request.headers.get("x-api-key", "")

    def check(self, request, body):
        require(request.headers["anthropic-version"] == "2023-06-01", "another API version")
        MESSAGES_REQUEST(body, "")
        unanswered, used = [], []
        for _, content in turns(body["messages"]):
            results = [block["tool_use_id"] for block in content if block["type"] == "tool_result"]
            require(sorted(results) == sorted(unanswered), "tool uses and results do not pair up")
            leading = content[: len(results)]
            require(all(b["type"] == "tool_result" for b in leading), "results must come first")
            unanswered = [block["id"] for block in content if block["type"] == "tool_use"]
            used += unanswered
        require(not unanswered, "a tool use has no result")
        require(len(set(used)) == len(used), "tool use ids must be unique")

    def body(self, answer):
        content = blocks(answer.text) if answer.text else []
        for call in answer.calls:
            name, arguments = call["function"]["name"], json.loads(call["function"]["arguments"])
            content.append({"type": "tool_use", "id": call["id"], "name": name, "input": arguments})
        reason = "max_tokens" if answer.cut_off else "tool_use" if answer.calls else "end_turn"
        return {
            "id": "msg_1",
            "type": "message",
            "role": "assistant",
            "model": "model",
            "content": content,
            "stop_reason": reason,
            "stop_sequence": None,
            "usage": {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS},
        }
