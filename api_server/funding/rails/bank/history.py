"""Stores imported statements, and loads those that a new statement must be compared with."""

import hashlib
from collections.abc import Iterator, Sequence
from datetime import date
from typing import Any, NamedTuple

import orjson
from sqlalchemy import (
    ARRAY,
    BigInteger,
    ColumnElement,
    Connection,
    Row,
    Text,
    any_,
    func,
    literal,
    select,
)

from api_server.funding.rails.bank import queries
from api_server.funding.rails.bank.continuation import Extent, get_extent
from api_server.funding.rails.bank.deduplication import LineState, RecordedLine
from api_server.funding.rails.bank.statements import Line, Statement
from api_server.funding.rails.bank.tables import bank_exports, bank_lines, bank_statements
from api_server.funding.tables import suspense
from api_server.infrastructure import database

_line, _export, _header = bank_lines.c, bank_exports.c, bank_statements.c


class DateRange(NamedTuple):
    first: date
    last: date


def get_date_range(statement: Statement) -> DateRange:
    """The days on which another export may list one of the statement's lines."""
    days = {day for line in statement.lines for day in (line.booked_on, line.value_on)}
    if not all(line.has_booking_date for line in statement.lines):
        days |= {statement.opened_on, statement.closed_on}
    return DateRange(min(days), max(days))


def save_statement(connection: Connection, statement: Statement) -> bool:
    """Store `statement` without descriptions (personal data). Return False if it is not new."""
    header = {name: value for name, value in vars(statement).items() if name != "lines"}
    lines = database.encode_json([tuple(line._replace(description="")) for line in statement.lines])
    first_day, last_day = get_date_range(statement) if statement.lines else (None, None)
    derived = get_extent(statement)._asdict() | {"first_day": first_day, "last_day": last_day}
    return queries.save_bank_statement(
        connection,
        header_json=database.encode_json(header | derived),
        lines_json=lines,
        digest=hashlib.sha256((database.encode_json(header) + lines).encode()).digest(),
    )


def _build_export_filter(statement: Statement, days: DateRange) -> ColumnElement[bool]:
    """Selects the account's other statements of `days`. `statement` was saved last."""
    return (
        (_export.account == statement.account)
        & (_export.currency == statement.currency)
        & (_export.last_day >= days.first)
        & (_export.first_day <= days.last)
        & (_export.id < select(func.max(_export.id)).scalar_subquery())
    )


def _build_line_filter(statement: Statement, days: DateRange) -> ColumnElement[bool]:
    return (
        (_line.account == statement.account)
        & (_line.currency == statement.currency)
        & (_line.booked_on.between(*days) | _line.value_on.between(*days))
    )


def load_extents(
    connection: Connection, statement: Statement, days: DateRange
) -> dict[int, Extent] | None:
    """The other statements' extents by id, or None if they are not all the evidence on `days`.

    That is so if a line predates `bank_exports`, or may have one of the bank ids of `statement`.
    """
    columns = _export.id, _export.format, *(_export[name] for name in Extent._fields)
    rows = connection.execute(select(*columns).where(_build_export_filter(statement, days))).all()
    is_conflicting: ColumnElement[bool] = _line.balance_before_minor.is_not(None)
    if rows and (bank_ids := [line.bank_id for line in statement.lines if line.bank_id]):
        # A line that was first imported in the other format is recorded without its id.
        if any(row.format != statement.format for row in rows):
            return None
        is_conflicting |= _line.bank_id.in_(select(func.unnest(literal(bank_ids, ARRAY(Text)))))
    conflicts = select(_line.id).where(_build_line_filter(statement, days), is_conflicting)
    if connection.execute(conflicts.limit(1)).first():
        return None
    return {export_id: Extent(*fields) for export_id, _, *fields in rows}


def load_statements(connection: Connection, export_ids: list[int]) -> list[Statement]:
    exports = select(bank_exports).where(_export.id == any_(literal(export_ids, ARRAY(BigInteger))))
    return list(map(_parse_export, connection.execute(exports.order_by(_export.id))))


