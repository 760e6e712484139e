"""`dedupe` keeps one of each group of equal or nearly equal examples, and merges nothing else."""

import json
from collections import Counter

import pytest

import overlapping
from harness import BAD_USAGE, jsonl
from overlapping import Prose, asked, talk
from records import (
    DOWN,
    EXAMPLES,
    IMAGE,
    UP,
    call,
    calling,
    chat,
    edit,
    example,
    part,
    result,
    says,
    session,
    text,
    tool,
    turn,
    user,
)

DEDUPE = [{"use": "dedupe"}]
PROSE = Prose(1)
PROMPT, REPLY, OTHER_REPLY, DOCUMENT = (PROSE.words(count) for count in (40, 200, 200, 2000))
NEAR_REPLY = PROSE.changed(REPLY, 100)
CHINESE = "".join(chr(PROSE.randint(0x5000, 0x5FFF)) for _ in range(300))
THAI = "".join(chr(PROSE.randint(0xE01, 0xE2E)) for _ in range(900))
CYRILLIC = REPLY.translate(str.maketrans(overlapping.LETTERS, "етаоиншрдлцумвфгыпбя"))
ASKING = "How do I reset my password?"
TELLING = "Open the settings and follow the link that we send"


def kept(emend, log, curate=DEDUPE, **pipeline):
    return overlapping.kept(emend, log, curate, **pipeline)


def pair(id, chosen, rejected):
    return asked(id, PROMPT, rejected, edit(chosen))


def shingles(words):
    return {tuple(words[i : i + 5]) for i in range(len(words) - 4)}


def jaccard(a, b):
    a, b = shingles(a), shingles(b)
    return len(a & b) / len(a | b)


