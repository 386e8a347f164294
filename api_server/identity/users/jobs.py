from api_server.identity.users import queries
from api_server.identity.users.settings import RetentionSettings
from api_server.infrastructure.scheduler import JobSet
from shared.context import get_settings

jobs = JobSet()

PURGE_BATCH_SIZE = 200


@jobs.add("purge_closed_accounts", every_seconds=3600)
def purge_closed_accounts() -> None:
    retention_days = get_settings(RetentionSettings).retention_days
    while queries.purge_closed_accounts(retention_days, PURGE_BATCH_SIZE) == PURGE_BATCH_SIZE:
        pass