def load_history(
    connection: Connection, statement: Statement, days: DateRange
) -> tuple[list[Statement], list[RecordedLine]]:
    """The other statements and the recorded lines of `days`."""
    exports = select(bank_exports).where(_build_export_filter(statement, days))
    statements = list(map(_parse_export, connection.execute(exports.order_by(_export.id))))
    rows = _load_lines(connection, statement, days)
    if any(row.balance_before_minor is not None for row in rows):
        # Whole statements are needed, since only their first and last balances are reliable.
        rows = _load_lines(
            connection, statement, _extend_to_statements(connection, statement, days)
        )
    # A superseded line has been replaced. A dismissed one is kept, so that it is not raised again.
    current = (row for row in rows if row.outcome != "duplicate" or row.is_possible_duplicate)
    recorded = [RecordedLine(row.id, _get_state(row), _parse_line(row)) for row in current]
    return [*statements, *_reconstruct_statements(statement, rows)], recorded


def deserialize_statement(fields: dict[str, Any]) -> Statement:
    """Build a statement from its JSON form, in which each line is an array."""
    days = {name: date.fromisoformat(fields[name]) for name in ("opened_on", "closed_on")}
    parsed: dict[str, Any] = fields | days | {"lines": _deserialize_lines(fields["lines"])}
    return Statement(**parsed)


def _deserialize_lines(arrays: list[list[Any]]) -> list[Line]:
    return [
        Line(amount, date.fromisoformat(booked), date.fromisoformat(value), tuple(quoted), *rest)
        for amount, booked, value, quoted, *rest in arrays
    ]


def _parse_export(row: Row[*tuple[Any, ...]]) -> Statement:
    lines = _deserialize_lines(orjson.loads(row.lines))
    balances = row.opened_on, row.opening_minor, row.closed_on, row.closing_minor
    return Statement(row.account, row.currency, *balances, lines, row.format, row.identifier)


def _load_lines(
    connection: Connection, statement: Statement, days: DateRange
) -> Sequence[Row[*tuple[Any, ...]]]:
    """Locks the open suspense lines, so that staff cannot resolve one that is being superseded."""
    queries.lock_bank_suspense(connection, statement.account, *days)
    description = func.coalesce(_line.description, suspense.c.description, "").label("text")
    lines = select(bank_lines, suspense.c.open_minor, description)
    lines = lines.outerjoin(suspense, suspense.c.id == _line.suspense_id)
    return connection.execute(
        lines.where(_build_line_filter(statement, days)).order_by(_line.id)
    ).all()


def _extend_to_statements(
    connection: Connection, statement: Statement, days: DateRange
) -> DateRange:
    extent = select(
        func.least(func.min(_header.opened_on), days.first),
        func.greatest(func.max(_header.closed_on), days.last),
    ).where(
        _header.account == statement.account,
        _header.currency == statement.currency,
        _header.closed_on >= days.first,
        _header.opened_on <= days.last,
    )
    return DateRange(*connection.execute(extent).one())


def _parse_line(row: Row[*tuple[Any, ...]]) -> Line:
    dates = row.booked_on, row.value_on
    return Line(
        row.amount_minor, *dates, tuple(row.quoted), row.bank_id, row.text, row.charge_minor
    )


def _get_state(row: Row[*tuple[Any, ...]]) -> LineState:
    if row.outcome == "duplicate":
        return LineState.DISMISSED
    if row.outcome is None and row.is_possible_duplicate:
        return LineState.POSSIBLE_DUPLICATE
    if not row.open_minor:
        return LineState.FINAL
    return LineState.POSSIBLE_DUPLICATE if row.is_possible_duplicate else LineState.IN_SUSPENSE


def _reconstruct_statements(
    template: Statement, rows: Sequence[Row[*tuple[Any, ...]]]
) -> Iterator[Statement]:
    """Lines that predate `bank_exports` form a statement where their balances are consecutive."""
    runs: list[list[Row[*tuple[Any, ...]]]] = []
    balance_minor = None
    for row in rows:
        if row.balance_before_minor is not None:
            if row.balance_before_minor != balance_minor:
                runs.append([])
            runs[-1].append(row)
            balance_minor = row.balance_before_minor + row.amount_minor
    for run in runs:
        days = [row.booked_on for row in run]
        opening_minor = run[0].balance_before_minor
        closing_minor = opening_minor + sum(row.amount_minor for row in run)
        balances = min(days), opening_minor, max(days), closing_minor
        yield Statement(template.account, template.currency, *balances, list(map(_parse_line, run)))
