from playwright.sync_api import expect

from tests.support.conversion import open_card, pay_quote, request_move_quote, reset_conversion


def test_limits_screen_shows_conversion_usage(ada, open_app):
    assert pay_quote(ada, request_move_quote(ada, open_card(ada, "NGN"), 5000)).ok
    app = open_app(ada, "/limits")
    meter = app.page.get_by_role("listitem").filter(has_text="Convert in 24 hours")
    expect(meter).to_contain_text("$50.00 of $2,000.00 used")


def test_new_card_form_omits_unserved_currencies(harness, ada, open_app):
    harness.run_sql("INSERT INTO markets VALUES ('currency', 'IRR', false)")
    try:
        options = open_app(ada, "/cards/new").page.get_by_role("option")
        expect(options.filter(has_text="INR")).to_have_count(1)
        expect(options.filter(has_text="IRR ·")).to_have_count(0)
    finally:
        reset_conversion(harness)


def test_sandbox_rate_form_changes_rate(harness, browser):
    page = browser.open_page()
    page.goto(harness.stack.sandbox_url)
    try:
        page.get_by_role("button", name="Move rate").click()
        expect(page.locator("#rates output")).to_contain_text("One euro now buys 107.532")
    finally:
        reset_conversion(harness)