@pytest.mark.parametrize(
    ("first", "second", "reason"),
    [
        (("Hi", "Hello"), ("Hi", "Hello"), "duplicate"),
        (("Hi", "Hello"), ([part("Hi")], "Hello"), "duplicate"),
        (("Hi there", "Hello!"), ("hi,  THERE.\n", "“hello”"), "near_duplicate"),
        (("Größe?", "Привет"), ("GRÖßE", "ПРИВЕТ!"), "near_duplicate"),
        (("你好吗？", "很好。"), ("你好吗", "很好！"), "near_duplicate"),
        ((PROMPT, REPLY), (PROMPT, NEAR_REPLY), "near_duplicate"),
        ((PROMPT, REPLY), (PROSE.changed(PROMPT, 9, 20, 30), REPLY), "near_duplicate"),
        ((PROMPT, REPLY), (PROMPT, REPLY + " Call us on line 7."), "near_duplicate"),
        ((REPLY, "OK"), (NEAR_REPLY, "OK"), "near_duplicate"),
        (
            (DOCUMENT, PROMPT),
            (PROSE.changed(DOCUMENT, *range(0, 2000, 99)), PROMPT),
            "near_duplicate",
        ),
        ((ASKING, "In Settings."), (ASKING + " Thanks!", "In Settings."), "near_duplicate"),
        (("How?", TELLING), ("How?", TELLING + " today"), "near_duplicate"),
        (("请总结", CHINESE), ("请总结", CHINESE[:99] + "变化" + CHINESE[102:]), "near_duplicate"),
        (("สรุป", THAI), ("สรุป", THAI[:400] + THAI[403:]), "near_duplicate"),
        ((PROMPT, CYRILLIC), (PROMPT, PROSE.changed(CYRILLIC, 50)), "near_duplicate"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_one_of_two_alike_examples_is_dropped(emend, first, second, reason):
    export = emend.export([asked("a", *first), asked("b", *second)], curate=DEDUPE)

    assert len(export.rows) == 1
    assert export.report["leftOut"] == {reason: 1}


def in_template(*slots):
    return [(f"{PROMPT} {slot} {PROMPT}", REPLY) for slot in slots]


UNLIKE = {
    "sums": [("What is 12+13?", "See below."), ("What is 12+14?", "See below.")],
    "signs alone": [("Q", reply) for reply in ("?", "!", "👍", "👎", ":)", ":(", "C", "C#", "C++")],
    "numbers in a template": in_template("order 1042", "order 1043", "order", "order 1042 7"),
    "numbers among other changes": in_template("red 12 13", "blue 13 12", "green 14 15 16"),
    "decimals": in_template("3.5", "3,5", "35", "3 5", "-3.5", "$3.5", "€3.5"),
    "operators": in_template("a+b", "a-b", "a*b", "a=b", "a!=b", "a<b"),
    "brackets": in_template("(a+b)*c", "a+(b*c)"),
    "codes": in_template("flight BA117", "flight BA118"),
    "other digits": in_template("١٢", "١٣", "१२", "१३", "１２", "１３", "十二", "十三"),
    "answers to one prompt": [(DOCUMENT, REPLY), (DOCUMENT, OTHER_REPLY)],
    "short answers to one prompt": [
        (DOCUMENT, f"Having read it all, I would say that the answer is {word}")
        for word in ("yes", "no")
    ],
    "questions on one document": [
        (f"{DOCUMENT} {PROSE.words(8)}", f"{PROMPT} {PROSE.words(20)}") for _ in range(9)
    ],
    "items in a template, even those with a rare label": [
        (f"{REPLY} {PROSE.words(6)}", "fruit" if n < 2 else "tool") for n in range(30)
    ],
    "items whose short replies differ": [
        (f"{REPLY} apple", TELLING),
        (f"{REPLY} pear", TELLING + " not"),
    ],
    "short questions with a stock reply": [
        (f"Where is my {thing}?", TELLING) for thing in ("order", "refund")
    ],
    "prompts with a stock reply": [(PROSE.words(60), PROMPT) for _ in range(9)],
    "images": [([part(PROMPT), image], REPLY) for image in (IMAGE, {**IMAGE, "image_url": "b"})],
    "tool calls": [(PROMPT, calling(call(json.dumps({"city": city})))) for city in "AB"],
    "reasoning": [(PROMPT, {"content": REPLY, "reasoning": why}) for why in ("So.", "Thus.")],
    "padding": [(PROSE.words(9), "lorem ipsum " * 200) for _ in range(9)],
}


@pytest.mark.parametrize("name", UNLIKE)
def test_examples_that_differ_in_substance_all_stay(emend, name):
    log = [asked(f"s{n}", *exchange) for n, exchange in enumerate(UNLIKE[name])]

    assert len(kept(emend, log)) == len(log)


def test_instructions_never_make_examples_alike_but_can_tell_them_apart(emend):
    shared = {"system": DOCUMENT, "tools": [tool(PROSE.word()) for _ in range(200)]}
    log = [asked(f"s{n}", PROSE.words(30), PROMPT, **shared) for n in range(20)]
    log += [asked(f"t{n}", PROMPT, REPLY, system=PROSE.words(300)) for n in range(2)]
    log += [asked(f"u{n}", "Go", "Done", tools=[tool(name)]) for n, name in enumerate("ab")]
    log += [asked("v0", PROMPT, OTHER_REPLY, system="Be brief."), asked("v1", PROMPT, OTHER_REPLY)]

    assert Counter(id[0] for id in kept(emend, log)) == {"s": 20, "t": 2, "u": 2, "v": 1}


def test_turns_of_one_conversation_stay_and_a_copy_of_it_goes(emend):
    turns = [turn(DOCUMENT, REPLY, UP), *[turn("Go on", PROMPT, UP)] * 100]

    remaining = kept(emend, [session(*turns, id="a"), session(*turns, id="b")])

    assert sorted(int(id[2:] or 1) for id in remaining) == list(range(1, 102))


def test_the_same_last_exchange_after_other_histories_stays(emend):
    log = [
        talk(f"s{n}", PROSE.words(9), PROSE.words(30), "yes", "You're welcome") for n in range(9)
    ]

    assert len(kept(emend, log)) == 9


def test_branches_of_a_session_are_compared_by_their_own_histories(emend):
    turns = [turn("Hi", "Hello", id="top")]
    for branch, opening in (("a", "tea"), ("b", "coffee"), ("c", "tea")):
        turns.append(turn(opening, "Good", id=f"{branch}0", parent="top"))
    for depth in range(1, 40):
        turns += [turn("Go", "On", UP, id=f"{b}{depth}", parent=f"{b}{depth - 1}") for b in "abc"]

    branches = Counter(id[2] for id in kept(emend, [session(*turns)]))

    assert (branches["a"] + branches["c"], branches["b"]) == (39, 39)


def test_ids_of_tool_calls_do_not_count_but_results_do(emend):
    def agent(id, found):
        return session(turn("Q", "A", UP, steps=[calling(call(id=id)), result(found, id)]), id=id)

    remaining = kept(emend, [agent("a", "rain"), agent("b", "rain"), agent("c", "sun")])

    assert remaining in (["a", "c"], ["b", "c"])


@pytest.mark.parametrize(
    ("second", "count"),
    [
        (pair("b", REPLY, OTHER_REPLY), 1),
        (pair("b", NEAR_REPLY, PROSE.changed(OTHER_REPLY, 7)), 1),
        (pair("b", REPLY, PROSE.words(200)), 2),
        (pair("b", OTHER_REPLY, REPLY), 2),
    ],
    ids=["equal", "near", "another rejected", "reversed"],
)
def test_both_replies_of_a_pair_count(emend, second, count):
    assert len(kept(emend, [pair("a", REPLY, OTHER_REPLY), second], set="preference")) == count


def test_pairs_that_teach_different_small_edits_all_stay(emend):
    flaws = [NEAR_REPLY, PROSE.changed(REPLY, 10), PROSE.changed(REPLY, 20, 30), REPLY.upper()]
    log = [pair(f"s{n}", REPLY, flawed) for n, flawed in enumerate(flaws)]
    log += [pair(f"r{n}", flawed, REPLY) for n, flawed in enumerate(flaws)]

    assert len(kept(emend, log, set="preference")) == 8


def test_a_copy_is_found_among_many_pairs_with_one_chosen_reply(emend):
    rivals = [PROSE.words(100) for _ in range(40)]
    log = [pair(f"s{n}", REPLY, rival) for n, rival in enumerate(rivals)]
    log += [pair(f"t{n}", NEAR_REPLY, rival) for n, rival in enumerate(rivals)]

    assert sorted(int(id[1:]) for id in kept(emend, log, set="preference")) == list(range(40))


def test_spacing_case_and_punctuation_are_passed_over_at_any_place_in_a_text(emend):
    prose = Prose(5)
    gaps = [" ", " ", " ", ", ", ". ", ",", "\n", " " * 70, '" ', "\u00a0", "\u2028", "\x01", "？"]
    log = []
    for n in range(300):
        sizes = prose.choices(range(1, 20), k=prose.randint(1, 30))
        words = ["".join(prose.choices("abnuz" * 9 + "éя", k=size)) for size in sizes]
        for copy in "ab":
            spelled = (prose.choice([word, word.upper()]) + prose.choice(gaps) for word in words)
            log.append(asked(f"{n}{copy}", f"Q {n}", "".join(spelled).removesuffix(" ")))
        words[-1] = words[-1][:-1] + "q"
        log.append(asked(f"{n}c", f"Q {n}", " ".join(words)))

    remaining = kept(emend, log, [{"use": "dedupe", "threshold": 1}])

    assert Counter(int(id[:-1]) for id in remaining) == dict.fromkeys(range(300), 2)


def test_each_set_is_judged_by_itself(emend):
    log = [pair("a", REPLY, "bad"), pair("b", REPLY, "worse")]
    log += [asked(id, PROMPT, REPLY, DOWN) for id in "cd"]

    sizes = [len(kept(emend, log, set=name)) for name in ("conversation", "preference", "eval")]
    kto = emend.export(log, "kto_unpaired", options={"negative": True}, curate=DEDUPE)

    assert sizes == [1, 2, 1]
    assert [row["label"] for row in kto.rows] == [True, False, False]


def test_ready_made_examples_of_every_input_type(emend):
    inputs = [
        chat(user("Q")),
        {"type": "instruction", "instruction": "Q", "context": "one"},
        {"type": "instruction", "instruction": "Q", "context": "two"},
        {"type": "prompt", "prompt": "Q", "system": "one"},
        {"type": "prompt", "prompt": "Q", "system": "two"},
        text("Q"),
        {"type": "json", "value": {"q": 'say "1"\\'}},
        {"type": "json", "value": {"q": 'say "2"\\'}},
    ]
    kinds = [{"input": input} for input in inputs]
    kinds += [{"rubric": "Be kind."}, {"expectedOutput": None}, {"rejectedOutput": says("worse")}]
    kinds += [{"expectedOutput": {"type": "json", "value": value}} for value in (None, 1, [1])]
    log = [example(f"{n}-{copy}", **kind) for n, kind in enumerate(kinds) for copy in "ab"]

    remaining = kept(emend, log, source=EXAMPLES)

    assert [int(id[:-2]) for id in remaining] == list(range(len(kinds)))


def test_a_ready_made_pair_stands_for_its_chosen_reply_but_not_the_reverse(emend):
    singles = [example(f"single{n}", rejectedOutput=None) for n in range(9)]
    corrected = example("corrected", rejectedOutput=None, metadata={"target": "preferred"})

    assert kept(emend, [*singles, example("pair")], source=EXAMPLES) == ["pair"]
    assert kept(emend, [corrected, example("pair")], source=EXAMPLES) == ["corrected", "pair"]


@pytest.mark.parametrize("correction", [REPLY, NEAR_REPLY], ids=["equal", "near"])
@pytest.mark.parametrize("place", [0, 10, 20])
def test_the_corrected_example_is_the_one_kept(emend, correction, place):
    log = [asked(f"s{n}", PROMPT, REPLY) for n in range(20)]
    log.insert(place, pair("corrected", correction, "wrong"))

    assert kept(emend, log) == ["corrected"]


@pytest.mark.parametrize("places", [range(240), range(40), range(40, 240)], ids=str)
def test_planted_pairs_are_found_wherever_they_differ(emend, places):
    prose = Prose(2)
    log = []
    for n in range(200):
        first = prose.words(240).split()
        second = changed = first
        while jaccard(first, changed) >= 0.89:
            second = changed
            changed = prose.changed(" ".join(second), prose.choice(places)).split()
        for copy, words in (("a", first), ("b", second)):
            log.append(asked(f"{n}{copy}", " ".join(words[:40]), " ".join(words[40:])))

    survivors = Counter(id[:-1] for id in kept(emend, log))

    assert len(survivors) == 200
    assert sum(count == 1 for count in survivors.values()) >= 196


@pytest.mark.parametrize("length", [10, 30, 200])
def test_planted_pairs_with_one_short_reply_are_found(emend, length):
    prose = Prose(6)
    prompts = [prose.words(length + length // 10) for _ in range(200)]
    log = [asked(f"{n}a", prompt, "OK") for n, prompt in enumerate(prompts)]
    log += [asked(f"{n}b", " ".join(p.split()[:length]), "OK") for n, p in enumerate(prompts)]

    survivors = Counter(id[:-1] for id in kept(emend, log))

    assert len(survivors) == 200
    assert sum(count == 1 for count in survivors.values()) >= 194


def test_words_that_all_have_digits_are_still_words(emend):
    words = [f"w{n}" for n in range(200)]
    log = [asked("a", "Q", " ".join(words)), asked("b", "Q", " ".join(["w999", *words[1:]]))]

    assert len(kept(emend, log)) == 1


def test_no_chain_of_small_steps_joins_unlike_examples(emend):
    words = Prose(3).words(700).split()
    steps = {f"s{n}": words[5 * n : 5 * n + 200] for n in range(100)}

    remaining = kept(emend, [asked(id, "Q", " ".join(step)) for id, step in steps.items()])

    assert len(remaining) < 40
    for step in steps.values():
        assert max(jaccard(step, steps[id]) for id in remaining) >= 0.7


def test_any_order_and_thread_count_keeps_the_same_ids(emend):
    prose = Prose(4)
    replies = [prose.words(100) for _ in range(40)]
    log = []
    for n in range(2000):
        reply = prose.changed(prose.choice(replies), *prose.sample(range(100), n % 4))
        log.append(asked(f"s{n}", PROMPT, reply, edit(reply) if n % 50 == 0 else UP))
    outcomes = []
    for threads in (1, 2, 7):
        prose.shuffle(log)
        outcomes.append(sorted(kept(emend, log, threads=threads)))

    assert 40 <= len(outcomes[0]) < 1000
    assert outcomes[0] == outcomes[1] == outcomes[2]


def test_a_copy_is_found_among_many_examples_of_one_template(emend):
    log = [asked(f"s{n}", f"{PROMPT} {n}", REPLY) for n in range(2000)]
    log += [asked(f"t{n}", f"{PROMPT} {n}", NEAR_REPLY) for n in range(0, 2000, 100)]

    assert sorted(int(id[1:]) for id in kept(emend, log)) == list(range(2000))


def test_a_held_out_case_stays_and_its_twins_leave_training(emend):
    log = [pair(f"s{n}", REPLY, "bad") for n in range(20)] + [pair("case", NEAR_REPLY, "bad")]
    split = {"train": 0.5, "test": 0.5, "hold": ["case"]}

    for name in ("conversation", "preference", "eval"):
        assert kept(emend, log, set=name, split=split) == ["case"]


def test_a_held_out_twin_that_is_no_case_does_not_displace_a_correction(emend):
    log = [asked("held", PROMPT, REPLY), pair("corrected", REPLY, "bad")]

    assert kept(emend, log, split={"train": 1, "hold": ["held"]}) == ["corrected"]


def test_each_side_keeps_its_share_of_examples_that_are_no_cases(emend):
    log = [asked(f"s{n}", f"Q {n % 200}", "A") for n in range(2000)]

    held = kept(emend, log, side="heldout", split={"train": 0.75, "heldout": 0.25})

    assert 30 < len(held) < 70


@pytest.mark.parametrize(
    ("options", "count"),
    [({"exact": True}, 4), ({"threshold": 1}, 3), ({}, 2), ({"threshold": 0.5}, 1)],
    ids=str,
)
def test_options(emend, options, count):
    replies = [REPLY, REPLY, REPLY.upper(), NEAR_REPLY, PROSE.changed(REPLY, *range(50))]
    log = [asked(f"s{n}", "Q", reply) for n, reply in enumerate(replies)]

    assert len(kept(emend, log, [{"use": "dedupe", **options}])) == count


def test_a_threshold_that_would_merge_unlike_examples_is_refused(emend):
    curate = [{"use": "dedupe", "threshold": 0.2}]

    assert "/curate/0/threshold" in emend.error([], curate=curate, status=BAD_USAGE)


def test_explain_names_the_example_that_was_kept(emend):
    log = [pair('k"é', REPLY, "bad"), asked("a", PROMPT, REPLY), asked("b", PROMPT, REPLY.upper())]
    emend.pipeline([*log, asked("c", PROMPT, REPLY.upper())], curate=DEDUPE)

    def explained(id):
        return emend.run("explain", "pipeline.json", id).stdout

    assert 'equal to an example that is kept: chat:k"é:1' in explained("chat:a:1")
    for id in ("chat:b:1", "chat:c:1"):
        assert 'nearly equal to an example that is kept: chat:k"é:1 (100% alike)' in explained(id)


def test_a_replaced_copy_of_a_session_displaces_nothing(emend):
    log = [pair("a", REPLY, "bad"), asked("b", PROMPT, REPLY), asked("a", PROMPT, OTHER_REPLY)]

    assert kept(emend, log) == ["b", "a"]


def test_standard_input_is_read_once_for_both_passes(emend):
    log = jsonl(asked(f"s{n}", f"Q {n % 7}", REPLY) for n in range(700))

    assert len(kept(emend, None, source={"path": "-"}, stdin=log)) == 7
