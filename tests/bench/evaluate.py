#!/usr/bin/env python3
"""Time `emend eval` against a loopback server with a fixed delay, and measure its memory.

The ideal is the time that the delays alone take with every slot always in use.
A missed target is reported but is no failure, since timings depend on the machine.
A case that is not asked exactly once, or a call beyond the concurrency limit, is one.
"""

import asyncio
import json
import random
import re
import statistics
import sys
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import cast

from make_sessions import make_paragraphs
from measuring import (
    Command,
    argument_parser,
    empty_folder,
    machine,
    peak_megabytes,
    seconds,
    verdict,
)

DELAY_SECONDS = 0.05
IN_FLIGHT = 64
RATIO_TARGET = 1.2
MEMORY_TARGET_MB = 150
INPUT_LENGTH = 1000
REPLY_LENGTH = 500  # Of the original, the edit and the server's answer alike.
CONTENT_LENGTH = re.compile(rb"\r\ncontent-length: *(\d+)", re.IGNORECASE)


class Texts:
    def __init__(self) -> None:
        self.rng = random.Random(7)
        self.corpus = "\n\n".join(make_paragraphs(self.rng))

    def take(self, length: int) -> str:
        start = self.rng.randrange(len(self.corpus) - length)
        return self.corpus[start : start + length]


def response(text: str) -> bytes:
    choice = {
        "index": 0,
        "message": {"role": "assistant", "content": text},
        "finish_reason": "stop",
    }
    usage = {"prompt_tokens": 250, "completion_tokens": 125, "total_tokens": 375}
    body = json.dumps({"object": "chat.completion", "choices": [choice], "usage": usage}).encode()
    head = b"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n"
    return head % len(body) + body


class Server:
    """Answers from a stock of ready responses and parses no body, so that it costs little CPU."""

    def __init__(self, texts: Texts) -> None:
        self.responses = [response(texts.take(REPLY_LENGTH)) for _ in range(256)]
        self.answered = 0
        self.in_flight = 0
        self.most_in_flight = 0
        self.held_seconds = 0.0

    def accept(self, transport: asyncio.Transport) -> None:
        self.in_flight += 1
        self.most_in_flight = max(self.most_in_flight, self.in_flight)
        loop = asyncio.get_running_loop()
        loop.call_later(DELAY_SECONDS, self.answer, transport, time.perf_counter())

    def answer(self, transport: asyncio.Transport, arrived: float) -> None:
        self.in_flight -= 1
        self.answered += 1
        self.held_seconds += time.perf_counter() - arrived
        transport.write(self.responses[self.answered % len(self.responses)])


class Connection(asyncio.Protocol):
    def __init__(self, server: Server) -> None:
        self.server = server
        self.received = b""

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)

    def data_received(self, data: bytes) -> None:
        self.received += data
        head, blank_line, body = self.received.partition(b"\r\n\r\n")
        length = CONTENT_LENGTH.search(head)
        if blank_line and length and len(body) >= int(length[1]):
            self.received = b""
            self.server.accept(self.transport)


def write_log(path: Path, cases: int, texts: Texts) -> None:
    with path.open("w", encoding="utf-8") as file:
        for number in range(cases):
            turn = {
                "input": f"{number} {texts.take(INPUT_LENGTH)}",
                "reply": texts.take(REPLY_LENGTH),
                "feedback": [{"preferred": texts.take(REPLY_LENGTH)}],
            }
            print(json.dumps({"id": f"s{number}", "turns": [turn]}, ensure_ascii=False), file=file)


def pipeline(log: Path, port: int) -> str:
    target = {
        "use": "openai",
        "baseUrl": f"http://127.0.0.1:{port}/v1",
        "model": "bench",
        "concurrency": IN_FLIGHT,
    }
    return json.dumps(
        {
            "sources": [{"use": "sessions", "path": str(log)}],
            "split": {"heldout": 1},
            "evaluate": {"targets": {"bench": target}, "graders": [{"use": "similarity"}]},
        }
    )


async def main() -> int:
    parser = argument_parser(__doc__, runs=3)
    parser.add_argument("--cases", type=int, default=10_000, help="of about 2 kB each")
    args = parser.parse_args()
    command = [args.emend, "eval", "pipeline.json", "--target", "bench"]
    texts = Texts()
    server = Server(texts)
    loop = asyncio.get_running_loop()
    listener = await loop.create_server(lambda: Connection(server), "127.0.0.1", 0, backlog=256)

    async def measure(meter: Callable[[Command, Path], float], log: Path) -> float:
        """Starts in an empty folder, so that no stored reply is reused."""
        with empty_folder(args.scratch) as folder:
            port = listener.sockets[0].getsockname()[1]
            (folder / "pipeline.json").write_text(pipeline(log, port))
            return await asyncio.to_thread(meter, command, folder)

    with empty_folder(args.scratch) as data, closing(listener):
        log = data / "sessions.jsonl"
        write_log(log, args.cases, texts)
        peak = await measure(peak_megabytes, log)
        elapsed = statistics.median([await measure(seconds, log) for _ in range(args.runs)])

    ideal = args.cases * DELAY_SECONDS / IN_FLIGHT
    ratio = elapsed / ideal
    calls = server.answered / (args.runs + 1)
    print(machine())
    print(f"{args.cases} cases, {IN_FLIGHT} in flight, median of {args.runs}\n")
    print(
        f"time: {elapsed:.2f} s, {ratio:.3f}x the ideal {ideal:.2f} s"
        f" (within {RATIO_TARGET}x: {verdict(ratio <= RATIO_TARGET)})"
    )
    small = verdict(peak < MEMORY_TARGET_MB)
    print(f"peak memory: {peak:.0f} MB (under {MEMORY_TARGET_MB} MB: {small})")
    print(
        f"server: {calls:g} calls a run, at most {server.most_in_flight} at once,"
        f" held {1000 * server.held_seconds / server.answered:.1f} ms on average"
    )
    return 0 if calls == args.cases and server.most_in_flight <= IN_FLIGHT else 1


if __name__ == "__main__":
    sys.exit(asyncio.run(main()))
