from datetime import datetime

from api_server.infrastructure.database.functions import fetch_record, fetch_result
from api_server.ledger.activity.models import ActivityItem
from api_server.ledger.statements.models import LineTotals, StatementSummary


def open_statement(
    user_id: str, card_id: str, starts_at: datetime, ends_at: datetime
) -> StatementSummary:
    return fetch_record(
        StatementSummary,
        "api.open_statement",
        user_id=user_id,
        card_id=card_id,
        starts_at=starts_at,
        ends_at=ends_at,
    )


def list_statement_lines(card_id: str, after: int, through: int, limit: int) -> list[ActivityItem]:
    lines: list[ActivityItem] = fetch_result(
        "api.list_statement_lines", card_id=card_id, after=after, through=through, limit=limit
    ).parse_body()
    return lines


def sum_statement_lines(user_id: str, card_id: str, after: int, through: int) -> LineTotals:
    return fetch_record(
        LineTotals,
        "api.sum_statement_lines",
        user_id=user_id,
        card_id=card_id,
        after=after,
        through=through,
    )
