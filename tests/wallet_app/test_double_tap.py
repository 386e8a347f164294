"""The second tap of a double tap never activates the control that appears under it."""

import time

from playwright.sync_api import expect


def get_center(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def tap_twice(app, first_control, next_control):
    """Tap `first_control`, wait for `next_control` to take its position, and tap there again.
    The page's Date is frozen meanwhile, so both taps are within the interval on any machine."""
    expect(first_control).to_be_enabled()
    first_control.scroll_into_view_if_needed()
    x, y = get_center(first_control)
    frozen_seconds = app.page.evaluate("Date.now()") / 1000
    app.page.clock.set_fixed_time(frozen_seconds)
    app.page.touchscreen.tap(x, y)
    expect(next_control).to_be_enabled()
    box = next_control.bounding_box()
    assert box["x"] < x < box["x"] + box["width"] and box["y"] < y < box["y"] + box["height"]
    app.page.touchscreen.tap(x, y)
    app.page.clock.set_system_time(frozen_seconds + 1)


def record_idempotency_keys(app):
    keys = []

    def record_key(request):
        if key := request.headers.get("idempotency-key"):
            keys.append(key)

    app.page.on("request", record_key)
    return keys


def test_double_tap_on_review_does_not_send(ada, ben, open_app):
    app = open_app(ada, f"/send/{ben.id}", has_touch=True)
    keys = record_idempotency_keys(app)
    app.fill_field("You send", "10")
    tap_twice(app, app.get_button("Review"), app.get_button("Send $10.00"))
    app.click_button("Close")
    assert keys == []


def test_double_tap_on_get_a_new_rate_does_not_send(harness, ada, open_app):
    app = open_app(ada, f"/send/{harness.create_user(country='IN').id}", has_touch=True)
    keys = record_idempotency_keys(app)
    app.review_payment("10")
    expect(app.get_button("Send $10.00")).to_be_enabled()
    app.page.clock.set_system_time(time.time() + 61)
    tap_twice(app, app.get_button("Get a new rate"), app.get_button("Send $10.00"))
    app.click_button("Close")
    assert keys == []


def test_double_tap_on_decline_declines_one_request(ada, ben, open_app):
    for amount_minor in (100, 200):
        request = {"from": ada.phone, "amount_minor": amount_minor, "currency": "USD"}
        ben.request_json("POST", "/v1/requests", request)
    app = open_app(ada, has_touch=True)
    buttons = app.page.get_by_role("button", name="Decline")
    expect(buttons).to_have_count(2)
    only_button = app.page.locator("ul:not(:has(> li + li))").get_by_role("button", name="Decline")
    tap_twice(app, buttons.first, only_button)
    app.click_link("Pay")
    app.expect_text("Pay request")
    statuses = [request["status"] for request in ada.request_json("GET", "/v1/requests")["data"]]
    assert sorted(statuses) == ["declined", "pending"]
