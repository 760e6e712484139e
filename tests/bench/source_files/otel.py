"""Spans and evaluation events, one request a line, as the Collector's file exporter writes them."""

import json
from typing import BinaryIO

from source_files.traced import RATINGS, TracedCall, write_calls

OPTIONS: dict[str, object] = {"ratings": RATINGS}
IS_ARRAY: bool = False


def attributes(values: dict[str, str | int]) -> list[dict[str, object]]:
    return [
        {"key": key, "value": {"stringValue" if isinstance(value, str) else "intValue": str(value)}}
        for key, value in values.items()
    ]


def as_parts(messages: list[dict[str, str]]) -> str:
    return json.dumps(
        [
            {"role": m["role"], "parts": [{"type": "text", "content": m["content"]}]}
            for m in messages
        ]
    )


def records(call: TracedCall) -> list[dict[str, object]]:
    place = {"traceId": f"{call.number:032x}", "spanId": f"{call.number:016x}"}
    resource = {"attributes": attributes({"service.name": "chat"})}
    chat: dict[str, str | int] = {
        "gen_ai.operation.name": "chat",
        "gen_ai.request.model": "small",
        "gen_ai.response.id": f"response-{call.number}",
        "gen_ai.usage.input_tokens": 900,
        "gen_ai.usage.output_tokens": 300,
        "gen_ai.conversation.id": call.session,
        "user.id": call.user,
        "gen_ai.input.messages": as_parts(call.messages),
        "gen_ai.output.messages": as_parts([{"role": "assistant", "content": call.reply}]),
    }
    span = {
        **place,
        "startTimeUnixNano": f"{call.seconds}000000000",
        "attributes": attributes(chat),
    }
    rows: list[dict[str, object]] = [
        {"resourceSpans": [{"resource": resource, "scopeSpans": [{"spans": [span]}]}]}
    ]
    if call.thumb is not None:
        vote = attributes(
            {"gen_ai.evaluation.name": "thumbs", "gen_ai.evaluation.score.value": call.thumb}
        )
        event = {"eventName": "gen_ai.evaluation.result", **place, "attributes": vote}
        logs = {"resource": resource, "scopeLogs": [{"logRecords": [event]}]}
        rows.append({"resourceLogs": [logs]})
    return rows


def write(file: BinaryIO, megabytes: float) -> None:
    write_calls(file, megabytes, records)
