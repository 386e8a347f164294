"""Retries for SQL functions that lock many users, and so have a short lock timeout."""

import time
from collections.abc import Callable

from shared.error_codes import ErrorCode
from shared.errors import ApiError

MAX_ATTEMPTS = 30
RETRY_DELAY_SECONDS = 1


def call_with_lock_retry[Result](function: Callable[[], Result]) -> Result:
    """On `account_busy`, retry up to `MAX_ATTEMPTS` times, `RETRY_DELAY_SECONDS` apart."""
    for _ in range(MAX_ATTEMPTS):
        try:
            return function()
        except ApiError as error:
            if error.code != ErrorCode.ACCOUNT_BUSY:
                raise
        time.sleep(RETRY_DELAY_SECONDS)
    raise ApiError(
        ErrorCode.ACCOUNT_BUSY,
        f"A user was still locked after {MAX_ATTEMPTS} attempts. It is safe to run this again.",
    )
