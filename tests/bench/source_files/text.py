import random

from make_sessions import make_paragraphs


class Texts:
    """Chat-shaped text with the lengths of the export benchmark's."""

    def __init__(self, seed: int = 1) -> None:
        self.rng = random.Random(seed)
        self._paragraphs = make_paragraphs(self.rng)

    def question(self) -> str:
        return self._text(0.6)

    def answer(self) -> str:
        return self._text(2.2)

    def _text(self, log_mean: float) -> str:
        count = 1 + int(self.rng.lognormvariate(log_mean, 0.8))
        return "".join(self.rng.choices(self._paragraphs, k=count)).strip()
