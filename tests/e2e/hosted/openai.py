"""An OpenAI-style fine-tuning API, after openai/openai-openapi, and Azure's dialect of it."""

import itertools

from . import rows
from .server import Reply, Service, failure, step
from .shapes import (
    NULL,
    OBJECT,
    either,
    integer,
    number,
    one_of,
    record,
    require,
    satisfying,
    string,
)

AT = 1791994323
PAGE = 3
AUTO = one_of("auto")
TUNING = {
    "n_epochs": either(AUTO, integer(1, 50)),
    "batch_size": either(AUTO, integer(1, 256)),
    "learning_rate_multiplier": either(AUTO, number(1e-300)),
}
SUPERVISED = record(hyperparameters=record(**TUNING))
DPO = record(hyperparameters=record(**TUNING, beta=either(AUTO, number(1e-300, 2))))
JSONL = satisfying(lambda file: type(file) is tuple and file[0].endswith(".jsonl"), "a .jsonl file")
UPLOAD = record({"purpose": one_of("fine-tune"), "file": JSONL})


def metadata(value, place):
    OBJECT(value, place)
    require(len(value) <= 16, f"{place}: over 16 pairs")
    for key, item in value.items():
        string(1, 64)(key, place)
        string(0, 512)(item, f"{place}/{key}")


CREATE = record(
    {"model": string(), "training_file": string()},
    validation_file=either(string(), NULL),
    suffix=either(string(1, 64), NULL),
    seed=either(integer(0, 2**31 - 1), NULL),
    metadata=either(metadata, NULL),
    hyperparameters=record(**TUNING),
    method=either(
        record({"type": one_of("supervised")}, supervised=SUPERVISED),
        record({"type": one_of("dpo")}, dpo=DPO),
    ),
)


def page(items, query):
    """One page of `items`, newest first."""
    record(after=string(), limit=satisfying(str.isdigit, "an integer"))(query, "query")
    items = items[::-1]
    ids = [item["id"] for item in items]
    require(query.get("after") in [None, *ids], "query/after: no such id")
    start = ids.index(query["after"]) + 1 if "after" in query else 0
    end = start + min(PAGE, int(query.get("limit", 20)))
    return Reply(200, {"object": "list", "data": items[start:end], "has_more": end < len(items)})


