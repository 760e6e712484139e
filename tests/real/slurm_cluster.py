"""A one-node Slurm cluster on loopback, without systemd, cgroups or accounting."""

import os
import socket
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path
from unittest.mock import patch

from runs import wait_until


def free_ports():
    with ExitStack() as stack:
        servers = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(2)]
        return [server.getsockname()[1] for server in servers]


def configuration(folder):
    host = socket.gethostname().partition(".")[0]
    controller_port, node_port = free_ports()
    settings = {
        "ClusterName": "emend",
        "SlurmctldHost": f"{host}(127.0.0.1)",
        "SlurmctldPort": controller_port,
        "SlurmdPort": node_port,
        "CommunicationParameters": "NoCtldInAddrAny,NoInAddrAny",
        "SlurmUser": "root",
        "AuthInfo": f"socket={folder}/munge.socket",
        "ProctrackType": "proctrack/linuxproc",
        "TaskPlugin": "task/none",
        "MpiDefault": "none",
        "SelectType": "select/cons_tres",
        "SelectTypeParameters": "CR_CPU",
        "SchedulerParameters": "batch_sched_delay=0,sched_interval=1",
        "SlurmdParameters": "config_overrides",
        "StateSaveLocation": folder / "state",
        "SlurmdSpoolDir": folder / "spool",
        "SlurmctldPidFile": folder / "controller.pid",
        "SlurmdPidFile": folder / "node.pid",
        "NodeName": f"{host} NodeAddr=127.0.0.1 CPUs=2 State=UNKNOWN",
        "PartitionName": "main Nodes=ALL Default=YES State=UP",
    }
    return "".join(f"{key}={value}\n" for key, value in settings.items())


def slurm_command(*arguments):
    return subprocess.run(arguments, capture_output=True, text=True).stdout.strip()


@contextmanager
def daemon(command, log):
    with subprocess.Popen(command, stdout=log, stderr=log) as process:
        try:
            yield
        finally:
            process.terminate()


@contextmanager
def one_node_cluster():
    """Gives a function that runs one of Slurm's commands against it."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="slurm-")))
        (folder / "state").mkdir()
        (folder / "spool").mkdir()
        (folder / "munge.key").touch(mode=0o600)
        (folder / "munge.key").write_bytes(os.urandom(1024))
        (folder / "slurm.conf").write_text(configuration(folder))
        stack.enter_context(patch.dict(os.environ, SLURM_CONF=str(folder / "slurm.conf")))
        log = stack.enter_context((folder / "log").open("w"))

        munge = [f"--{kind}-file={folder}/munge.{kind}" for kind in ("key", "pid", "log", "seed")]
        munge.append(f"--socket={folder}/munge.socket")
        stack.enter_context(daemon(["/usr/sbin/munged", "--foreground", "--force", *munge], log))
        wait_until((folder / "munge.socket").exists)
        stack.enter_context(daemon(["/usr/sbin/slurmctld", "-D"], log))
        stack.enter_context(daemon(["/usr/sbin/slurmd", "-D"], log))
        wait_until(lambda: slurm_command("sinfo", "--noheader", "--format=%T") == "idle")
        try:
            yield slurm_command
        finally:
            slurm_command("scancel", "--user=root")
            wait_until(lambda: not slurm_command("squeue", "--noheader"))
