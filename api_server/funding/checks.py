"""Polls the rails for the status of open and recent fundings. A webhook only schedules a poll."""

import threading
from collections import Counter
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

from sqlalchemy import ColumnElement, func, update

from api_server.funding import queries
from api_server.funding.rail_interface import get_rails
from api_server.funding.records import FundingRecord
from api_server.funding.tables import fundings
from api_server.infrastructure import database
from shared.context import context_resource, start_thread
from shared.errors import ApiError
from shared.logging import log

# The limit is per rail, so that an unresponsive provider delays no other.
MAX_CONCURRENT_CHECKS = 6
LEASE = timedelta(seconds=30)


@dataclass(frozen=True, slots=True)
class Backoff:
    """The delay is `factor` times the time since the funding last changed, within the bounds."""

    factor: float
    min_delay: timedelta
    max_delay: timedelta

    def compute_delay(self, idle_time: timedelta) -> timedelta:
        return min(max(idle_time * self.factor, self.min_delay), self.max_delay)


OPEN_BACKOFF = Backoff(0.5, timedelta(seconds=2), timedelta(minutes=15))
ENDED_BACKOFF = Backoff(4, timedelta(seconds=10), timedelta(days=2))


@dataclass(frozen=True, slots=True)
class _RunningChecks:
    count_by_rail: Counter[str] = field(default_factory=Counter)
    # Guards `count_by_rail`, and is notified when a check ends.
    condition: threading.Condition = field(default_factory=threading.Condition)


@context_resource
def _get_running_checks() -> _RunningChecks:
    return _RunningChecks()


def schedule_check(rail: str, condition: ColumnElement[bool]) -> None:
    """Make the fundings of `rail` that match `condition` due for a check now."""
    database.fetch_all(
        update(fundings).where(fundings.c.rail == rail, condition).values(check_at=func.now())
    )


def start_due_checks() -> None:
    """Start a thread for each due check. Returns when none is due; some may still be running."""
    running = _get_running_checks()
    while get_rails():
        with running.condition:
            capacity = {
                name: MAX_CONCURRENT_CHECKS - running.count_by_rail[name] for name in get_rails()
            }
        claimed = queries.claim_fundings(capacity, LEASE)
        with running.condition:
            for funding in claimed:
                running.count_by_rail[funding.rail] += 1
                capacity[funding.rail] -= 1
                start_thread(_run_check, funding)
            if all(capacity.values()):
                return
            running.condition.wait(1)


def _run_check(claimed: FundingRecord) -> None:
    try:
        _check_funding(claimed)
    except Exception as error:
        log.error("funding check failed", funding=claimed.id, error=error)
    finally:
        running = _get_running_checks()
        with running.condition:
            running.count_by_rail[claimed.rail] -= 1
            running.condition.notify()


def _check_funding(claimed: FundingRecord) -> None:
    try:
        status_update = get_rails()[claimed.rail].fetch_status(claimed)
        funding = queries.report_funding(claimed.id, status_update)
    except ApiError:
        funding = claimed
    # A webhook that arrived during the check has overwritten `check_at`, and takes precedence.
    reschedule = (
        update(fundings)
        .where(fundings.c.id == claimed.id, fundings.c.check_at == claimed.check_at)
        .values(check_at=_compute_next_check_time(funding))
    )
    is_lease_lost = database.fetch_one(reschedule.returning(fundings.c.id)) is None
    if is_lease_lost and funding.updated_at != claimed.updated_at:
        # A concurrent check may have read newer state than the update just recorded.
        schedule_check(claimed.rail, fundings.c.id == claimed.id)


def _compute_next_check_time(funding: FundingRecord) -> datetime | None:
    """Return None once the provider can no longer change the outcome."""
    now = datetime.now(UTC)
    idle_time = now - funding.updated_at
    if funding.is_open:
        return now + OPEN_BACKOFF.compute_delay(idle_time)
    is_submitted = funding.started_at is not None or funding.provider_id is not None
    return_window = get_rails()[funding.rail].return_window
    if is_submitted and return_window and idle_time <= return_window:
        return now + ENDED_BACKOFF.compute_delay(idle_time)
    return None
