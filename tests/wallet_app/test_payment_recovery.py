"""A payment's outcome is shown despite reloads, concurrent tabs and network failures."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.support.browser import find_accessibility_violations
from tests.support.harness import PIN, get_outcome

TRANSFERS_URL = "**/v1/transfers"
KEY_STATUS_URL = "**/v1/idempotency-keys/status*"
UNCONFIRMED_MESSAGE = "We haven’t heard whether this went through."


def abort_request(route):
    route.abort()


def list_received_amounts(user):
    return [row["amount_minor"] for row in user.list_transactions()]


def intercept_transfer(app, action):
    """Return the route of the transfer that `action` sends, held before it reaches the API."""
    routes = []
    app.page.route(TRANSFERS_URL, lambda route: routes.append(route), times=1)
    action()
    while not routes:
        app.page.wait_for_timeout(10)
    return routes[0]


def get_key_and_body(request):
    return request.headers["idempotency-key"], request.post_data_json


def send_unconfirmed_payment(app, amount):
    """Abort every attempt before it reaches the API. Return the payment's key and body."""
    app.review_payment(amount)
    app.page.route(TRANSFERS_URL, abort_request)
    app.page.route(KEY_STATUS_URL, abort_request)
    with app.page.expect_request(TRANSFERS_URL) as request_info:
        app.click_button(f"Send ${amount}.00")
    app.expect_text(UNCONFIRMED_MESSAGE)
    return get_key_and_body(request_info.value)


@pytest.fixture
def reloaded_during_pin_check(harness, ben, open_app):
    """The app at its second PIN prompt, and a function that delivers the first PIN's request."""
    payer = harness.create_user(90_000)
    app = open_app(payer, f"/send/{ben.id}")
    app.review_payment("600")
    app.click_button("Send $600.00")
    expect(app.get_field("PIN")).to_be_visible()
    key, body = get_key_and_body(
        intercept_transfer(app, lambda: app.fill_field("PIN", PIN)).request
    )
    app.page.reload()
    expect(app.get_field("PIN")).to_be_visible()
    app.page.route(KEY_STATUS_URL, abort_request)
    return app, lambda: get_outcome(payer.post("/v1/transfers", body, key=key))


def test_closing_pin_prompt_after_late_success_shows_the_receipt(ben, reloaded_during_pin_check):
    app, deliver_late_request = reloaded_during_pin_check
    assert deliver_late_request() == 201
    app.click_button("Close")
    app.expect_text("All done")
    assert list_received_amounts(ben) == [60_000]


def test_closing_pin_prompt_rejects_late_request(reloaded_during_pin_check):
    app, deliver_late_request = reloaded_during_pin_check
    app.click_button("Close")
    app.expect_text("No money moved.")
    assert deliver_late_request() == "idempotency_key_cancelled"


def test_unconfirmed_payment_leaves_no_send_button(ada, ben, open_app):
    app = open_app(ada, f"/send/{ben.id}")
    send_unconfirmed_payment(app, "7")
    assert find_accessibility_violations(app.page) == []
    app.click_button("Close")
    app.expect_text("Not confirmed yet: Send $7.00")
    expect(app.page.get_by_role("button", name="Send $7.00")).to_have_count(0)


def test_payment_settled_by_another_tab_shows_its_receipt_in_the_first(ada, ben, open_app):
    app = open_app(ada, f"/send/{ben.id}")
    send_unconfirmed_payment(app, "7")
    app.page.unroute(KEY_STATUS_URL)
    app.open_tab().expect_text("All done")
    app.expect_text("All done")
    assert list_received_amounts(ben) == [700]


def test_rejection_after_browser_back_is_shown(ada, ben, open_app):
    app = open_app(ada, f"/people/{ben.id}")
    app.page.locator(f"a[href$='/send/{ben.id}']").click()
    app.review_payment("7")
    route = intercept_transfer(app, lambda: app.click_button("Send $7.00"))
    app.page.go_back()
    expect(app.get_field("You send")).to_have_count(0)
    ada.pay(ben, 39_900)
    route.continue_()
    app.expect_text("That didn’t go through")
    app.expect_text("There isn’t enough on this card.")


def test_payment_blocked_by_unconfirmed_intent_is_reported_as_not_sent(ada, ben, open_app):
    app = open_app(ada, f"/send/{ben.id}")
    key, body = send_unconfirmed_payment(app, "7")
    app.click_button("Close")
    app.review_payment("8")
    app.click_button("Send $8.00")
    app.expect_text("Not sent: Send $8.00")
    ada.post("/v1/transfers", body, key=key)
    app.page.unroute(KEY_STATUS_URL)
    app.expect_text("The earlier one went through")
    app.expect_text("Not sent: Send $8.00")
    assert list_received_amounts(ben) == [700]


def test_cancelling_unconfirmed_payment_rejects_late_request(ada, ben, open_app):
    app = open_app(ada, f"/send/{ben.id}")
    key, body = send_unconfirmed_payment(app, "7")
    app.click_button("Cancel it if it didn’t go through")
    app.expect_text("No money moved.")
    assert get_outcome(ada.post("/v1/transfers", body, key=key)) == "idempotency_key_cancelled"


def test_intent_saved_by_the_previous_release_is_resolved(ada, ben, open_app):
    app = open_app(ada)
    ada.pay(ben, 700, key="saved-key")
    intent = {"order": {"kind": "transfer", "body": {}}, "summary": "Send $7.00"}
    intent |= {"key": "saved-key", "userId": ada.id, "startedAt": 0}
    app.page.evaluate(
        "(item) => localStorage.setItem(...item)", [f"payzer.intent.{ada.id}", json.dumps(intent)]
    )
    app.page.reload()
    app.expect_text("All done")
    assert "saved-key" not in app.dump_storage()


def test_backspacing_a_prefilled_amount_keeps_its_magnitude(harness, ada, open_app):
    app = open_app(ada, f"/send/{harness.create_user(country='IN').id}")
    app.fill_field("You send", "30")
    field = app.get_field("They get")
    expect(field).to_have_value(re.compile(r"^\d{4}\.\d\d$"))
    expected = field.input_value()[:3]
    for key in ["End", *["Backspace"] * 4]:
        field.press(key)
    expect(field).to_have_value(expected)


def test_backspacing_a_typed_grouped_amount_removes_the_separator(ada, ben, open_app):
    app = open_app(ada, f"/send/{ben.id}")
    app.fill_field("You send", "2,238.75")
    for _ in range(4):
        app.get_field("You send").press("Backspace")
    expect(app.get_button("Review")).to_be_enabled()
    app.click_button("Review")
    expect(app.get_button("Send $223.00")).to_be_visible()
