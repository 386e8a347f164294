"""Calls Moov through its SDK, which is large, and so is loaded only when first used."""

import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from typing import TYPE_CHECKING, Any

import gevent
import orjson
from gevent.monkey import is_module_patched
from pybreaker import CircuitBreakerError

from api_server.funding.rails.moov.settings import MoovSettings
from api_server.funding.settings import FundingSettings
from shared.context import context_resource, get_context, get_settings
from shared.error_codes import ErrorCode
from shared.errors import ApiError
from shared.providers import Breaker

if TYPE_CHECKING:
    from moovio_sdk import Moov

# Moov processed the request and rejected it.
REJECTION_STATUSES = (400, 404, 409, 422)
# Moov did not process the request.
UNPROCESSED_STATUSES = (401, 403, 429)


class MoovRejectedError(ApiError):
    def __init__(self, http_status: int, body: str) -> None:
        super().__init__(
            ErrorCode.PROVIDER_REFUSED,
            f"The payment provider declined this: {_parse_error_messages(body)}",
        )
        self.http_status = http_status


class MoovUnavailableError(ApiError):
    """`may_have_acted` is false only when the request is known to have had no effect."""

    def __init__(self, *, may_have_acted: bool) -> None:
        super().__init__(ErrorCode.PROVIDER_DOWN)
        self.may_have_acted = may_have_acted


def _get_status_code(error: Exception) -> int | None:
    return getattr(error, "status_code", None)


def _is_not_outage(error: Exception) -> bool:
    """A rejection, a 429 or an error of our own says nothing about Moov's availability."""
    return isinstance(error, ApiError) or _get_status_code(error) in (
        *REJECTION_STATUSES,
        HTTPStatus.TOO_MANY_REQUESTS,
    )


@context_resource
def _get_breaker() -> Breaker:
    return Breaker("moov", _is_not_outage)


@context_resource
def _get_load_lock() -> threading.Lock:
    return threading.Lock()


@contextmanager
def open_client() -> Iterator[Moov]:
    """Yield the SDK, and translate its errors to MoovRejectedError or MoovUnavailableError."""
    if not get_settings(MoovSettings).moov_account_id:
        raise ApiError(ErrorCode.RAIL_UNAVAILABLE, "US cards and debits are not offered.")
    with _get_load_lock():
        sdk = _get_sdk()
    import httpx
    from moovio_sdk.models.errors import MoovError, NoResponseError

    try:
        with _get_breaker().guard_call():
            yield sdk
    except CircuitBreakerError, httpx.ConnectError, httpx.ConnectTimeout:
        raise MoovUnavailableError(may_have_acted=False) from None
    except MoovError as error:
        if error.status_code in REJECTION_STATUSES:
            raise MoovRejectedError(error.status_code, error.body) from None
        raise MoovUnavailableError(
            may_have_acted=error.status_code not in UNPROCESSED_STATUSES
        ) from None
    except httpx.HTTPError, NoResponseError:
        raise MoovUnavailableError(may_have_acted=True) from None


@context_resource
def _get_sdk() -> Moov:
    """Importing the SDK takes about a second of CPU time, which must not block the event loop."""
    if is_module_patched("socket"):
        context = get_context()
        return gevent.get_hub().threadpool.apply(lambda: context.call(_load_sdk))
    return _load_sdk()


def _load_sdk() -> Moov:
    from moovio_sdk import Moov
    from moovio_sdk.models.components import Security

    from api_server.funding.rails.moov.rate_limit import RateLimitedClient

    settings = get_settings(MoovSettings)
    sdk = Moov(
        client=RateLimitedClient(follow_redirects=True),
        security=Security(username=settings.moov_public_key, password=settings.moov_private_key),
        server_url=settings.moov_url,
        timeout_ms=round(get_settings(FundingSettings).rail_timeout_seconds * 1000),
    )
    for resource in ("accounts", "authentication", "bank_accounts", "cards", "payment_methods"):
        getattr(sdk, resource)
    return sdk


def _parse_error_messages(body: str) -> str:
    """`body` is `{"error": ...}`, or has a message under each invalid field."""
    try:
        pending: list[Any] = [orjson.loads(body)]
    except orjson.JSONDecodeError:
        pending = []
    messages = []
    while pending:
        if isinstance(part := pending.pop(), dict):
            pending += part.values()
        elif isinstance(part, str):
            messages.append(part)
    return re.sub(r"\d{5,}", "...", "; ".join(messages))[:300] or "no reason was given."
