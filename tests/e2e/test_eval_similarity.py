"""The `similarity` grader is sacreBLEU's sentence chrF, over 100."""

import random

import pytest

from evaluating import case

pytest_plugins = ["evaluating"]

SIMILARITY = {"use": "similarity"}
ALPHABETS = {
    "latin": "etaoinshrdluETA.,!'",
    "accents": "aeiouäöüßéñe\u0301",
    "cyrillic": "оеаинтсрвлЖЯ",
    "arabic": "ابتجدرسعلمن\u064e",
    "devanagari": "कखगनमरसािे्",
    "chinese": "模型你好数据的是。",
    "emoji": "👍🎉👩\u200d💻\ufe0f𝒳",
}
# Python splits on all of these but the last two.
SPACES = [" "] * 9 + list(
    "\n\t\r\x0b\x1c\x1f\x85\xa0\u1680\u2003\u2028\u202f\u205f\u3000\u200b\ufeff"
)
EDGES = [("a", "a"), ("a", "b"), ("ab", "abc"), ("abcdefg", "ab"), ("abc", ""), ("abc", " \n")]


def seeded_pairs(alphabet, rng):
    """Expected texts, each with a reply that keeps some of its words."""

    def word():
        return "".join(rng.choices(alphabet, k=rng.randint(1, 7)))

    def spaced(words):
        return "".join(word + rng.choice(SPACES) for word in words)

    for length in [1, 1, 2, 3, 5, 10, 20, 50, 100, 400]:
        words = [word() for _ in range(length)]
        kept = rng.random()
        changed = [old if rng.random() < kept else word() for old in words]
        yield spaced(words), spaced(changed[: rng.randint(1, length)] + words[: rng.randint(0, 2)])


@pytest.mark.parametrize(("reply", "score"), [("right", 1), ("r i g\nh t", 1), ("wax", 0), ("", 0)])
def test_the_ends_of_the_scale(lab, reply, score):
    assert lab.grade(SIMILARITY, reply) == score


def test_scores_agree_with_sacrebleu(lab):
    sacrebleu = pytest.importorskip("sacrebleu")
    rng = random.Random(7)
    alphabets = [*ALPHABETS.values(), "".join(ALPHABETS.values())]
    pairs = EDGES + [pair for alphabet in alphabets for pair in seeded_pairs(alphabet, rng)]
    log = [case(f"Q{n}", expected) for n, (expected, _) in enumerate(pairs)]

    (report,) = lab.rivals(log, graders=[SIMILARITY], accept=None, a=[reply for _, reply in pairs])

    grades = {row["id"]: row["grades"] for row in lab.emend.rows(f"{report['dir']}/results.jsonl")}
    ours = [grades[f"Q{n}"]["similarity"][0]["score"] for n in range(len(pairs))]
    theirs = [sacrebleu.sentence_chrf(reply, [expected]).score / 100 for expected, reply in pairs]
    assert ours == pytest.approx(theirs, abs=1e-9)
    assert len(set(theirs)) > len(pairs) / 2
