"""Random valid sessions, and other spellings of the same JSON."""

import json

from records import call, calling, part, result, system, user

AWKWARD = [
    *'"\\/\n\r\t\b\f\x00\x1f\x7f\x85\u2028\u2029é模👍',
    "\\u0041",
    "word ",
    "a longer run of text ",
]
SHORT_ESCAPES = dict(zip('"\\/\b\f\n\r\t', '"\\/bfnrt', strict=True))
ORDERED = {"parameters", "arguments", "rubric", "value"}


def random_text(rng):
    return "x" + "".join(rng.choices(AWKWARD, k=rng.choice([0, 2, 8, 30])))


def random_reply(rng):
    """Often blank or a variant of another reply, so that the rules on sameness come into play."""
    if rng.random() < 0.5:
        return rng.choice(["yes\nno", " yes\r\nno\n", "yes no", "", " \n"])
    if rng.random() < 0.2:
        return {"tool_calls": [call(rng.choice(['{"n":1}', '{"n":2}']), id=rng.choice("ab"))]}
    return random_text(rng)


def random_feedback(rng, siblings):
    entry = {}
    if rng.random() < 0.6:
        entry["rating"] = rng.choice(["positive", "positive", "negative", "negative", "none", 3])
    if rng.random() < 0.3:
        entry["preferred"] = random_reply(rng)
    if siblings and rng.random() < 0.5:
        entry["lostTo"] = rng.choice(siblings)
    if rng.random() < 0.3:
        entry["tags"] = rng.sample(["tone", "accuracy", "größe/\n"], 2)
    if rng.random() < 0.8:
        entry["at"] = 1_700_000_000 + rng.randrange(3)
    return entry


def random_turn(rng):
    turn = {"input": rng.choice(["Why/é?"] * 4 + [random_text(rng)]), "reply": random_reply(rng)}
    if rng.random() < 0.15:
        return {**turn, "status": rng.choice(["failed", "canceled", "interrupted"])}
    extras = {
        "system": rng.choice(["Be brief.", "Be kind."]),
        "steering": [random_text(rng), [part(random_text(rng)), part("and")]],
        "steps": [calling(call()), result(random_text(rng))],
        "context": [system("Summary."), user(random_text(rng))],
    }
    return turn | {key: value for key, value in extras.items() if rng.random() < 0.07}


def random_session(rng, id):
    turns, parents = [], {}
    for number in range(rng.randint(1, 7)):
        turn = {"id": f"t{number}", **random_turn(rng)}
        if rng.random() < 0.5:
            turn["parent"] = rng.choice(["", *parents])
        parents[turn["id"]] = turn.get("parent", turns[-1]["id"] if turns else "")
        turns.append(turn)
    for turn in turns:
        own = turn["id"]
        siblings = [other for other in parents if other != own and parents[other] == parents[own]]
        turn["feedback"] = [random_feedback(rng, siblings) for _ in range(rng.randrange(4))]
    session = {"id": id, "turns": turns}
    if rng.random() < 0.5:
        session["system"] = "Be brief."
    if rng.random() < 0.8:
        session["user"] = f"u{rng.randrange(30)}"
    return session


def random_log(rng, count):
    return [random_session(rng, f"s/{number}") for number in range(count)]


def with_details(rng, log):
    """Adds what has no bearing on curation but reaches the output."""
    for session in log:
        parameters = {"type": "object", "properties": {"z": {"title": random_text(rng)}, "a": {}}}
        function = {"name": "find", "description": random_text(rng), "parameters": parameters}
        session["tools"] = [{"type": "function", "function": function}]
        for turn in session["turns"]:
            turn["at"] = "2026-10-14T18:12:03.5+02:00"
            turn["model"] = {"provider": random_text(rng), "modelId": "small"}
            turn["responder"] = {"kind": "model", "version": {"minor": 2, "major": 1}}
            turn["traceIds"] = [random_text(rng)]
            if rng.random() < 0.1:
                arguments = {"z": random_text(rng), random_text(rng): [1.5, None]}
                turn["reply"] = {
                    "content": random_text(rng),
                    "reasoning": random_text(rng),
                    "tool_calls": [call(arguments)],
                }
    return log


def shuffle_keys(rng, value):
    if isinstance(value, list):
        return [shuffle_keys(rng, item) for item in value]
    if isinstance(value, dict):
        keys = rng.sample(list(value), len(value))
        return {
            key: value[key] if key in ORDERED else shuffle_keys(rng, value[key]) for key in keys
        }
    return value


def respell_character(rng, character):
    if rng.random() < 0.8 and character >= " " and character not in '"\\':
        return character
    if character in SHORT_ESCAPES and rng.random() < 0.5:
        return "\\" + SHORT_ESCAPES[character]
    units = character.encode("utf-16-be").hex(" ", 2).split()
    return "".join("\\u" + rng.choice([unit, unit.upper()]) for unit in units)


def respell(rng, value):
    """JSON text for `value`, with random escapes, in keys too, and random white space."""
    space = rng.choice(["", "", " ", "\t "])
    if isinstance(value, str):
        return '"' + "".join(respell_character(rng, character) for character in value) + '"'
    if isinstance(value, list):
        return "[" + ",".join(space + respell(rng, item) + space for item in value) + "]"
    if isinstance(value, dict):
        members = (
            f"{respell(rng, k)}{space}:{space}{respell(rng, v)}{space}" for k, v in value.items()
        )
        return "{" + space + ",".join(members) + "}"
    return json.dumps(value)
