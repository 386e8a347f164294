"""Appends blocks to the hash chain.

Transaction numbers commit out of order, and a rollback leaves a gap. A block therefore seals the
numbers that have committed, and seals a gap only after every writer that could fill it has ended.
Each block is computed and stored in one database transaction, so a crash, a failover or a restore
leaves a valid prefix of the chain.
"""

import time
from dataclasses import dataclass, replace
from datetime import timedelta

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from sqlalchemy import Connection

from api_server.infrastructure import database
from api_server.ledger.chain import keys, queries
from api_server.ledger.chain.blocks import GENESIS, Block
from api_server.ledger.chain.content import hash_content
from api_server.ledger.chain.ranges import ALL_NUMBERS, group_consecutive_numbers, subtract_ranges

BLOCK_TRANSACTIONS_MAX = 10_000
WRITER_TIMEOUT_SECONDS = 1
WRITER_POLL_SECONDS = 0.02


class UntrustedBlockError(Exception):
    """The last block has no trusted signature. Extending it would endorse a forged chain."""


@dataclass(frozen=True, slots=True)
class _SealResult:
    last_block: Block
    has_backlog: bool


def seal_ledger(signing_key: Ed25519PrivateKey, max_block_age: timedelta = timedelta()) -> Block:
    """Seal every transaction that committed before the call, and return the last block.

    If there is none, append an empty block unless the last one is newer than `max_block_age`.
    Raises UntrustedBlockError.
    """
    while True:
        with database.begin_transaction() as connection:
            result = _append_block(connection, signing_key, max_block_age)
        if not result.has_backlog:
            return result.last_block


def _append_block(
    connection: Connection, signing_key: Ed25519PrivateKey, max_block_age: timedelta
) -> _SealResult:
    queries.configure_transaction(connection)
    queries.lock_chain(connection)
    previous = queries.get_last_block(connection)
    public_key = keys.get_public_key(signing_key)
    trusted_keys = keys.get_trusted_keys() | {public_key}
    if previous is not GENESIS and (error := previous.get_signature_error(trusted_keys)):
        raise UntrustedBlockError(error)

    # A writer takes its lock before it reads the clock or a number. Once the writers that hold it
    # now have ended, nothing can commit with an earlier time or a lower number than these two.
    sealed_at = queries.get_database_time(connection)
    final_number = queries.get_last_transaction_number(connection)
    is_final = _wait_for_writers(connection)

    numbers = queries.list_transaction_numbers(
        connection, previous.open_ranges, BLOCK_TRANSACTIONS_MAX
    )
    has_backlog = len(numbers) == BLOCK_TRANSACTIONS_MAX
    open_ranges = previous.open_ranges
    if is_final and final_number is not None:
        last_number = min(final_number, numbers[-1]) if has_backlog else final_number
        open_ranges = subtract_ranges(open_ranges, [range(ALL_NUMBERS.start, last_number + 1)])
    open_ranges = subtract_ranges(open_ranges, group_consecutive_numbers(numbers))
    sealed_ranges = subtract_ranges(previous.open_ranges, open_ranges)
    if not sealed_ranges and abs(sealed_at - previous.sealed_at) < max_block_age:
        return _SealResult(previous, has_backlog=False)

    content = hash_content(connection, sealed_ranges)
    block = Block(
        number=previous.number + 1,
        previous_hash=previous.compute_hash(),
        content_hash=content.hash,
        transaction_count=previous.transaction_count + content.transaction_count,
        open_ranges=open_ranges,
        sealed_at=sealed_at,
        complete_before=(
            sealed_at if is_final and not has_backlog else min(sealed_at, previous.complete_before)
        ),
        public_key=public_key,
        signature=b"",
    )
    block = replace(block, signature=signing_key.sign(block.compute_hash()))
    queries.insert_block(connection, block)
    return _SealResult(block, has_backlog)


def _wait_for_writers(connection: Connection) -> bool:
    """Return whether the ledger's current writers end within `WRITER_TIMEOUT_SECONDS`."""
    deadline = time.monotonic() + WRITER_TIMEOUT_SECONDS
    writers = queries.list_ledger_writers(connection)
    while writers and time.monotonic() < deadline:
        time.sleep(WRITER_POLL_SECONDS)
        writers &= queries.list_ledger_writers(connection)
    return not writers
