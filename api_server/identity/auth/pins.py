"""PIN hashing (a pepper, then bcrypt) and verification, with an exponential lockout."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from enum import StrEnum

import bcrypt
import gevent
from gevent.lock import BoundedSemaphore
from gevent.threadpool import ThreadPool
from sqlalchemy import (
    ColumnElement,
    Connection,
    TableClause,
    column,
    delete,
    exists,
    func,
    select,
    table,
    update,
)

from api_server.identity.auth import notices, queries
from api_server.identity.auth.devices import devices
from api_server.identity.auth.sessions import sessions
from api_server.identity.auth.settings import AuthSettings
from api_server.infrastructure import database
from api_server.infrastructure.database import FunctionResult
from api_server.infrastructure.database.tables import ID, TIME
from api_server.web.authentication import get_principal, is_authenticated
from shared.context import context_resource, get_settings
from shared.error_codes import ErrorCode
from shared.errors import ApiError
from shared.rate_limits import RateLimit

ATTEMPTS_BEFORE_LOCKOUT = 5
FIRST_LOCKOUT = timedelta(minutes=1)
LOCKOUT_MULTIPLIER = 5
LOCKOUT_MAX = timedelta(days=1)
# Attempts that are still being hashed may be correct, so a lockout waits this long for them.
PENDING_ATTEMPT_TIMEOUT = timedelta(seconds=15)
PENDING_POLL_SECONDS = 0.05
# One thread per worker, so that a burst of logins cannot starve payments of CPU.
HASHING_THREADS = 1
HASHING_QUEUE_MAX = 64
# Queue slots that logins and sign-ups cannot use, so that a payment's PIN check is not rejected.
AUTHENTICATED_SLOT_COUNT = 32
# Stops one user, even with a correct PIN or OTP, from monopolizing the hashing thread.
HASH_LIMIT = RateLimit("PIN entries", "60/10 minutes")

pins = table(
    "pins",
    column("user_id", ID),
    column("attempted_at", TIME),
    column("passed_at", TIME),
    *map(column, ("hash", "attempts", "failures")),
)


class PinState(StrEnum):
    """What SQL is told of a request's PIN."""

    OFFERED = "offered"
    PASSED = "passed"


def hash_pin(pin: str) -> str:
    salt = bcrypt.gensalt(get_settings(AuthSettings).pin_hash_cost)
    with _acquire_hashing_slot():
        return _get_hashing_pool().apply(bcrypt.hashpw, (_apply_pepper(pin), salt)).decode()


def check_pin(user_id: str, pin: str) -> None:
    """Verify the signed-in caller's PIN, counting the attempt against their session's device."""
    session = database.fetch_one(
        select(sessions).where(sessions.c.id == get_principal().session_id)
    )
    if session is None:
        raise ApiError(ErrorCode.SESSION_ENDED)
    check_pin_on_device(user_id, pin, session.device_id)


def check_pin_on_device(user_id: str, pin: str, device_id: str | None) -> None:
    """Raise `pin_incorrect` or `pin_locked` unless `pin` is the user's PIN.

    Each known device has its own attempt counter, and all unknown devices (`device_id` None) share
    one. A correct PIN resets only its own counter. The attempt is committed before hashing, so
    neither a crash nor concurrent guesses can escape the count.
    """
    HASH_LIMIT.consume(device_id or user_id)
    is_user = pins.c.user_id == user_id
    counters, is_counter = (devices, devices.c.id == device_id) if device_id else (pins, is_user)
    with _acquire_hashing_slot():
        stored_hash = _begin_attempt(user_id, counters, is_counter)
        is_correct = _get_hashing_pool().apply(
            bcrypt.checkpw, (_apply_pepper(pin), stored_hash.encode())
        )
    counter_update = update(counters).where(is_counter)
    if not is_correct:
        database.fetch_all(counter_update.values(failures=counters.c.failures + 1))
        raise ApiError(ErrorCode.PIN_INCORRECT)
    database.fetch_all(counter_update.values(attempts=0, failures=0))
    database.fetch_all(update(pins).where(is_user).values(passed_at=func.now()))
    queries.mark_pin_entered(user_id)


