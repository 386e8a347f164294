from dataclasses import asdict
from datetime import timedelta
from typing import Literal

from api_server.infrastructure.database import FunctionResult
from api_server.infrastructure.database.functions import (
    fetch_record,
    fetch_records,
    fetch_result,
    fetch_value,
)
from api_server.payments.requests.models import MoneyRequestDetails, MoneyRequestFilter
from api_server.web.idempotency import IdempotentCall


def create_request(
    call: IdempotentCall,
    *,
    from_id: str | None,
    from_phone: str | None,
    amount_minor: int,
    currency: str,
    note: str | None,
    pending_max: int,
    lifetime: timedelta,
) -> FunctionResult:
    return fetch_result(
        "api.create_request",
        **asdict(call),
        from_id=from_id,
        from_phone=from_phone,
        amount_minor=amount_minor,
        currency=currency,
        note=note,
        pending_max=pending_max,
        lifetime=lifetime,
    )


def get_request(user_id: str, request_id: str) -> MoneyRequestDetails:
    return fetch_record(MoneyRequestDetails, "api.get_request", user_id=user_id, id=request_id)


def list_requests(user_id: str, filters: MoneyRequestFilter) -> list[MoneyRequestDetails]:
    """Return up to `filters.limit` + 1 requests, newest first."""
    return fetch_records(
        MoneyRequestDetails, "api.list_requests", user_id=user_id, **asdict(filters)
    )


def end_request(
    user_id: str, request_id: str, status: Literal["declined", "cancelled"]
) -> MoneyRequestDetails:
    return fetch_record(
        MoneyRequestDetails, "api.end_request", user_id=user_id, id=request_id, status=status
    )


def expire_request() -> bool:
    """Expire the oldest overdue request. Returns whether there was one."""
    return bool(fetch_value("api.expire_request"))
