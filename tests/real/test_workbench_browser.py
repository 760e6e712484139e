"""The workbench's page, in real headless Chromium against the real server."""

import json

from playwright.sync_api import expect

from evaluating import case
from harness import BAD_DATA, DPO, EVAL, ids
from hosted.training import WRITES_ADAPTER, script
from records import (
    EXAMPLES,
    UP,
    approved,
    assistant,
    call,
    calling,
    chat,
    edit,
    example,
    outputs,
    part,
    result,
    says,
    session,
    text,
    tool,
    turn,
    user,
)

pytest_plugins = ["browsing", "evaluating"]

WHOLE = {"use": EVAL, "options": {"set": "conversation"}}
SAVE = "Control+Enter"


def numbered(count):
    return [approved(f"s{n}", f"Reply {n}") for n in range(count)]


def test_an_example_that_dpo_refuses_is_found_and_fixed_by_keyboard(emend, bench):
    log = [example("fine"), example("twins", rejectedOutput=says("good")), example("also-fine")]
    assert "chosen and rejected must differ" in emend.error(log, DPO, source=EXAMPLES)
    tab = bench.open()

    expect(tab.field("Refused by")).to_contain_text(DPO)
    tab.press("f", *["Tab"] * 7)
    tab.type("pref")
    tab.press("Escape")
    expect(tab.rows).to_have_count(1)
    tab.shows("twins")
    expect(tab.pane).to_contain_text("chosen and rejected must differ")
    emend.run("export", "pipeline.json", status=BAD_DATA)
    tab.press("r", "Control+a")
    tab.type("a worse reply")
    tab.press(SAVE)
    tab.says("Saved the edit")

    expect(tab.pane).not_to_contain_text("must differ")
    rejected = [row["rejected"][0]["content"] for row in bench.exported()]
    assert rejected == ["bad", "a worse reply", "bad"]


def test_markup_in_any_text_stays_text(emend, bench):
    def markup(place):
        return f"""<b data-injected>{place}</b>"'></textarea><img data-injected src=/{place}>"""

    image = {"type": "image_url", "image_url": {"url": markup("image")}}
    reply = {"content": markup("reply"), "reasoning": markup("reasoning")}
    feedback = {**edit(markup("edit")), "tags": [markup("tag")], "comment": markup("comment")}
    hostile = turn(
        [part(markup("input")), image],
        reply,
        feedback,
        steps=[
            calling(
                call(json.dumps([markup("arguments")]).replace('\\"', ""), name=markup("name"))
            ),
            result(markup("result")),
        ],
        model={"provider": "p", "modelId": markup("model")},
        traceIds=[markup("trace")],
    )
    fields = {"system": markup("system"), "user": markup("user"), "tools": [tool(markup("tool"))]}
    emend.pipeline([session(hostile, id=markup("id"), **fields)], **WHOLE)
    tab = bench.open()
    injected = tab.page.locator("[data-injected]")

    def holds(*places):
        for place in places:
            expect(tab.page.locator("main")).to_contain_text(f"<b data-injected>{place}</b>")
        expect(injected).to_have_count(0)

    tab.press("d")
    holds("id", "system", "input", "image", "name", "arguments", "result", "tool", "reasoning")
    holds("tag", "comment", "model", "user", "trace", "reply", "edit")
    tab.press("b")
    tab.type(markup("rubric"))
    expect(tab.field("Reply")).to_have_value(markup("edit"))
    tab.press(SAVE)
    holds("rubric")
    tab.press("v")
    expect(tab.field("Fixes")).to_contain_text(markup("rubric"))
    tab.press("v", "v")
    expect(tab.field("Exact row")).to_contain_text("<b data-injected>edit</b>")
    tab.press("t")
    expect(tab.dialog).to_be_visible()
    holds()
    tab.press("Escape", "2")
    expect(tab.field("By tag")).to_contain_text(markup("tag"))
    holds("model")
    assert bench.refusals == []


