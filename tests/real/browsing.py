"""Drives the workbench's page in headless Chromium, and holds its tests' fixtures.

Tests import it and also name it in `pytest_plugins`, hence PYTEST_DONT_REWRITE.
"""

import shutil
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright

from reviewing import reviewing

expect.set_options(timeout=15_000)

REPORT_VIOLATIONS = """
addEventListener("securitypolicyviolation", (event) => console.error("CSP", event.blockedURI));
"""


class Tab:
    def __init__(self, page):
        self.page = page
        self.rows = page.get_by_role("listbox").get_by_role("option")
        self.pane = page.get_by_role("region", name="Example", exact=True)
        self.dialog = page.get_by_role("dialog")
        self.toast = page.get_by_role("status")

    def press(self, *keys):
        """Without a pause between them, as no person could."""
        for key in keys:
            self.page.keyboard.press(key)

    def type(self, text):
        self.page.keyboard.type(text)

    def field(self, label):
        return self.page.get_by_label(label, exact=True)

    def click(self, name, role="button"):
        self.page.get_by_role(role, name=name, exact=True).click()

    def shows(self, id):
        expect(self.pane.get_by_role("heading", level=2)).to_have_text(id)

    def says(self, text):
        expect(self.toast).to_contain_text(text)

    def delay_answers(self):
        """Makes the server seem slow, so that keys are sure to come before its answers."""
        self.page.evaluate("""() => {
            const send = fetch;
            const late = (answer) => new Promise((give) => setTimeout(give, 40, answer));
            window.fetch = (...request) => send(...request).then(late);
        }""")


class Bench:
    def __init__(self, emend, context):
        self.emend = emend
        self.context = context
        self.serving = ExitStack()
        self.server = None
        self.origin = None
        self.complaints = []
        self.refusals = []  # The statuses of the answers that were not 2xx.
        context.add_init_script(REPORT_VIOLATIONS)
        context.on("console", self.hear)
        context.on("weberror", lambda failure: self.complaints.append(str(failure.error)))
        context.on("request", self.check_origin)
        context.on("response", lambda answer: answer.ok or self.refusals.append(answer.status))

    def hear(self, message):
        is_network = message.text.startswith("Failed to load resource")
        if message.type in ("error", "warning") and not is_network:
            self.complaints.append(message.text)

    def check_origin(self, request):
        if not request.url.startswith(self.origin + "/"):
            self.complaints.append(f"asked for {request.url}")

    def open(self):
        """A new tab on pipeline.json, once it shows its list."""
        if not self.server:
            self.server = self.serving.enter_context(reviewing(self.emend))
            self.origin = self.server.url.split("/#")[0]
        tab = Tab(self.context.new_page())
        tab.page.goto(self.server.url)
        expect(tab.pane).to_have_attribute("aria-busy", "false")
        return tab

    def exported(self):
        self.emend.run("export", "pipeline.json")
        return self.emend.rows("out.jsonl")


@pytest.fixture(scope="session")
def browser():
    program = shutil.which("chromium")
    if not program:
        pytest.fail("these tests need chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def bench(emend, browser):
    """The test fails on a script error, a breach of the page's policy, or a remote request."""
    with browser.new_context(viewport={"width": 1280, "height": 720}) as context:
        bench = Bench(emend, context)
        with bench.serving:
            yield bench
    assert bench.complaints == [], bench.complaints
