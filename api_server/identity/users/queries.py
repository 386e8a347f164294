"""Typed wrappers of the SQL functions for a user's own account."""

from sqlalchemy import Connection

from api_server.identity.users.models import HistoryRecord
from api_server.infrastructure.database.functions import fetch_records, fetch_value
from api_server.web.access_tokens import Principal


def rename_user(connection: Connection, user_id: str, name: str) -> None:
    fetch_value("api.rename_user", connection, user_id=user_id, name=name)


def close_account(principal: Principal, number_digest: bytes, *, return_payments: bool) -> None:
    fetch_value(
        "api.close_account",
        user_id=principal.user_id,
        session_id=principal.session_id,
        number_digest=number_digest,
        return_payments=return_payments,
    )


def purge_closed_accounts(retention_days: int, limit: int) -> int:
    """Return the number of accounts purged."""
    return int(fetch_value("api.purge_closed_accounts", retention_days=retention_days, limit=limit))


def list_name_history(user_id: str) -> list[HistoryRecord]:
    return fetch_records(HistoryRecord, "api.list_name_history", user_id=user_id)


def list_phone_number_history(user_id: str) -> list[HistoryRecord]:
    return fetch_records(HistoryRecord, "api.list_phone_number_history", user_id=user_id)
