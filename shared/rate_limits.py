"""Rate limits: named limits that Flask-Limiter counts in Redis, so they apply across instances."""

import ipaddress
import itertools
import math
import time
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache, partial
from typing import NamedTuple, Protocol, cast

from flask import Flask, request
from flask_limiter import Limiter
from limits import RateLimitItem, RateLimitItemPerDay, parse_many
from pybreaker import CircuitBreakerError
from redis import RedisError

from shared.context import context_resource, get_settings
from shared.error_codes import ErrorCode
from shared.errors import ApiError
from shared.settings import HttpSettings

REDIS_TIMEOUT_SECONDS = 1
REDIS_TIMEOUTS = {
    "socket_timeout": REDIS_TIMEOUT_SECONDS,
    "socket_connect_timeout": REDIS_TIMEOUT_SECONDS,
}
IPV6_SUBSCRIBER_BITS = 64
LOCAL_KEY_COUNT_MAX = 50_000
LOCAL_SUBJECT_COUNT_MAX = 10_000


def get_client_address() -> str:
    """Return the client's IP address. An IPv6 subscriber has a whole /64, which counts as one."""
    address = request.remote_addr or "unknown"
    if ":" not in address:
        return address
    try:
        parsed = ipaddress.IPv6Address(address)
    except ValueError:
        return "unknown"
    network = ipaddress.IPv6Network((parsed, IPV6_SUBSCRIBER_BITS), strict=False)
    return str(parsed.ipv4_mapped or network)


@context_resource
def get_limiter() -> Limiter:
    """Return the current application's limiter. It is usable after `start_limiter`."""
    return Limiter(get_client_address, strategy="fixed-window")


def start_limiter(app: Flask, scheme_prefix: str = "") -> None:
    """Attach the limiter to `app`. `scheme_prefix` selects a custom storage class."""
    url = get_settings(HttpSettings).redis_url.replace("unix://", "redis+unix://", 1)
    app.config["RATELIMIT_STORAGE_URI"] = scheme_prefix + url
    app.config["RATELIMIT_STORAGE_OPTIONS"] = REDIS_TIMEOUTS
    # `init_app` adds no request hooks for a limiter that is already listed here. Limits are
    # consumed explicitly, after authentication, so the hooks would only add latency.
    app.extensions["limiter"] = {get_limiter()}
    get_limiter().init_app(app)


def _get_seconds_until_reset(key: str) -> int:
    """Return 1 on a Redis error, which must not admit a request that was just rejected."""
    try:
        return max(1, math.ceil(get_limiter().storage.get_expiry(key) - time.time()))
    except RedisError, CircuitBreakerError:
        return 1


class BatchedStorage(Protocol):
    """The storage methods that `RateLimit.start_consume` and `consume_distinct` need."""

    def start_increment(self, key: str, expiry: int, amount: int) -> Callable[[], int]: ...

    def increment_once(
        self, marker_key: str, expiry: int, windows: list[tuple[str, int, int]]
    ) -> int | None: ...


class RateLimit:
    """Declares a limit, such as `RateLimit("codes", "5/hour; 10/day")`. `name` is in Redis keys.

    While Redis is down each process counts in its own memory. A `fail_closed` limit, which guards
    spending, rejects every call instead.
    """

    def __init__(self, name: str, limits: str, *, fail_closed: bool = False) -> None:
        self.name = name
        self.limits = limits
        self.fail_closed = fail_closed
        self._get_counter = context_resource(lambda: _HitCounter(self))

    def consume(self, key: str, cost: int = 1) -> None:
        """Count `cost` hits against `key`. Raises `rate_limited`."""
        self._get_counter().count_hit(key, cost)

    def start_consume(self, key: str) -> Callable[[], None]:
        """Queue one hit against `key`, so that it shares a round trip with the caller's next limit.
        The returned function waits for it and raises `rate_limited`."""
        return self._get_counter().start_hit(key)

    def consume_distinct(self, key: str, subject: str) -> None:
        """Count only the first hit of `key` on `subject` in a day. Raises `rate_limited`."""
        self._get_counter().count_distinct_hit(key, subject)

    def refund(self, key: str) -> None:
        """Undo one `consume`. While Redis is down, the hit stays counted."""
        with suppress(RedisError, CircuitBreakerError):
            for window in self._get_counter().windows:
                get_limiter().storage.incr(window.build_key(key), window.expiry, -1)