def test_keys_typed_ahead_reach_the_examples_they_were_meant_for_and_can_be_undone(emend, bench):
    emend.pipeline(numbered(5), **WHOLE)
    tab = bench.open()
    tab.delay_answers()

    tab.type("axe")  # Each letter of what follows is a command too.
    tab.type(", axes")
    tab.press(SAVE)
    tab.type("jtextra, sun\njx")
    expect(tab.rows.last).to_contain_text("excluded")

    kept = bench.exported()
    assert ids(kept) == ["chat:s0:1", "chat:s2:1", "chat:s3:1"]
    assert [reply for reply, _ in outputs(kept)] == ["Reply 0", "Reply 2, axes", "Reply 3"]
    assert [each["tags"] for each in kept] == [[], [], ["extra", "sun"]]
    expect(tab.rows.first).to_contain_text("approved")

    tab.page.reload()
    expect(tab.rows).to_have_count(3)
    tab.type("uuuuuu")
    tab.says("nothing to undo")
    tab.shows("chat:s0:1")
    assert outputs(bench.exported()) == [(f"Reply {n}", None) for n in range(5)]


def test_two_tabs_never_overwrite_each_other_in_silence(emend, bench):
    emend.pipeline(numbered(1), **WHOLE)
    mine, theirs = bench.open(), bench.open()
    mine.type("e mine")
    expect(mine.field("Reply")).to_have_value("Reply 0 mine")
    theirs.type("e theirs")
    theirs.press(SAVE, "t")
    theirs.type("kept\n")
    theirs.says("Saved the tags")

    mine.press(SAVE)

    expect(mine.pane.get_by_role("alert")).to_contain_text("changed elsewhere")
    expect(mine.pane.locator("del").last).to_have_text("theirs")
    expect(mine.field("Reply")).to_have_value("Reply 0 mine")
    assert outputs(bench.exported()) == [("Reply 0 theirs", "Reply 0")]
    mine.press(SAVE)
    mine.says("Saved the edit")
    (saved,) = bench.exported()
    assert (outputs([saved]), saved["tags"]) == ([("Reply 0 mine", "Reply 0")], ["kept"])

    mine.type("tmine")
    expect(mine.dialog).to_be_visible()
    bench.server.patch("chat:s0:1", tags=["theirs"])
    mine.page.evaluate("dispatchEvent(new Event('focus'))")
    expect(mine.rows).to_contain_text("#theirs")
    mine.press("Enter")
    expect(mine.dialog).to_contain_text("Its tags are now: theirs")
    assert bench.exported()[0]["tags"] == ["theirs"]

    # In one go, so that the second key is sure to be waiting when the first fails.
    theirs.page.evaluate("""() => [..."ax"].forEach((key) =>
        document.dispatchEvent(new KeyboardEvent("keydown", { key })))""")
    theirs.says("Nothing was saved")
    theirs.press("?")
    expect(theirs.dialog).to_contain_text("Approve, and go on")
    latest = bench.server.get("chat:s0:1")
    assert (latest["approved"], latest["excluded"]) == (False, False)


def test_a_bar_filters_the_list_and_one_change_reaches_all_that_match(emend, bench):
    def tagged(n):
        return session(turn("Q", "A", {**UP, "tags": ["spam" if n % 2 else "ham"]}), id=f"s{n}")

    emend.pipeline([tagged(n) for n in range(140)], **WHOLE)
    tab = bench.open()
    tab.press("2")
    tab.field("By tag").get_by_role("link", name="spam").click()
    tab.shows("chat:s1:1")
    tab.type("j" * 55)
    tab.shows("chat:s111:1")
    expect(tab.page).to_have_url(f"{bench.origin}/#/examples?tag=spam&id=chat:s111:1")
    tab.page.reload()
    tab.press("j")
    tab.shows("chat:s113:1")

    tab.press("X")
    expect(tab.dialog).to_contain_text("70 examples · Tag: spam")
    tab.press("Enter")
    tab.says("Excluded 70 examples")

    assert ids(bench.exported()) == [f"chat:s{n}:1" for n in range(0, 140, 2)]
    expect(tab.pane).to_contain_text("Nothing matches")
    tab.press("u")
    tab.says("Undone")
    assert len(bench.exported()) == 140
    tab.page.go_back()
    expect(tab.field("By tag")).to_be_visible()


