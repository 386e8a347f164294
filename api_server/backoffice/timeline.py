"""Merges the events of a user or a transaction from several tables, newest first."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import ColumnElement, column, select, table

from api_server.backoffice import customers, funding_states, ledger, subjects
from api_server.backoffice.labels import get_label, replace_field_names
from api_server.funding.tables import fundings
from api_server.identity.pin_resets.service import get_pending_reset
from api_server.identity.staff import audit_log
from api_server.identity.staff.tables import corrections
from api_server.infrastructure import database
from api_server.infrastructure.currencies import format_amount
from api_server.infrastructure.database.tables import ID, TIME

EVENTS_MAX = 50
_requests = table("requests", column("id", ID), column("created_at", TIME))


@dataclass(frozen=True, slots=True)
class Event:
    occurred_at: datetime
    summary: str
    detail: str = ""
    transaction_id: str | None = None
    links: Sequence[subjects.Subject] = ()


def build_user_timeline(
    user: customers.UserDetails, cards: Iterable[customers.Card]
) -> list[Event]:
    events = [Event(user.created_at, "Signed up")]
    if user.closed_at:
        events.append(Event(user.closed_at, "Closed the account"))
    for card in cards:
        events.append(Event(card.created_at, f"Opened a card in {card.currency}"))
        if card.closed_at:
            events.append(Event(card.closed_at, f"Closed a card in {card.currency}"))
    if session_start := customers.find_session_start(user.id):
        signed_in_at = max(session_start, user.created_at)
        events.append(Event(signed_in_at, "Signed in on their present device"))
    if reset := get_pending_reset(user.id):
        events.append(Event(reset.requested_at, "Asked for a PIN reset, which is under way"))
    events += _list_funding_events(fundings.c.user_id == user.id)
    events += _list_staff_events(user_id=user.id)
    events += _list_correction_events(corrections.c.user_id == user.id)
    return _get_newest_events(events)


def build_transaction_timeline(transaction: ledger.Transaction) -> list[Event]:
    events = [Event(transaction.created_at, f"This {_format_type(transaction)} was posted")]
    if transaction.request_id:
        query = select(_requests.c.created_at).where(_requests.c.id == transaction.request_id)
        if request := database.fetch_one(query):
            events.append(Event(request.created_at, "The payee asked for it"))
    if transaction.funding_id:
        events += _list_funding_events(fundings.c.id == transaction.funding_id)
    for related in ledger.list_related_transactions(transaction, EVENTS_MAX):
        relation = "The original" if related.id == transaction.original_id else "A related"
        summary = f"{relation} {_format_type(related)} was posted"
        events.append(Event(related.created_at, summary, transaction_id=related.id))
    events += _list_staff_events(transaction_id=transaction.id)
    events += _list_correction_events(
        (corrections.c.original_id == transaction.id)
        | (corrections.c.transaction_id == transaction.id)
    )
    return _get_newest_events(events)


def _format_type(transaction: ledger.Transaction) -> str:
    return get_label(transaction.type, "transaction").lower()


def _list_funding_events(condition: ColumnElement[bool]) -> Iterator[Event]:
    for state in funding_states.list_funding_states(condition, limit=EVENTS_MAX):
        funding = state.funding
        amount = format_amount(funding.amount_minor, funding.currency)
        subject = f"{get_label(funding.rail, 'rail')} {funding.direction}"
        links = subjects.list_subjects({"funding_id": funding.id})
        if not funding.unasked:
            yield Event(funding.created_at, f"{subject} of {amount} requested", links=links)
        if funding.status != "pending":
            subject += f" of {amount}" if not funding.paid_minor or state.tone == "good" else ""
            yield Event(funding.updated_at, f"{subject}: {state.status}", state.detail, links=links)
    for debt in funding_states.list_debts(condition, limit=EVENTS_MAX):
        yield Event(
            debt.created_at,
            f"Debt of {format_amount(debt.amount_minor, debt.currency)} incurred",
            f"{format_amount(debt.outstanding_minor, debt.currency)} outstanding",
            links=subjects.list_subjects({"funding_id": debt.funding_id}),
        )


def _list_staff_events(**filters: str) -> Iterator[Event]:
    for entry in audit_log.list_log_entries(EVENTS_MAX, None, include_views=False, **filters):
        row = subjects.build_log_row(entry)
        action = get_label(entry.action, "action") + (" (failed)" if entry.error else "")
        detail = replace_field_names(entry.error) if entry.error else row.details
        yield Event(
            entry.created_at,
            f"{entry.actor}: {action}",
            " · ".join(filter(None, [row.amount, detail])),
            links=row.subjects,
        )


def _list_correction_events(condition: ColumnElement[bool]) -> Iterator[Event]:
    for correction in ledger.list_corrections(condition, limit=EVENTS_MAX):
        if correction.decided_at:
            kind = "reversal" if correction.original_id else "adjustment"
            yield Event(
                correction.decided_at,
                f"{correction.decided_by} {correction.status} {correction.proposed_by}'s {kind}",
                f"{format_amount(correction.amount_minor, correction.currency)} · "
                f"{correction.reason}",
                correction.transaction_id,
            )


def _get_newest_events(events: list[Event]) -> list[Event]:
    return sorted(events, key=lambda event: event.occurred_at)[::-1][:EVENTS_MAX]
