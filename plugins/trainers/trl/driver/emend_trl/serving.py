"""The commands that serve an artifact."""

import shlex
from pathlib import Path

from .run import Run

VLLM_RANKS = (8, 16, 32, 64, 128, 256)


def how_to_serve(run: Run, base_folder: Path, revision: str | None) -> str:
    vllm: list[object] = ["vllm", "serve"]
    server: list[object] = ["llama-server", "-m", "model.gguf", "--jinja"]
    weights = run.output if run.tuning == "full" else base_folder
    convert: list[list[object]] = [["convert_hf_to_gguf.py", weights, "--outfile", "model.gguf"]]
    if run.tuning == "full":
        vllm += [run.output, "--served-model-name", run.id]
    else:
        rank = run.options["loraRank"]
        vllm += [run.model, *(["--revision", revision] if revision else [])]
        vllm += ["--enable-lora", "--lora-modules", f"{run.id}={run.output}"]
        vllm += ["--max-lora-rank", next((r for r in VLLM_RANKS if r >= rank), rank)]
        convert += [["convert_lora_to_gguf.py", run.output, "--base", weights]]
        convert[-1] += ["--outfile", "lora.gguf"]
        server += ["--lora", "lora.gguf"]
        if "chatTemplate" in run.options:
            vllm += ["--chat-template", run.output / "chat_template.jinja"]
            server += ["--chat-template-file", run.output / "chat_template.jinja"]
    return f"Serve it with vLLM:{_lines(vllm)}\nor with llama.cpp:{_lines(*convert, server)}"


def _lines(*commands: list[object]) -> str:
    return "".join("\n  " + shlex.join(map(str, command)) for command in commands)
