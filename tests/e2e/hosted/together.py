"""Together's fine-tuning API, after togethercomputer/openapi and the upload in its Python SDK.

Neither says how a file looks before its bytes arrive. Here it has 0 bytes and stays PENDING.
"""

import hashlib
import itertools

from . import rows
from .server import Reply, Service, failure, step
from .shapes import BOOLEAN, NULL, OBJECT, either, integer, number, one_of, record, require, string

AT = "2026-10-14T16:12:03.512Z"
BATCHES = {"min_batch_size": 8, "max_batch_size": 32, "max_batch_size_dpo": 16}
LIMITS = {
    "max_num_epochs": 20,
    "max_num_evals": 20,
    "min_learning_rate": 1e-8,
    "max_learning_rate": 0.01,
    "supports_vision": False,
    "supports_tools": True,
    "supports_reasoning": False,
    "merge_output_lora": True,
    "max_seq_length_sft": 16384,
    "max_seq_length_dpo": 8192,
    "full_training": BATCHES,
    "lora_training": {**BATCHES, "max_rank": 64, "target_modules": ["q_proj", "v_proj"]},
}
UPLOAD = record(
    {"purpose": one_of("fine-tune"), "file_name": string(), "file_type": one_of("jsonl")},
    checksum=string(64, 64),
)
SFT = record({"method": one_of("sft"), "train_on_inputs": one_of("auto", True, False)})
DPO = record({"method": one_of("dpo")}, dpo_beta=number(), rpo_alpha=number(), simpo_gamma=number())
LORA = record(
    {"type": one_of("Lora"), "lora_r": integer(1, 64), "lora_alpha": integer(1)},
    lora_dropout=number(0, 1),
    lora_trainable_modules=string(),
)
CREATE = record(
    {"model": string(), "training_file": string()},
    validation_file=string(),
    packing=BOOLEAN,
    max_seq_length=integer(1),
    n_epochs=integer(1, 20),
    n_checkpoints=integer(1),
    n_evals=integer(0, 20),
    batch_size=either(one_of("max"), integer(8, 32)),
    learning_rate=number(1e-8, 0.01),
    lr_scheduler=record(
        {"lr_scheduler_type": one_of("linear", "cosine")}, lr_scheduler_args=OBJECT
    ),
    warmup_ratio=number(0, 1),
    max_grad_norm=number(),
    weight_decay=number(),
    random_seed=either(integer(), NULL),
    suffix=string(1, 40),
    training_method=either(SFT, DPO),
    training_type=either(LORA, record({"type": one_of("Full")}), NULL),
)


