"""Payments are idempotent, and each rejection shows its cause."""

from playwright.sync_api import expect

from tests.support.harness import PIN

TRANSFERS_URL = "**/v1/transfers"
KEY_STATUS_URL = "**/v1/idempotency-keys/status*"


def test_double_click_pays_once(ada, ben, open_app):
    app = open_app(ada, f"/send/{ben.id}")
    keys = []
    app.page.on("request", lambda request: keys.append(request.headers.get("idempotency-key")))
    app.review_payment("10")
    expect(app.get_button("Send $10.00")).to_be_enabled()
    # Both clicks run in one task, before the button re-renders as busy.
    app.get_button("Send $10.00").evaluate("(button) => { button.click(); button.click(); }")
    app.expect_text("All done")
    assert len(list(filter(None, keys))) == 1
    assert ben.get_balance() == 1000


def test_lost_response_and_reload_pay_once_without_storing_pin(harness, ben, open_app):
    ada = harness.create_user(150_000)
    app = open_app(ada, f"/send/{ben.id}")
    app.review_payment("600")
    app.click_button("Send $600.00")
    app.fill_field("PIN", "000000")
    app.expect_text("That PIN is wrong.")

    def drop_response(route):
        route.fetch()
        route.abort()

    app.page.route(TRANSFERS_URL, drop_response)
    app.page.route(KEY_STATUS_URL, lambda route: route.abort())
    app.fill_field("PIN", PIN)
    app.expect_text("We haven’t heard whether this went through.")
    assert "payzer.intent" in app.dump_storage() and PIN not in app.dump_storage()

    # While the intent is unresolved, a second payment only reopens its dialog.
    app.click_button("Close")
    app.expect_text("Not confirmed yet: Send $600.00")
    app.click_button("Review")
    app.click_button("Send $600.00")
    app.expect_text("We haven’t heard whether this went through.")

    app.page.goto("about:blank")
    app.page.unroute_all()
    app.open_path("/")
    app.expect_text("All done")
    assert "payzer.intent" not in app.dump_storage()
    assert [row["amount_minor"] for row in ben.list_transactions()] == [60_000]


def test_undelivered_payment_is_resent_after_reload(ada, ben, open_app):
    app = open_app(ada, f"/send/{ben.id}")
    app.review_payment("7")
    app.page.route(TRANSFERS_URL, lambda route: route.fulfill(status=502, body="Bad Gateway"))
    with app.page.expect_response(TRANSFERS_URL):
        app.click_button("Send $7.00")
    assert ben.get_balance() == 0
    app.page.close()
    app.open_tab().expect_text("All done")
    assert ben.get_balance() == 700


def test_quote_under_review_expires_without_auto_renewal(harness, ada, open_app):
    chitra = harness.create_user(country="IN")
    app = open_app(ada, f"/send/{chitra.id}")
    app.page.clock.install()
    app.review_payment("10")
    expect(app.get_button("Send $10.00")).to_be_enabled()
    app.page.clock.fast_forward("01:01")
    expect(app.page.get_by_role("dialog")).to_contain_text("Expired")
    app.click_button("Get a new rate")
    app.click_button("Send $10.00")
    app.expect_text("All done")
    assert len(harness.run_sql("SELECT id FROM quotes WHERE user_id = %s", ada.id)) == 2


def test_payments_kill_switch_shows_paused_message(harness, ada, ben, open_app):
    app = open_app(ada, f"/send/{ben.id}")
    app.review_payment("7")
    expect(app.get_button("Send $7.00")).to_be_enabled()

    harness.run_sql("INSERT INTO stop_switches (name, reason) VALUES ('payments', 'a test')")
    try:
        app.click_button("Send $7.00")
        app.expect_text("Payments are paused for everyone right now.")
    finally:
        harness.run_sql("DELETE FROM stop_switches WHERE name = 'payments'")
    assert ben.get_balance() == 0

    app.click_button("Send $7.00")
    app.expect_text("All done")


def test_exceeded_daily_limit_links_to_remaining_allowance(harness, ben, open_app):
    ada = harness.create_user(150_000)
    ada.pay(ben, 40_000)
    app = open_app(ada, f"/send/{ben.id}")
    app.review_payment("700")
    app.click_button("Send $700.00")
    app.expect_text("That would go over your 24-hour limit.")
    app.click_link("See your limits")
    app.expect_text("$600.00 left")
    assert ben.get_balance() == 40_000


def test_frozen_account_shows_notice(harness, ada, open_app):
    harness.run_sql("UPDATE users SET outgoing_frozen = true WHERE id = %s", ada.id)
    open_app(ada).expect_text("Your account is frozen, so you can’t send money.")


def test_invalid_amount_shows_field_error(ada, ben, open_app):
    app = open_app(ada, f"/send/{ben.id}")
    app.fill_field("You send", "1.234")
    expect(app.get_field("You send")).to_have_accessible_description("USD has 2 decimal places.")
