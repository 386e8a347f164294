"""PostgreSQL connection pools, statement execution and error translation."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal, NamedTuple, cast

import orjson
import psycopg
from psycopg.errors import LockNotAvailable
from psycopg.types.string import TextLoader
from sqlalchemy import (
    Connection,
    Engine,
    Executable,
    Row,
    create_engine,
    event,
    exc,
    text,
)

from api_server.infrastructure.background import start_in_background
from api_server.infrastructure.database import errors
from api_server.infrastructure.database.errors import DatabaseUnavailable, SchemaMismatch
from api_server.infrastructure.settings import DatabaseSettings
from shared.context import context_resource, get_settings
from shared.error_codes import ErrorCode
from shared.errors import ApiError
from shared.logging import log

CONNECT_TIMEOUT_SECONDS = 3
POOL_WAIT_SECONDS = 3
# `core.raise_error` raises this SQLSTATE, with the error code as the constraint name.
API_ERROR_SQLSTATE = "PZ002"
# Health checks have a connection of their own, so slow routes cannot starve them. Those that
# write use "probe", since their commit can block.
type Pool = Literal["general", "health", "probe"]
_MIGRATED_WITHIN = text(
    "SELECT migrated_at > clock_timestamp() - :seconds * interval '1 second' FROM platform"
)


class FunctionResult(NamedTuple):
    """An `api.result`: serialized JSON, or an error code."""

    error_code: str | None
    body: str | None
    replayed: bool
    next_position: str | None

    def raise_for_error(self) -> FunctionResult:
        """Raise `error_code` as an `ApiError` if it is set, or else return self."""
        if self.error_code:
            raise ApiError(ErrorCode(self.error_code), **orjson.loads(self.body or "{}"))
        return self

    def parse_body(self) -> Any:
        return orjson.loads(self.body or "null")


class DatabaseConnection(psycopg.Connection[Any]):
    """If a commit's wait for its synchronous standbys is cancelled, PostgreSQL reports success with
    a warning, although a failover would lose that commit."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        notice_sources: set[str | None] = set()
        self._notice_sources = notice_sources
        self.add_notice_handler(lambda notice: notice_sources.add(notice.source_function))

    def require_replicated_commit(self) -> None:
        """Raise `outcome_unknown` if such a warning has arrived since the last call."""
        if "SyncRepWaitForLSN" in self._notice_sources:
            self._notice_sources.clear()
            raise build_timeout_error()


@context_resource
def _get_first_connection_time() -> float:
    return time.monotonic()


def open_connection(url: str) -> DatabaseConnection:
    try:
        connection = DatabaseConnection.connect(
            url,
            autocommit=True,
            client_encoding="utf8",
            connect_timeout=CONNECT_TIMEOUT_SECONDS,
            # Select the primary among several hosts, and detect a dead peer within seconds.
            target_session_attrs="read-write",
            keepalives_idle=5,
            keepalives_interval=2,
            tcp_user_timeout=10_000,
            # Prepared statements break behind a transaction pooler. PL/pgSQL keeps its own plans.
            prepare_threshold=None,
        )
    except psycopg.Error as error:
        cause = errors.get_connection_error_cause(error)
        log.warning("cannot connect to PostgreSQL", cause=cause)
        raise DatabaseUnavailable(cause) from None
    _get_first_connection_time()
    connection.adapters.register_loader("uuid", TextLoader)
    return connection


def get_engine(pool: Pool = "general") -> Engine:
    return _create_engine(pool)


@context_resource
def _create_engine(pool: Pool) -> Engine:
    settings = get_settings(DatabaseSettings)
    engine = create_engine(
        "postgresql+psycopg://",
        creator=lambda: open_connection(settings.database_url),
        isolation_level="AUTOCOMMIT",
        hide_parameters=True,
        pool_size=settings.database_pool_size if pool == "general" else 1,
        max_overflow=0,
        pool_timeout=POOL_WAIT_SECONDS,
        pool_use_lifo=True,
        pool_reset_on_return=None,
        skip_autocommit_rollback=True,
        use_native_hstore=False,
    )
    event.listen(engine, "checkout", _discard_closed_connection)
    return engine


def is_connection_closed(connection: psycopg.Connection[Any]) -> bool:
    """Whether the server closed an idle connection. This needs no round trip, and prevents
    an `outcome_unknown` on the first call after each restart or failover."""
    try:
        # The first read may bring only the server's termination notice.
        connection.pgconn.consume_input()
        connection.pgconn.consume_input()
    except psycopg.OperationalError:
        return True
    return False


