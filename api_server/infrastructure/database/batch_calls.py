"""Batched calls of the hot-path SQL functions, each on a dedicated connection."""

from collections.abc import Callable, Sequence

import orjson
import psycopg
from gevent.socket import wait_read, wait_write
from psycopg.errors import error_from_result
from psycopg.pq import ExecStatus
from psycopg.pq.abc import PGconn, PGresult

from api_server.infrastructure import database
from api_server.infrastructure.batching import Batcher
from api_server.infrastructure.database import FunctionResult
from api_server.infrastructure.database.errors import COMMIT_BLOCKED, DatabaseUnavailable
from api_server.infrastructure.settings import DatabaseSettings
from shared.context import context_resource, get_settings

# A dataclass or dict, which is serialized as one element of the JSON array.
type Item = object


class BatchConnection:
    """Calls `api.<function>`, which takes a JSON array and returns an `api.result` for each item.

    It uses psycopg's libpq layer: a pool, a cursor and adapters cost more than the rest of a batch.
    """

    def __init__(self, function: str) -> None:
        self._statement = f"SELECT * FROM api.{function}($1)".encode()  # noqa: S608 - constant name
        self._connection: database.DatabaseConnection | None = None
        self._has_timed_out = False

    def __call__(self, items: Sequence[Item]) -> list[FunctionResult]:
        return database.call_with_schema_retry(self._execute_batch, items)

    def _execute_batch(self, items: Sequence[Item]) -> list[FunctionResult]:
        settings = get_settings(DatabaseSettings)
        if self._connection is None or database.is_connection_closed(self._connection):
            self._connection = database.open_connection(settings.database_url)
            self._has_timed_out = False
        pgconn = self._connection.pgconn
        # A backend that waits for a standby outlives its connection, so reconnecting after each
        # timeout would exhaust `max_connections`.
        if self._has_timed_out and not _discard_results(pgconn):
            raise DatabaseUnavailable(COMMIT_BLOCKED)
        self._has_timed_out = False
        try:
            result = _send_query(
                pgconn, self._statement, orjson.dumps(items), settings.database_timeout_seconds
            )
        except TimeoutError:
            self._has_timed_out = True
            raise database.build_timeout_error() from None
        except psycopg.Error as error:
            if api_error := database.translate_database_error(
                error, connection_lost=self._connection.closed
            ):
                raise api_error from None
            raise
        self._connection.require_replicated_commit()
        return [_read_result(result.get_value, row) for row in range(result.ntuples)]


def _discard_results(pgconn: PGconn) -> bool:
    """Read a timed-out statement's results without blocking. Returns whether it has finished."""
    while not pgconn.is_busy():
        if pgconn.get_result() is None:
            return True
    return False


def _send_query(
    pgconn: PGconn, statement: bytes, argument: bytes, timeout_seconds: float
) -> PGresult:
    pgconn.send_query_params(statement, [argument])
    while pgconn.flush():
        wait_write(pgconn.socket)
    # Rows arrive before the commit, so read every result to confirm that it succeeded.
    results = []
    while True:
        while pgconn.is_busy():
            wait_read(pgconn.socket, timeout_seconds)
            pgconn.consume_input()
        if (result := pgconn.get_result()) is None:
            break
        results.append(result)
    for result in results:
        if result.status != ExecStatus.TUPLES_OK:
            raise error_from_result(result)
    return results[0]


def _read_result(get_value: Callable[[int, int], bytes | None], row: int) -> FunctionResult:
    error_code, body, position = get_value(row, 0), get_value(row, 1), get_value(row, 3)
    return FunctionResult(
        error_code.decode() if error_code else None,
        body.decode() if body else None,
        get_value(row, 2) == b"t",
        position.decode() if position else None,
    )


@context_resource
def _get_read_batcher(function: str) -> Batcher[Item, FunctionResult]:
    return Batcher(function, BatchConnection(function))


class BatchedRead:
    """Declares a batched call of `api.<function>`. Each application has its own batcher."""

    def __init__(self, function: str) -> None:
        self._function = function

    def __call__(self, query: Item) -> FunctionResult:
        """Return the result for `query`, or raise its error code."""
        return _get_read_batcher(self._function).submit(query).raise_for_error()
