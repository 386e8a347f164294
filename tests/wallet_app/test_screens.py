"""Accessibility, bundle size, theme and outage handling."""

import gzip
import re
from pathlib import Path

from playwright.sync_api import expect

from tests.support import funding
from tests.support.browser import DESKTOP_VIEWPORT, PHONE_VIEWPORT, find_accessibility_violations
from tests.wallet_app.layout import find_layout_violations, set_text_scale

ROUTES_PATH = Path(__file__).parents[2] / "wallet_app/src/shell/routes.tsx"
NARROW_VIEWPORT = PHONE_VIEWPORT | {"width": 320}
FIRST_LOAD_BYTES_MAX = 200 * 1024


def find_screen_violations(app):
    expect(app.page.get_by_role("heading", level=1)).to_be_visible()
    expect(app.page.get_by_role("status", name="Loading")).to_have_count(0)
    violations = find_accessibility_violations(app.page) + find_layout_violations(app.page)
    app.page.set_viewport_size(NARROW_VIEWPORT)
    for percent in (200, 100):
        set_text_scale(app.page, percent)
        violations += [f"{percent}%: {error}" for error in find_layout_violations(app.page)]
    return violations


def test_every_screen_has_no_accessibility_or_layout_violations(harness, ada, open_app):
    other = harness.create_user(500_000, "IN", name="Wolfeschlegelsteinhausenbergerdorff " * 2)
    money = {"amount_minor": 90_000, "currency": "INR"}
    quote = other.request_json("POST", "/v1/quotes", {"to": ada.id, **money})
    payment = other.request_json(
        "POST", "/v1/transfers", {"quote_id": quote["id"], "note": "م" * 280}
    )
    ada.request_json("POST", "/v1/cards", {"currency": "JPY"})
    funding.add_bank_account(ada)
    ids = {
        **dict.fromkeys(("send", "request", "people"), other.id),
        "requests": other.request_json("POST", "/v1/requests", {"from": ada.id, **money})["id"],
        "activity": payment["id"],
        "cards": ada.card_id,
        "deposits": funding.create_deposit(ada, 912).id,
        "withdrawals": funding.create_withdrawal(ada, 912).id,
    }
    patterns = re.findall(r'^  "(/[^"]*)":', ROUTES_PATH.read_text(), re.MULTILINE)
    assert len(patterns) > 25

    app, violations = open_app(ada), {}
    app.expect_text("Hi, Ada")
    for index, pattern in enumerate(patterns):
        # Screens share components, so rotate the viewport and theme instead of testing all pairs.
        app.page.set_viewport_size(DESKTOP_VIEWPORT if index % 3 == 2 else NARROW_VIEWPORT)
        app.page.emulate_media(color_scheme="dark" if index % 2 else "light")
        path = pattern.replace(":id", ids.get(pattern.split("/")[1], ""))
        app.page.evaluate("(path) => history.pushState(null, '', path)", f"/app{path}")
        violations[pattern] = find_screen_violations(app)
        expect(app.page.get_by_text(re.compile("didn’t load|Nothing here"))).to_have_count(0)
    app.open_path(f"/send/{other.id}")
    app.review_payment("5")
    expect(app.get_button("Send $5.00")).to_be_enabled()
    violations["review"] = find_screen_violations(app)
    app.page.context.clear_cookies()
    app.open_path("/")
    app.expect_sign_in()
    violations["sign-in"] = find_screen_violations(app)
    assert {screen: errors for screen, errors in violations.items() if errors} == {}


def test_layout_check_detects_overlapping_text(browser):
    page = browser.open_page()
    page.set_content("<p style='margin-bottom: -2em'>First</p><p>Second</p>")
    assert find_layout_violations(page) == ["overlap: First / Second"]


def list_loaded_urls(app):
    app.expect_text("$400.00")
    return app.page.evaluate("performance.getEntriesByType('resource').map((entry) => entry.name)")


def test_first_load_uses_only_api_origin(harness, ada, open_app):
    urls = list_loaded_urls(open_app(ada))
    assert urls and [url for url in urls if not url.startswith(harness.stack.api_url)] == []


def test_first_load_scripts_are_within_size_limit(ada, open_app):
    app = open_app(ada)
    script_urls = [url for url in list_loaded_urls(app) if url.endswith(".js")]
    scripts = [app.page.request.get(url).body() for url in script_urls]
    assert 0 < sum(len(gzip.compress(script, 6)) for script in scripts) < FIRST_LOAD_BYTES_MAX


def test_web_app_manifest_is_valid(open_app):
    app = open_app()
    manifest = app.page.context.new_cdp_session(app.page).send("Page.getAppManifest")
    assert manifest["errors"] == [] and manifest["manifest"]["display"] == "kStandalone"
    for icon in manifest["manifest"]["icons"]:
        assert app.page.request.get(icon["url"]).headers["content-type"].startswith("image/")


def test_theme_toggle_overrides_system_theme_after_reload(open_app):
    app = open_app(color_scheme="dark")
    root = app.page.locator("html")
    expect(root).to_have_css("background-color", "rgb(12, 13, 18)")
    app.click_button("Switch to the light theme")
    app.page.reload()
    expect(root).to_have_css("background-color", "rgb(245, 245, 242)")


def test_outage_shows_banner_until_api_recovers(ada, open_app):
    app = open_app(ada)
    app.expect_text("$400.00")
    problem = {"title": "", "status": 503, "code": "dependency_down", "detail": "database"}
    api_urls = re.compile("/v1/|/validation/ready")
    app.page.route(
        api_urls,
        lambda route: route.fulfill(
            status=503, json=problem, content_type="application/problem+json"
        ),
    )
    app.click_link("Activity")
    app.expect_text("That didn’t load")
    app.expect_text("Payzer isn’t available right now.")
    app.page.unroute(api_urls)
    app.expect_text("Play money")
    expect(app.page.get_by_text("Payzer isn’t available")).to_have_count(0)