def _discard_closed_connection(connection: psycopg.Connection[Any], *_: object) -> None:
    if is_connection_closed(connection):
        raise exc.DisconnectionError


def translate_database_error(
    error: BaseException | None, *, connection_lost: bool
) -> ApiError | None:
    """Map a driver error to an `ApiError`. Returns None for an unexpected one, which is a bug."""
    if connection_lost:
        return ApiError(ErrorCode.OUTCOME_UNKNOWN)
    if isinstance(error, LockNotAvailable):
        return ApiError(ErrorCode.ACCOUNT_BUSY)
    if not isinstance(error, psycopg.Error):
        return None
    if error.sqlstate == API_ERROR_SQLSTATE:
        members = orjson.loads(error.diag.message_detail or "{}")
        return ApiError(ErrorCode(str(error.diag.constraint_name)), **members)
    if cause := errors.get_statement_error_cause(error):
        log.error("database cannot run a statement", cause=cause)
        return DatabaseUnavailable(cause)
    if errors.is_schema_error(error) and _has_schema_changed():
        log.warning("statement failed during or after a migration", error=error)
        return SchemaMismatch()
    return None


def _has_schema_changed() -> bool:
    """Whether a migration ran since this process first connected. The query waits for a running
    one, and fails if that takes too long or the database has not been migrated."""
    seconds = time.monotonic() - _get_first_connection_time()
    try:
        with get_engine().connect() as connection:
            return bool(connection.scalar(_MIGRATED_WITHIN, {"seconds": seconds}))
    except exc.SQLAlchemyError:
        return True


@contextmanager
def connect(pool: Pool = "general") -> Iterator[Connection]:
    """Yield a pooled connection in autocommit mode."""
    try:
        connection = get_engine(pool).connect()
    except exc.TimeoutError:
        raise ApiError(ErrorCode.OVERLOADED) from None
    try:
        with connection:
            driver_connection = cast(DatabaseConnection, connection.connection.driver_connection)
            yield connection
            driver_connection.require_replicated_commit()
    except exc.DBAPIError as error:
        if api_error := translate_database_error(
            error.orig, connection_lost=error.connection_invalidated
        ):
            raise api_error from None
        raise


@contextmanager
def begin_transaction() -> Iterator[Connection]:
    """Yield a connection whose statements commit together when the block ends without an error."""
    with connect() as connection:
        connection.execution_options(isolation_level="READ COMMITTED")
        with connection.begin():
            yield connection


@dataclass(slots=True)
class _StatementTimeout:
    seconds: float | None = None


@context_resource
def _get_statement_timeout() -> _StatementTimeout:
    return _StatementTimeout()


def enable_statement_timeout() -> None:
    """Make `fetch_all` raise `outcome_unknown` after `database_timeout_seconds` in this app.

    The statement keeps running on its connection. PostgreSQL's own `statement_timeout` does not
    cover a commit's wait for a standby, and cancelling that wait would report success.
    """
    _get_statement_timeout().seconds = get_settings(DatabaseSettings).database_timeout_seconds


def fetch_all(statement: Executable, **parameters: Any) -> Sequence[Row[*tuple[Any, ...]]]:
    """Run one statement, commit it, and return its rows, if it has any."""
    execute = partial(call_with_schema_retry, _execute_statement, statement, parameters)
    if (timeout_seconds := _get_statement_timeout().seconds) is None:
        return execute()
    try:
        return start_in_background(execute).result(timeout_seconds)
    except TimeoutError:
        raise build_timeout_error() from None


def _execute_statement(
    statement: Executable, parameters: dict[str, Any]
) -> Sequence[Row[*tuple[Any, ...]]]:
    with connect() as connection:
        result = connection.execute(statement, parameters)
        return result.all() if result.returns_rows else []


def call_with_schema_retry[*Arguments, T](
    execute: Callable[[*Arguments], T], *arguments: *Arguments
) -> T:
    """Retry once a statement that was rolled back because a migration replaced what it used."""
    try:
        return execute(*arguments)
    except SchemaMismatch:
        return execute(*arguments)


def build_timeout_error() -> ApiError:
    return ApiError(
        ErrorCode.OUTCOME_UNKNOWN,
        "The database did not respond in time, so this may or may not happen. "
        "Retry with the same `Idempotency-Key`.",
    )


def fetch_one(statement: Executable, **parameters: Any) -> Row[*tuple[Any, ...]] | None:
    return next(iter(fetch_all(statement, **parameters)), None)


def encode_json(value: object) -> str:
    """Encode `value` for a `json` parameter. Decimals become strings, never floats."""
    return orjson.dumps(value, default=str).decode()