def replace_pin(connection: Connection, user_id: str, pin_hash: str) -> None:
    """Store `pin_hash` and reset the attempt counters. Known devices verified the old PIN, so all
    but the one with a session are deleted."""
    statement = update(pins).where(pins.c.user_id == user_id)
    connection.execute(statement.values(hash=pin_hash, attempts=0, failures=0))
    has_session = exists().where(sessions.c.device_id == devices.c.id)
    connection.execute(delete(devices).where(devices.c.user_id == user_id, ~has_session))
    notices.notify_user(connection, user_id, "pin.changed")


def call_with_pin(
    user_id: str, pin: str | None, attempt: Callable[[PinState | None], FunctionResult]
) -> FunctionResult:
    """Call an idempotent SQL function through `attempt`, whose argument is the PIN's state.

    SQL returns a replay immediately, and otherwise rejects the state `offered` with `pin_required`.
    Only then is `pin` verified, with no lock or connection held, and the call retried as `passed`.
    """
    if pin is None:
        return attempt(None)
    try:
        return attempt(PinState.OFFERED)
    except ApiError as error:
        if error.code != ErrorCode.PIN_REQUIRED:
            raise
    check_pin(user_id, pin)
    return attempt(PinState.PASSED)


def get_lockout_duration(attempt_count: int) -> timedelta:
    if attempt_count < ATTEMPTS_BEFORE_LOCKOUT:
        return timedelta()
    multiplier: int = LOCKOUT_MULTIPLIER ** min(attempt_count - ATTEMPTS_BEFORE_LOCKOUT, 10)
    return min(FIRST_LOCKOUT * multiplier, LOCKOUT_MAX)


def _begin_attempt(user_id: str, counters: TableClause, is_counter: ColumnElement[bool]) -> str:
    """Count an attempt and return the stored hash. Raise `pin_locked` during a lockout."""
    pin_hash = select(pins.c.hash).where(pins.c.user_id == user_id).correlate(None)
    state_query = select(
        counters.c.attempts,
        counters.c.failures,
        (func.clock_timestamp() - counters.c.attempted_at).label("age"),
        pin_hash.scalar_subquery().label("hash"),
    ).where(is_counter)
    deadline = time.monotonic() + PENDING_ATTEMPT_TIMEOUT.total_seconds()
    while True:
        with database.begin_transaction() as connection:
            state = connection.execute(state_query.with_for_update(key_share=True)).first()
            if state is None:
                raise ApiError(ErrorCode.PIN_INCORRECT)
            lockout = get_lockout_duration(state.attempts)
            if not lockout or state.age >= lockout:
                values = {"attempts": state.attempts + 1, "attempted_at": func.clock_timestamp()}
                connection.execute(update(counters).where(is_counter).values(values))
                return str(state.hash)
        has_pending_attempts = (
            state.attempts > state.failures and state.age < PENDING_ATTEMPT_TIMEOUT
        )
        if not has_pending_attempts or time.monotonic() > deadline:
            seconds = math.ceil((lockout - state.age).total_seconds())
            raise ApiError(ErrorCode.PIN_LOCKED, retry_after_seconds=seconds)
        gevent.sleep(PENDING_POLL_SECONDS)


@contextmanager
def _acquire_hashing_slot() -> Iterator[None]:
    semaphore = _get_hashing_semaphore()
    if semaphore.counter <= (0 if is_authenticated() else AUTHENTICATED_SLOT_COUNT):
        raise ApiError(ErrorCode.OVERLOADED)
    with semaphore:
        yield


@context_resource
def _get_hashing_semaphore() -> BoundedSemaphore:
    return BoundedSemaphore(HASHING_QUEUE_MAX)


@context_resource
def _get_hashing_pool() -> ThreadPool:
    return ThreadPool(HASHING_THREADS)


def _apply_pepper(pin: str) -> bytes:
    return get_settings(AuthSettings).compute_keyed_hash("pin", pin).hex().encode()