def test_the_diff_marks_words_and_what_redaction_replaces(emend, bench):
    log = [
        session(
            turn("I am ann@example.com.", "It ships on Monday.", edit("It ships by next Friday."))
        ),
        session(turn("Q", "我们周一发货。", edit("我们周五发货。")), id="chinese"),
    ]
    emend.pipeline(log, curate=[{"use": "redact"}])
    tab = bench.open()
    marks = tab.pane.locator("del, ins")

    expect(marks).to_have_text(["on Monday", "by next Friday"])
    tab.press("j")
    expect(marks).to_have_text(["一", "五"])
    tab.type("kvv")
    expect(marks).to_have_text(["ann@example.com", "[EMAIL_1]"])
    tab.press("v")
    bench.exported()
    expect(tab.pane.locator(".text.code")).to_have_text(
        emend.read("out.jsonl").decode().split("\n")[0]
    )

    wrong = tab.page.evaluate("""async () => {
        const { diff } = await import("/diff.js");
        let seed = 7;
        const below = (n) => (seed = (seed * 48271) % 2147483647) % n;
        const bits = ["a", "cat", " ", " ", "\\n", "模", "😀", "😁", "é", ".", "[EMAIL_1]"];
        const random = (size) => Array.from({ length: size }, () => bits[below(bits.length)]);
        const sizes = [...Array.from({ length: 2000 }, () => below(14)), 5000, 300000];
        return sizes.filter((size) => {
            const old = random(size);
            const now = old.map((bit) => (below(3) ? bit : random(below(3)).join(""))).join("");
            const pieces = diff(old.join(""), now);
            const side = (name) => pieces.map((piece) => piece.same ?? piece[name]).join("");
            const isWhole = pieces.flatMap(Object.values).every((text) => text.isWellFormed());
            return side("removed") !== old.join("") || side("added") !== now || !isWhole;
        });
    }""")
    assert wrong == []


def test_a_left_out_turn_of_a_long_session_is_corrected_into_an_example(emend, bench):
    turns = [turn(f"Question {n}", f"Answer {n}") for n in range(4999)]
    emend.pipeline([session(*turns, turn("Last one " * 100_000, "Nearly"))], **WHOLE)
    tab = bench.open()
    tab.click("Look among the turns that are left out", "link")
    tab.type("/chat:s:5000\n")
    tab.shows("chat:s:5000")
    expect(tab.pane.get_by_role("button", name="9,996 earlier messages")).to_be_visible()
    assert len(tab.pane.inner_text()) < 10_000

    tab.press("a")
    tab.says("It stays left out")
    assert bench.exported() == []
    tab.type("e right")
    tab.press(SAVE)
    tab.says("Saved the edit")
    assert outputs(bench.exported()) == [("Nearly right", "Nearly")]


def test_the_editor_changes_only_what_was_typed_and_adds_examples(emend, bench):
    big = 12345678901234567890
    target = {"type": "chat_message", "message": calling(call('{"order":1}'))}
    log = [
        example("call", expectedOutput=target, rubric={"order": big}),
        example(
            "plain", input={"type": "instruction", "instruction": "Add"}, expectedOutput=text("")
        ),
    ]
    emend.pipeline(log, EVAL, source=EXAMPLES)
    tab = bench.open()

    tab.press("e")
    tab.field("Arguments, as JSON").fill('{"order":')
    tab.press(SAVE)
    expect(tab.field("Arguments, as JSON")).to_be_focused()
    tab.field("Arguments, as JSON").fill('{"order":2}')
    rubric = tab.field("Rubric, as JSON")
    rubric.fill(rubric.input_value().replace("order", "id"))
    with tab.page.expect_request(lambda request: request.method == "PATCH") as sent:
        tab.press(SAVE)
    assert set(sent.value.post_data_json) == {"expectedOutput", "rubric", "version"}
    tab.type("ji up")
    tab.press(SAVE)
    tab.type("nHello")
    tab.field("Reply").fill("Hi")
    tab.press(SAVE)
    tab.says("Added the example")

    first, second, added = bench.exported()
    assert first["expectedOutput"]["message"] == calling(call('{"order":2}'))
    assert first["rubric"] == {"id": big}
    assert second["input"] == {"type": "instruction", "instruction": "Add up"}
    assert added["input"] == chat(user("Hello"))
    assert added["expectedOutput"]["message"] == assistant("Hi")


