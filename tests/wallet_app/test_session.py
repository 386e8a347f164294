"""The cookie session, in Chromium and over plain HTTP."""

import json

import pytest

from tests.support.harness import PIN, get_outcome

REFRESH_PATH = "/v1/auth/browser/refresh"


def log_in(harness, user, **headers):
    client = harness.create_client()
    credentials = {"phone": user.phone, "code": client.get_code(harness.sandbox, user.phone)}
    return client, client.post(
        "/v1/auth/browser/login", credentials | {"pin": PIN}, headers=headers
    )


def test_login_returns_refresh_token_only_in_cookie(harness, ada):
    _, response = log_in(harness, ada)
    assert response.json().keys() == {"access_token", "expires_in", "user_id"}
    attributes = set(response.raw.headers.getlist("Set-Cookie")[0].split("; "))
    assert {"HttpOnly", "SameSite=Strict", "Path=/v1/auth/browser"} <= attributes


def test_refresh_with_cookie_returns_access_token(harness, ada):
    client, _ = log_in(harness, ada)
    client.tokens = client.request_json("POST", REFRESH_PATH)
    assert client.tokens["user_id"] == client.request_json("GET", "/v1/users/me")["id"] == ada.id


def test_refresh_after_logout_deletes_cookie(harness, ada):
    client, login_response = log_in(harness, ada)
    client.tokens = login_response.json()
    client.request_json("POST", "/v1/auth/logout")
    response = client.post(REFRESH_PATH)
    assert (
        get_outcome(response) == "session_ended" and "Max-Age=0" in response.headers["Set-Cookie"]
    )


def test_non_loopback_host_gets_secure_host_prefixed_cookie(harness, ada):
    cookies = log_in(harness, ada, Host="wallet.example")[1].raw.headers.getlist("Set-Cookie")
    assert len(cookies) == 2
    for cookie in cookies:
        assert cookie.startswith("__Host-") and {"Secure", "Path=/"} <= set(cookie.split("; "))


@pytest.mark.parametrize(
    "headers",
    [
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ],
)
def test_cross_origin_login_and_refresh_are_rejected(harness, ada, headers):
    client, _ = log_in(harness, ada, Origin=harness.stack.api_url)
    assert get_outcome(client.post(REFRESH_PATH, headers=headers)) == "cross_origin"
    assert get_outcome(log_in(harness, ada, **headers)[1]) == "cross_origin"
    assert get_outcome(client.post(REFRESH_PATH)) == 200


def expect_balance(*tabs):
    for tab in tabs:
        tab.expect_text("$400.00")


@pytest.fixture
def tabs(ada, open_app):
    """Two tabs of one browser context, logged in as `ada`."""
    first = open_app(ada)
    second = first.open_tab("/cards")
    expect_balance(first, second)
    return first, second


def test_login_signs_in_all_tabs_and_stores_no_readable_token(ada, open_app):
    first = open_app()
    second = first.open_tab("/cards")
    second.expect_text("Phone number")
    first.verify_phone(ada.phone)
    first.fill_field("PIN", "000000")
    first.expect_text("That PIN is wrong.")
    first.fill_field("PIN", PIN)
    expect_balance(first, second)
    assert json.loads(first.dump_storage()) == [{}, {"payzer.routeOwner": ada.id}, ""]


def test_concurrent_refreshes_are_serialized_by_web_lock(tabs):
    first, second = tabs
    # Delay one tab's refresh while the other reloads twice. Without the lock, the delayed token
    # would be two rotations old, which revokes the session.
    held_routes = []
    first.page.route(f"**{REFRESH_PATH}", lambda route: held_routes.append(route))
    with first.page.expect_request(f"**{REFRESH_PATH}"):
        first.page.reload()
    for _ in range(2):
        second.page.reload()
        second.page.wait_for_function(
            "navigator.locks.query().then((locks) => locks.pending.length)"
        )
    assert (
        second.page.evaluate("navigator.locks.query().then((locks) => locks.pending.length)") == 1
    )
    held_routes[0].continue_()
    expect_balance(first, second)


def test_logout_signs_out_all_tabs(tabs):
    first, second = tabs
    first.click_link("Profile")
    first.click_button("Sign out")
    for tab in (first, second):
        tab.expect_text("Phone number")
    assert [cookie["path"] for cookie in first.page.context.cookies()] == ["/v1/auth"]


def test_expired_access_token_is_refreshed(ada, open_app):
    app = open_app(ada)
    app.expect_text("$400.00")
    expired = {"title": "", "status": 401, "code": "token_expired", "detail": ""}
    app.page.route(
        "**/v1/transactions?*",
        lambda route: route.fulfill(
            status=401, json=expired, content_type="application/problem+json"
        ),
        times=1,
    )
    with app.page.expect_response(f"**{REFRESH_PATH}"):
        app.click_link("Activity")
    app.expect_text("Play money")


def test_login_on_another_device_signs_out(harness, ada, open_app):
    app = open_app(ada)
    app.expect_text("$400.00")
    log_in(harness, ada)
    app.expect_text("You were signed out")
