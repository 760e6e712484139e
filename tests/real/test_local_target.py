from harness import BAD_DATA
from runs import LOG, QUICK

SPLIT = {"train": 0.6, "heldout": 0.4}
RULE = {"graders": [{"use": "exact_match"}], "accept": {"improve": ["exact_match"]}}


def local(python, **options):
    return {"use": "local", "python": str(python), "maxTokens": 24, **options}


def evaluate(emend, target, **options):
    return emend.report("eval", "pipeline.json", "--target", target, **options)


def test_a_run_s_adapter_beats_its_base_on_held_out_sessions(emend, model, python):
    train = {"use": "trl", "model": str(model), "python": str(python), "maxSteps": 80, **QUICK}
    targets = {"base": local(python, model=str(model)), "tuned": local(python, run="latest")}
    emend.pipeline(LOG, split=SPLIT, train=train, evaluate={"targets": targets, **RULE})

    base = evaluate(emend, "base")
    emend.run("train", "pipeline.json")
    tuned = evaluate(emend, "tuned")

    assert (base["scores"], tuned["scores"]) == ({"exact_match": 0}, {"exact_match": 1})
    assert base["cutOff"] > tuned["cutOff"] == 0
    assert tuned["tokens"]["input"] == base["tokens"]["input"]
    assert tuned["tokens"]["output"] == tuned["cases"] * (len("It ships on Friday.") + 1)
    assert emend.report("compare", "pipeline.json", "base", "tuned")["accepted"]


def test_a_prompt_that_does_not_fit_is_an_error_and_no_score(emend, model, python):
    targets = {"wordy": local(python, model=str(model), system="x" * 2048)}
    emend.pipeline(LOG, split=SPLIT, evaluate={"targets": targets, **RULE})

    report = evaluate(emend, "wordy", status=BAD_DATA)

    assert report["errors"] == report["cases"] > 0
    assert report["scores"].get("exact_match") is None


def test_a_model_that_cannot_be_loaded_is_named(emend, python):
    targets = {"absent": local(python, model="no/such-model")}
    emend.pipeline(LOG, split=SPLIT, evaluate={"targets": targets, **RULE})

    done = emend.run("eval", "pipeline.json", "--target", "absent", status=BAD_DATA)

    assert "cannot load no/such-model" in done.stderr
