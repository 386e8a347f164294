"""Batches concurrent calls into one round trip."""

from collections import deque
from collections.abc import Callable, Sequence

import gevent
from gevent.event import AsyncResult, Event
from prometheus_client import Histogram

from shared.context import context_resource, get_context
from shared.error_codes import ErrorCode
from shared.errors import ApiError

BATCH_SIZE_MAX = 100
QUEUE_LENGTH_MAX = 400
GATHER_SECONDS_MAX = 0.005
BATCH_SIZE = Histogram(
    "payzer_batch_size",
    "Calls sent together in one round trip.",
    ["lane"],
    buckets=(1, 2, 4, 8, 16, 32, 64),
)


@context_resource
def _get_first_stage_idle() -> Event:
    """Return the event that is set while no request is queued in a first-stage batcher."""
    event = Event()
    event.set()
    return event


class Batcher[Item, Result]:
    """Sends one batch at a time; the next holds the items that were submitted meanwhile. There is
    no linger timer, so a single item is sent immediately.

    `send` returns a result for each item, in order. If it raises, every caller gets that error.
    Requests pass the `is_first_stage` batcher before the others, which wait until it is idle.
    `name` is the `lane` label of `payzer_batch_size`.
    """

    def __init__(
        self,
        name: str,
        send: Callable[[list[Item]], Sequence[Result]],
        queue_length_max: int = QUEUE_LENGTH_MAX,
        *,
        is_first_stage: bool = False,
    ) -> None:
        self._is_first_stage = is_first_stage
        self._send = send
        self._queue_length_max = queue_length_max
        self._sizes = BATCH_SIZE.labels(name)
        self._queue: deque[tuple[Item, AsyncResult[Result]]] = deque()
        self._is_draining = False

    def submit(self, item: Item) -> Result:
        return self.enqueue(item)()

    def enqueue(self, item: Item) -> Callable[[], Result]:
        """Queue `item` without blocking, and return a function that waits for its result."""
        if len(self._queue) >= self._queue_length_max:
            raise ApiError(ErrorCode.OVERLOADED)
        result: AsyncResult[Result] = AsyncResult()
        self._queue.append((item, result))
        if not self._is_draining:
            self._is_draining = True
            if self._is_first_stage:
                _get_first_stage_idle().clear()
            gevent.spawn_raw(get_context().call, self._drain_queue)
        return result.get  # type: ignore[return-value]

    def _wait_for_arrivals(self) -> None:
        """Yield until the event loop is idle, or for at most `GATHER_SECONDS_MAX`."""
        first_stage_idle = _get_first_stage_idle()
        with gevent.Timeout(GATHER_SECONDS_MAX, False):
            gevent.idle()
            while not (self._is_first_stage or first_stage_idle.is_set()):
                first_stage_idle.wait()
                gevent.idle()

    def _drain_queue(self) -> None:
        while self._queue:
            self._wait_for_arrivals()
            size = min(len(self._queue), BATCH_SIZE_MAX)
            batch = [self._queue.popleft() for _ in range(size)]
            self._sizes.observe(size)
            try:
                values = self._send([item for item, _ in batch])
                outcomes = list(zip(batch, values, strict=True))
            except Exception as error:
                for _, result in batch:
                    result.set_exception(error)
            else:
                for (_, result), value in outcomes:
                    result.set(value)
        self._is_draining = False
        if self._is_first_stage:
            _get_first_stage_idle().set()