def test_an_unsaved_edit_outlasts_leaving_a_lost_token_and_a_stopped_server(emend, bench):
    emend.pipeline(numbered(2), **WHOLE)
    tab = bench.open()
    banners = tab.page.locator("#banners")
    assert "token" not in tab.page.url
    tab.type("21e, mended")
    for leave in (lambda: tab.press("Escape"), tab.rows.last.click, tab.page.go_back):
        leave()
        expect(tab.dialog).to_contain_text("Discard your edit?")
        tab.press("Enter")
        expect(tab.field("Reply")).to_have_value("Reply 0, mended")

    tab.page.evaluate("sessionStorage.removeItem('token')")
    tab.press(SAVE)
    expect(banners).to_contain_text("no valid token")
    tab.page.goto(bench.server.url)
    tab.press(SAVE)
    tab.says("Saved the edit")
    assert outputs(bench.exported())[0] == ("Reply 0, mended", "Reply 0")

    tab.type("e twice")
    expect(tab.field("Reply")).to_have_value("Reply 0, mended twice")
    bench.serving.close()
    tab.press(SAVE)
    expect(banners).to_contain_text("does not answer")
    expect(tab.field("Reply")).to_have_value("Reply 0, mended twice")


def test_a_fix_whose_source_has_changed_is_flagged_and_applied_again(emend, bench):
    too_many_to_follow = [session(turn("Q", "A"), id=n) for n in range(10_001)]
    emend.pipeline([approved(reply="Old"), *too_many_to_follow], **WHOLE)
    tab = bench.open()
    bench.server.patch("chat:s:1", expectedOutput=says("Mended"))
    bench.server.patch_all({}, addTags=["checked"])
    emend.write("log.jsonl", [approved(reply="New")])

    tab.page.reload()
    tab.click("Read them again")

    expect(tab.pane).to_contain_text("A fix is held back")
    assert outputs(bench.exported()) == [("New", None)]
    tab.press("p")
    tab.says("Applied the fix again")
    (fixed,) = bench.exported()
    assert (outputs([fixed]), fixed["tags"]) == ([("Mended", "New")], ["checked"])


def test_a_huge_reply_is_edited_in_parts_and_a_cut_off_turn_as_a_copy(emend, bench):
    huge = "word " * 400_000
    turns = [turn("Q", huge, UP), turn("More?", "Wel", status="interrupted", parent="")]
    emend.pipeline([session(*turns, user="u1")], **WHOLE)
    tab = bench.open()

    tab.press("e")
    tab.click("Previous")
    tab.field("Reply").press("Control+End")
    tab.type("end")
    tab.press(SAVE)
    expect(tab.pane.locator("del, ins")).to_have_text(["end"])
    tab.field("Left out").select_option("not_completed")
    tab.shows("chat:s:2")
    tab.rows.first.click()
    tab.type("eNo.")
    tab.press(SAVE)
    tab.says("Added the example")

    edited, added = bench.exported()
    assert outputs([edited, added]) == [(huge + "end", huge), ("No.", None)]
    assert (added["source"]["conversationId"], added["metadata"]["user"]) == ("s", "u1")


REPORTS_LOSSES = """
import json, os
with open(os.environ["EMEND_PROGRESS"], "a") as progress:
    for event in [{"step": 0, "testLoss": 3}, {"step": 1, "loss": 2.5}, {"step": 2, "loss": 1.25}]:
        print(json.dumps(event), file=progress)
"""


def test_runs_show_their_losses_and_the_ledger_leads_to_the_report(lab, bench):
    wrong = "<b data-injected>wrong</b>"
    lab.rivals([case(f"Q{n}") for n in range(12)], a=wrong, b="right")
    lab.command("promote", "b", "--over", "a", "--yes", "--by", "release-bot")
    train = {"model": "base", **script(REPORTS_LOSSES + WRITES_ADAPTER)}
    lab.pipeline([case("other")], split={"train": 1}, sections={"train": train})
    lab.command("train")
    tab = bench.open()

    tab.press("3")

    expect(tab.page.get_by_role("img", name="Training loss 2.5 → 1.25")).to_be_visible()
    expect(tab.field("Training runs")).to_contain_text("succeeded")
    expect(tab.field("Evaluations").get_by_role("row")).to_have_count(3)
    expect(tab.field("Promotions")).to_contain_text("release-bot")
    tab.click("Comparison", "link")
    expect(tab.page.get_by_role("heading", name="b against a")).to_be_visible()
    expect(tab.page.locator(".verdict.good")).to_have_css("border-left-width", "4px")
    expect(tab.page.get_by_text(wrong).first).to_be_visible()
    expect(tab.page.locator("[data-injected]")).to_have_count(0)
