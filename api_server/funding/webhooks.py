"""Webhook verification and parsing. A verified event only triggers a read from the provider."""

import hmac
import re
from typing import Any

import orjson

from shared.error_codes import ErrorCode
from shared.errors import ApiError

WEBHOOK_ERRORS = (ErrorCode.BAD_SIGNATURE, ErrorCode.BODY_TOO_LARGE, ErrorCode.REQUEST_TIMEOUT)
_is_provider_id = re.compile(r"[\w-]{1,64}", re.ASCII).fullmatch


def require_signature(secret: str, message: bytes, digest: str, signature: str) -> None:
    """Raise `bad_signature` if `secret` is empty or `signature` is not `message`'s hex HMAC."""
    expected = hmac.new(secret.encode(), message, digest).hexdigest()
    if not secret or not hmac.compare_digest(expected.encode(), signature.lower().encode()):
        raise ApiError(ErrorCode.BAD_SIGNATURE)


def extract_id(body: bytes, *path: str) -> str | None:
    """Return the provider id at `path` in the JSON `body`, or None if it is missing or invalid."""
    try:
        value: Any = orjson.loads(body)
        for name in path:
            value = value[name]
        return str(value) if _is_provider_id(value) else None
    except ValueError, LookupError, TypeError:
        return None
