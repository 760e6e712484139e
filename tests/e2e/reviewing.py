"""Starts `emend review`, and calls its API."""

import http.client
import json
import subprocess
from contextlib import contextmanager
from urllib.parse import quote, urlencode, urlsplit

from harness import BINARY


class Workbench:
    def __init__(self, process):
        self.process = process
        line = process.stdout.readline()
        assert line, process.stderr.read()
        started = json.loads(line)
        self.url, self.token = started["url"], started["token"]
        self.port = urlsplit(self.url).port

    def send(self, method, path, body=None, headers=None):
        """The response, with its bytes in `data`. A header set to None is left out."""
        headers = {"Authorization": f"Bearer {self.token}", **(headers or {})}
        if not isinstance(body, bytes | None):
            body = json.dumps(body).encode()
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)
        try:
            connection.request(method, path, body, {k: v for k, v in headers.items() if v})
            response = connection.getresponse()
            response.data = response.read()
            return response
        finally:
            connection.close()

    def call(self, method, path, body=None, status=200, **options):
        response = self.send(method, path, body, **options)
        assert response.status == status, response.data
        return json.loads(response.data)

    def list(self, status=200, **query):
        return self.call("GET", f"/api/examples?{urlencode(query)}", status=status)

    def ids(self, **query):
        return [entry["id"] for entry in self.list(**query)["examples"]]

    def overview(self, **query):
        return self.call("GET", f"/api/overview?{urlencode(query)}")

    def get(self, id, status=200):
        return self.call("GET", f"/api/examples/{quote(id, safe='')}", status=status)

    def patch(self, id, status=200, **fields):
        return self.call("PATCH", f"/api/examples/{quote(id, safe='')}", fields, status)

    def patch_all(self, query, status=200, **fields):
        return self.call("PATCH", f"/api/examples?{urlencode(query)}", fields, status)

    def add(self, example, status=201):
        return self.call("POST", "/api/examples", example, status)

    def undo(self, change, status=200):
        return self.call("POST", "/api/undo", {"change": change["change"]}, status)

    def row(self, use, id):
        return self.call("GET", f"/api/rows/{use}/{quote(id, safe='')}")


@contextmanager
def reviewing(emend, log=None, *arguments, **pipeline):
    """Serves pipeline.json, which is first written if there is a log. See `Emend.pipeline`."""
    if log is not None:
        emend.pipeline(log, **pipeline)
    command = [BINARY, "review", "pipeline.json", "--port", "0", "--json", *arguments]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=emend.folder, **pipes) as process:
        try:
            yield Workbench(process)
        finally:
            was_running = process.poll() is None
            process.terminate()
            errors = process.communicate(timeout=60)[1]
        assert "Sanitizer" not in errors, errors
        assert "runtime error:" not in errors, errors
        assert not was_running or process.returncode == 0, errors
