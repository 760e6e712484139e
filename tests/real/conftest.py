"""Real TRL and a real Slurm. `./dev test all` installs what they need."""

import os
import subprocess
from pathlib import Path

import pytest

from harness import BINARY, ROOT, Emend
from runs import train_pipeline
from slurm_cluster import one_node_cluster

CACHE = BINARY.parents[1] / "cache"

os.environ.update(
    XDG_CACHE_HOME=str(CACHE), HF_HUB_OFFLINE="1", CUDA_VISIBLE_DEVICES="", GLOO_SOCKET_IFNAME="lo"
)


@pytest.fixture
def emend(tmp_path):
    return Emend(tmp_path)


@pytest.fixture(scope="session")
def python(tmp_path_factory):
    """The interpreter that emend sets up for itself, as on a user's first run."""
    emend = Emend(tmp_path_factory.mktemp("first-use"))
    train_pipeline(emend, "no/such-model")
    is_first_use = not list(CACHE.glob("emend/*/ready"))

    done = subprocess.run(
        [BINARY, "train", "pipeline.json"], cwd=emend.folder, capture_output=True, text=True
    )

    assert "cannot load no/such-model" in done.stderr, done.stderr
    assert "Setting up a Python environment" in done.stderr or not is_first_use
    newest = max(CACHE.glob("emend/*/ready"), key=lambda ready: ready.stat().st_mtime)
    return Path(newest.parent, "bin/python")


@pytest.fixture(scope="session")
def model(python, tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    subprocess.run([python, ROOT / "tests/training/tiny_model.py", folder], check=True)
    return folder


@pytest.fixture(scope="session")
def slurm():
    if os.geteuid() != 0:
        pytest.skip("the test cluster needs root")
    with one_node_cluster() as cluster:
        yield cluster
