"""Imports statements: records a file's new lines in one transaction, then books them in chunks.

Recording is atomic and user locks are short. After a crash, the next import or the worker books
the remaining lines.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from itertools import batched
from typing import NamedTuple

from sqlalchemy import ARRAY, BigInteger, Connection, any_, func, literal, select

from api_server.funding.rails.bank import queries
from api_server.funding.rails.bank.continuation import is_continuation
from api_server.funding.rails.bank.deduplication import ImportPlan, plan_import
from api_server.funding.rails.bank.history import (
    DateRange,
    get_date_range,
    load_extents,
    load_history,
    load_statements,
    save_statement,
)
from api_server.funding.rails.bank.operator_accounts import merge_aliases, resolve_account
from api_server.funding.rails.bank.retry import call_with_lock_retry
from api_server.funding.rails.bank.statements import Statement
from api_server.funding.rails.bank.tables import bank_lines
from api_server.infrastructure import database

INSERT_CHUNK_SIZE = 2_000
BOOKING_CHUNK_SIZE = 250
IMPORT_LOCK_ID = 7299370402
_line = bank_lines.c
_OUTCOME_LABELS = {
    "deposit": "deposits credited",
    "withdrawal": "withdrawals settled",
    "return": "payments returned",
    "charge": "bank charges",
    "suspense": "in suspense (see `payzer review suspense`)",
    "possible_duplicate": "possible duplicates, not booked (see `payzer review suspense`)",
    "duplicate": "superseded by another statement",
}


class ImportResult(NamedTuple):
    line_count: int
    new_count: int
    # The new lines, and the possible duplicates that the file confirmed.
    line_ids: list[int]


def record_statements(
    statements: Sequence[Statement], *, new_account: bool = False
) -> ImportResult:
    """Raise InvalidStatementError for an unknown account, unless `new_account`."""
    new_ids: list[int] = []
    confirmed_ids: list[int] = []
    with database.begin_transaction() as connection:
        connection.execute(select(func.pg_advisory_xact_lock(IMPORT_LOCK_ID)))
        for statement in sorted(
            statements, key=lambda statement: (statement.closed_on, statement.opened_on)
        ):
            statement.account = resolve_account(connection, statement, new_account)
            merge_aliases(connection, statement.account, statement.currency)
            if save_statement(connection, statement):
                plan = _build_plan(connection, statement)
                new_ids += _apply_plan(connection, statement, plan)
                confirmed_ids += plan.confirmed_ids
    return ImportResult(
        sum(len(statement.lines) for statement in statements), len(new_ids), new_ids + confirmed_ids
    )


def _build_plan(connection: Connection, statement: Statement) -> ImportPlan:
    days = get_date_range(statement)
    extents = load_extents(connection, statement, days)
    if extents is not None and is_continuation(
        statement, extents, partial(load_statements, connection)
    ):
        return ImportPlan(new_lines=list(statement.lines))
    while True:
        plan = plan_import(statement, *load_history(connection, statement, days))
        required = DateRange(min({*days, *plan.required_days}), max({*days, *plan.required_days}))
        if required == days:
            return plan
        days = required


def _apply_plan(connection: Connection, statement: Statement, plan: ImportPlan) -> list[int]:
    """Returns the ids of the new lines."""
    if plan.confirmed_ids or plan.superseded_ids:
        queries.revise_bank_lines(
            connection, confirmed_ids=plan.confirmed_ids, superseded_ids=plan.superseded_ids
        )
    line_ids = []
    for lines, is_possible_duplicate in ((plan.new_lines, False), (plan.possible_duplicates, True)):
        # The booking order does not depend on the file's: by day, and credits before debits.
        lines.sort(
            key=lambda line: (
                line.booked_on,
                line.amount_minor < 0,
                abs(line.amount_minor),
                line.quoted,
            )
        )
        for chunk in batched(lines, INSERT_CHUNK_SIZE, strict=False):
            line_ids += queries.record_bank_lines(
                connection, statement, chunk, is_possible_duplicate=is_possible_duplicate
            )
    return line_ids


def book_pending_lines(on_progress: Callable[[int], object] = lambda _count: None) -> None:
    while count := call_with_lock_retry(lambda: queries.book_bank_lines(BOOKING_CHUNK_SIZE)):
        on_progress(count)


def count_outcomes(recorded: ImportResult) -> Counter[str]:
    """Count a file's lines by outcome, which is a key of `_OUTCOME_LABELS`."""
    counts = select(_line.outcome, _line.is_possible_duplicate, func.count())
    counts = counts.where(_line.id == any_(literal(recorded.line_ids, ARRAY(BigInteger))))
    totals = Counter[str]()
    for outcome, is_possible_duplicate, count in database.fetch_all(
        counts.group_by(_line.outcome, _line.is_possible_duplicate)
    ):
        totals["possible_duplicate" if is_possible_duplicate else outcome] += count
    return totals


def format_result(recorded: ImportResult) -> str:
    known_count = max(recorded.line_count - recorded.new_count, 0)
    summary = f"{recorded.line_count:,} lines: {recorded.new_count:,} new, {known_count:,} known."
    counts = count_outcomes(recorded).items()
    return "\n".join(
        [summary, *(f"  {_OUTCOME_LABELS[name]}: {count:,}" for name, count in counts)]
    )
