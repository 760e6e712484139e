"""Seeded values of each kind, written and surrounded as people do.

It follows the numbering plans and the providers' formats, and shares nothing with the matchers.
Keys are put together at run time, so that no literal looks like a live one.
"""

import base64
import ipaddress
import json
import string
import textwrap
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from random import Random

ALNUM = string.ascii_letters + string.digits
CLASSES = {
    "#": string.digits,
    "%": "23456789",
    "^": string.ascii_uppercase,
    "*": ALNUM,
    "~": ALNUM + "-_",
    "&": "0123456789abcdef",
    "!": string.ascii_uppercase + "234567",
}

PHONES = """
    (%##) %##-####; %##-%##-####; %##.%##.####; %## %## ####; 1-%##-%##-####; 1 (%##) %##-####;
    (%##)%##-####; +1 %## %## ####; +1 (%##) %##-####; +1-%##-%##-####; +1%##%######;
    +1.%##.%##.####; 020 7### ####; 07### ######; 07#########; (0161) ### ####; +44 7### ######;
    +44 (0)20 7### ####; +447#########; 0044 20 7### ####; 030 %#######; 0171/%######;
    089-%######; (030) %## ####; +49 30 %#######; +49 (0) 171 %######; 06 ## ## ## ##;
    01.##.##.##.##; +33 6 ## ## ## ##; 6## ## ## ##; +34 6## ### ###; +39 3## ### ####;
    3## ### ####; 06-%#######; +31 6 %#######; +41 44 ### ## ##; 044 ### ## ##; +45 %# ## ## ##;
    +48 5## ### ###; 8 (9##) ###-##-##; +7 9## ###-##-##; 8-9##-###-##-##; +79#########;
    +380 67 ### ####; 13# #### ####; +86 13# #### ####; +86-13#########; 010-%#######;
    090-####-####; +81 3-%###-####; 010-%###-####; 9#### #####; +91 9#### #####; +91-9#########;
    04## ### ###; (02) 9### ####; +61 4## ### ###; (11) 9####-####; +55 11 9####-####;
    +52 55 %### ####; +27 82 ### ####; +234 80# ### ####; +971 50 ### ####; (+65) 9### ####
"""
CARDS = "4###############; 4############; 51##############; 55##############; 2221############; "
CARDS += "34#############; 37#############; 6011############; 3530############; 36############; "
CARDS += "62##############; 62#################; 4##################"
IBANS = "DE##################; GB^^^^##############; FR#######################; NL^^^^##########; "
IBANS += "ES####################; IT^######################; CH#################; NO###########; "
IBANS += (
    "BE############; PL########################; AT################; MT^^^^#######################"
)
KEYS = [
    ("sk", "-" + "*" * 48),
    ("sk", "-proj-" + "~" * 156),
    ("sk", "-ant-api03-" + "~" * 93 + "AA"),
    ("sk", "-or-v1-" + "&" * 64),
    ("AK", "IA" + "!" * 16),
    ("AS", "IA" + "!" * 16),
    ("gh", "p_" + "*" * 36),
    ("gh", "s_" + "*" * 36),
    ("github", "_pat_" + "*" * 22 + "_" + "*" * 59),
    ("gl", "pat-" + "~" * 20),
    ("AI", "za" + "~" * 35),
    ("h", "f_" + "*" * 34),
    ("xo", "xb-############-#############-" + "*" * 24),
    ("sk", "_live_" + "*" * 24),
    ("rk", "_live_" + "*" * 99),
    ("S", "G." + "~" * 22 + "." + "~" * 43),
    ("np", "m_" + "*" * 36),
    ("gs", "k_" + "*" * 52),
    ("r", "8_" + "*" * 37),
]
NAMES = ["ann", "j.doe", "o'brien", "Maria_Garcia", "li.wei+news", "x", "müller", "info-desk", "77"]
DOMAINS = ["example.com", "mail.example.co.uk", "EXAMPLE.ORG", "my-shop.test", "163.example"]

SURROUNDINGS = [
    "{}",
    "Sure, it is {}.",
    "Here you go: {}, thanks!",
    "I changed it ({}) last week",
    "First line\n{}\nlast line",
    "| Ann |\t{}\t| 3 |",
    "- **{}**",
    "Use `{}` there",
    'He wrote "{}" twice?',
    "<td>{}</td>",
    "17,Ann,{},paid",
    "这是我的{}请保存",
    "好的：{}。",
    "Вот он: «{}» — спасибо",
    "Da steht {}\u00a0👍",
    "value = '{}';",
]


def fill(rng: Random, template: str) -> str:
    return "".join(rng.choice(CLASSES[c]) if c in CLASSES else c for c in template)


def one_of(rng: Random, templates: str) -> str:
    return fill(rng, rng.choice(templates.split(";")).strip())


def in_groups(text: str, sizes: list[int], separator: str) -> str:
    starts = [sum(sizes[:n]) for n in range(len(sizes) + 1)]
    groups = [text[start:end] for start, end in zip(starts, starts[1:], strict=False)]
    return separator.join(filter(None, groups))


