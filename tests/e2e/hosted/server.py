"""What the mock services share: the HTTP server, its record of requests, and injected faults."""

import contextlib
import json
import re
import threading
import traceback
from collections.abc import Callable
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from .shapes import Invalid, parse, require

DROP = object()  # In place of a reply: close the connection without a word.


@dataclass
class Request:
    method: str
    path: str
    query: dict
    headers: Message
    body: bytes
    route: str = ""

    def json(self):
        require(self.headers.get_content_type() == "application/json", "the body must be JSON")
        return parse(self.body, "the body")

    def form(self):
        """The fields of a multipart body. A file is a pair of its name and its bytes."""
        require(self.headers.get_content_type() == "multipart/form-data", "expected a form")
        *parts, end = (b"\r\n" + self.body).split(f"\r\n--{self.headers.get_boundary()}".encode())
        require(end.startswith(b"--"), "the form is cut short")
        fields = {}
        for part in parts[1:]:
            head, _, content = part.partition(b"\r\n\r\n")
            names = dict(re.findall(r'\b(name|filename)="([^"]*)"', head.decode()))
            is_file = "filename" in names
            fields[names["name"]] = (names["filename"], content) if is_file else content.decode()
        return fields


@dataclass
class Reply:
    status: int = 200
    body: dict | bytes = b""
    headers: dict = field(default_factory=dict)


def failure(status, message="It went wrong.", *, code=None, retry_after=None):
    kind = "server_error" if status >= 500 else "invalid_request_error"
    error = {"message": message, "type": kind, "param": None, "code": code}
    headers = {} if retry_after is None else {"Retry-After": str(retry_after)}
    return Reply(status, {"error": error}, headers)


@dataclass
class Fault:
    route: str | None
    outcome: Reply | Callable | object
    after: bool
    skip: int
    times: float

    def strike(self, request):
        """What to answer instead, or None."""
        if self.route not in (None, request.route) or self.times <= 0:
            return None
        if self.skip:
            self.skip -= 1
            return None
        self.times -= 1
        return self.outcome(request) if callable(self.outcome) else self.outcome


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def serve(self):
        length = int(self.headers.get("Content-Length", 0))
        body = self.rfile.read(length)
        url = urlsplit(self.path)
        request = Request(self.command, url.path, dict(parse_qsl(url.query)), self.headers, body)
        reply = self.server.service.answer(request) if len(body) == length else DROP
        if reply is DROP:
            self.close_connection = True
            return
        is_json = not isinstance(reply.body, bytes)
        data = json.dumps(reply.body).encode() if is_json else reply.body
        # A client repeats a request by itself when a reused connection drops, so connections stay
        # open here as they do at a real service.
        headers = {
            "Content-Type": "application/json" if is_json else "application/octet-stream",
            "Content-Length": len(data),
            **reply.headers,
        }
        self.send_response(reply.status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)
        if int(headers["Content-Length"]) > len(data):
            self.close_connection = True

    do_GET = do_POST = do_PUT = do_DELETE = serve

    def handle(self):
        with contextlib.suppress(ConnectionError):
            super().handle()

    def log_message(self, *arguments):
        pass


class Service:
    """Serves on 127.0.0.1 inside a `with` block.

    A subclass lists `routes` as {name: "METHOD pattern"}, and answers each with its `on_NAME`.
    """

    key = "sk-mock-5f1c9a7e3b2d4086"
    prefix = "/v1"

    def __init__(self):
        self.requests = []
        self.complaints = []  # About each request that broke the service's definition.
        self.faults = []
        self.files = {}
        self.jobs = []
        self.orders = []  # The body of each create call that made a job.
        self.course = [self.succeeded]  # The states that polls find in turn. The last one stays.
        self.notes = []  # Messages that every job's events hold.
        self.cause = "The loss diverged."
        self.extra = {}  # Laid over every job, file and event in a reply.
        self.lock = threading.Lock()

    def __enter__(self):
        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.server.service = self
        self.origin = f"http://127.0.0.1:{self.server.server_port}"
        threading.Thread(target=self.server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.server.shutdown()
        self.server.server_close()

    @property
    def options(self):
        """The keys of a `train` section that lead here."""
        return {"use": self.trainer, "model": self.model, "baseUrl": self.origin + self.prefix}

    def inject(self, route, outcome, *, after=False, skip=0, times=1):
        """Meets requests for `route` (None for any) with `outcome`, once `skip` have passed.

        The outcome is a reply, DROP, or a function of the request that returns one of those, or
        None to answer as usual. With `after`, the request takes effect first.
        """
        self.faults.append(Fault(route, outcome, after, skip, times))

    def seen(self, route):
        return [request for request in self.requests if request.route == route]

    def uploaded(self, role):
        """The bytes that the last job got as its training_file or validation_file."""
        return self.files[self.orders[-1][role]]["data"]

    def answer(self, request):
        with self.lock:
            self.requests.append(request)
            try:
                ids = self.route(request)
                if fault := self.fault(request, after=False):
                    return fault
                serve = getattr(self, f"on_{request.route}")
                reply = self.authorize(request) or serve(request, *ids)
                return self.fault(request, after=True) or reply
            except Invalid as problem:
                self.complaints.append(f"{request.method} {request.path}: {problem}")
                return failure(400, str(problem))
            except Exception:
                self.complaints.append(traceback.format_exc())
                return failure(400, "The mock failed.")

    def route(self, request):
        for name, pattern in self.routes.items():
            pattern = pattern.replace("~", self.prefix).replace("ID", r"([\w-]+)")
            if match := re.fullmatch(pattern, f"{request.method} {request.path}"):
                request.route = name
                return match.groups()
        raise Invalid("no such route")

    def fault(self, request, after):
        outcomes = (fault.strike(request) for fault in self.faults if fault.after == after)
        return next(filter(None, outcomes), None)

    def authorize(self, request):
        """The refusal of a request without the right key, or None."""
        given = request.headers["Authorization"]
        require(given, "no key")
        if given != f"Bearer {self.key}":
            return failure(401, f"Incorrect API key: {given}", code="invalid_api_key")
        return None

    def job(self, id):
        found = [job for job in self.jobs if job["id"] == id]
        require(found, f"no job {id}")
        return found[0]

    def file(self, id):
        require(id in self.files, f"no file {id}")
        return self.files[id]

    def has_ended(self, job):
        return job["status"] in (self.succeeded, self.failed, "cancelled")

    def advance(self, job):
        if not self.has_ended(job):
            job["status"] = step(self.course)


def step(course):
    return course.pop(0) if len(course) > 1 else course[0]
