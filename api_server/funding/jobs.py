from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import func, select

from api_server.funding import queries
from api_server.funding.checks import start_due_checks
from api_server.funding.fingerprints import backfill_fingerprints
from api_server.funding.tables import holds
from api_server.infrastructure import database
from api_server.infrastructure.scheduler import JobSet
from shared.error_codes import ErrorCode
from shared.errors import ApiError

jobs = JobSet()

RELEASE_BATCH_SIZE = 500


@jobs.add("check_fundings", every_seconds=1)
def check_fundings() -> None:
    start_due_checks()


@jobs.add("release_due_holds", every_seconds=1)
def release_due_holds() -> None:
    due_holds = select(holds.c.id).where(
        holds.c.held_minor > queries.ZERO, holds.c.release_at <= func.now()
    )
    for hold in database.fetch_all(
        due_holds.order_by(holds.c.release_at).limit(RELEASE_BATCH_SIZE)
    ):
        with _suppress_account_busy():
            queries.release_due_hold(hold.id)


@jobs.add("refresh_account_links", every_seconds=5)
def refresh_account_links() -> None:
    backfill_fingerprints()
    for user_id in queries.list_accounts_to_link():
        with _suppress_account_busy():
            queries.refresh_account_links(user_id)


@contextmanager
def _suppress_account_busy() -> Iterator[None]:
    """On `account_busy` (lock timeout), leave the row to the job's next run."""
    try:
        yield
    except ApiError as error:
        if error.code != ErrorCode.ACCOUNT_BUSY:
            raise
