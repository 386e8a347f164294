"""Balances keep-alive connections between workers.

The kernel gives a connection to whichever worker accepts first, so one may take nearly all of a
load balancer's pool. A worker with too many periodically responds with `Connection: close`.
"""

import mmap
import struct
import time
from typing import Any

SHED_INTERVAL_SECONDS = 0.02


class ConnectionCounts:
    """Each worker's connection count, in shared memory. Create it before the workers fork."""

    def __init__(self, worker_count: int) -> None:
        self._counts = memoryview(mmap.mmap(-1, worker_count * struct.calcsize("i"))).cast("i")

    def assign_worker_index(self, arbiter: Any, worker: Any) -> None:
        """gunicorn's `pre_fork` hook. A new worker reuses the index of a dead one."""
        indexes = range(len(self._counts))
        used = {other.connection_count.index for other in arbiter.WORKERS.values()}
        index = min(set(indexes) - used, default=worker.age % len(indexes))
        worker.connection_count = WorkerConnectionCount(self._counts, index)


class WorkerConnectionCount:
    """One worker's element of `ConnectionCounts`."""

    def __init__(self, counts: memoryview, index: int) -> None:
        self.index = index
        self._counts = counts
        self._next_check_at = 0.0
        self.set_count(0)

    def set_count(self, connection_count: int) -> None:
        self._counts[self.index] = connection_count

    def should_shed(self) -> bool:
        """Whether to close a connection: this worker has at least 2 more than another."""
        if (now := time.monotonic()) < self._next_check_at:
            return False
        self._next_check_at = now + SHED_INTERVAL_SECONDS
        return self._counts[self.index] > min(self._counts) + 1
