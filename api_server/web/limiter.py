"""The limiter's Redis storage, which batches concurrent hits."""

import time
from collections.abc import Callable
from typing import Any

import orjson
from limits.storage import RedisStorage

from api_server.infrastructure.batching import Batcher
from api_server.web.server.connections import CONNECTIONS_PER_WORKER
from shared.providers import Breaker

SCHEME_PREFIX = "batched+"
# Runs a JSON array of operations and returns one integer for each.
#   [key, amount, expiry]           the storage's own increment; an amount of 0 reads the key's TTL
#   [marker, 1, expiry, windows]    see `increment_once`
_RUN_OPERATIONS = """
local function increment(key, amount, expiry)
    local count = redis.call('incrby', key, amount)
    if count == amount then redis.call('expire', key, expiry) end
    return count
end
local function run(key, amount, expiry, windows)
    if amount == 0 then return redis.call('ttl', key) end
    if not windows then return increment(key, amount, expiry) end
    if redis.call('exists', key) == 1 then return -1 end
    for index, window in ipairs(windows) do
        if increment(window[1], amount, window[2]) > window[3] then return index - 1 end
    end
    redis.call('set', key, 1, 'ex', expiry)
    return -1
end
local results = {}
for index, operation in ipairs(cjson.decode(ARGV[1])) do
    results[index] = run(unpack(operation))
end
return results
"""


class BatchedRedisStorage(RedisStorage):
    STORAGE_SCHEME = [  # noqa: RUF012 - as the base class declares it
        SCHEME_PREFIX + scheme for scheme in ("redis", "rediss", "redis+unix")
    ]

    def __init__(self, uri: str, **options: Any) -> None:
        super().__init__(uri.removeprefix(SCHEME_PREFIX), **options)
        # One connection serves every batch; the client's pool and hooks cost more than the call.
        self._connection = self.storage.connection_pool.make_connection()
        # The queue has capacity for every connection. Otherwise a flood would fill it before being
        # rate limited, and payments and health checks would get `overloaded`.
        self._batcher = Batcher(
            "limiter", self._run_operations, CONNECTIONS_PER_WORKER, is_first_stage=True
        )
        # A Redis that hangs would otherwise add its timeout to every payment.
        self._breaker = Breaker("redis", open_seconds=1)

    def incr(self, key: str, expiry: int, amount: int = 1) -> int:
        return self.start_increment(key, expiry, amount)()

    def start_increment(self, key: str, expiry: int, amount: int) -> Callable[[], int]:
        """Queue an increment for the next batch, and return a function that waits for the count."""
        return self._batcher.enqueue((self.prefixed_key(key), amount, expiry))

    def get_expiry(self, key: str) -> float:
        """Batched too: each 429 calls this, which would exhaust the client's pool of 100."""
        return time.time() + max(0, self.incr(key, expiry=0, amount=0))

    def increment_once(
        self, marker_key: str, expiry: int, windows: list[tuple[str, int, int]]
    ) -> int | None:
        """Atomically count one hit in each `(key, expiry, limit)` window, unless `marker_key` is
        set. Return the index of the first exceeded window, or else set the marker."""
        prefixed = [(self.prefixed_key(key), seconds, limit) for key, seconds, limit in windows]
        index = self._batcher.submit((self.prefixed_key(marker_key), 1, expiry, prefixed))
        return None if index < 0 else index

    def _run_operations(self, operations: list[tuple[Any, ...]]) -> list[int]:
        with self._breaker.guard_call():
            self._connection.send_command("EVAL", _RUN_OPERATIONS, 0, orjson.dumps(operations))
            results: list[int] = self._connection.read_response()
        return results
