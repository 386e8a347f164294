from sqlalchemy import delete, func

from api_server.identity.pin_resets.queries import pin_resets
from api_server.infrastructure import database
from api_server.infrastructure.scheduler import JobSet

jobs = JobSet()


@jobs.add("prune_pin_resets", every_seconds=3600)
def prune_pin_resets() -> None:
    database.fetch_all(delete(pin_resets).where(pin_resets.c.expires_at < func.now()))
