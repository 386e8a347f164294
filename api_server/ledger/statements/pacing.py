"""Cooperative scheduling, so that a long download does not block the event loop."""

from collections.abc import Iterable, Iterator
from time import perf_counter

import gevent
from gevent.lock import Semaphore

from shared.context import context_resource

TIME_SLICE_SECONDS = 0.003
# A positive sleep makes the event loop poll its sockets, which `sleep(0)` does not.
PAUSE_SECONDS = 0.0002


@context_resource
def _get_pause_lock() -> Semaphore:
    """Serializes pauses, so that the loop polls between any two downloads' time slices."""
    return Semaphore()


def yield_periodically[T](items: Iterable[T]) -> Iterator[T]:
    """Yield `items`, and sleep each time their consumer has run for `TIME_SLICE_SECONDS`."""
    deadline = perf_counter() + TIME_SLICE_SECONDS
    for item in items:
        yield item
        if perf_counter() > deadline:
            with _get_pause_lock():
                gevent.sleep(PAUSE_SECONDS)
            deadline = perf_counter() + TIME_SLICE_SECONDS
