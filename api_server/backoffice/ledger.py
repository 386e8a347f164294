"""Reads the ledger for staff: all entries of a transaction, house accounts included."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Protocol

from sqlalchemy import ColumnElement, Integer, column, func, select

from api_server.identity.staff.tables import corrections
from api_server.infrastructure import database
from api_server.infrastructure.database.records import select_record, select_records
from api_server.infrastructure.database.tables import cards, users
from api_server.ledger.tables import entries, transactions


class UserOwned(Protocol):
    @property
    def user_id(self) -> str | None: ...


@dataclass(frozen=True, slots=True)
class Transaction:
    id: str
    reference: str
    type: str
    created_at: datetime
    note: str | None
    conversion: Mapping[str, object] | None
    original_id: str | None
    request_id: str | None
    funding_id: str | None


@dataclass(frozen=True, slots=True)
class Entry:
    """It has a `user_id`, a card and a balance, or else a `house` account."""

    transaction_id: str
    reference: str
    type: str
    created_at: datetime
    amount_minor: int
    currency: str
    house: str | None
    user_id: str | None
    user_name: str | None
    card_name: str | None
    sequence: int | None
    balance_after_minor: int | None
    counterparty_id: str | None
    counterparty_name: str | None


@dataclass(frozen=True, slots=True)
class Correction:
    user_id: str
    user_name: str | None
    amount_minor: int
    currency: str
    reason: str
    status: str
    original_id: str | None
    transaction_id: str | None
    proposed_by: str
    proposed_at: datetime
    decided_by: str | None
    decided_at: datetime | None


def _select_user_name(user_id: ColumnElement[Any]) -> ColumnElement[Any]:
    return select(users.c.name).where(users.c.id == user_id).scalar_subquery()


_REFERENCE = func.api.get_reference(
    func.coalesce(transactions.c.request_id, transactions.c.id), transactions.c.funding_id
)
_TRANSACTION_QUERY = select(transactions, _REFERENCE.label("reference"))
_ENTRY_QUERY = select(
    entries,
    select(_REFERENCE).where(transactions.c.id == entries.c.transaction_id).label("reference"),
    _select_user_name(entries.c.user_id).label("user_name"),
    _select_user_name(entries.c.counterparty_id).label("counterparty_name"),
    select(cards.c.name).where(cards.c.id == entries.c.card_id).label("card_name"),
)


def get_user_names(records: Iterable[UserOwned]) -> dict[str, str | None]:
    """Map the `user_id` of each record to that user's name."""
    user_ids = {record.user_id for record in records}
    query = select(users.c.id, users.c.name).where(users.c.id.in_(user_ids))
    return {user.id: user.name for user in database.fetch_all(query)}


def find_transaction(transaction_id: str) -> Transaction | None:
    query = _TRANSACTION_QUERY.where(transactions.c.id == transaction_id)
    return select_record(Transaction, query)


def get_transaction_reference(transaction_id: str) -> str:
    query = select(_REFERENCE).where(transactions.c.id == transaction_id)
    return str(database.fetch_all(query)[0][0])


def list_funding_transaction_ids(funding_ids: Collection[str]) -> list[str]:
    query = select(transactions.c.id).where(transactions.c.funding_id.in_(funding_ids))
    return [row.id for row in database.fetch_all(query)]


def list_related_transactions(transaction: Transaction, limit: int) -> list[Transaction]:
    """Return its original, its refunds and reversals, and its funding's other transactions."""
    is_related = transactions.c.original_id == transaction.id
    if transaction.original_id:
        is_related |= transactions.c.id == transaction.original_id
    if transaction.funding_id:
        is_related |= transactions.c.funding_id == transaction.funding_id
    query = _TRANSACTION_QUERY.where(is_related, transactions.c.id != transaction.id)
    return select_records(Transaction, query.order_by(transactions.c.id.desc()).limit(limit))


def list_user_entries(
    user_id: str, limit: int, before_sequence: int, transaction_ids: Collection[str] | None
) -> list[Entry]:
    """Return entries newest first. Unless `transaction_ids` is None, only theirs."""
    # The index is on (user_number, sequence), so filtering by user_id would sort every entry.
    user_number = select(column("number", Integer)).select_from(users).where(users.c.id == user_id)
    query = _ENTRY_QUERY.where(entries.c.user_number == user_number.scalar_subquery())
    if before_sequence:
        query = query.where(entries.c.sequence < before_sequence)
    if transaction_ids is not None:
        query = query.where(entries.c.transaction_id.in_(transaction_ids))
    return select_records(Entry, query.order_by(entries.c.sequence.desc()).limit(limit))


def list_transaction_entries(transaction_id: str) -> list[Entry]:
    query = _ENTRY_QUERY.where(entries.c.transaction_id == transaction_id)
    return select_records(Entry, query.order_by(entries.c.line))


def list_corrections(
    *conditions: ColumnElement[bool], limit: int, offset: int = 0
) -> list[Correction]:
    """Return corrections newest first."""
    return select_records(
        Correction,
        select(corrections, _select_user_name(corrections.c.user_id).label("user_name"))
        .where(*conditions)
        .order_by(corrections.c.proposed_at.desc())
        .limit(limit)
        .offset(offset),
    )