class _Window(NamedTuple):
    """A fixed window of one limit. Its key format is computed once, not for each hit."""

    item: RateLimitItem
    expiry: int
    key_prefix: str
    key_suffix: str

    @classmethod
    def from_item(cls, name: str, item: RateLimitItem) -> _Window:
        return cls(item, item.get_expiry(), *item.key_for(name, "\0").split("\0"))

    def build_key(self, key: str) -> str:
        return f"{self.key_prefix}{key}{self.key_suffix}"


class _HitCounter:
    """One application's state for one `RateLimit`."""

    def __init__(self, limit: RateLimit) -> None:
        self._name = limit.name
        self._fail_closed = limit.fail_closed
        self._limiter = get_limiter()
        factor = get_settings(HttpSettings).rate_limit_factor
        self.windows = [
            _Window.from_item(
                limit.name, type(item)(math.ceil(item.amount * factor), item.multiples)
            )
            for item in parse_many(limit.limits)
        ]
        self._marker_window = _Window.from_item(limit.name, RateLimitItemPerDay(1))
        # A rejection raises, so only accepted subjects are cached.
        self._count_distinct_hit_locally = lru_cache(LOCAL_SUBJECT_COUNT_MAX)(
            lambda key, _subject, _day: self._count_hit_locally(key)
        )
        self._get_local_count = lru_cache(LOCAL_KEY_COUNT_MAX)(
            lambda _key, _window, _window_index: itertools.count(1)
        )

    def start_hit(self, key: str) -> Callable[[], None]:
        window, storage = self.windows[0], cast(BatchedStorage, self._limiter.storage)
        get_count = storage.start_increment(window.build_key(key), window.expiry, 1)
        return partial(self.count_hit, key, 1, get_count)

    def count_hit(
        self, key: str, cost: int, get_first_count: Callable[[], int] | None = None
    ) -> None:
        """`get_first_count` is the first window's increment, if `start_hit` has queued it."""
        try:
            for window in self.windows:
                if get_first_count and window is self.windows[0]:
                    count = get_first_count()
                else:
                    count = self._limiter.storage.incr(window.build_key(key), window.expiry, cost)
                if count > window.item.amount:
                    raise self._build_error(window, _get_seconds_until_reset(window.build_key(key)))
        except RedisError, CircuitBreakerError:
            self._count_hit_locally(key, cost)

    def count_distinct_hit(self, key: str, subject: str) -> None:
        marker = self._marker_window
        windows = [
            (window.build_key(key), window.expiry, window.item.amount) for window in self.windows
        ]
        try:
            index = cast(BatchedStorage, self._limiter.storage).increment_once(
                marker.build_key(f"{key}/{subject}"), marker.expiry, windows
            )
        except RedisError, CircuitBreakerError:
            self._count_distinct_hit_locally(key, subject, int(time.time() // marker.expiry))
            return
        if index is not None:
            window_key = windows[index][0]
            raise self._build_error(self.windows[index], _get_seconds_until_reset(window_key))

    def _build_error(self, window: _Window, retry_after_seconds: int) -> ApiError:
        detail = f"Too many {self._name}: the limit is {window.item}."
        return ApiError(ErrorCode.RATE_LIMITED, detail, retry_after_seconds=retry_after_seconds)

    def _count_hit_locally(self, key: str, cost: int = 1) -> None:
        """Count in bounded memory. The library's memory storage rescans every key every 10 ms."""
        if self._fail_closed:
            raise ApiError(
                ErrorCode.DEPENDENCY_DOWN, "Redis is down, and this call needs it."
            ) from None
        for window in self.windows:
            window_index, elapsed_seconds = divmod(int(time.time()), window.expiry)
            counter = self._get_local_count(key, window, window_index)
            if next(itertools.islice(counter, cost - 1, None)) > window.item.amount:
                raise self._build_error(window, window.expiry - elapsed_seconds) from None


PER_ADDRESS = RateLimit("requests from this address", "600/minute")
