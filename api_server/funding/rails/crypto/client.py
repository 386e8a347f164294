"""Calls BTCPay Server's Greenfield API, which has no official Python SDK."""

from decimal import Decimal
from typing import Any

import requests
from pybreaker import CircuitBreakerError

from api_server.funding.rails.crypto.settings import CryptoSettings
from api_server.funding.settings import FundingSettings
from shared.context import context_resource, get_settings
from shared.error_codes import ErrorCode
from shared.errors import ApiError
from shared.providers import Breaker

REJECTION_STATUSES = (400, 404, 422)


@context_resource
def get_breaker() -> Breaker:
    return Breaker("btcpay", lambda error: isinstance(error, ApiError))


def call_btcpay(method: str, path: str, body: object = None, **query: Any) -> Any:
    """`path` is relative to the store. Raises `provider_refused` or `provider_down`."""
    settings = get_settings(CryptoSettings)
    try:
        with get_breaker().guard_call():
            response = requests.request(
                method,
                f"{settings.btcpay_url.rstrip('/')}/api/v1/stores/{settings.btcpay_store_id}{path}",
                params=query,
                json=body,
                headers={"Authorization": f"token {settings.btcpay_api_key}"},
                timeout=get_settings(FundingSettings).rail_timeout_seconds,
            )
            if response.status_code in REJECTION_STATUSES:
                raise ApiError(
                    ErrorCode.PROVIDER_REFUSED,
                    f"The payment provider declined this: {_parse_error_message(response)}",
                )
            response.raise_for_status()
            return response.json(parse_float=Decimal)
    except requests.RequestException, CircuitBreakerError:
        raise ApiError(ErrorCode.PROVIDER_DOWN) from None


def _parse_error_message(response: requests.Response) -> str:
    """The body is an object with a `message`, or a list of them. Lines after the first are logs."""
    try:
        error = response.json()
        message = str((error[0] if isinstance(error, list) else error)["message"])
    except ValueError, LookupError, TypeError:
        return "no reason was given."
    return message.partition("\n")[0][:200]
