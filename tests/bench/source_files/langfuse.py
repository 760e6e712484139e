"""Observations and scores, one a line, as Langfuse's API gives them."""

import json
from typing import BinaryIO

from source_files.traced import RATINGS, TracedCall, write_calls

OPTIONS: dict[str, object] = {"ratings": RATINGS}
IS_ARRAY: bool = False


def records(call: TracedCall) -> list[dict[str, object]]:
    observation = f"{call.number:016x}"
    place = {"traceId": f"{call.number:032x}", "projectId": "bench", "environment": "default"}
    rows: list[dict[str, object]] = [
        {
            "id": observation,
            **place,
            "sessionId": call.session,
            "userId": call.user,
            "type": "GENERATION",
            "name": "chat",
            "level": "DEFAULT",
            "model": "small",
            "modelParameters": {"temperature": 0.7, "max_tokens": 2048},
            "usageDetails": {"input": 900, "output": 300, "total": 1200},
            "startTime": call.time,
            "endTime": call.time,
            "input": json.dumps(call.messages),
            "output": json.dumps({"role": "assistant", "content": call.reply}),
        }
    ]
    if call.thumb is not None:
        kind = {"name": "thumbs", "dataType": "BOOLEAN", "source": "API"}
        rows.append({"id": f"s{observation}", **place, **kind, "value": call.thumb})
    return rows


def write(file: BinaryIO, megabytes: float) -> None:
    write_calls(file, megabytes, records)
