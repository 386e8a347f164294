"""Reads transactions and entries in their canonical form, and hashes them.

The queries read tables, and the hash is computed in this process, because the database's owner can
replace views and functions. The fields, their order and their types are stored data: a change to
the tables must keep these queries' output identical, including the numbers of rows.
"""

import hashlib
from dataclasses import dataclass
from datetime import datetime
from typing import Any, cast

import psycopg
from sqlalchemy import Connection

# `note_digest` must equal what `core.store_erased_note_digest` stores.
_TRANSACTION_RECORDS = """
    SELECT t.created_at, record_send(ROW(
        t.number::bigint, t.id::uuid, t.created_at::timestamptz, t.type::text,
        t.original_id::uuid, t.request_id::uuid, t.quote_id::uuid, t.funding_id::uuid,
        t.conversion::jsonb::text,
        CASE WHEN t.note IS NULL THEN erased.note_digest ELSE sha256(coalesce((
            SELECT uuid_send(u.note_salt)
            FROM ledger_entries e JOIN users u ON u.number = e.user_number
            WHERE e.transaction_number = t.number
                AND e.line = CASE t.type WHEN 'request' THEN 2 ELSE 1 END
        ), '') || uuid_send(t.id) || convert_to(t.note, 'UTF8')) END
    )) AS record
    FROM transactions t
    LEFT JOIN erased_notes erased ON erased.transaction_number = t.number
        AND erased.transaction_number BETWEEN %(first)s AND %(last)s
    WHERE t.number BETWEEN %(first)s AND %(last)s ORDER BY t.number
"""
# Every card's first entry credits it from zero. Such an entry binds the user's and the card's
# numbers to their ids, which saves all other entries three index lookups.
_ENTRY_RECORDS = """
    SELECT e.created_at, record_send(ROW(
        e.transaction_number::bigint, e.line::smallint, e.created_at::timestamptz, e.type::text,
        e.user_number::bigint, e.card_number::bigint, e.counterparty_number::bigint,
        e.house::text, e.currency::text, e.amount_minor::bigint, e.balance_after_minor::bigint,
        e.sequence::bigint, e.sent_base_minor::bigint,
        CASE WHEN e.balance_after_minor = e.amount_minor THEN
            (SELECT uuid_send(id) FROM users WHERE number = e.user_number)
            || (SELECT uuid_send(id) FROM cards WHERE number = e.card_number)
        END
    )) AS record
    FROM ledger_entries e
    WHERE e.transaction_number BETWEEN %(first)s AND %(last)s ORDER BY e.transaction_number, e.line
"""
_CONCATENATE = "SELECT coalesce(string_agg(record, ''), ''), count(*), min(created_at) FROM ({}) r"


@dataclass(frozen=True, slots=True)
class Content:
    hash: bytes
    transaction_count: int
    earliest_at: datetime | None


def hash_content(connection: Connection, ranges: list[range]) -> Content:
    """Hash the transactions whose numbers are in `ranges`, and their entries."""
    transactions = _hash_records(connection, _TRANSACTION_RECORDS, ranges)
    entries = _hash_records(connection, _ENTRY_RECORDS, ranges)
    return Content(
        hashlib.sha256(transactions.hash + entries.hash).digest(),
        transactions.transaction_count,
        min(filter(None, (transactions.earliest_at, entries.earliest_at)), default=None),
    )


def _hash_records(connection: Connection, records_query: str, ranges: list[range]) -> Content:
    # SQLAlchemy has no binary results, and hex would double the bytes transferred.
    driver_connection = cast(psycopg.Connection[Any], connection.connection.driver_connection)
    digest, total_count, times = hashlib.sha256(), 0, []
    for numbers in ranges:
        ((records, record_count, earliest_at),) = driver_connection.execute(
            _CONCATENATE.format(records_query).encode(),
            {"first": numbers.start, "last": numbers.stop - 1},
            binary=True,
        )
        digest.update(records)
        total_count += record_count
        times.append(earliest_at)
    return Content(digest.digest(), total_count, min(filter(None, times), default=None))
