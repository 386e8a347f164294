"""Idempotency keys and request fingerprints, which distinguish a retry from a new request."""

import hashlib
import re
from dataclasses import dataclass

import orjson
from flask import request

from api_server.web.authentication import get_principal
from shared.error_codes import ErrorCode
from shared.errors import ApiError

KEY_PATTERN = "[ -~]{1,255}"
_is_key = re.compile(KEY_PATTERN).fullmatch
# The WSGI environ key under which the router stores the loaded body.
PAYLOAD_KEY = "payzer.payload"


@dataclass(frozen=True, slots=True)
class IdempotentCall:
    """The arguments of `core.get_idempotent_response`."""

    user_id: str
    session_id: str
    key: str
    fingerprint: str


def get_idempotent_call() -> IdempotentCall:
    """Identify the current request. Raises `idempotency_key_required`.

    The fingerprint hashes the path and the loaded body, so spelling and field order do not
    matter. It never covers the PIN. Stored keys never expire, so it must not change.
    """
    environ = request.environ
    key = environ.get("HTTP_IDEMPOTENCY_KEY", "")
    if not _is_key(key):
        raise ApiError(ErrorCode.IDEMPOTENCY_KEY_REQUIRED)
    payload = environ.get(PAYLOAD_KEY, {})
    fingerprinted_fields = {
        name: value for name, value in payload.items() if name != "pin" and value not in (None, "")
    }
    canonical = orjson.dumps(
        [environ["PATH_INFO"], fingerprinted_fields], str, orjson.OPT_SORT_KEYS
    )
    fingerprint = hashlib.blake2b(canonical, digest_size=16).hexdigest()
    principal = get_principal()
    return IdempotentCall(principal.user_id, principal.session_id, key, fingerprint)
