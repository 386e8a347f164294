"""Withdrawals leave in batches: a SEPA file for euros within SEPA, and a CSV for the rest."""

from functools import partial
from typing import NamedTuple

from sqlalchemy import BigInteger, Boolean, ColumnElement, func, select, update

from api_server.funding.account_numbers import remove_separators
from api_server.funding.rails.bank import queries
from api_server.funding.rails.bank.payment_files import (
    Batch,
    Payout,
    build_pain_001,
    build_portal_csv,
)
from api_server.funding.rails.bank.retry import call_with_lock_retry
from api_server.funding.rails.bank.settings import BankSettings
from api_server.funding.rails.bank.tables import bank_batches
from api_server.funding.tables import fundings
from api_server.infrastructure import database
from shared.context import get_settings
from shared.error_codes import ErrorCode
from shared.errors import ApiError

MAX_BATCH_SIZE = 1_000
# The IBAN prefixes of the European Payments Council's scheme countries.
SEPA_COUNTRIES = (
    "AD AL AT BE BG CH CY CZ DE DK EE ES FI FR GB GI GR HR HU IE IS IT LI LT LU LV "
    "MC MD ME MK MT NL NO PL PT RO RS SE SI SK SM VA"
)


_is_destination_allowed = func.api.is_bank_payout_allowed(
    fundings.c.route, fundings.c.currency, type_=Boolean
)


class PaymentFile(NamedTuple):
    name: str
    content: bytes


def open_batches() -> None:
    """Assign each eligible withdrawal to a batch. The assignment is permanent."""
    accounts = get_settings(BankSettings).accounts
    euro_account = accounts["EUR"].number if "EUR" in accounts else ""
    countries = SEPA_COUNTRIES.split()
    open_batch = partial(
        queries.open_bank_batch,
        currencies=list(accounts),
        sepa_countries=countries if euro_account[:2] in countries else [],
        limit=MAX_BATCH_SIZE,
    )
    while call_with_lock_retry(open_batch):
        pass


def list_unpaid_batches(*conditions: ColumnElement[bool]) -> list[Batch]:
    """Return the batches that have open withdrawals, oldest first."""
    query = (
        select(
            bank_batches,
            func.count().label("withdrawal_count"),
            func.sum(fundings.c.amount_minor).cast(BigInteger).label("total_minor"),
        )
        .join(fundings, fundings.c.batch_id == bank_batches.c.id)
        .where(fundings.c.is_open, *conditions)
        .group_by(*bank_batches.c)
        .order_by(bank_batches.c.created_at)
    )
    return [Batch(**row._asdict()) for row in database.fetch_all(query)]


def list_unwritten_batches() -> list[Batch]:
    return list_unpaid_batches(bank_batches.c.written_at.is_(None), _is_destination_allowed)


def find_batch(reference: str) -> Batch:
    if matches := list_unpaid_batches(
        bank_batches.c.reference == remove_separators(reference), _is_destination_allowed
    ):
        return matches[0]
    raise ApiError(
        ErrorCode.NOT_FOUND,
        "No batch with that reference has unpaid withdrawals to a served country.",
    )


def build_payment_file(batch: Batch) -> PaymentFile:
    """Include only open withdrawals, so that a regenerated file pays none twice.

    A withdrawal whose country is no longer served, or is stopped, is omitted.
    """
    columns = fundings.c.reference, fundings.c.amount_minor, fundings.c.currency, fundings.c.route
    unpaid = select(*columns).where(
        fundings.c.batch_id == batch.id, fundings.c.is_open, _is_destination_allowed
    )
    withdrawals = [Payout(*row) for row in database.fetch_all(unpaid.order_by(fundings.c.number))]
    name = f"{batch.currency}-{batch.reference}"
    if batch.is_sepa:
        return PaymentFile(f"{name}.xml", build_pain_001(batch, withdrawals))
    return PaymentFile(f"{name}.csv", build_portal_csv(withdrawals))


def mark_batch_written(batch: Batch) -> None:
    statement = update(bank_batches).where(bank_batches.c.id == batch.id)
    database.fetch_all(statement.values(written_at=func.now()))
