"""Times the workbench on a large log, through its API, as the page calls it."""

import http.client
import json
import random
import statistics
import subprocess
import time
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlsplit

import measuring

CURATIONS: dict[str, list[dict[str, str]]] = {
    "no policy": [],
    "redact and dedupe": [{"use": "redact"}, {"use": "dedupe"}],
}
SEARCHES = ["zebra crossing", "the", "Éé", "s12345", "ing th"]


class Client:
    def __init__(self, line: str) -> None:
        started = json.loads(line)
        self.connection = http.client.HTTPConnection(urlsplit(started["url"]).netloc)
        self.headers = {"Authorization": f"Bearer {started['token']}"}

    def call(self, method: str, path: str, body: object = None) -> Any:
        self.connection.request(method, path, json.dumps(body) if body else None, self.headers)
        response = self.connection.getresponse()
        answer = json.loads(response.read())
        if response.status != 200:
            raise SystemExit(f"{method} {path}: {answer}")
        return answer

    def seconds(self, method: str, path: str, body: object = None) -> float:
        start = time.perf_counter()
        self.call(method, path, body)
        return time.perf_counter() - start


def page_through(client: Client, query: str, pages: int) -> tuple[list[float], list[str]]:
    times: list[float] = []
    ids: list[str] = []
    cursor = ""
    while cursor is not None and len(times) < pages:
        start = time.perf_counter()
        page = client.call("GET", f"/api/examples?view=brief&{query}&cursor={cursor}")
        times.append(time.perf_counter() - start)
        ids += [entry["id"] for entry in page["examples"]]
        cursor = page["cursor"]
    return times, ids


def peak_megabytes(pid: int) -> float:
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    status = dict(line.split(":", 1) for line in lines)
    return int(status["VmHWM"].split()[0]) * 1024 / 1e6


def show(name: str, value: float, limit: float, unit: str) -> None:
    print(f"  {name:<28}{value:8.1f} {unit:<3} under {limit:g}: {measuring.verdict(value < limit)}")


def show_p95(name: str, times: list[float]) -> None:
    show(f"{name}, 95th percentile", 1000 * statistics.quantiles(times, n=20)[-1], 50, "ms")


def use(client: Client, requests: int) -> None:
    dense, _ = page_through(client, "", requests // 2)
    # These rows lie far apart, so each is in a block of its own.
    sparse, ids = page_through(client, "split=heldout&set=preference", requests // 2)
    show_p95("paging", dense + sparse)
    paths = [f"/api/examples/{quote(id)}" for id in random.Random(1).choices(ids, k=requests)]
    show_p95("opening", [client.seconds("GET", path) for path in paths])
    fix = {"expectedOutput": {"type": "text", "text": "A reply of the reviewer's own."}}
    show_p95("saving", [client.seconds("PATCH", path, fix) for path in paths])
    searches = [page_through(client, f"leftOut=all&q={quote(q)}", 1)[0][0] for q in SEARCHES]
    show("slowest search", 1000 * max(searches), 1000, "ms")
    while client.call("GET", "/api/overview")["refreshing"]:
        time.sleep(0.1)


def main() -> None:
    parser = measuring.argument_parser(__doc__, runs=200)
    measuring.add_log_arguments(parser)
    parser.set_defaults(megabytes=1000)
    arguments = parser.parse_args()
    log = measuring.cached_log(measuring.DENSE, arguments.data, arguments.megabytes)
    print(f"{measuring.machine()}; {arguments.megabytes:g} MB")
    for name, curate in CURATIONS.items():
        print(name)
        pipeline = {
            "sources": [{"use": "sessions", "path": str(log)}],
            "curate": curate,
            "split": {"train": 0.9, "heldout": 0.1},
        }
        # Beside the data, and not on the tmpfs, so that a save waits for a disk.
        with measuring.empty_folder(arguments.data) as folder:
            (folder / "pipeline.json").write_text(json.dumps(pipeline))
            measuring.run([arguments.emend, "summary", "pipeline.json"], folder)  # Warms the cache.
            command = [arguments.emend, "review", "pipeline.json", "--json", "--quiet"]
            start = time.perf_counter()
            with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as server:
                try:
                    assert server.stdout is not None
                    client = Client(server.stdout.readline())
                    for path in ("/api/overview", "/api/examples?view=brief"):
                        client.call("GET", path)
                    show("first page", 1000 * (time.perf_counter() - start), 3000, "ms")
                    use(client, arguments.runs)
                    show("peak memory", peak_megabytes(server.pid), 400, "MB")
                finally:
                    server.terminate()


if __name__ == "__main__":
    main()
