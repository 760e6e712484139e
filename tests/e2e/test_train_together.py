"""What only the `together` trainer does: its fields, its upload and its download."""

import gzip
import hashlib
import io
import re
import tarfile

import pytest

from harness import BAD_USAGE, parse_rows, zstd
from hosted import Reply, Together, failure
from hosted.training import ALL_TRAIN, corrected
from records import UP, approved, assistant, session, turn, user

pytest_plugins = ["hosted.fixtures"]
pytestmark = pytest.mark.parametrize("service", [Together], indirect=True)

WEIGHTS = {"adapter_config.json": b"{}", "adapter_model.safetensors": bytes(range(256)) * 300}


def tar(files):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for name, data in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
    return packed.getvalue()


def test_options_become_the_services_fields(hosted, service):
    options = {"epochs": 3, "batchSize": 16, "learningRate": 2e-5, "seed": 11, "beta": 0.2}
    hosted.pipeline(method="dpo", loraRank=32, loraAlpha=48, suffix="support", **options)

    run = hosted.train()

    (order,) = service.orders
    expected = {
        "n_epochs": 3,
        "batch_size": 16,
        "learning_rate": 2e-5,
        "random_seed": 11,
        "training_method": {"method": "dpo", "dpo_beta": 0.2},
        "training_type": {"type": "Lora", "lora_r": 32, "lora_alpha": 48},
    }
    assert {key: order.get(key) for key in expected} == expected
    assert order["suffix"].startswith("support")
    assert run.id in order["suffix"]
    assert order["n_evals"] > 0, "the validation file is ignored otherwise"


def test_full_tuning_is_asked_for_by_name(hosted, service):
    hosted.pipeline(tuning="full")

    hosted.train()

    assert service.orders[0]["training_type"] == {"type": "Full"}


def test_every_message_has_a_weight_and_only_the_target_counts(hosted, service):
    hosted.pipeline([{**corrected(1)[0], "system": "Be brief."}], split=ALL_TRAIN)

    hosted.train()

    (row,) = parse_rows(service.uploaded("training_file"))
    assert [message["weight"] for message in row["messages"]] == [0, 0, 0, 0, 1]


@pytest.mark.parametrize(
    "context",
    [[assistant("Hello.")], [user("Hi."), assistant("One."), assistant("Two.")]],
    ids=["assistant-first", "assistant-twice"],
)
def test_roles_that_do_not_alternate_are_left_out(hosted, service, context):
    odd = session(turn("Q", "A", UP, context=context), id="odd")
    hosted.pipeline([odd, *corrected(2)], split=ALL_TRAIN)

    run = hosted.train()

    assert "chat:odd:1" in run.stderr
    assert (len(run.ids()), run.manifest["datasets"]["train"]["refused"]) == (2, 1)


@pytest.mark.parametrize(
    ("train", "said"),
    [
        ({"model": "acme/unknown"}, "cannot be fine-tuned"),
        ({"epochs": 21}, "epochs.* 20"),
        ({"loraRank": 128}, "loraRank.* 64"),
        ({"batchSize": 4}, "batchSize.* 8"),
        ({"method": "dpo", "batchSize": 32}, "batchSize.* 16"),
        ({"learningRate": 0.5}, "learningRate.* 0.01"),
    ],
    ids=str,
)
def test_the_models_limits_are_checked_before_uploading(hosted, service, train, said):
    hosted.pipeline(**train)

    assert re.search(said, hosted.error())
    assert {request.route for request in service.requests} == {"limits"}


def test_a_row_past_the_models_own_length_stops_the_run_before_uploading(hosted, service):
    hosted.pipeline([approved("long", "word " * 15000), *corrected(2)], split=ALL_TRAIN)

    assert "16384" in hosted.error()
    assert service.seen("upload") == []


def test_a_file_is_waited_for_until_it_has_been_checked(hosted, service):
    service.file_course = ["RUNNING", "COMPLETED"]
    hosted.pipeline(split=ALL_TRAIN)

    assert hosted.train().status == "succeeded"
    assert len(service.seen("file")) >= 2


