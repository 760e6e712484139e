"""`decontaminate` drops the training examples that overlap held-out cases, and no others."""

import pytest

import overlapping
from harness import jsonl, parse_rows
from overlapping import Prose, asked, talk
from records import DOWN, EXAMPLES, IMAGE, chat, edit, example, part, says, text, tool, user

DECONTAMINATE = [{"use": "decontaminate"}]
PROSE = Prose(1)
QUESTION, ANSWER, TEMPLATE = (PROSE.words(count) for count in (40, 200, 300))


def case(*texts, id="case", **fields):
    """Inputs and replies by turns. The last reply is a correction."""
    return talk(id, *texts[:-1], "wrong", feedback=edit(texts[-1]), **fields)


def split_of(log):
    return {"train": 1, "hold": [s["id"] for s in log if s["id"].startswith("case")]}


def trained(emend, log, curate=DECONTAMINATE, side="train", **pipeline):
    ids = overlapping.kept(emend, log, curate, side=side, **{"split": split_of(log), **pipeline})
    return [id.partition(":")[0] for id in ids]


def test_an_overlap_is_found_in_any_message(emend):
    other = PROSE.words
    log = [
        asked("question", QUESTION, other(30)),
        asked("respelled", QUESTION.upper().replace(" ", ",\n"), other(30)),
        asked("reworded", PROSE.changed(QUESTION, 10, 30), other(30)),
        asked("quoted", [part(f"{other(900)} {QUESTION} {other(900)}"), IMAGE], other(30)),
        asked("answer", other(30), PROSE.changed(ANSWER, 50, 100, 150)),
        asked("rejected", other(30), ANSWER, edit(other(30))),
        asked("halves", " ".join(ANSWER.split()[:80]), " ".join(ANSWER.split()[120:])),
        talk("history", other(9), other(9), QUESTION, other(30), other(9), other(9)),
        case(QUESTION, ANSWER),
        asked("phrase", " ".join(QUESTION.split()[:15]), " ".join(ANSWER.split()[:40])),
        asked("unrelated", other(30), other(30)),
    ]

    assert trained(emend, log) == ["phrase", "unrelated"]


def test_text_without_spaces(emend):
    question, other = ("".join(chr(PROSE.randint(0x5000, 0x5FFF)) for _ in range(40)) for _ in "ab")
    log = [case(question, "好"), asked("a", f"请问{question[3:]}？", "是"), asked("b", other, "好")]

    assert trained(emend, log) == ["b"]


def test_system_prompts_and_tools_play_no_part(emend):
    shared = {"system": TEMPLATE, "tools": [tool(PROSE.word()) for _ in range(50)]}
    log = [
        case(QUESTION, ANSWER, **shared),
        asked("shared", PROSE.words(9), PROSE.words(9), **shared),
        asked("leak", QUESTION, "A", system="Another prompt."),
    ]

    assert trained(emend, log) == ["shared"]


def test_a_template_that_many_cases_share_plays_no_part(emend):
    items = [PROSE.words(12) for _ in range(13)]
    log = [case(f"{TEMPLATE} {item}", "A", id=f"case{n}") for n, item in enumerate(items[1:])]
    log += [asked("fresh", f"{TEMPLATE} {items[0]}", "A"), asked("leak", items[1], "B")]

    assert trained(emend, log) == ["fresh"]


def test_a_short_question_must_match_as_a_whole(emend):
    log = [
        case("What is 12+13?", "25"),
        case("Define entropy", "Disorder.", id="case2"),
        case("Can you tell me what the capital of France is?", "Paris", id="case3"),
        asked("same", "what is 12 + 13", "It is 25."),
        talk("history", "Hi", "Hello", "What is 12+13?", "25", "Thanks", "Welcome"),
        asked("bare", "Define entropy.", "A measure."),
        asked("number", "What is 12+14?", "25"),
        asked("operator", "What is 12-13?", "25"),
        asked("country", "Can you tell me what the capital of Spain is?", "Madrid"),
    ]

    assert trained(emend, log) == ["number", "operator", "country"]


@pytest.mark.parametrize(
    "phrase", ["thanks", "Thank you so much!", "Can you explain that to me in more detail?"]
)
@pytest.mark.parametrize("history", [(), (QUESTION, "A")], ids=["opening", "follow-up"])
def test_a_stock_phrase_does_not_wipe_out_training(emend, phrase, history):
    reply = "You are welcome. " + TEMPLATE[:200]
    log = [talk(f"s{n}", PROSE.words(9), PROSE.words(9), phrase, reply) for n in range(12)]

    assert len(trained(emend, [*log, case(*history, phrase, reply)])) == 12


def test_a_bare_prompt_that_training_is_full_of_needs_the_same_answer(emend):
    log = [asked(f"s{n}", "Surprise me", f"Fact {n}") for n in range(12)]

    assert trained(emend, [*log, case("Surprise me", "Fact 0")]) == [s["id"] for s in log[1:]]


def test_a_case_that_ends_in_yes_is_known_by_the_question_before(emend):
    log = [
        case(QUESTION, "Shall I?", "yes", "Done."),
        asked("leak", QUESTION, "A"),
        talk("other", PROSE.words(9), "Shall I?", "yes", "Done."),
    ]

    assert trained(emend, log) == ["other"]


