"""Reads a statement's data, for every format."""

from collections.abc import Iterator
from dataclasses import asdict
from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

from sqlalchemy import select

from api_server.infrastructure import database
from api_server.infrastructure.brand import BrandSettings
from api_server.infrastructure.database.tables import users
from api_server.ledger.activity.models import ActivityItem
from api_server.ledger.statements import months, queries
from api_server.ledger.statements.models import Statement, SummarizedStatement
from api_server.ledger.statements.pacing import yield_periodically
from shared.context import get_settings
from shared.error_codes import ErrorCode
from shared.errors import ApiError

BATCH_LINE_COUNT = 500


def open_statement(user_id: str, card_id: str, first_day: date) -> Statement:
    """Fix the month's sequence range. Raises `not_found`, or `invalid_request` if it is future."""
    (holder,) = database.fetch_all(select(users).where(users.c.id == user_id))
    zone = ZoneInfo(holder.time_zone)
    starts_at, ends_at = months.get_month_bounds(first_day, zone)
    issued_at = datetime.now(UTC)
    summary = queries.open_statement(user_id, card_id, starts_at, ends_at)
    if starts_at > issued_at:
        message = f"{first_day:%Y-%m} has not begun in your time zone, {zone.key}."
        raise ApiError(ErrorCode.INVALID_REQUEST, f"month: {message}", errors={"month": [message]})
    brand = get_settings(BrandSettings)
    return Statement(
        **asdict(summary),
        issuer_name=brand.issuer_name,
        support_contacts=brand.support_contacts,
        holder_name=holder.name,
        holder_phone=holder.phone,
        card_id=card_id,
        zone=zone,
        starts_at=starts_at,
        ends_at=ends_at,
        issued_at=issued_at,
    )


def summarize_statement(user_id: str, card_id: str, first_day: date) -> SummarizedStatement:
    statement = open_statement(user_id, card_id, first_day)
    totals = queries.sum_statement_lines(
        user_id, card_id, statement.after_sequence, statement.last_sequence
    )
    return SummarizedStatement(**asdict(statement), **asdict(totals))


def iterate_lines(statement: Statement) -> Iterator[ActivityItem]:
    """Yield the lines, oldest first. No connection is held between batches."""
    return yield_periodically(_read_lines(statement))


def _read_lines(statement: Statement) -> Iterator[ActivityItem]:
    after, through = statement.after_sequence, statement.last_sequence
    while after < through:
        lines = queries.list_statement_lines(statement.card_id, after, through, BATCH_LINE_COUNT)
        yield from lines
        after = lines[-1]["sequence"] if len(lines) == BATCH_LINE_COUNT else through


def get_counterparty(line: ActivityItem) -> tuple[str, str]:
    """Return the counterparty's name and phone number, or empty strings if there is none."""
    if (counterparty := line["counterparty"]) is None:
        return "", ""
    return counterparty["name"] or "Closed account", counterparty["phone"] or ""
