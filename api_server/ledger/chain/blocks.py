"""The hash chain's blocks. Their encoding is stored data: exported checkpoints depend on it."""

import hashlib
from collections.abc import Collection
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import orjson

from api_server.ledger.chain.keys import is_signature_valid
from api_server.ledger.chain.ranges import ALL_NUMBERS

FORMAT = "payzer-ledger-1"


@dataclass(frozen=True, slots=True)
class Block:
    """Seals the transaction numbers that were open after the previous block and no longer are."""

    number: int
    previous_hash: bytes
    content_hash: bytes
    # The total of this block and all earlier ones.
    transaction_count: int
    # The numbers that can still commit: those of transactions in progress, and all unused ones.
    open_ranges: list[range]
    sealed_at: datetime
    # Every transaction dated before this time is in this block or an earlier one.
    complete_before: datetime
    public_key: bytes
    signature: bytes

    def serialize_header(self) -> dict[str, Any]:
        """Return every field but the signature, as JSON values."""
        return {
            "format": FORMAT,
            "number": self.number,
            "previous_hash": self.previous_hash.hex(),
            "content_hash": self.content_hash.hex(),
            "transaction_count": self.transaction_count,
            # Strings, because many JSON parsers round 64-bit integers.
            "open_ranges": [
                [str(numbers.start), str(numbers.stop - 1)] for numbers in self.open_ranges
            ],
            "sealed_at": _format_time(self.sealed_at),
            "complete_before": _format_time(self.complete_before),
            "public_key": self.public_key.hex(),
        }

    def compute_hash(self) -> bytes:
        header = orjson.dumps(self.serialize_header(), option=orjson.OPT_SORT_KEYS)
        return hashlib.sha256(header).digest()

    def get_signature_error(self, trusted_keys: Collection[bytes]) -> str | None:
        if self.public_key not in trusted_keys:
            return f"block {self.number} is signed by the untrusted key {self.public_key.hex()}"
        if not is_signature_valid(self.public_key, self.signature, self.compute_hash()):
            return f"block {self.number} has an invalid signature"
        return None


def _format_time(time: datetime) -> str:
    return time.astimezone(UTC).isoformat(timespec="microseconds")


_EPOCH = datetime.fromtimestamp(0, UTC)
# The predecessor of block 1. It is not stored or signed.
GENESIS = Block(0, b"", b"", 0, [ALL_NUMBERS], _EPOCH, _EPOCH, b"", b"")
