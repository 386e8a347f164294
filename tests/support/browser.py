"""Playwright fixtures for Chromium. A test module imports both:

from tests.support.browser import browser, chromium  # noqa: F401
"""

from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from payzer.devstack.programs import Program, build_path_finder, require_programs

CHROMIUM = Program(
    "Chromium",
    build_path_finder(
        *("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"),
        "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    ),
    "chromium",
    # The headless shell opens pages faster. An apt pattern tolerates its absence, as on Ubuntu.
    {"apt-get": "?exact-name(chromium-headless-shell)", "brew": "google-chrome"},
)
AXE_SCRIPT_PATH = Path(__file__).parents[2] / "wallet_app/node_modules/axe-core/axe.min.js"
PHONE_VIEWPORT = {"width": 390, "height": 844}
DESKTOP_VIEWPORT = {"width": 1280, "height": 800}
TIMEOUT_MS = 20_000


class Browser:
    """Opens pages for one test, and records their uncaught errors and CSP violations."""

    def __init__(self, chromium):
        self._chromium = chromium
        self.contexts = []
        self.errors = []

    def open_page(self, **options):
        """Open a page in a new browser context. `options` are passed to `new_context`."""
        defaults = {"viewport": DESKTOP_VIEWPORT, "locale": "en-US", "reduced_motion": "reduce"}
        context = self._chromium.new_context(**defaults | options)
        context.set_default_timeout(TIMEOUT_MS)
        context.on("weberror", lambda error: self.errors.append(str(error.error)))
        context.on("console", self._record_csp_violation)
        self.contexts.append(context)
        return context.new_page()

    def _record_csp_violation(self, message):
        if "Content Security Policy" in message.text:
            self.errors.append(message.text)


def find_accessibility_violations(page):
    """Return the violations of axe-core's WCAG 2.2 AA and best-practice rules on `page`."""
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE_SCRIPT_PATH.read_text())
    rules = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa", "best-practice"]
    return page.evaluate(
        """async (runOnly) => {
            const results = await axe.run({runOnly, resultTypes: ["violations"], preload: false});
            return results.violations.flatMap((rule) =>
                rule.nodes.map((node) => `${rule.id}: ${node.html} ${node.failureSummary}`));
        }""",
        rules,
    )


@pytest.fixture(scope="module")
def chromium():
    # Module scope, because Playwright's event loop occupies this thread while it runs.
    expect.set_options(timeout=TIMEOUT_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=require_programs(CHROMIUM)[0], args=["--disable-gpu", "--disable-quic"]
        )


@contextmanager
def open_browser(chromium):
    """Yield a `Browser`. On exit, fail if a page raised an uncaught error or violated its CSP."""
    test_browser = Browser(chromium)
    try:
        yield test_browser
    finally:
        for context in test_browser.contexts:
            context.close()
    assert test_browser.errors == []


@pytest.fixture
def browser(chromium):
    with open_browser(chromium) as test_browser:
        yield test_browser
