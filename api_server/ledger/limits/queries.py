from collections.abc import Mapping
from typing import Any

from api_server.infrastructure import database
from api_server.infrastructure.database.functions import fetch_record, fetch_records, fetch_value
from api_server.ledger.limits.models import (
    LimitForecast,
    LimitsRequest,
    LimitUsage,
    TierCaps,
    UserLimits,
)


def get_limits(user_id: str) -> UserLimits:
    return fetch_record(_build_user_limits, "api.get_limits", user_id=user_id)


def _build_user_limits(**columns: Any) -> UserLimits:
    """Each array column holds one limit's maximum and usage."""
    fields: dict[str, Any] = {
        name: LimitUsage(*value) if isinstance(value, list) else value
        for name, value in columns.items()
    }
    return UserLimits(**fields)


def list_limit_forecasts(user_id: str, request: LimitsRequest) -> list[LimitForecast]:
    return fetch_records(
        LimitForecast,
        "api.list_limit_forecasts",
        user_id=user_id,
        amount_minor=request.amount_minor,
        currency=request.currency,
    )


def find_next_tier(tier: str) -> TierCaps | None:
    return next(iter(fetch_records(TierCaps, "api.find_next_tier", tier=tier)), None)


def lower_tier_caps(change: Mapping[str, object]) -> bool:
    return bool(fetch_value("office.lower_tier_caps", change=database.encode_json(change)))
