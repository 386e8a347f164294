"""The circuit breaker for calls to external providers."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from pybreaker import CircuitBreaker, CircuitBreakerError

from shared.logging import log
from shared.metrics import PROVIDER_ERRORS

FAILURES_TO_OPEN = 5
OPEN_SECONDS = 5


class Breaker:
    """Opens after `FAILURES_TO_OPEN` consecutive failures, and retries after `open_seconds`.

    `is_rejection` selects the errors with which the provider rejects one request, such as an
    invalid number. The provider is then available, so they do not count as failures.
    """

    def __init__(
        self,
        provider: str,
        is_rejection: Callable[[Exception], bool] = lambda _error: False,
        open_seconds: float = OPEN_SECONDS,
    ) -> None:
        self._provider = provider
        self._is_rejection = is_rejection
        self._errors = PROVIDER_ERRORS.labels(provider)
        self._breaker = CircuitBreaker(
            FAILURES_TO_OPEN, open_seconds, exclude=[is_rejection], throw_new_error_on_trip=False
        )

    @contextmanager
    def guard_call(self) -> Iterator[None]:
        """Guard one call. Raises CircuitBreakerError only if the call was never made."""
        try:
            # Unlike `call`, this form holds no lock meanwhile, so calls can overlap.
            with self._breaker.calling():
                yield
        except CircuitBreakerError:
            raise
        except Exception as error:
            if not self._is_rejection(error):
                self._errors.inc()
                log.warning("provider call failed", provider=self._provider, cause=type(error))
            raise
