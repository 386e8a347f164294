"""Finds the payment, request, funding or notice that a reference belongs to."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from api_server.infrastructure.database.functions import fetch_records
from api_server.infrastructure.references import parse_reference


@dataclass(frozen=True, slots=True)
class ReferenceMatch:
    """An `office.reference_match`."""

    kind: Literal["transaction", "deposit", "withdrawal", "request", "notice"]
    id: str
    user_id: str
    reference: str
    amount_minor: int | None
    currency: str | None
    status: str
    created_at: datetime


def find_by_reference(text: str) -> list[ReferenceMatch]:
    """Return one match per object and party, newest first, or [] if `text` is no reference."""
    if (reference := parse_reference(text)) is None:
        return []
    is_bank_reference = reference.startswith("RF")
    return fetch_records(
        ReferenceMatch,
        "office.find_by_reference",
        bank_reference=reference if is_bank_reference else None,
        id_suffix=None if is_bank_reference else bytes.fromhex(reference),
    )
