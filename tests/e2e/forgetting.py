"""What the tests of `emend forget` share. PYTEST_DONT_REWRITE"""

import json

from hosted.training import WRITES_ADAPTER
from records import edit, session, turn

USER = "leaving@example.test"
MARKER = "PRIVATE-MARKER"

# A trainer that leaves the rows wherever a real one might.
QUOTES_ROWS = f"""
{WRITES_ADAPTER}
import json
run = pathlib.Path(os.environ["EMEND_MANIFEST"]).parent
rows = (run / "train.jsonl").read_text()
print(rows, flush=True)
(run / "tokenized.cache").write_text(rows)
pathlib.Path(os.environ["EMEND_CHECKPOINTS"], "batch").write_text(rows)
with open(os.environ["EMEND_PROGRESS"], "a") as progress:
    print(json.dumps({{"step": 1, "loss": 0.5, "message": rows}}), file=progress)
"""


def theirs(id, user=USER):
    feedback = {**edit(f"{MARKER} edit"), "comment": MARKER}
    return session(turn(f"{MARKER} in {id}", f"{MARKER} reply", feedback), id=id, user=user)


def others(count, prefix="s"):
    return [
        session(turn(f"Q{n}", "wrong", edit("right")), id=f"{prefix}{n}", user=f"staying-{n}")
        for n in range(count)
    ]


def holding(emend, *words):
    """The files in `.emend` whose name or content has any of these words."""
    files = emend.files(".emend").items()
    words = [word.encode() for word in words or (MARKER, USER)]
    return sorted(name for name, data in files if any(w in name.encode() + data for w in words))


def forget(driver, user=USER, **options):
    """`driver` is a `Training` or an `Evaluating`."""
    done = driver.command("forget", "--user", user, "--yes", "--json", **options)
    return json.loads(done.stdout) | {"stderr": done.stderr}
