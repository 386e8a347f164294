"""Verifies the ledger against its hash chain, and the chain against exported checkpoints."""

from collections.abc import Collection, Iterator, Sequence
from datetime import datetime, timedelta

from sqlalchemy import Connection

from api_server.ledger.chain import queries
from api_server.ledger.chain.blocks import GENESIS, Block
from api_server.ledger.chain.content import hash_content
from api_server.ledger.chain.ranges import subtract_ranges

# Twice the backward step of the database's clock that `core.is_time_near` accepts.
CLOCK_TOLERANCE = timedelta(minutes=10)


def list_chain_violations(
    connection: Connection, verified_block: Block, checkpoints: Sequence[Block]
) -> Iterator[str]:
    """Rehash each block after `verified_block`, and find back-dated transactions.

    `connection` must use one snapshot.
    """
    previous = verified_block
    for block in queries.list_blocks_after(connection, previous.number):
        if block.previous_hash != previous.compute_hash():
            yield f"block {block.number} does not follow block {previous.number}"
        ranges = subtract_ranges(previous.open_ranges, block.open_ranges)
        content = hash_content(connection, ranges)
        if content.hash != block.content_hash:
            sealed_count = block.transaction_count - previous.transaction_count
            yield (
                f"block {block.number} ({_format_ranges(ranges)}) was altered: it sealed "
                f"{sealed_count} transactions, and now has {content.transaction_count}"
            )
        min_time = _get_min_time(previous, block.sealed_at, checkpoints)
        if content.earliest_at and content.earliest_at < min_time:
            yield from _list_backdated_transactions(connection, ranges, min_time)
        previous = block
    min_time = _get_min_time(previous, queries.get_database_time(connection), checkpoints)
    if previous is not GENESIS:
        yield from _list_backdated_transactions(connection, previous.open_ranges, min_time)


def list_signature_violations(
    connection: Connection, trusted_keys: Collection[bytes]
) -> Iterator[str]:
    """The last block's signature covers all earlier blocks, through their hashes."""
    last_block = queries.get_last_block(connection)
    if last_block is not GENESIS and (error := last_block.get_signature_error(trusted_keys)):
        yield error


def list_checkpoint_violations(
    connection: Connection, checkpoints: Sequence[Block], trusted_keys: Collection[bytes]
) -> Iterator[str]:
    for checkpoint in checkpoints:
        if error := checkpoint.get_signature_error(trusted_keys):
            yield f"the checkpoint of {error}"
        elif not (block := queries.find_block(connection, checkpoint.number)):
            yield f"block {checkpoint.number} is missing: the chain was truncated"
        elif block.compute_hash() != checkpoint.compute_hash():
            yield f"block {checkpoint.number} differs from its checkpoint: the chain was rewritten"


def _get_min_time(previous: Block, sealed_at: datetime, checkpoints: Sequence[Block]) -> datetime:
    """Return the earliest valid date of a transaction that was still open after `previous`.

    `sealed_at` is below `complete_before` only after the clock was set back.
    """
    times = [block.complete_before for block in checkpoints if block.number <= previous.number]
    return max([min(previous.complete_before, sealed_at) - CLOCK_TOLERANCE, *times])


def _list_backdated_transactions(
    connection: Connection, ranges: list[range], min_time: datetime
) -> Iterator[str]:
    for number in queries.list_numbers_dated_before(connection, ranges, min_time):
        yield (
            f"transaction number {number} is back-dated: it did not exist at "
            f"{min_time.isoformat(timespec='seconds')}, but is dated earlier"
        )


def _format_ranges(ranges: list[range]) -> str:
    if not ranges:
        return "no transaction numbers"
    return f"transaction numbers {max(1, ranges[0].start)} to {ranges[-1].stop - 1}"
