"""Compares each rail's records with the ledger. A break is a difference between them."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import batched

from sqlalchemy import select

from api_server.funding import queries
from api_server.funding.rail_interface import ProviderTransaction, Rail, get_rails
from api_server.funding.records import FundingRecord
from api_server.funding.tables import fundings
from api_server.infrastructure.currencies import format_amount
from api_server.web.fields import is_id
from shared.errors import ApiError

PAGE_SIZE = 500
# The provider's records are read from this much earlier, to tolerate clock skew.
MAX_CLOCK_SKEW = timedelta(hours=1)


@dataclass(frozen=True, slots=True)
class ReconciliationBreak:
    rail: str
    description: str


def find_breaks(period: timedelta) -> Iterator[ReconciliationBreak]:
    """A funding whose status is only stale is updated, and is not reported."""
    now = datetime.now(UTC)
    for rail in get_rails().values():
        try:
            for description in rail.find_breaks():
                yield ReconciliationBreak(rail.name, description)
            if rail.return_window:
                for description in _compare_payments(rail, now - period, now):
                    yield ReconciliationBreak(rail.name, description)
        except ApiError as error:
            yield ReconciliationBreak(rail.name, f"its records could not be read: {error.detail}")


def _compare_payments(rail: Rail, since: datetime, until: datetime) -> Iterator[str]:
    matched_ids: set[str] = set()
    transactions = rail.list_provider_transactions(since - MAX_CLOCK_SKEW)
    for page in batched(transactions, PAGE_SIZE, strict=False):
        ids = [transaction.funding_id for transaction in page if is_id(transaction.funding_id)]
        query = select(fundings).where(fundings.c.rail == rail.name, fundings.c.id.in_(ids))
        funding_by_id = {funding.id: funding for funding in queries.list_fundings(query)}
        matched_ids.update(funding_by_id)
        for transaction in page:
            funding = funding_by_id.get(transaction.funding_id)
            if description := _compare_transaction(rail, transaction, funding):
                yield description
    for funding in _iterate_paid_fundings(rail, since, until):
        if funding.id not in matched_ids:
            yield f"{_describe_booking(funding)}, but the provider lacks it"


def _compare_transaction(
    rail: Rail, transaction: ProviderTransaction, funding: FundingRecord | None
) -> str | None:
    if funding is None or funding.provider_id not in (None, transaction.provider_id):
        if transaction.net_minor == 0:
            return None
        return f"the provider's payment {transaction.provider_id} is not in the ledger"
    if transaction.net_minor == funding.net_minor:
        return None
    update = rail.fetch_status(funding)
    if (net_minor := update.paid_minor - update.returned_minor) != funding.net_minor:
        funding = queries.report_funding(funding.id, update)
    # A staff review of a flagged invoice overrides the provider's amount.
    if net_minor == funding.net_minor or funding.reviewed_oddity:
        return None
    provider_amount = format_amount(net_minor, funding.currency)
    return f"{_describe_booking(funding)}, but the provider says {provider_amount}"


def _iterate_paid_fundings(rail: Rail, since: datetime, until: datetime) -> Iterator[FundingRecord]:
    query = select(fundings).where(
        fundings.c.rail == rail.name,
        fundings.c.created_at >= since,
        fundings.c.updated_at < until,
        fundings.c.paid_minor > fundings.c.returned_minor,
        ~fundings.c.unasked,
    )
    query = query.order_by(fundings.c.id).limit(PAGE_SIZE)
    page = queries.list_fundings(query)
    while page:
        yield from page
        page = queries.list_fundings(query.where(fundings.c.id > page[-1].id))


def _describe_booking(funding: FundingRecord) -> str:
    amount = format_amount(funding.net_minor, funding.currency)
    return f"{funding.direction} {funding.id} is booked as {amount}"
