"""Staff changes to rates. Each is a proposal, which a second person applies."""

import time
from dataclasses import asdict
from decimal import Decimal

from sqlalchemy import select

from api_server.identity.staff.proposals import Proposal
from api_server.infrastructure import database
from api_server.infrastructure.scheduler import job_runs
from api_server.payments.fx.feeds import Feed
from api_server.payments.fx.queries import list_current_rates, schedule_rate_refresh
from api_server.payments.fx.rates import compute_gap_percent, select_readings
from api_server.payments.fx.settings import FxSettings
from shared.context import get_settings
from shared.error_codes import ErrorCode
from shared.errors import ApiError

REFRESH_TIMEOUT_SECONDS = 40
POLL_INTERVAL_SECONDS = 0.2


def build_rate_proposal(
    currency: str, rate: Decimal, per: str, hours: int, reason: str, *, is_confirmed: bool
) -> Proposal:
    """Propose that one `per` buys `rate` of `currency` for `hours`. A jump from the last good rate
    is probably a typing error, so it requires `is_confirmed`."""
    if not (rate.is_finite() and rate > 0 and abs(rate.adjusted()) < 12):
        raise ApiError(ErrorCode.INVALID_REQUEST, "A rate must be a positive number below 10^12.")
    last_rates = list_current_rates()
    if not is_confirmed and {currency, per} <= last_rates.keys():
        last_rate = last_rates[currency].per_euro / last_rates[per].per_euro
        gap_percent = compute_gap_percent(rate, last_rate)
        if gap_percent > get_settings(FxSettings).rate_jump_percent:
            raise ApiError(
                ErrorCode.INVALID_REQUEST,
                f"That is {gap_percent:.0f}% from the last good rate, {last_rate:.8g} per {per}. "
                "Confirm it if you mean it.",
            )
    payload = {"currency": currency, "rate": rate, "per": per, "hours": hours}
    return Proposal("set_rate", payload, reason)


def build_import_proposal(feeds: list[Feed], reason: str) -> Proposal:
    """Propose the readings of saved feed files."""
    readings = [asdict(reading) for reading in select_readings(feeds)]
    return Proposal("import_rates", {"readings": readings}, reason)


def request_refresh() -> None:
    """Make the `refresh_rates` job due, and block until it succeeds. The back office's database
    role may not record readings itself."""
    is_refresh_job = job_runs.c.name == "refresh_rates"
    requested_at = schedule_rate_refresh()
    success_query = select(job_runs).where(is_refresh_job, job_runs.c.succeeded_at > requested_at)
    deadline = time.monotonic() + REFRESH_TIMEOUT_SECONDS
    while not database.fetch_all(success_query):
        if time.monotonic() > deadline:
            raise ApiError(
                ErrorCode.DEPENDENCY_DOWN,
                f"The worker did not read the feeds within {REFRESH_TIMEOUT_SECONDS} s. Either it "
                "is not running, or every feed failed: its log gives the cause.",
            )
        time.sleep(POLL_INTERVAL_SECONDS)
