from datetime import timedelta

from sqlalchemy import func, or_, update

from api_server.funding.tables import fundings
from api_server.infrastructure import database
from api_server.infrastructure.database.tables import outbox
from api_server.infrastructure.scheduler import JobSet

jobs = JobSet()

# Each exceeds the longest delay that a correct clock schedules: a lease or a retry in the outbox,
# and the interval between two checks of a funding.
OUTBOX_DELAY_MAX = timedelta(minutes=5)
FUNDING_CHECK_DELAY_MAX = timedelta(days=3)


@jobs.add("reschedule_after_clock_jump", every_seconds=30)
def reschedule_after_clock_jump() -> None:
    """Reset due times that were computed before the clock was set back."""
    now = func.now()
    outbox_horizon = now + OUTBOX_DELAY_MAX
    database.fetch_all(
        update(outbox)
        .where(outbox.c.failed_at.is_(None), outbox.c.due_at > outbox_horizon)
        .where(or_(outbox.c.attempts > 0, outbox.c.created_at > outbox_horizon))
        .values(due_at=now, created_at=func.least(outbox.c.created_at, now))
    )
    database.fetch_all(
        update(fundings)
        .where(fundings.c.check_at > now + FUNDING_CHECK_DELAY_MAX)
        .values(check_at=now)
    )
