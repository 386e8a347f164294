"""Resolves the ids in a log entry, a proposal or a form to a customer, an amount and links.

Ids are resolved on display, so the append-only log holds no customer's name.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from flask import url_for
from sqlalchemy import TableClause, select

from api_server.backoffice import ledger, suspense
from api_server.backoffice.labels import get_label
from api_server.funding.review import find_funding
from api_server.funding.tables import account_links, debts, holds
from api_server.identity.staff import proposals
from api_server.identity.staff.audit_log import LogEntry
from api_server.identity.staff.proposals import Customer, Description
from api_server.identity.staff.tables import corrections
from api_server.infrastructure import database
from api_server.infrastructure.currencies import format_amount
from api_server.infrastructure.database.tables import cards
from api_server.web.fields import is_id
from shared.errors import ApiError


@dataclass(frozen=True, slots=True)
class Subject:
    """A record that an action concerns. `note` is shown only before a decision."""

    label: str
    url: str
    user_id: str | None = None
    amount: str | None = None
    note: str | None = None


@dataclass(frozen=True, slots=True)
class LogRow:
    entry: LogEntry
    customer: Customer | None
    amount: str | None
    subjects: list[Subject]
    details: str


def build_log_row(entry: LogEntry) -> LogRow:
    values = dict(entry.details)
    # A command's parameters are nested.
    if isinstance(arguments := values.pop("arguments", None), Mapping):
        values |= arguments
    subjects = list_subjects(values | {"transaction_id": entry.transaction_id})
    user_id = entry.user_id or next((item.user_id for item in subjects if item.user_id), None)
    amount = next((subject.amount for subject in subjects if subject.amount), None)
    amount = str(values.pop("formatted_amount", None) or amount or "") or None
    if "proposal_id" in values:
        values.pop("summary", None)
    fields = format_fields(values, has_amount=amount is not None)
    details = " · ".join(f"{label}: {text}" for label, text in fields.items())
    return LogRow(entry, Description("", user_id).get_customer(), amount, subjects, details)


def format_fields(values: Mapping[str, object], *, has_amount: bool) -> dict[str, str]:
    """Map a label to the text of each value that is neither empty nor an id."""
    return {
        get_label(name, "field"): _format_value(value)
        for name, value in values.items()
        if value is not None
        and value is not False
        and value not in ("", [])
        and not (name.endswith("_id") or name in _RESOLVERS or is_id(str(value)))
        and not (has_amount and name == "amount")
    }


def list_subjects(values: Mapping[str, object]) -> list[Subject]:
    """Skips an id that matches nothing, as a rejected action's may."""
    subjects: list[Subject] = []
    for name, resolve in _RESOLVERS.items():
        if values.get(name):
            with suppress(ApiError):
                subjects += resolve(str(values[name]))
    return subjects


def list_proposal_subjects(proposal: proposals.StoredProposal) -> list[Subject]:
    values = dict(proposal.payload)
    for correction in _list_rows(corrections, str(values.pop("correction_id", ""))):
        values |= {"transaction_id": correction.original_id, "card_id": correction.card_id}
    return list_subjects(values)


def _format_value(value: object) -> str:
    if isinstance(value, list):
        return ", ".join(map(_format_value, value))
    if isinstance(value, Mapping):
        return ", ".join(f"{get_label(key, 'field')} {item}" for key, item in value.items())
    return "yes" if value is True else "any" if value == "*" else str(value)


def _list_rows(table: TableClause, row_id: str | int) -> list[Any]:
    if isinstance(row_id, str) and not is_id(row_id):
        return []
    return list(database.fetch_all(select(table).where(table.c.id == row_id)))


def _resolve_proposal(proposal_id: str) -> Iterator[Subject]:
    if is_id(proposal_id) and (proposal := proposals.find_proposal(proposal_id)):
        amount = Description("", None, proposal.amount_minor, proposal.currency).format_amount()
        url = url_for("office.approvals", id=proposal_id)
        yield Subject(proposal.summary, url, proposal.user_id, amount)
        yield from list_proposal_subjects(proposal)


def _resolve_correction(correction_id: str) -> Iterator[Subject]:
    for correction in _list_rows(corrections, correction_id):
        amount = format_amount(correction.amount_minor, correction.currency)
        url = url_for("office.approvals", id=correction_id)
        label = "Reversal" if correction.original_id else "Adjustment"
        yield Subject(f"{label} proposal", url, correction.user_id, amount)


def _resolve_transaction(transaction_id: str) -> Iterator[Subject]:
    for entry in ledger.list_transaction_entries(transaction_id)[:1]:
        label = f"{get_label(entry.type, 'transaction')} {entry.reference}"
        url = url_for("office.transaction", transaction_id=transaction_id)
        amount = format_amount(abs(entry.amount_minor), entry.currency)
        yield Subject(label, url, entry.user_id, amount)


def _resolve_line(line_id: str) -> Iterator[Subject]:
    if line_id.isdecimal() and (line := suspense.find_line(int(line_id))):
        amount = format_amount(line.amount_minor, line.currency)
        label = f"{get_label(line.rail, 'rail')} suspense line of {line.booked_on}"
        url = url_for("office.suspense", line=line.id)
        yield Subject(label, url, line.user_id, amount, line.description)


def _resolve_funding(id_or_reference: str, prefix: str = "") -> Iterator[Subject]:
    funding = find_funding(id_or_reference)
    yield Subject(
        f"{get_label(prefix + funding.direction)} {funding.reference}",
        url_for("office.user", user_id=funding.user_id, reference=funding.reference),
        funding.user_id,
        format_amount(funding.amount_minor, funding.currency),
    )


def _resolve_hold(hold_id: str) -> Iterator[Subject]:
    for hold in _list_rows(holds, hold_id):
        yield from _resolve_funding(hold.funding_id or "", "hold on ")


def _resolve_debt(debt_id: str) -> Iterator[Subject]:
    for debt in _list_rows(debts, debt_id):
        (funding,) = _resolve_funding(debt.funding_id, "debt from ")
        amount = format_amount(debt.outstanding_minor + debt.written_off_minor, debt.currency)
        yield Subject(funding.label, funding.url, debt.user_id, amount)


def _resolve_link(link_id: str) -> Iterator[Subject]:
    for link in _list_rows(account_links, int(link_id)) if link_id.isdecimal() else ():
        source = Description("", link.source_user_id).get_customer()
        label = f"Link to {source.name if source and source.name else 'a closed account'}"
        yield Subject(label, url_for("office.user", user_id=link.source_user_id), link.user_id)


def _resolve_card(card_id: str) -> Iterator[Subject]:
    for card in _list_rows(cards, card_id):
        label = f"{card.currency} card {card.name or ''}".strip()
        yield Subject(label, url_for("office.user", user_id=card.user_id), card.user_id)


# Keyed by the name of a form field, a payload member or a command's parameter.
_RESOLVERS: dict[str, Callable[[str], Iterator[Subject]]] = {
    "proposal_id": _resolve_proposal,
    "correction_id": _resolve_correction,
    "transaction_id": _resolve_transaction,
    **dict.fromkeys(("line", "line_id"), _resolve_line),
    **dict.fromkeys(("funding_id", "payout", "deposit"), _resolve_funding),
    "hold_id": _resolve_hold,
    "debt_id": _resolve_debt,
    "link_id": _resolve_link,
    "card_id": _resolve_card,
}
