"""JWT access tokens. A token identifies a session; only the database knows if it is valid."""

import hmac
import time
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

import jwt
import orjson
from jwt.utils import base64url_decode, base64url_encode

from api_server.web.token_settings import TokenSettings
from shared.context import context_resource, get_settings
from shared.error_codes import ErrorCode
from shared.errors import ApiError

ALGORITHM = "HS256"
AUDIENCE = "payzer-api"
TOKEN_CACHE_SIZE = 20_000


class Principal(NamedTuple):
    user_id: str
    session_id: str
    country: str

    def serialize_ids(self) -> dict[str, str]:
        """Return the fields of an `api.principal`."""
        return {"user_id": self.user_id, "session_id": self.session_id}


@context_resource
def _get_keys() -> list[jwt.Key]:
    return [jwt.Key.from_secret(key, ALGORITHM) for key in get_settings(TokenSettings).token_keys]


def issue_access_token(principal: Principal) -> str:
    settings = get_settings(TokenSettings)
    claims = {
        "aud": AUDIENCE,
        "sub": principal.user_id,
        "sid": principal.session_id,
        "country": principal.country,
        "exp": int(time.time()) + settings.access_token_seconds,
    }
    return jwt.encode(claims, _get_keys()[0], ALGORITHM)


def read_access_token(authorization: str) -> Principal:
    """Return the principal of an `Authorization` header, or raise a 401 error."""
    principal, expires_at = _get_cached_verifier()(authorization)
    if expires_at <= time.time():
        raise ApiError(ErrorCode.TOKEN_EXPIRED)
    return principal


@context_resource
def _get_cached_verifier() -> Callable[[str], tuple[Principal, int]]:
    return lru_cache(TOKEN_CACHE_SIZE)(_verify_authorization)


def _verify_authorization(authorization: str) -> tuple[Principal, int]:
    """Return the principal and the expiry time. The result is cached, so `exp` is not checked."""
    scheme, _, token = authorization.partition(" ")
    claims = _read_signed_claims(token.strip().encode()) if scheme.lower() == "bearer" else None
    match claims:
        case {
            "aud": audience,
            "sub": user_id,
            "sid": session_id,
            "country": country,
            "exp": expires_at,
        } if audience == AUDIENCE:
            return Principal(user_id, session_id, country), expires_at
    raise ApiError(ErrorCode.UNAUTHENTICATED)


def _read_signed_claims(token: bytes) -> Any:
    """Return the claims of `token`, or None unless one of the keys signed it with `ALGORITHM`.

    Nothing is parsed before the signature is verified, and the header never selects the algorithm.
    `jwt.decode` parses and validates each segment first, which costs several times as much.
    """
    signing_input, _, signature = token.rpartition(b".")
    for key in _get_keys():
        expected = base64url_encode(key.Algorithm.sign(signing_input, key.prepared))
        if hmac.compare_digest(signature, expected):
            return orjson.loads(base64url_decode(signing_input.partition(b".")[2]))
    return None
