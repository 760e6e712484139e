"""The `openai` target against the llama-server that LLAMA_SERVER names."""

import json
import os
import socket
import subprocess
from http.client import HTTPConnection
from pathlib import Path

import pytest

from harness import BAD_DATA, Emend
from runs import LOG, QUICK, train_pipeline, wait_until

if not os.environ.get("LLAMA_SERVER"):
    pytest.skip("LLAMA_SERVER does not name a llama-server", allow_module_level=True)

import gguf
from safetensors.numpy import load_file

KEY = "the-server-s-key"


def write_gguf(folder, path):
    """Knows the tiny Llama alone. llama.cpp's own converter is not in its package."""
    config = json.loads((folder / "config.json").read_text())
    tokenizer = json.loads((folder / "tokenizer.json").read_text())
    heads, layers = config["num_attention_heads"], config["num_hidden_layers"]
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(layers)
    writer.add_head_count(heads)
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])

    markers = {token["content"]: token["id"] for token in tokenizer["added_tokens"]}
    ids = tokenizer["model"]["vocab"] | markers
    tokens = sorted(ids, key=ids.get)
    kinds = gguf.TokenType
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("gpt-2")
    writer.add_token_list(tokens)
    writer.add_token_types([kinds.CONTROL if t in markers else kinds.NORMAL for t in tokens])
    writer.add_token_merges([" ".join(pair) for pair in tokenizer["model"]["merges"]])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_chat_template((folder / "chat_template.jinja").read_text())

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, layers)
    for name, weight in load_file(folder / "model.safetensors").items():
        if "q_proj" in name or "k_proj" in name:
            # llama.cpp rotates neighbouring rows of a head, and transformers its two halves.
            halves = weight.reshape(heads, 2, -1, weight.shape[1])
            weight = halves.swapaxes(1, 2).reshape(weight.shape)
        writer.add_tensor(names.get_name(name, try_suffixes=[".weight"]), weight)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def is_healthy(server, port):
    assert server.poll() is None, "llama-server has ended"
    connection = HTTPConnection("127.0.0.1", port, timeout=10)
    try:
        connection.request("GET", "/health")
        return connection.getresponse().status == 200
    except ConnectionError:
        return False
    finally:
        connection.close()


@pytest.fixture(scope="module")
def tuned(tmp_path_factory, model, python):
    """A tiny model that says "It ships on Friday." to everything."""
    emend = Emend(tmp_path_factory.mktemp("tuned"))
    train_pipeline(emend, model, tuning="full", python=str(python), maxSteps=80, **QUICK)
    return Path(emend.report("train", "pipeline.json")["artifact"]["uri"])


@pytest.fixture(scope="module")
def served(tmp_path_factory, tuned):
    """The options of a target that asks the server."""
    path = tmp_path_factory.mktemp("gguf") / "model.gguf"
    write_gguf(tuned, path)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [os.environ["LLAMA_SERVER"], "-m", path, "--jinja", "--offline", "--threads", "1"]
    command += ["--host", "127.0.0.1", "--port", str(port), "--api-key", KEY]
    with subprocess.Popen(command) as server:
        try:
            wait_until(lambda: is_healthy(server, port))
            url = f"http://127.0.0.1:{port}/v1"
            yield {"use": "openai", "baseUrl": url, "model": "tiny", "apiKeyEnv": "SERVER_KEY"}
        finally:
            server.kill()


def evaluate(emend, target, *arguments, key=KEY, status=0):
    section = {"targets": {"it": {**target, "temperature": 0}}, "graders": [{"use": "exact_match"}]}
    emend.pipeline(LOG, split={"train": 0.7, "heldout": 0.3}, evaluate=section)
    command = ["eval", "pipeline.json", "--target", "it", *arguments]
    return emend.run(*command, status=status, env=os.environ | {"SERVER_KEY": key})


def report(emend, target, **options):
    return json.loads(evaluate(emend, target, "--json", **options).stdout)


def test_the_server_and_the_local_target_agree(emend, served, tuned, python):
    remote = report(emend, served)
    local = report(emend, {"use": "local", "model": str(tuned), "python": str(python)})

    assert (remote["errors"], remote["cutOff"], remote["scores"]) == (0, 0, {"exact_match": 1})
    assert (remote["scores"], remote["tokens"]) == (local["scores"], local["tokens"])
    assert not any(KEY.encode() in content for content in emend.files().values())


def test_replies_that_reach_the_token_limit_are_marked(emend, served):
    short = report(emend, {**served, "maxTokens": 5})

    assert short["cutOff"] == short["cases"] > 0
    assert short["tokens"]["output"] == 5 * short["cases"]


def test_a_prompt_beyond_the_context_is_an_error_and_no_score(emend, served):
    wordy = report(emend, {**served, "system": "x" * 20_000}, status=BAD_DATA)

    assert wordy["errors"] == wordy["cases"] > 0
    assert wordy["scores"].get("exact_match") is None


def test_a_refused_key_is_reported_and_not_shown(emend, served):
    done = evaluate(emend, served, key="an-outdated-key", status=BAD_DATA)

    assert "401" in done.stdout + done.stderr
    assert "an-outdated-key" not in done.stdout + done.stderr