def test_one_question_about_another_image_is_no_overlap(emend):
    def about(url):
        return [part("What is this?"), {**IMAGE, "image_url": {"url": url}}]

    log = [
        case(about("a"), "A cat"),
        asked("same", about("a"), "B"),
        asked("other", about("b"), "C"),
    ]

    assert trained(emend, log) == ["other"]


def test_every_training_set_and_side_is_cleaned_and_the_cases_stay(emend):
    log = [case(QUESTION, ANSWER, id=id) for id in ("case1", "case2", *"abcdefgh")]
    log.append(asked("disliked", QUESTION, "bad", DOWN))
    split = {"train": 0.5, "test": 0.5, "hold": ["case1", "case2"]}

    def remaining(name):
        return trained(emend, log, set=name, side="all", split=split)

    assert remaining("conversation") == remaining("preference") == ["case1", "case2"]
    assert len(remaining("eval")) == 10
    options = {"negative": True, "split": "all"}
    kto = emend.export(log, "kto_unpaired", options=options, curate=DECONTAMINATE, split=split)
    assert [row["label"] for row in kto.rows] == [True, False] * 2


def test_ready_made_examples_are_cases_and_training_data(emend):
    log = [
        example("case", input={"type": "instruction", "instruction": "Do", "context": QUESTION}),
        example("case2", input=text("Q"), expectedOutput=text(ANSWER)),
        example("chat", input=chat(user(QUESTION))),
        example("json", input={"type": "json", "value": {"ask": QUESTION}}),
        example("answer", input=text("R"), rejectedOutput=says(ANSWER)),
        example("system", input={"type": "prompt", "prompt": "S", "system": QUESTION}),
    ]

    assert trained(emend, log, source=EXAMPLES) == ["system"]


def test_approved_examples_stand_in_until_a_case_is_held_out(emend):
    twins = [asked("case", QUESTION, "A"), asked("twin", QUESTION, "A")]
    log = [*twins, case(TEMPLATE, ANSWER, id="case2")]

    assert trained(emend, twins) == []
    assert trained(emend, log) == trained(emend, log[::-1]) == ["twin"]
    assert trained(emend, log, [{"use": "feedback", "positive": True}, *DECONTAMINATE]) == []


@pytest.mark.parametrize(("threshold", "remaining"), [(0.25, []), (0.5, ["a"]), (1, ["a", "b"])])
def test_the_threshold_is_a_share_of_the_case(emend, threshold, remaining):
    words = QUESTION.split()
    log = [asked(id, " ".join(words[:size]), "A") for id, size in (("a", 21), ("b", 22), ("c", 40))]
    curate = [{"use": "decontaminate", "threshold": threshold}]

    assert trained(emend, [*log, case(QUESTION, ANSWER)], curate) == remaining


@pytest.mark.parametrize(
    ("sections", "warning"),
    [
        ({}, 'nothing is dropped, as the pipeline has no "split" that holds cases out'),
        ({"split": {"train": 1}}, "nothing is dropped, as no example is held out"),
    ],
)
def test_with_no_cases_it_says_so_once(emend, sections, warning):
    emend.pipeline([case(QUESTION, ANSWER)], curate=DECONTAMINATE, **sections)

    assert emend.run("export", "pipeline.json").stderr.count(f"decontaminate: {warning}") == 1
    assert len(emend.rows("out.jsonl")) == 1


def test_explain_names_the_case(emend):
    log = [case(QUESTION, ANSWER, id=id) for id in ("case2", "case1")]
    log.append(asked("a", " ".join(QUESTION.split()[:31]), "A"))
    emend.pipeline(log, curate=DECONTAMINATE, split=split_of(log))

    explained = emend.run("explain", "pipeline.json", "chat:a:1").stdout

    assert "overlaps a held-out case: chat:case1:1 (75% of its question)" in explained


def leaky_log():
    """Each `leak` overlaps a case, each `clean` has a `copy`, and one case is read twice."""
    prose = Prose(2)
    log = []
    for n in range(200):
        question, clean = prose.words(30), (prose.words(30), prose.words(150))
        log += [
            case(question, prose.words(150), id=f"case{n}"),
            talk(f"leak{n}", prose.changed(question, n % 30), "A", prose.words(9), "B"),
            case(*clean, id=f"clean{n}"),
            asked(f"copy{n}", *clean),
        ]
    prose.shuffle(log)
    return [*log, next(s for s in log if s["id"] == "case0")]


CLEAN = sorted(f"clean{n}" for n in range(200))
BOTH = [{"use": "dedupe"}, *DECONTAMINATE]


@pytest.mark.parametrize(("curate", "threads"), [(BOTH, 1), (BOTH, 7), (BOTH[::-1], 3)])
def test_both_policies_on_standard_input_with_a_repeated_session(emend, curate, threads):
    log = leaky_log()

    remaining = trained(emend, log, curate, threads=threads, source={"path": "-"}, stdin=jsonl(log))

    assert sorted(remaining) == CLEAN


def test_a_frozen_run_has_neither_leaks_nor_copies(emend):
    log = leaky_log()
    train = {"use": "command", "argv": ["true"], "model": "m", "sample": {"limit": 300}}
    emend.pipeline(log, curate=BOTH, split=split_of(log), train=train)

    run = emend.folder / emend.report("train", "pipeline.json", "--dry-run")["dir"]

    frozen = parse_rows((run / "train.jsonl.provenance").read_bytes())
    assert sorted(row["metadata"]["sessionId"] for row in frozen) == CLEAN
