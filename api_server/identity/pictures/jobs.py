from api_server.identity.pictures import queries
from api_server.infrastructure.scheduler import JobSet

jobs = JobSet()


@jobs.add("discard_unsaved_pictures", every_seconds=60)
def discard_unsaved_pictures() -> None:
    queries.discard_unsaved_pictures()
