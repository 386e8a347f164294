"""Detects jumps of the database's clock, by comparing it with this process's monotonic clock."""

import time
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import Connection, column, func, select, table

from api_server.infrastructure import database
from api_server.infrastructure.database.functions import fetch_record
from api_server.infrastructure.database.tables import TIME
from shared.context import context_resource, start_thread
from shared.error_codes import ErrorCode
from shared.errors import ApiError
from shared.logging import log

CHECK_INTERVAL_SECONDS = 1
# Linux's CLOCK_MONOTONIC stops while the machine is suspended, which would look like a jump.
MONOTONIC_CLOCK = getattr(time, "CLOCK_BOOTTIME", time.CLOCK_MONOTONIC)
clock_state = table("clock_state", column("confirmed_at", TIME), column("jump_count"))
IS_CLOCK_CONFIRMED = func.api.is_clock_confirmed()


def _get_monotonic_time() -> timedelta:
    return timedelta(seconds=time.clock_gettime(MONOTONIC_CLOCK))


def is_clock_confirmed() -> bool:
    return bool(database.fetch_all(select(IS_CLOCK_CONFIRMED))[0][0])


@dataclass(frozen=True, slots=True)
class _ClockCheck:
    checked_at: datetime
    is_confirmed: bool


def _check_database_clock(
    expected_at: datetime | None,
    unconfirmed_for: timedelta = timedelta(),
    connection: Connection | None = None,
) -> _ClockCheck:
    return fetch_record(
        _ClockCheck,
        "api.check_clock",
        connection,
        expected_at=expected_at,
        unconfirmed_for=unconfirmed_for,
    )


class ClockMonitor:
    def __init__(self) -> None:
        # The database's time at monotonic time zero, as of the last confirmed check.
        self._epoch: datetime | None = None
        self._unconfirmed_since: timedelta | None = None

    def start(self) -> None:
        """Check the clock every `CHECK_INTERVAL_SECONDS`, until the process exits."""
        start_thread(self._run_checks)

    def require_confirmed_clock(self) -> None:
        """Raise `clock_unconfirmed` during a jump. It queries only if the last check failed."""
        if self._unconfirmed_since is not None and not is_clock_confirmed():
            raise ApiError(ErrorCode.CLOCK_UNCONFIRMED)

    def _run_checks(self) -> None:
        last_error_type: type[Exception] | None = None
        while True:
            try:
                self._check_clock()
                last_error_type = None
            except Exception as error:
                if type(error) is not last_error_type:
                    log.warning("clock check failed", error=error)
                last_error_type = type(error)
            time.sleep(CHECK_INTERVAL_SECONDS)

    def _check_clock(self) -> None:
        with database.connect("probe") as connection:
            now = _get_monotonic_time()
            check = _check_database_clock(
                expected_at=self._epoch and self._epoch + now,
                unconfirmed_for=now - (self._unconfirmed_since or now),
                connection=connection,
            )
        if check.is_confirmed:
            self._epoch, self._unconfirmed_since = check.checked_at - now, None
        elif self._unconfirmed_since is None:
            log.error("database clock jumped", database_time=check.checked_at)
            self._unconfirmed_since = now


@context_resource
def get_clock_monitor() -> ClockMonitor:
    return ClockMonitor()


def accept_clock() -> None:
    """Confirm the database's current time, however far it is from the last confirmed time."""
    _check_database_clock(expected_at=database.fetch_all(select(func.clock_timestamp()))[0][0])
