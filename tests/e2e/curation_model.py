"""The curation rules, written for plainness and sharing no code with emend.

It takes sessions as random_logs makes them: every turn has an id, and times are numbers.
"""

from records import user

# Unicode's, which lacks the four separator controls that Python counts too.
WHITE_SPACE = "".join(
    c for c in map(chr, range(0x3001)) if c.isspace() and not "\x1c" <= c <= "\x1f"
)


def message(reply):
    return {"role": "assistant", **({"content": reply} if isinstance(reply, str) else reply)}


def essence(reply):
    text = message(reply).get("content", "").replace("\r\n", "\n").strip(WHITE_SPACE)
    return text, [call["function"] for call in message(reply).get("tool_calls", [])]


def is_blank(reply):
    return essence(reply) == ("", [])


class Turn:
    def __init__(self, fields, parent, session):
        self.fields = fields
        self.completed = fields.get("status", "completed") == "completed"
        self.reply = fields["reply"]
        self.rating, self.edit = self.latest("rating"), self.latest("preferred")
        if self.rating == "negative" and not self.changed():
            self.edit = None

        self.system = fields.get("system", parent.system if parent else session.get("system"))
        before = parent.history if parent else []
        own = [*map(user, [fields["input"], *fields.get("steering", [])]), *fields.get("steps", [])]
        self.history = [*before, *own, message(self.reply)] if self.completed else before
        opening = [{"role": "system", "content": self.system}] if self.system else []
        self.context = fields.get("context", opening + before) + own

    def latest(self, key):
        entries = self.fields["feedback"]
        if all("at" in entry for entry in entries):
            entries = sorted(entries, key=lambda entry: entry["at"])
        return next((entry[key] for entry in reversed(entries) if key in entry), None)

    def changed(self):
        return self.edit is not None and essence(self.edit) != essence(self.reply)

    def best(self):
        return self.reply if self.edit is None else self.edit

    def beats(self, other):
        rejected = self.rating == "negative" and self.edit is None
        return (
            self.completed
            and not rejected
            and self.context == other.context
            and essence(self.best()) != essence(other.reply)
        )


def targets(turn, turns, positive, negative):
    """Yields (set, kind of target, expected reply) for each set that the turn qualifies for."""
    if turn.edit is not None:
        yield "conversation", "preferred", turn.edit
        yield "eval", "preferred", turn.edit
    elif turn.rating == "positive":
        yield "conversation", "original", turn.reply
        if positive:
            yield "eval", "original", turn.reply
    elif turn.rating == "negative" and negative:
        yield "eval", None, None

    winner = turns.get(turn.latest("lostTo"))
    if turn.changed():
        yield "preference", "preferred", turn.edit
    elif winner and winner.beats(turn):
        yield "preference", "picked", winner.best()


def curate(log, positive, negative):
    """Each set as a list of (id, context, expected, rejected, kind of target, tags)."""
    sets = {"conversation": [], "preference": [], "eval": []}
    for session in log:
        turns, previous = {}, ""
        for fields in session["turns"]:
            turns[fields["id"]] = Turn(fields, turns.get(fields.get("parent", previous)), session)
            previous = fields["id"]
        for id, turn in turns.items():
            if not turn.completed:
                continue
            tags = [tag for entry in turn.fields["feedback"] for tag in entry.get("tags", [])]
            for name, kind, expected in targets(turn, turns, positive, negative):
                if kind and is_blank(expected):
                    continue
                differs = not kind or essence(expected) != essence(turn.reply)
                outputs = (
                    message(expected) if kind else None,
                    message(turn.reply) if differs else None,
                )
                sets[name].append(
                    (
                        f"chat:{session['id']}:{id}",
                        turn.context,
                        *outputs,
                        kind,
                        list(dict.fromkeys(tags)),
                    )
                )
    return sets
