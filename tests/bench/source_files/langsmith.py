"""Runs and feedback, one a line, as LangSmith's SDK lists them."""

from typing import BinaryIO

from source_files.traced import RATINGS, TracedCall, write_calls

OPTIONS: dict[str, object] = {"ratings": RATINGS}
IS_ARRAY: bool = False


def records(call: TracedCall) -> list[dict[str, object]]:
    root, child = f"{call.number:031x}0", f"{call.number:031x}1"
    metadata = {"thread_id": call.session, "user_id": call.user, "ls_model_name": "small"}
    run = {
        "trace_id": root,
        "session_id": "project",
        "start_time": call.time,
        "end_time": call.time,
        "status": "success",
        "extra": {"metadata": metadata, "runtime": {"sdk": "langsmith-py", "runtime": "python"}},
    }
    choice = {"finish_reason": "stop", "message": {"role": "assistant", "content": call.reply}}
    rows: list[dict[str, object]] = [
        {
            "id": root,
            "run_type": "chain",
            **run,
            "inputs": {"question": call.messages[-1]["content"]},
            "outputs": {"output": call.reply},
        },
        {
            "id": child,
            "run_type": "llm",
            "parent_run_id": root,
            **run,
            "inputs": {"messages": call.messages, "model": "small"},
            "outputs": {"choices": [choice], "usage": {"total_tokens": 1200}},
        },
    ]
    if call.thumb is not None:
        vote = {"key": "thumbs", "score": call.thumb, "feedback_source": {"type": "api"}}
        rows.append({"id": f"f{root}", "run_id": root, **vote})
    return rows


def write(file: BinaryIO, megabytes: float) -> None:
    write_calls(file, megabytes, records)
