from datetime import timedelta

from sqlalchemy import func, update

from api_server.infrastructure import database
from api_server.infrastructure.database.tables import users
from api_server.infrastructure.scheduler import JobSet

jobs = JobSet()

LONGEST_WINDOW = timedelta(days=30)


@jobs.add("forget_closed_numbers", every_seconds=3600)
def clear_closed_number_digests() -> None:
    """Erase a closed account's phone number digest once its payments leave `LONGEST_WINDOW`."""
    statement = update(users).where(
        users.c.closed_number_digest.is_not(None), users.c.closed_at < func.now() - LONGEST_WINDOW
    )
    database.fetch_all(statement.values(closed_number_digest=None))
