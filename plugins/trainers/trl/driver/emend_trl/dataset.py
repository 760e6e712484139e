"""Accounts for every row of a frozen file."""

import json

from .progress import Progress
from .render import Encoded, Renderer
from .rows import UnfitError, parse_row
from .run import Run, RunError

LISTED = 20


def read_side(run: Run, side: str, renderer: Renderer, progress: Progress) -> list[Encoded]:
    rows: list[Encoded] = []
    unfit: list[str] = []
    path = run.folder / f"{side}.jsonl"
    with path.open("rb") as lines, open(f"{path}.provenance", "rb") as origins:
        for line, origin in zip(lines, origins, strict=True):
            try:
                rows.append(renderer.fit(parse_row(json.loads(line), run.method)))
            except UnfitError as reason:
                unfit.append(f"{json.loads(origin)['id']}: {reason}")
            except (AttributeError, KeyError, TypeError):
                unfit.append(f"{json.loads(origin)['id']}: its messages are malformed")
    of_all = f"of {len(rows) + len(unfit)} {side} rows"
    if unfit:
        more = [f"and {len(unfit) - LISTED} more"] if len(unfit) > LISTED else []
        listing = "".join(f"\n  {line}" for line in unfit[:LISTED] + more)
        if run.options["unfit"] != "skip":
            raise RunError(
                f"{len(unfit)} {of_all} cannot be trained on:{listing}\n"
                '  correct them, change maxLength or chatTemplate, or set "unfit": "skip"'
            )
        progress.say(f"Skipped {len(unfit)} {of_all}:{listing}")
    if shortened := sum(row.shortened for row in rows):
        progress.say(
            f"Shortened {shortened} {of_all} to {renderer.limit} tokens"
            " by dropping their oldest exchanges."
        )
    return rows
