"""An HTTP client that keeps all processes together within Moov's rate limit."""

import re
import time
from datetime import timedelta
from http import HTTPStatus
from typing import Any

import httpx

from api_server.funding.rails.moov import queries
from api_server.funding.rails.moov.settings import MoovSettings
from shared.context import get_settings
from shared.error_codes import ErrorCode
from shared.errors import ApiError

# The share of the limit that is used. The rest absorbs jitter between a slot and its arrival.
UTILIZATION = 0.9
MAX_WAIT = timedelta(seconds=2)
DEFAULT_PAUSE = timedelta(seconds=1)
_SECONDS_PER_UNIT = {"ms": 0.001, "s": 1, "m": 60}


class RateLimitedClient(httpx.Client):
    def send(self, request: httpx.Request, **options: Any) -> httpx.Response:
        """Send `request` in a reserved slot. A 429 had no effect, so it is retried once."""
        response = self._send_in_slot(request, options)
        if response.status_code == HTTPStatus.TOO_MANY_REQUESTS:
            return self._send_in_slot(request, options)
        return response

    def _send_in_slot(self, request: httpx.Request, options: dict[str, Any]) -> httpx.Response:
        time.sleep(_reserve_slot())
        response = super().send(request, **options)
        if response.status_code == HTTPStatus.TOO_MANY_REQUESTS:
            pause = parse_retry_delay(response.headers.get("X-Retry-In", ""))
            queries.pause_moov_requests(pause)
        return response


def parse_retry_delay(header: str) -> timedelta:
    """Parse a Go duration such as `250ms` or `1m2.5s`. Returns DEFAULT_PAUSE if there is none."""
    parts = re.findall(r"(\d{1,6}(?:\.\d+)?)(ms|s|m)", header)
    seconds = sum(float(number) * _SECONDS_PER_UNIT[unit] for number, unit in parts)
    return timedelta(seconds=seconds) or DEFAULT_PAUSE


def _reserve_slot() -> float:
    """Return the seconds to wait. Raises provider_down if no slot is free within MAX_WAIT."""
    spacing = timedelta(
        seconds=1 / (get_settings(MoovSettings).moov_requests_per_second * UTILIZATION)
    )
    if (wait_seconds := queries.reserve_moov_request(spacing, MAX_WAIT)) is None:
        raise ApiError(ErrorCode.PROVIDER_DOWN, "The provider is busy. Try again shortly.")
    return wait_seconds
