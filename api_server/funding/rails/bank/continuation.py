"""Recognizes a statement that only continues the account's history, mostly from headers alone.

Every line of such a statement is new, and it changes nothing that is known about the others, so its
days need no recount. Whenever that is not certain, `plan_import` decides.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from datetime import date
from typing import NamedTuple

from api_server.funding.rails.bank.entries import DayResolver, Export, align_batches, build_entries
from api_server.funding.rails.bank.overlap import Interval, compare_intervals, get_booking_days
from api_server.funding.rails.bank.statements import Statement

BIGINT_MAX = 2**63 - 1


class Extent(NamedTuple):
    """The balances and days that a statement covers."""

    opening_minor: int
    closing_minor: int
    # Bounds of its running balance, in any order of its lines.
    min_balance_minor: int
    max_balance_minor: int
    first_booked_on: date
    last_booked_on: date
    closed_on: date


def get_extent(statement: Statement) -> Extent:
    credit_total_minor = sum(line.amount_minor for line in statement.lines if line.amount_minor > 0)
    return Extent(
        statement.opening_minor,
        statement.closing_minor,
        max(statement.closing_minor - credit_total_minor, -BIGINT_MAX),
        min(statement.opening_minor + credit_total_minor, BIGINT_MAX),
        *get_booking_days(statement),
        statement.closed_on,
    )


def is_continuation(
    statement: Statement,
    extents_by_id: dict[int, Extent],
    load_statements: Callable[[list[int]], Sequence[Statement]],
) -> bool:
    """Whether `statement` follows all the other statements of its days, and overlaps none.

    Two statements can overlap only if their balance ranges intersect, so only those are loaded.
    """
    if not extents_by_id:
        return True
    extent = get_extent(statement)
    if not _follows_all(extent, list(extents_by_id.values())):
        return False
    nearby_ids = [
        export_id
        for export_id, other in extents_by_id.items()
        if other.min_balance_minor <= extent.max_balance_minor
        and extent.min_balance_minor <= other.max_balance_minor
    ]
    sources = statement, *load_statements(nearby_ids)
    exports = [Export(source, build_entries(source.lines)) for source in sources]
    align_batches(exports)
    resolver = DayResolver(exports)
    interval, *others = (Interval(export, resolver) for export in exports)
    return not any(compare_intervals(interval, other).overlaps for other in others)


def _follows_all(extent: Extent, others: list[Extent]) -> bool:
    """Whether a chain without gaps leads from each of `others` to `extent`, and none leads back."""
    unvisited_by_closing = defaultdict(list)
    for other in others:
        if other.closed_on > extent.first_booked_on or other.opening_minor == extent.closing_minor:
            return False
        unvisited_by_closing[other.closing_minor].append(other)
    pending = [extent]
    while pending:
        later = pending.pop()
        for earlier in unvisited_by_closing.pop(later.opening_minor, ()):
            if earlier.last_booked_on <= later.first_booked_on:
                pending.append(earlier)
            else:
                unvisited_by_closing[later.opening_minor].append(earlier)
    return not unvisited_by_closing
