"""Runs texts and examples through `redact`."""

from harness import EVAL
from records import EXAMPLES, example, text


def curate(**options):
    return [{"use": "feedback"}, {"use": "redact", **options}]


def redact_examples(emend, examples, **options):
    return emend.export(examples, EVAL, source=EXAMPLES, curate=curate(**options))


def redact(emend, texts, **options):
    """Each text by itself."""
    examples = [example(str(n), input=text(one)) for n, one in enumerate(texts)]
    return [row["input"]["text"] for row in redact_examples(emend, examples, **options).rows]
