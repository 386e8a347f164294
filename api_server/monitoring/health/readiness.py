"""Checks that the database can commit a payment."""

import threading
from concurrent.futures import Future

from api_server.infrastructure.background import start_in_background
from api_server.infrastructure.database.errors import COMMIT_BLOCKED, DatabaseUnavailable
from api_server.monitoring.health.queries import commit_probe_write
from shared.context import context_resource

TIMEOUT_SECONDS = 2


class WriteProbe:
    """Concurrent callers share one probe, so a commit that blocks holds only one connection."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._pending: Future[None] | None = None

    def wait_for_commit(self) -> None:
        with self._lock:
            if self._pending is None or self._pending.done():
                self._pending = start_in_background(commit_probe_write)
            pending = self._pending
        try:
            pending.result(TIMEOUT_SECONDS)
        except TimeoutError:
            raise DatabaseUnavailable(COMMIT_BLOCKED) from None


@context_resource
def _get_write_probe() -> WriteProbe:
    return WriteProbe()


def check_writable() -> None:
    """Raise ApiError unless a write commits within `TIMEOUT_SECONDS`."""
    _get_write_probe().wait_for_commit()
