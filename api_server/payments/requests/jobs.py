from api_server.infrastructure.scheduler import JobSet
from api_server.payments.requests.queries import expire_request

jobs = JobSet()


@jobs.add("expire_requests", every_seconds=60)
def expire_requests() -> None:
    """Expire one request per transaction, so that each locks only its own two users."""
    while expire_request():
        pass