class Together(Service):
    trainer, key_variable, model = "together", "TOGETHER_API_KEY", "acme/base-8b"
    succeeded, failed = "completed", "error"
    routes = {
        "limits": "GET ~/fine-tunes/models/limits",
        "upload": "POST ~/files",
        "put": "PUT /storage/ID",
        "preprocess": "POST ~/files/ID/preprocess",
        "file": "GET ~/files/ID",
        "delete": "DELETE ~/files/ID",
        "create": "POST ~/fine-tunes",
        "list": "GET ~/fine-tunes",
        "job": "GET ~/fine-tunes/ID",
        "events": "GET ~/fine-tunes/ID/events",
        "metrics": "GET ~/fine-tunes/ID/metrics",
        "cancel": "POST ~/fine-tunes/ID/cancel",
        "download": "GET ~/finetune/download",
    }

    def __init__(self):
        super().__init__()
        self.numbers = itertools.count(1)
        self.file_course = ["COMPLETED"]  # As `course`, for a file that is being checked.
        self.file_problem = None  # Found in every file, whatever it holds.
        self.archive = Reply(404)  # The answer to a download.

    def output_name(self, job):
        return f"acme/base-8b-{job['order'].get('suffix', '')}-{job['id']}"

    def add_job(self, order, status="pending"):
        self.jobs.append({"id": f"ft-{next(self.numbers):04}", "status": status, "order": order})
        return self.jobs[-1]

    def add_other_job(self):
        """A job of the same account that no run made."""
        self.add_job({"model": self.model, "training_file": "file-0", "suffix": "other"}, "running")

    def add_file(self, name, checksum, data=None, status="PENDING"):
        id = f"file-{next(self.numbers):04}"
        self.files[id] = {"name": name, "checksum": checksum, "data": data, "status": status}
        return id

    def authorize(self, request):
        if request.route != "put":
            return super().authorize(request)
        sent = str(request.headers) + str(request.query)
        require(self.key not in sent and "Authorization" not in sent, "storage got the API key")
        return None

    def on_limits(self, request):
        record({"model_name": string()})(request.query, "query")
        if request.query["model_name"] != self.model:
            return Reply(404, {"message": "That model cannot be fine-tuned."})
        return Reply(200, {"model_name": self.model, **LIMITS, **self.extra})

    def on_upload(self, request):
        form = request.form()
        UPLOAD(form, "form")
        for id, file in self.files.items():
            if file["checksum"] == form.get("checksum", ""):
                return Reply(409, {"file_id": id})
        id = self.add_file(form["file_name"], form.get("checksum"))
        location = f"{self.origin}/storage/{id}?signature=a%2Fb%3D{id}"
        return Reply(302, b"", {"Location": location, "X-Together-File-Id": id})

    def on_put(self, request, id):
        file = self.file(id)
        require(request.query == {"signature": f"a/b={id}"}, "the signature does not match")
        require("Content-Length" in request.headers, "storage needs the length")
        checksum = hashlib.sha256(request.body).hexdigest()
        require(file["checksum"] in (None, checksum), "the checksum does not match")
        file["data"] = request.body
        return Reply()

    def on_preprocess(self, request, id):
        file = self.file(id)
        if file["data"] is None:
            return failure(400, "The file has no content.")
        if file["status"] == "PENDING":
            file["status"] = "QUEUED"
        return Reply(200, self.describe_file(id))

    def on_file(self, request, id):
        if id not in self.files:
            return failure(404, "No such file.")
        file = self.files[id]
        if file["status"] in ("QUEUED", "RUNNING"):
            file["status"] = step(self.file_course)
            if file["status"] == "COMPLETED" and self.problem_in(file["data"]):
                file["status"] = "INVALID_FORMAT"
        return Reply(200, self.describe_file(id))

    def on_delete(self, request, id):
        if self.files.pop(id, None) is None:
            return failure(404, "No such file.")
        return Reply(200, {"id": id, "deleted": True})

    def problem_in(self, data):
        return self.file_problem or rows.problem_in(data, rows.method_of(data), rows.together_rules)

    def describe_file(self, id):
        file = self.files[id]
        data = file["data"] or b""
        described = {
            "id": id,
            "object": "file",
            "created_at": 1791994323,
            "filename": file["name"],
            "bytes": len(data),
            "purpose": "fine-tune",
            "FileType": "jsonl",
            "Processed": file["status"] == "COMPLETED",
            "processing_status": file["status"],
        }
        if file["status"] == "COMPLETED":
            described["validation_report"] = {"valid": True, "nlines": len(data.splitlines())}
        if file["status"] == "INVALID_FORMAT":
            report = {"error_type": "INVALID_FORMAT", "error": self.problem_in(data)}
            described["validation_report"] = {"valid": False, **report}
        return {**described, **self.extra}

    def on_create(self, request):
        order = request.json()
        CREATE(order, "body")
        require(order["model"] == self.model, "no such model")
        require(not order.get("n_evals") or "validation_file" in order, "nothing to evaluate on")
        method = order.get("training_method", {"method": "sft"})["method"]
        if method == "dpo":
            either(one_of("max"), integer(8, 16))(order.get("batch_size", "max"), "body/batch_size")
        for role in order.keys() & {"training_file", "validation_file"}:
            file = self.file(order[role])
            require(file["status"] == "COMPLETED", f"{role} is {file['status']}")
            require(rows.method_of(file["data"]) == method, f"{role} is not for {method}")
        self.orders.append(order)
        return Reply(200, self.describe(self.add_job(order)))

    def describe(self, job):
        described = {**job["order"], "id": job["id"], "status": job["status"]}
        if job["status"] == self.succeeded:
            described["model_output_name"] = self.output_name(job)
        return {**described, "created_at": AT, "updated_at": AT, **self.extra}

    def on_list(self, request):
        record()(request.query, "query")
        return Reply(200, {"data": [self.describe(job) for job in self.jobs]})

    def on_job(self, request, id):
        job = self.job(id)
        if job["status"] == "cancel_requested":
            job["status"] = "cancelled"
        self.advance(job)
        described = self.describe(job)
        described.pop("suffix", None)  # Only the list and the replies to POST have it.
        return Reply(200, described)

    def on_events(self, request, id):
        record()(request.query, "query")
        events = [("job_pending", "info", "The job is waiting.")]
        events += [("checkpoint_save", "info", note) for note in self.notes]
        if self.job(id)["status"] in (self.failed, "user_error"):
            events += [("job_error", "error", self.cause), ("refund", "info", "Nothing is due.")]
        if self.job(id)["status"] == self.succeeded:
            events.append(("job_complete", "info", "The job is done."))
        # The SDK's events no longer have a `hash`, so nothing here tells them apart but content.
        common = {"object": "fine-tune-event", "created_at": AT, "total_steps": 40, **self.extra}
        data = [
            {"type": type, "level": level, "message": message, "step": index, **common}
            for index, (type, level, message) in enumerate(events)
        ]
        return Reply(200, {"data": data})

    def on_metrics(self, request, id):
        self.job(id)
        return Reply(200, {"metrics": []})

    def on_cancel(self, request, id):
        job = self.job(id)
        if self.has_ended(job):
            return failure(400, "The job has ended.")
        job["status"] = "cancel_requested"
        return Reply(200, self.describe(job))

    def on_download(self, request):
        job = self.job(request.query.get("ft_id"))
        require(job["status"] == self.succeeded, "the job has no output")
        is_full = job["order"].get("training_type") == {"type": "Full"}
        kinds = one_of("model_output_path") if is_full else one_of("adapter", "merged")
        record({"ft_id": string(), "checkpoint": kinds})(request.query, "query")
        return self.archive
