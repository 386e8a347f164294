import time

import jwt
import pytest

from tests.support.accounts import (
    log_in,
)
from tests.support.harness import get_outcome, run_concurrently


def refresh_session(harness, token):
    return harness.create_client().post("/v1/auth/refresh", {"refresh_token": token})


def assert_signed_out(harness, user, other_user):
    for response in (
        *(user.get(f"/v1/{path}") for path in ("cards", "transactions", "users/me")),
        user.pay(other_user, 1),
        user.post("/v1/quotes", {"to": other_user.id, "amount_minor": 1, "currency": "USD"}),
        user.post("/v1/requests", {"from": other_user.id, "amount_minor": 1, "currency": "USD"}),
        refresh_session(harness, user.tokens["refresh_token"]),
    ):
        assert get_outcome(response) == "session_ended"


def test_login_on_new_device_ends_previous_session(harness, ada, ben):
    assert ada.pay(ben, 1).ok
    tokens = log_in(harness, ada.phone).json()
    assert_signed_out(harness, ada, ben)
    ada.tokens = tokens
    assert ada.get_balance() == 39_999


def test_logout_revokes_both_tokens(harness, ada, ben):
    assert get_outcome(ada.post("/v1/auth/logout")) == 204
    assert_signed_out(harness, ada, ben)


def test_idle_session_expires(harness, ada, ben):
    harness.run_sql("UPDATE sessions SET expires_at = now() WHERE user_id = %s", ada.id)
    assert_signed_out(harness, ada, ben)


def test_concurrent_and_retried_refreshes_return_same_successor(harness, ada):
    first_token = ada.tokens["refresh_token"]
    responses = [
        *run_concurrently([lambda: refresh_session(harness, first_token)] * 5),
        refresh_session(harness, first_token),
    ]
    successors = {response.json()["refresh_token"] for response in responses}
    assert len(successors) == 1 and first_token not in successors
    ada.tokens = responses[0].json()
    assert ada.get_balance() == 40_000


def test_refresh_token_reuse_after_rotation_ends_session(harness, ada, ben):
    first_token = ada.tokens["refresh_token"]
    ada.tokens = refresh_session(
        harness, refresh_session(harness, first_token).json()["refresh_token"]
    ).json()
    assert get_outcome(refresh_session(harness, first_token)) == "session_ended"
    assert_signed_out(harness, ada, ben)


@pytest.mark.parametrize("token", ["x", "a.b", "\0", "é" * 50])
def test_unknown_refresh_token_leaves_sessions_valid(harness, ada, token):
    assert get_outcome(refresh_session(harness, token)) == "session_ended"
    assert ada.get_balance() == 40_000


def test_invalid_access_token_returns_401(harness, ada):
    claims = jwt.decode(ada.tokens["access_token"], options={"verify_signature": False})
    key, media_key = (
        jwt.Key.from_secret(harness.stack.environment[f"PAYZER_{name}"], "HS256")
        for name in ("TOKEN_KEYS", "SERVICE_SECRET")
    )
    tokens = {
        "": "unauthenticated",
        "garbage": "unauthenticated",
        "a.b.c\xff": "unauthenticated",
        jwt.encode(claims, None, "none"): "unauthenticated",
        jwt.encode(claims, media_key): "unauthenticated",
        jwt.encode(claims | {"exp": int(time.time()) - 1}, key): "token_expired",
    }
    for token, error_code in tokens.items():
        response = ada.request("GET", "/v1/cards", headers={"Authorization": f"Bearer {token}"})
        assert (response.status_code, get_outcome(response)) == (401, error_code)
    assert ada.get_balance() == 40_000