class OpenAI(Service):
    trainer, key_variable, model = "openai", "OPENAI_API_KEY", "base-mini"
    succeeded, failed = "succeeded", "failed"
    created = 200
    routes = {
        "upload": "POST ~/files",
        "file": "GET ~/files/ID",
        "create": "POST ~/fine_tuning/jobs",
        "list": "GET ~/fine_tuning/jobs",
        "job": "GET ~/fine_tuning/jobs/ID",
        "events": "GET ~/fine_tuning/jobs/ID/events",
        "cancel": "POST ~/fine_tuning/jobs/ID/cancel",
    }

    def __init__(self):
        super().__init__()
        self.numbers = itertools.count(1)
        self.file_course = ["processed"]  # As `course`, from the reply to the upload on.
        self.filters_jobs = True  # Some compatible services ignore `metadata[KEY]`.
        self.losses = []  # One `metrics` event each.

    def output_name(self, job):
        return f"ft:{self.model}:acme:{job['order'].get('suffix', '')}:{job['id']}"

    def add_job(self, order, status="validating_files"):
        id = f"ftjob-{next(self.numbers):04}"
        self.jobs.append({"id": id, "status": status, "order": order, "problem": None})
        return self.jobs[-1]

    def add_other_job(self):
        """A job of the same account that no run made."""
        self.add_job({"model": self.model, "training_file": "file-0"}, "running")

    def on_upload(self, request):
        form = request.form()
        UPLOAD(form, "form")
        id = f"file-{next(self.numbers):04}"
        name, data = form["file"]
        self.files[id] = {"name": name, "data": data, "status": "pending"}
        return Reply(self.created, self.on_file(request, id).body)

    def on_file(self, request, id):
        file = self.file(id)
        if file["status"] in ("pending", "running"):
            file["status"] = step(self.file_course)
        described = {
            "id": id,
            "object": "file",
            "bytes": len(file["data"]),
            "created_at": AT,
            "filename": file["name"],
            "purpose": "fine-tune",
            "status": file["status"],
            "status_details": self.cause if file["status"] == "error" else None,
        }
        return Reply(200, {**described, **self.extra})

    def on_create(self, request):
        order = request.json()
        CREATE(order, "body")
        require(order["model"] == self.model, "no such model")
        method = "dpo" if order.get("method", {}).get("type") == "dpo" else "sft"
        problem = None
        for role, fewest in [("training_file", 10), ("validation_file", 1)]:
            if order.get(role):
                file = self.file(order[role])
                require(file["status"] in ("uploaded", "processed"), f"{role} is {file['status']}")
                found = rows.problem_in(file["data"], method, rows.openai_rules, fewest)
                problem = problem or found
        self.orders.append(order)
        job = self.add_job(order)
        job["problem"] = problem  # A bad file fails the job, not this call.
        return Reply(self.created, self.describe(job))

    def describe(self, job):
        cause = job["problem"] or self.cause
        error = {"code": "training_failed", "message": cause, "param": None}
        has_succeeded = job["status"] == self.succeeded
        return {
            "object": "fine_tuning.job",
            "validation_file": None,
            "metadata": None,
            "seed": 42,
            "hyperparameters": {"n_epochs": "auto"},
            **job["order"],
            "id": job["id"],
            "status": job["status"],
            "organization_id": "org-acme",
            "created_at": AT,
            "finished_at": AT if self.has_ended(job) else None,
            "error": error if job["status"] == self.failed else None,
            "fine_tuned_model": self.output_name(job) if has_succeeded else None,
            "trained_tokens": 5768 if has_succeeded else None,
            "result_files": [],
            **self.extra,
        }

    def on_list(self, request):
        query = dict(request.query)
        wanted = {key[9:-1]: query.pop(key) for key in request.query if key[:9] == "metadata["}
        jobs = [self.describe(job) for job in self.jobs]
        if self.filters_jobs:
            jobs = [job for job in jobs if wanted.items() <= (job["metadata"] or {}).items()]
        return page(jobs, query)

    def on_job(self, request, id):
        job = self.job(id)
        if job["problem"]:
            job["status"] = self.failed
        self.advance(job)
        return Reply(200, self.describe(job))

    def on_events(self, request, id):
        self.job(id)
        notes = ["The job is waiting.", *self.notes]
        events = [
            {"id": f"ftevent-note-{index}", "type": "message", "message": note, "data": None}
            for index, note in enumerate(notes)
        ]
        for index, loss in enumerate(self.losses, 1):
            data = {"step": index, "total_steps": len(self.losses), "train_loss": loss}
            event = {"type": "metrics", "message": f"Step {index}", "data": data}
            events.append({"id": f"ftevent-step-{index}", **event})
        common = {"object": "fine_tuning.job.event", "created_at": AT, "level": "info"}
        return page([{**event, **common, **self.extra} for event in events], request.query)

    def on_cancel(self, request, id):
        job = self.job(id)
        if self.has_ended(job):
            return failure(400, "The job has ended.")
        job["status"] = "cancelled"
        return Reply(200, self.describe(job))


class Azure(OpenAI):
    prefix = "/openai"
    version = "2025-04-01-preview"
    created = 201

    @property
    def options(self):
        return {**super().options, "authHeader": "api-key", "query": {"api-version": self.version}}

    def authorize(self, request):
        require(request.query.pop("api-version", None) == self.version, "no api-version")
        require(request.headers["api-key"] == self.key, "api-key must be the bare key")
        require("Authorization" not in request.headers, "two kinds of credential")
        return None
