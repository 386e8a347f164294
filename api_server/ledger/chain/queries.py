"""Queries of the hash chain. They call no function that the database's owner could replace."""

from collections.abc import Iterator
from dataclasses import asdict, replace
from datetime import datetime
from typing import Any

from psycopg.types.multirange import Int8Multirange
from psycopg.types.range import Int8Range
from sqlalchemy import Connection, Row, column, insert, select, table, text

from api_server.infrastructure import database
from api_server.infrastructure.database.tables import TIME
from api_server.ledger.chain.blocks import GENESIS, Block
from api_server.ledger.chain.ranges import ALL_NUMBERS

PAGE_SIZE = 1000
_blocks = table(
    "ledger_blocks",
    column("sealed_at", TIME),
    column("complete_before", TIME),
    *map(column, ("number", "previous_hash", "content_hash", "transaction_count", "open_ranges")),
    *map(column, ("public_key", "signature")),
)
_CONFIGURE_TRANSACTION = text(
    "SELECT set_config(name, value, true) FROM (VALUES"
    " ('search_path', 'pg_catalog, public, pg_temp'), ('row_security', 'off'), ('jit', 'off'),"
    " ('max_parallel_workers_per_gather', '0'), ('work_mem', '32MB'), ('lock_timeout', '30s')"
    ") settings (name, value)"
)
_LIST_WRITERS = text(
    "SELECT virtualtransaction FROM pg_locks WHERE mode = 'RowExclusiveLock'"
    " AND database = (SELECT oid FROM pg_database WHERE datname = current_database())"
    " AND relation = 'transactions'::regclass"
)
_LIST_NUMBERS = text(
    "SELECT ARRAY(SELECT number FROM transactions"
    " WHERE number BETWEEN :first AND :last ORDER BY number LIMIT :limit)"
)
_LIST_NUMBERS_DATED_BEFORE = text(
    "SELECT number FROM transactions WHERE number BETWEEN :first AND :last AND created_at < :time"
    " UNION SELECT transaction_number FROM ledger_entries"
    " WHERE transaction_number BETWEEN :first AND :last AND created_at < :time ORDER BY 1"
)


def configure_transaction(connection: Connection) -> None:
    """Override the planner settings, and the role and database settings that could hide rows."""
    connection.execute(_CONFIGURE_TRANSACTION)


def lock_chain(connection: Connection) -> None:
    """Serialize the writers of blocks until the transaction ends."""
    connection.execute(text("SELECT pg_advisory_xact_lock(hashtext('ledger_blocks'))"))


def get_database_time(connection: Connection) -> datetime:
    time: datetime = connection.execute(text("SELECT clock_timestamp()")).scalar_one()
    return time


def get_last_transaction_number(connection: Connection) -> int | None:
    number: int | None = connection.scalar(text("SELECT max(number) FROM transactions"))
    return number


def list_ledger_writers(connection: Connection) -> set[str]:
    """Return the virtual ids of the database transactions that are posting to the ledger."""
    return set(connection.scalars(_LIST_WRITERS))


def list_transaction_numbers(connection: Connection, ranges: list[range], limit: int) -> list[int]:
    """Return the first `limit` committed numbers in `ranges`."""
    committed: list[int] = []
    for numbers in ranges:
        parameters = _build_bounds(numbers) | {"limit": limit - len(committed)}
        committed += connection.execute(_LIST_NUMBERS, parameters).scalar_one()
    return committed


def list_numbers_dated_before(
    connection: Connection, ranges: list[range], time: datetime
) -> Iterator[int]:
    for numbers in ranges:
        yield from connection.scalars(
            _LIST_NUMBERS_DATED_BEFORE, _build_bounds(numbers) | {"time": time}
        )


def get_last_block(connection: Connection | None = None) -> Block:
    """Return `GENESIS` if the chain is empty."""
    statement = select(_blocks).order_by(_blocks.c.number.desc()).limit(1)
    row = connection.execute(statement).first() if connection else database.fetch_one(statement)
    return _build_block(row) if row else GENESIS


def find_block(connection: Connection, number: int) -> Block | None:
    row = connection.execute(select(_blocks).where(_blocks.c.number == number)).first()
    return _build_block(row) if row else None


def list_blocks_after(connection: Connection, number: int) -> Iterator[Block]:
    page = select(_blocks).order_by(_blocks.c.number).limit(PAGE_SIZE)
    while rows := connection.execute(page.where(_blocks.c.number > number)).all():
        yield from map(_build_block, rows)
        number = rows[-1].number


def insert_block(connection: Connection, block: Block) -> None:
    open_ranges = Int8Multirange(
        Int8Range(numbers.start, numbers.stop if numbers.stop in ALL_NUMBERS else None)
        for numbers in block.open_ranges
    )
    connection.execute(insert(_blocks).values(asdict(block) | {"open_ranges": open_ranges}))


def _build_block(row: Row[*tuple[Any, ...]]) -> Block:
    open_ranges = [
        range(
            ALL_NUMBERS.start if bounds.lower is None else bounds.lower,
            ALL_NUMBERS.stop if bounds.upper is None else bounds.upper,
        )
        for bounds in row.open_ranges
    ]
    return replace(Block(**row._asdict()), open_ranges=open_ranges)


def _build_bounds(numbers: range) -> dict[str, Any]:
    return {"first": numbers.start, "last": numbers.stop - 1}
