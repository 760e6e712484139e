"""The HTML report of `emend compare`."""

import re
from html.parser import HTMLParser

import pytest

from evaluating import EXACT, TURNED_DOWN, case, edited, shell
from harness import BAD_USAGE
from records import IMAGE, chat, part, user

pytest_plugins = ["evaluating"]

ADDRESSES = {"src", "srcset", "href", "xlink:href", "action", "data", "poster", "background"}


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.source = source
        self.tags = []
        self.attributes = []
        self.text = ""
        self.feed(source)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes += attributes

    def handle_data(self, data):
        if self.cdata_elem is None:
            self.text += data

    def addresses(self):
        """What the page loads or links to, apart from itself."""
        found = [value for name, value in self.attributes if name in ADDRESSES]
        found += re.findall(r"""(?:url\(|@import)\s*["']?([^"')]*)""", self.source)
        return [address for address in found if not address.startswith(("#", "data:"))]


def page(lab, status=TURNED_DOWN):
    report = lab.compare("--html", "report.html", status=status)
    return Page(lab.emend.read("report.html").decode()), report


def markup(place):
    return f"""{place}"'></title></style></script></pre><marquee data-injected=1>&amp;<!--"""


def test_the_report_has_the_verdict_a_plot_and_both_replies(lab):
    log = [case(f"Q{n}", tags=["billing"]) for n in range(12)]
    lab.rivals(log, a=["right"] + ["Old reply"] * 11, b=["Größer 模型"] + ["right"] * 11)

    html, report = page(lab, status=0)

    for shown in [report["verdict"], "exact_match", "billing", "Q0", "Größer 模型", "Old reply"]:
        assert shown in html.text
    assert "svg" in html.tags
    assert ("charset", "utf-8") in html.attributes


def test_chat_text_and_names_stay_text(lab):
    example = case(
        markup("id"), markup("edit"), input=chat(user(markup("input"))), tags=[markup("tag")]
    )
    noting = shell("cat note.json", name="noting")
    lab.emend.write("note.json", [{"score": 1, "note": markup("note")}])
    lab.server.respond = lambda asked: markup("edit" if asked.model == "a" else "reply")
    targets = {name: lab.server.target(name) for name in "ab"}
    lab.pipeline(
        [example], targets=targets, graders=[EXACT, noting], sections={"name": markup("name")}
    )
    lab.eval("a")
    lab.eval("b")

    html, _ = page(lab)

    for place in ["id", "edit", "input", "tag", "reply"]:
        assert markup(place) in html.text
    assert "marquee" not in html.tags
    assert "data-injected" not in dict(html.attributes)


def test_a_servers_error_stays_text(lab):
    lab.rivals(edited(1), a="right", b="right")
    lab.server.play(lab.server.failure(400, markup("error")))
    lab.eval("b", "--fresh", status=1)

    html, _ = page(lab)

    assert markup("error") in html.text
    assert "marquee" not in html.tags


def test_the_report_loads_nothing(lab):
    link = {"type": "image_url", "image_url": {"url": "https://example.com/a.png"}}
    log = [case(input=chat(user([part("Q0"), IMAGE, link])))]
    lab.rivals(log, a="right", b="![a](https://example.com/b.png) https://example.com/c")

    html, _ = page(lab)

    assert "https://example.com/b.png" in html.text
    assert html.addresses() == []


def test_a_grader_without_pairs_plots_no_nonsense(lab):
    lab.rivals(edited(1), graders=[EXACT, {"use": "tool_call"}], a="wrong", b="right")

    html, _ = page(lab)

    assert "tool_call" in html.text
    assert re.findall(r"\b(?:nan|inf)\b", html.source, re.IGNORECASE) == []


@pytest.mark.parametrize("input", ["log.jsonl", "pipeline.json"])
def test_the_report_does_not_replace_an_input(lab, input):
    lab.rivals(edited(1), a="wrong", b="right")
    before = lab.emend.read(input)

    lab.command("compare", "a", "b", "--html", input, status=BAD_USAGE)

    assert lab.emend.read(input) == before
