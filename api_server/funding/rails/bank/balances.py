"""Reconciles each account's latest closing balance with the sum of its imported lines."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from sqlalchemy import func, select
from sqlalchemy.dialects.postgresql import aggregate_order_by

from api_server.funding.rails.bank.importer import book_pending_lines
from api_server.funding.rails.bank.tables import bank_lines, bank_statements
from api_server.infrastructure import database
from api_server.infrastructure.currencies import format_amount


class Balance(NamedTuple):
    account: str
    currency: str
    stated_minor: int
    # The first opening balance, plus every line since.
    computed_minor: int


def list_balances() -> Iterator[Balance]:
    header = bank_statements.c
    spans = (
        select(header.account, header.currency, func.min(header.opened_on).label("first"))
        .add_columns(func.max(header.closed_on).label("last"))
        .group_by(header.account, header.currency)
        .subquery()
    )
    is_same_account = (header.account == spans.c.account, header.currency == spans.c.currency)
    first_day, last_day = header.opened_on == spans.c.first, header.closed_on == spans.c.last
    balance_arrays = [
        select(func.array_agg(aggregate_order_by(balance_column, header.number))).where(
            *is_same_account, day
        )
        for balance_column, day in (
            (header.opening_minor, first_day),
            (header.closing_minor, first_day),
            (header.closing_minor, last_day),
        )
    ]
    line_total = select(func.coalesce(func.sum(bank_lines.c.amount_minor), 0)).where(
        bank_lines.c.account == spans.c.account,
        bank_lines.c.currency == spans.c.currency,
        bank_lines.c.outcome.is_distinct_from("duplicate"),
    )
    subqueries = (part.scalar_subquery() for part in (*balance_arrays, line_total))
    for (
        account,
        currency,
        openings,
        first_day_closings,
        closings,
        line_total_minor,
    ) in database.fetch_all(select(spans.c.account, spans.c.currency, *subqueries)):
        # Dates cannot order the statements of one day. The earliest is the first imported or,
        # if they came out of order, one that opens where fewer closed.
        opening_candidates = [openings[0], *(Counter(openings) - Counter(first_day_closings))]
        computed = [opening + int(line_total_minor) for opening in opening_candidates]
        matches = [balance for balance in computed if balance in closings]
        if matches:
            yield Balance(account, currency, matches[0], matches[0])
        else:
            yield Balance(account, currency, closings[-1], computed[0])


def get_cash_balances() -> dict[str, int]:
    totals = Counter[str]()
    for balance in list_balances():
        totals[balance.currency] += balance.stated_minor
    return dict(totals)


def find_balance_breaks() -> Iterator[str]:
    book_pending_lines()
    for account, currency, stated_minor, computed_minor in list_balances():
        if stated_minor != computed_minor:
            yield (
                f"account {account} closed at {format_amount(stated_minor, currency)}, but its "
                f"lines lead to {format_amount(computed_minor, currency)}: a statement is "
                "missing, or a line is duplicated"
            )