def email(rng: Random) -> str:
    return rng.choice(NAMES) + fill(rng, "#" * rng.randint(0, 3)) + "@" + rng.choice(DOMAINS)


def phone(rng: Random) -> str:
    number = one_of(rng, PHONES)
    if rng.random() < 0.1:
        return number.replace(" ", "\u00a0").replace("-", rng.choice("\u2011\u2013"))
    return number


def ip(rng: Random) -> str:
    if rng.random() < 0.6:
        start = rng.choice([[10], [192, 168], [rng.randint(1, 223)], [rng.randint(1, 223)]])
        return ".".join(map(str, [*start, *(rng.randint(1, 254) for _ in range(4 - len(start)))]))
    groups = [rng.choice([0, rng.getrandbits(8), rng.getrandbits(16)]) for _ in range(7)]
    first = rng.choice([0x2001, 0x2A02, 0x2607, 0xFE80, 0xFD12])
    address = ipaddress.IPv6Address(":".join(f"{group:x}" for group in [first, *groups]))
    return rng.choice([address.compressed, address.exploded, address.compressed.upper()])


def card(rng: Random) -> str:
    body = one_of(rng, CARDS)[:-1]
    doubled = "".join(str(int(d) * (2 - n % 2)) for n, d in enumerate(reversed(body)))
    number = body + str(-sum(map(int, doubled)) % 10)
    sizes = [4, 6, 5] if len(number) in (14, 15) else [4] * 5
    return in_groups(number, sizes, rng.choice(["", "", " ", " ", "-", "\u2009"]))


def iban(rng: Random) -> str:
    drawn = one_of(rng, IBANS)
    country, account = drawn[:2], drawn[2:]
    check = 98 - int("".join(str(int(c, 36)) for c in account + country + "00")) % 97
    number = in_groups(f"{country}{check:02}{account}", [4] * 9, rng.choice(["", " ", " ", "-"]))
    return number.lower() if rng.random() < 0.1 else number


def ssn(rng: Random) -> str:
    area = rng.choice([n for n in range(1, 900) if n != 666])
    parts = [f"{area:03}", f"{rng.randint(1, 99):02}", f"{rng.randint(1, 9999):04}"]
    return rng.choice("--- ").join(parts)


def private_key(rng: Random) -> str:
    title = rng.choice(["", "RSA ", "EC ", "OPENSSH ", "ENCRYPTED "]) + "PRIVATE" + " KEY-----"
    body = base64.b64encode(rng.randbytes(rng.choice([48, 121, 1192]))).decode()
    headers = ["Proc-Type: 4,ENCRYPTED", "DEK-Info: AES-128-CBC," + fill(rng, "&" * 32), ""]
    lines = [*(headers if rng.random() < 0.1 else []), *textwrap.wrap(body, rng.choice([64, 70]))]
    line_break = rng.choice(["\n", "\n", "\r\n", "\\n", " ", "\n    "])
    return line_break.join(["-----BEGIN " + title, *lines, "-----END " + title])


def jwt(rng: Random) -> str:
    header = {"alg": rng.choice(["HS256", "RS256"]), "typ": "JWT"}
    claims = {"sub": fill(rng, "*" * rng.randint(4, 30)), "exp": rng.getrandbits(31)}
    parts = [json.dumps(header).encode(), json.dumps(claims).encode(), rng.randbytes(32)]
    return ".".join(base64.urlsafe_b64encode(part).decode().rstrip("=") for part in parts)


def api_key(rng: Random) -> str:
    start, rest = rng.choice(KEYS)
    return start + fill(rng, rest)


def password(rng: Random) -> str:
    sign = rng.choice(["", "", "!", "%40", "@", "-", "$", ":", "."])
    return fill(rng, "*" * rng.randint(3, 9)) + sign + fill(rng, "*" * rng.randint(3, 9))


MAKERS: dict[str, Callable[[Random], str]] = {
    "EMAIL": email,
    "PHONE": phone,
    "IP": ip,
    "CARD": card,
    "IBAN": iban,
    "SSN": ssn,
    "PRIVATE_KEY": private_key,
    "JWT": jwt,
    "PASSWORD": password,
    "API_KEY": api_key,
}
URLS = [
    "postgres://app:{}@db.example.com:5432/shop",
    "https://ann:{}@example.com/a?b=c",
    "redis://:{}@localhost",
    "mongodb+srv://root:{}@cluster0.example.net/",
]


@dataclass(frozen=True)
class Planted:
    text: str
    redacted: str


def plant(kind: str, count: int, seed: int) -> Iterator[Planted]:
    """No word round a value says what it is."""
    rng = Random(f"{kind} {seed}")
    for _ in range(count):
        around = rng.choice(SURROUNDINGS)
        if kind == "PASSWORD":
            around = around.format(rng.choice(URLS))
        yield Planted(around.format(MAKERS[kind](rng)), around.format(f"[{kind}_1]"))
