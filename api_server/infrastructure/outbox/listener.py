"""Leader election and LISTEN on the relay's dedicated database connection."""

from collections.abc import Callable
from typing import Any

import psycopg
from psycopg.errors import LockNotAvailable

LEADER_LOCK = 7_299_370_003


class OutboxListener:
    def __init__(self, connection: psycopg.Connection[Any]) -> None:
        self._connection = connection
        connection.execute("SET lock_timeout = '100ms'")

    def try_acquire_leader_lock(self) -> bool:
        """Try to become the only active relay. The lock is released when the connection closes."""
        query = "SELECT pg_try_advisory_lock(%s)"
        if self._connection.execute(query, (LEADER_LOCK,)).fetchone() != (True,):
            return False
        self._connection.execute("LISTEN payzer_outbox")
        return True

    def wait_for_notification(
        self, timeout_seconds: float, poll_outbox: Callable[[], bool]
    ) -> None:
        """Block until a NOTIFY arrives on `payzer_outbox` or `timeout_seconds` elapses.

        Writers send NOTIFY only while this connection holds the wait lock. Once it is acquired,
        every writer that skipped NOTIFY has committed, so `poll_outbox` runs once more first. If it
        returns True, this returns without blocking."""
        try:
            self._connection.execute("SELECT pg_advisory_lock(api.get_relay_wait_lock())")
        except LockNotAvailable:
            return
        try:
            if not poll_outbox():
                for _ in self._connection.notifies(timeout=timeout_seconds, stop_after=1):
                    pass
        finally:
            self._connection.execute("SELECT pg_advisory_unlock(api.get_relay_wait_lock())")
