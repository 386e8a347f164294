from sqlalchemy import delete, exists, func

from api_server.identity.auth.devices import DEVICE_IDLE_TIMEOUT, devices
from api_server.identity.auth.otp import codes
from api_server.identity.auth.sessions import sessions
from api_server.infrastructure import database
from api_server.infrastructure.scheduler import JobSet

jobs = JobSet()


@jobs.add("prune_codes_and_sessions", every_seconds=600)
def prune_codes_and_sessions() -> None:
    for expiring_table in (codes, sessions):
        database.fetch_all(delete(expiring_table).where(expiring_table.c.expires_at < func.now()))


@jobs.add("prune_idle_devices", every_seconds=86_400)
def prune_idle_devices() -> None:
    is_idle = devices.c.last_used_at < func.now() - DEVICE_IDLE_TIMEOUT
    has_session = exists().where(sessions.c.device_id == devices.c.id)
    database.fetch_all(delete(devices).where(is_idle, ~has_session))
