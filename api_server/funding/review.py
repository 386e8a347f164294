"""Staff queues: suspense, stuck payouts, flagged invoices, holds, debts and account links.

Each list is oldest first, and `after` is the last `position` of the previous page.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import fields
from datetime import timedelta

from sqlalchemy import ColumnElement, func, literal_column, or_, select

from api_server.funding import queries
from api_server.funding.account_numbers import remove_separators
from api_server.funding.records import (
    AccountLinkRecord,
    DebtRecord,
    FundingRecord,
    HoldRecord,
    SuspenseRecord,
)
from api_server.funding.tables import (
    account_links,
    debts,
    funding_status,
    fundings,
    holds,
    suspense,
)
from api_server.web.fields import is_id
from api_server.web.pagination import Positioned
from shared.error_codes import ErrorCode
from shared.errors import ApiError

PAGE_SIZE = 100
STUCK_AFTER = timedelta(days=4)
SUSPENSE_CAUSES = {
    "no_reference": "quotes no valid reference",
    "no_fit": "its reference is unknown, or is for another currency, amount or state",
    "ambiguous": "quotes more than one reference that fits",
    "no_open_card": "its owner has no open card in this currency",
    "possible_duplicate": "may duplicate a line of another statement",
    "sender_unavailable": "a closed account returned it, and its sender has no open card for it",
}
LINK_REASONS = {
    "debt": "an account with an unpaid debt",
    "shared_payout": "an account whose withdrawals to it, with this one's, exceed the limits",
    "sending": "an account whose recent sending counts towards this one's limits",
}


def iterate_queue[Record: Positioned](
    list_queue: Callable[[int], Sequence[Record]],
) -> Iterator[Record]:
    """Yield the records of every page of `list_queue`, which is one of the functions below."""
    after = 0
    while page := list_queue(after):
        yield from page
        after = page[-1].position


def list_suspense(after: int = 0, limit: int = PAGE_SIZE) -> list[SuspenseRecord]:
    """Return unresolved lines. Each `cause` is a key of SUSPENSE_CAUSES."""
    columns = (
        suspense.c[field.name] for field in fields(SuspenseRecord) if field.name != "user_id"
    )
    query = select(*columns, fundings.c.user_id).outerjoin_from(
        suspense, fundings, fundings.c.id == suspense.c.funding_id
    )
    query = query.where(suspense.c.open_minor != queries.ZERO, suspense.c.id > after)
    return queries.list_records(SuspenseRecord, query.order_by(suspense.c.id).limit(limit))


def list_stuck_payouts(
    after: int = 0, limit: int = PAGE_SIZE, older_than: timedelta = STUCK_AFTER
) -> list[FundingRecord]:
    """Return withdrawals and Moov deposits that are `unknown`, or open and `older_than`."""
    return _list_fundings(
        after,
        limit,
        fundings.c.is_open,
        or_(fundings.c.direction == "withdrawal", fundings.c.rail == "moov"),
        or_(funding_status == "unknown", fundings.c.created_at < func.now() - older_than),
    )


def list_flagged_invoices(after: int = 0, limit: int = PAGE_SIZE) -> list[FundingRecord]:
    """Return crypto deposits whose anomaly, in the column `oddity`, has not been reviewed."""
    reviewed_anomaly = func.coalesce(fundings.c.reviewed_oddity, literal_column("''"))
    return _list_fundings(
        after, limit, fundings.c.rail == "crypto", fundings.c.oddity != reviewed_anomaly
    )


def list_open_holds(after: int = 0, limit: int = PAGE_SIZE) -> list[HoldRecord]:
    query = queries.OPEN_HOLDS.where(holds.c.number > after)
    return queries.list_records(HoldRecord, query.order_by(holds.c.number).limit(limit))


def list_outstanding_debts(after: int = 0, limit: int = PAGE_SIZE) -> list[DebtRecord]:
    query = queries.ALL_DEBTS.where(
        debts.c.outstanding_minor > queries.ZERO, debts.c.number > after
    )
    return queries.list_records(DebtRecord, query.order_by(debts.c.number).limit(limit))


def list_link_reviews(after: int = 0, limit: int = PAGE_SIZE) -> list[AccountLinkRecord]:
    """Return open links that block their user, or whose user has requested a review."""
    link = account_links.c
    query = select(account_links).where(
        link.cleared_at.is_(None),
        or_(link.reason != "sending", link.review_requested_at.is_not(None)),
        link.id > after,
    )
    return queries.list_records(AccountLinkRecord, query.order_by(link.id).limit(limit))


def find_funding(id_or_reference: str) -> FundingRecord:
    """Raises `not_found` if no deposit or withdrawal matches."""
    if is_id(funding_id := id_or_reference.strip().lower()):
        condition = fundings.c.id == funding_id
    else:
        reference = remove_separators(id_or_reference)
        condition = (fundings.c.reference == reference) & ~fundings.c.unasked
    if not (matches := queries.list_fundings(select(fundings).where(condition))):
        raise ApiError(ErrorCode.NOT_FOUND, "No deposit or withdrawal has that id or reference.")
    return matches[0]


def _list_fundings(after: int, limit: int, *conditions: ColumnElement[bool]) -> list[FundingRecord]:
    query = select(fundings).where(fundings.c.number > after, *conditions)
    return queries.list_fundings(query.order_by(fundings.c.number).limit(limit))
