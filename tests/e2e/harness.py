"""Runs the binary named by EMEND in a folder of the test's own."""

import contextlib
import json
import os
import signal
import subprocess
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BINARY = Path(os.environ.get("EMEND", ROOT / "build/bin/emend")).resolve()
CASES = Path(__file__).resolve().parent / "cases"

SFT = "openai_chat_sft"
COMPLETION = "chat_prompt_completion"
ALPACA = "alpaca_instruction"
DPO = "preference_chat_dpo"
EVAL = "evaluation_jsonl"
TRAINING_FORMATS = [SFT, COMPLETION, ALPACA, DPO]
FORMATS = [*TRAINING_FORMATS, EVAL]
SETS = ["conversation", "preference", "eval"]

BAD_DATA = 1
BAD_USAGE = 2


def jsonl(records):
    return "".join(json.dumps(record) + "\n" for record in records).encode()


def parse_rows(data):
    return [json.loads(line) for line in data.decode().split("\n")[:-1]]


def ids(examples):
    return [example["id"] for example in examples]


def zstd(data, *options):
    command = ["zstd", "-q", "-c", *options]
    return subprocess.run(command, input=data, capture_output=True, check=True).stdout


def require_no_sanitizer_report(stderr):
    """A sanitizer exits with 1, as bad data does."""
    assert "Sanitizer" not in stderr, stderr
    assert "runtime error:" not in stderr, stderr


@dataclass
class Export:
    data: bytes
    report: dict

    @property
    def rows(self):
        return parse_rows(self.data)

    @property
    def fingerprint(self):
        return self.report["exports"][0]["fingerprint"]


@dataclass
class Sets:
    conversation: list
    preference: list
    eval: list
    report: dict


class Emend:
    def __init__(self, folder):
        self.folder = folder

    def write(self, name, content):
        """`content` is bytes, text, or a list of records to write one a line."""
        if isinstance(content, list):
            content = jsonl(content)
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)

    def read(self, name):
        return (self.folder / name).read_bytes()

    def rows(self, name):
        return parse_rows(self.read(name))

    def files(self, under="."):
        """The content of every file, by relative path."""
        top = self.folder / under
        paths = (path for path in top.rglob("*") if path.is_file())
        return {str(path.relative_to(top)): path.read_bytes() for path in paths}

    def run(self, *arguments, status=0, stdin=b"", **options):
        done = subprocess.run(
            [BINARY, *map(str, arguments)],
            cwd=self.folder,
            input=stdin,
            capture_output=True,
            timeout=120,
            **options,
        )
        done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
        require_no_sanitizer_report(done.stderr)
        assert done.returncode == status, done.stderr
        return done

    def at_terminal(self, typed, *arguments):
        """The exit status of a command whose standard input is a terminal, and what it logged."""
        keyboard, terminal = os.openpty()
        with open(keyboard, "wb", 0) as keys, open(terminal, "rb") as stdin:
            keys.write(typed)
            done = subprocess.run(
                [BINARY, *arguments],
                cwd=self.folder,
                stdin=stdin,
                capture_output=True,
                timeout=120,
                start_new_session=True,
            )
        return done.returncode, done.stderr.decode()

    @contextlib.contextmanager
    def background(self, *arguments, env=None):
        """A running command in a process group of its own, as a shell would start it."""
        with (self.folder / "background.err").open("w") as stderr:
            process = subprocess.Popen(
                [BINARY, *arguments],
                cwd=self.folder,
                env=env,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=stderr,
                start_new_session=True,
            )
            try:
                yield process
            finally:
                if process.poll() is None:
                    os.killpg(process.pid, signal.SIGKILL)
                process.wait()
        require_no_sanitizer_report(self.background_stderr())

    def background_stderr(self):
        return self.read("background.err").decode()

    def report(self, *arguments, **options):
        return json.loads(self.run(*arguments, "--json", **options).stdout)

    def pipeline(self, log=None, use=SFT, *, source=None, options=None, **sections):
        """Writes `log` to log.jsonl, and a pipeline.json that exports it to out.jsonl.

        `source` and `options` add keys to the source and the export; `sections` replace or add
        whole sections.
        """
        if log is not None:
            self.write("log.jsonl", log)
        pipeline = {
            "sources": [{"use": "sessions", "path": "log.jsonl", **(source or {})}],
            "exports": [{"use": use, "path": "out.jsonl", **(options or {})}],
            **sections,
        }
        self.write("pipeline.json", json.dumps(pipeline))

    def export(self, log=None, use=SFT, *, stdin=b"", threads=2, **pipeline):
        self.pipeline(log, use, **pipeline)
        report = self.report("export", "pipeline.json", "--threads", threads, stdin=stdin)
        return Export(self.read("out.jsonl"), report)

    def error(self, log=None, use=SFT, *, status=BAD_DATA, stdin=b"", threads=2, **pipeline):
        """The standard error of an export that must fail."""
        self.pipeline(log, use, **pipeline)
        arguments = ["export", "pipeline.json", "--threads", threads]
        return self.run(*arguments, status=status, stdin=stdin).stderr

    def sets(self, log, source=None, **policy):
        """Whole examples of each set, under the `feedback` policy with these options."""
        exports = [{"use": EVAL, "path": name, "set": name, "split": "all"} for name in SETS]
        self.pipeline(log, source=source, curate=[{"use": "feedback", **policy}], exports=exports)
        report = self.report("export", "pipeline.json")
        return Sets(*map(self.rows, SETS), report)

    def example(self, session):
        """The last example that a session adds to the conversation set."""
        return self.sets([session]).conversation[-1]
