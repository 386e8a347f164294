import re

import pytest

from api_server.backoffice.app import create_app
from shared.context import get_context
from tests.support.backoffice import BackOfficeClient

FREEZE_FORM = {"direction": "outgoing", "reason": "Forged"}


def submit_freeze(member, user, **overrides):
    """Return the response's status, and whether the user is then frozen."""
    response = member.submit_action(f"/users/{user.id}", "freeze", **FREEZE_FORM, **overrides)
    return response.status_code, user.request_json("GET", "/v1/limits")["outgoing_frozen"]


@pytest.mark.parametrize("token", ["", "é"])
def test_missing_or_malformed_token_returns_403(support, ada, token):
    assert submit_freeze(support, ada, form_token=token) == (403, False)


def test_token_of_another_session_returns_403(support, finance, ada):
    assert submit_freeze(support, ada, form_token=finance.get_csrf_token()) == (403, False)


@pytest.mark.parametrize(
    ("fetch_site", "expected"),
    [("same-site", (403, False)), ("cross-site", (403, False)), ("same-origin", (200, True))],
)
def test_valid_token_is_accepted_only_from_the_same_origin(support, ada, fetch_site, expected):
    assert submit_freeze(support, ada, headers={"Sec-Fetch-Site": fetch_site}) == expected


def test_get_request_applies_no_action(support, ada):
    form = FREEZE_FORM | {"action": "freeze", "form_token": support.get_csrf_token()}
    support.get(f"/users/{ada.id}", **form)
    assert not ada.request_json("GET", "/v1/limits")["outgoing_frozen"]


def test_https_post_without_referer_is_accepted(harness):
    client = create_app(get_context().settings).test_client()
    page = client.get("https://localhost/sign-in")
    token = re.search(r'name="form_token" value="([^"]+)"', page.text)[1]
    assert client.post("https://localhost/sign-out", data={"form_token": token}).status_code == 303


def test_session_cookie_is_http_only_and_same_site(harness):
    cookie = BackOfficeClient(harness.stack.office_url).get("/sign-in").headers["Set-Cookie"]
    assert {"HttpOnly", "SameSite=Strict"} <= set(cookie.split("; "))
