import secrets
import time

import jwt
import pytest

from api_server.web.access_tokens import AUDIENCE, Principal, read_access_token
from shared.context import AppContext
from shared.errors import ApiError
from shared.settings import SettingsStore

CURRENT_KEY, PREVIOUS_KEY, UNKNOWN_KEY = (secrets.token_hex(32) for _ in range(3))
CLAIMS = {"aud": AUDIENCE, "sub": "user", "sid": "session", "country": "US"}


def sign_token(secret=CURRENT_KEY, algorithm="HS256", omitted=None, **overrides):
    claims = CLAIMS | {"exp": int(time.time()) + 3600} | overrides
    claims.pop(omitted, None)
    return jwt.encode(claims, jwt.Key.from_secret(secret, algorithm), algorithm)


def read_token(token):
    settings = SettingsStore({"PAYZER_TOKEN_KEYS": f"{CURRENT_KEY},{PREVIOUS_KEY}"})
    return AppContext(settings).call(read_access_token, f"Bearer {token}")


def replace_segment(index, donor):
    segments = sign_token().split(".")
    segments[index] = donor.split(".")[index]
    return ".".join(segments)


@pytest.mark.parametrize("secret", [CURRENT_KEY, PREVIOUS_KEY], ids=["current", "previous"])
def test_token_signed_with_configured_key_is_accepted(secret):
    assert read_token(sign_token(secret)) == Principal("user", "session", "US")


INVALID_TOKENS = {
    "unknown key": sign_token(UNKNOWN_KEY),
    "other algorithm": sign_token(algorithm="HS512"),
    "other audience": sign_token(aud="payzer-media"),
    "replaced header": replace_segment(0, sign_token(algorithm="HS512")),
    "replaced claims": replace_segment(1, sign_token(sub="other")),
    "empty signature": replace_segment(2, ".."),
    "truncated signature": sign_token()[:-1],
    **{f"no {name}": sign_token(omitted=name) for name in [*CLAIMS, "exp"]},
}


@pytest.mark.parametrize("name", INVALID_TOKENS)
def test_invalid_token_is_unauthenticated(name):
    with pytest.raises(ApiError) as raised:
        read_token(INVALID_TOKENS[name])
    assert raised.value.code == "unauthenticated"