def test_a_file_that_the_service_refuses_fails_the_run_with_its_report(hosted, service):
    service.file_problem = "line 3 has an unknown column"
    hosted.pipeline()

    assert service.file_problem in hosted.error()
    assert (hosted.only_run().status, service.seen("create")) == ("failed", [])


def test_a_file_that_could_not_be_checked_makes_no_job(hosted, service):
    service.file_course = ["FAILED"]
    hosted.pipeline()

    assert "train.jsonl: FAILED" in hosted.error()
    assert service.seen("create") == []


def test_a_file_that_is_already_there_is_not_sent_again(hosted, service):
    hosted.pipeline()
    hosted.train()

    hosted.train()

    first, second = service.orders
    assert first["training_file"] == second["training_file"]
    assert len(service.seen("put")) == 2


@pytest.mark.parametrize("arrived", [False, True], ids=["no-bytes", "never-checked"])
def test_a_duplicate_that_was_left_unfinished_is_finished(hosted, service, arrived):
    data = hosted.freeze().read("train.jsonl")
    service.add_file("train.jsonl", hashlib.sha256(data).hexdigest(), data if arrived else None)

    assert hosted.train("--resume", "latest").status == "succeeded"
    assert service.uploaded("training_file") == data


@pytest.mark.parametrize("suffix", [None, "own"])
def test_the_body_cannot_replace_the_suffix_by_which_a_lost_job_is_found(hosted, service, suffix):
    hosted.pipeline(body={"suffix": suffix})

    assert "/train/body/suffix" in hosted.error(status=BAD_USAGE)
    assert service.requests == []


def test_a_user_error_fails_the_run(hosted, service):
    service.course = ["user_error"]
    hosted.pipeline()

    run = hosted.train(status=1)

    assert run.status == "failed"
    assert service.cause in hosted.listed()[0]["error"]


@pytest.mark.parametrize(("tuning", "type"), [("lora", "adapter"), ("full", "model")])
@pytest.mark.parametrize(
    ("compress", "content_type"),
    [(zstd, "application/octet-stream"), (gzip.compress, "application/x-tar")],
    ids=["zstd", "gzip"],
)
def test_download_unpacks_the_weights(hosted, service, tuning, type, compress, content_type):
    service.archive = Reply(200, compress(tar(WEIGHTS)), {"Content-Type": content_type})
    hosted.pipeline(tuning=tuning, download=True)

    run = hosted.train()

    assert run.report["artifact"]["type"] == type
    assert run.report["artifact"]["uri"].endswith(f"{run.id}/output")
    assert hosted.emend.files(run.folder / "output") == WEIGHTS


def test_a_download_that_is_cut_short_is_repeated(hosted, service):
    whole = zstd(tar(WEIGHTS))
    service.archive = Reply(200, whole)
    service.inject("download", Reply(200, whole[:100], {"Content-Length": len(whole)}))
    hosted.pipeline(download=True)

    run = hosted.train()

    assert hosted.emend.files(run.folder / "output") == WEIGHTS


@pytest.mark.parametrize(
    "outcome", [failure(404), Reply(200, b"not an archive")], ids=["404", "garbled"]
)
def test_a_failed_download_is_resumed_without_a_second_job(hosted, service, outcome):
    service.archive = outcome
    hosted.pipeline(download=True)
    hosted.error()
    service.archive = Reply(200, zstd(tar(WEIGHTS)))

    run = hosted.train("--resume", "latest")

    assert hosted.emend.files(run.folder / "output") == WEIGHTS
    assert len(service.jobs) == 1


def test_an_archive_cannot_write_outside_the_output_folder(hosted, service):
    service.archive = Reply(200, zstd(tar({**WEIGHTS, "../escaped": b"x"})))
    hosted.pipeline(download=True)

    hosted.error()

    assert not (hosted.only_run().folder / "escaped").exists()
