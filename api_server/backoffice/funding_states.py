"""A deposit's or withdrawal's state for staff, with the amounts that actually moved."""

from dataclasses import dataclass

from sqlalchemy import ColumnElement, select

from api_server.backoffice.labels import explain_funding_reason, get_label
from api_server.funding import queries
from api_server.funding.records import DebtRecord, FundingRecord
from api_server.funding.tables import debts, fundings
from api_server.infrastructure.currencies import format_amount


@dataclass(frozen=True, slots=True)
class FundingState:
    """`tone` is the CSS class of the `status` badge."""

    funding: FundingRecord
    status: str
    tone: str
    detail: str


def list_funding_states(*conditions: ColumnElement[bool], limit: int) -> list[FundingState]:
    """Return the matching fundings, newest first."""
    query = select(fundings).where(*conditions).order_by(fundings.c.number.desc()).limit(limit)
    return [get_funding_state(funding) for funding in queries.list_fundings(query)]


def list_debts(*conditions: ColumnElement[bool], limit: int) -> list[DebtRecord]:
    """Return the outstanding debts, and then the newest others."""
    order = (debts.c.outstanding_minor == 0, debts.c.number.desc())
    query = queries.ALL_DEBTS.where(*conditions).order_by(*order).limit(limit)
    return queries.list_records(DebtRecord, query)


def get_funding_state(funding: FundingRecord) -> FundingState:
    summary = queries.get_funding(funding.user_id, funding.direction, funding.id)
    paid_minor = summary.settled_minor + summary.returned_minor
    details = []
    if summary.deferral_reason:
        status, tone = "on hold", "warn"
        details.append(f"Not sent, because {get_label(summary.deferral_reason, 'deferral')}")
    elif funding.status != "settled":
        status = "outcome unknown" if funding.status == "unknown" else funding.status
        tone = "warn" if funding.is_open else "bad"
    elif summary.returned_minor:
        status, tone = "partly returned", "bad"
    elif paid_minor != funding.amount_minor:
        status, tone = "partly paid" if paid_minor < funding.amount_minor else "overpaid", "warn"
    else:
        status, tone = "completed", "good"
    if paid_minor and status != "completed":
        verb = "received" if funding.direction == "deposit" else "paid out"
        details.append(f"{format_amount(paid_minor, funding.currency)} {verb}")
    for amount_minor, suffix in (
        (summary.returned_minor, "returned"),
        (summary.held_minor, "on hold"),
    ):
        if amount_minor:
            details.append(f"{format_amount(amount_minor, funding.currency)} {suffix}")
    if funding.reason and (status, funding.reason) != ("completed", "disputed"):
        details.append(explain_funding_reason(funding.reason))
    return FundingState(funding, status, tone, " · ".join(details))
