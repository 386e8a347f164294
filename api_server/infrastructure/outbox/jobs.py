import orjson

from api_server.infrastructure.outbox import queries
from api_server.infrastructure.scheduler import JobSet
from shared.events import SMS_STATUS_STREAM, SmsStatus
from shared.redis_client import connect_redis

jobs = JobSet()

STATUS_BATCH_SIZE = 500


@jobs.add("record_sms_statuses", every_seconds=10)
def record_sms_statuses() -> None:
    """Apply the status callbacks that media servers have verified. An entry is deleted only after
    its commit, and applying it twice changes nothing."""
    while entries := connect_redis().xrange(SMS_STATUS_STREAM, count=STATUS_BATCH_SIZE):
        for _, fields in entries:
            status: SmsStatus = orjson.loads(fields[b"status"])
            queries.record_sms_status(status)
        connect_redis().xdel(SMS_STATUS_STREAM, *(entry_id for entry_id, _ in entries))


@jobs.add("prune_sms_deliveries", every_seconds=3600)
def prune_sms_deliveries() -> None:
    queries.prune_sms_deliveries()
