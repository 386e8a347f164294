from dataclasses import replace
from typing import Any

from api_server.ledger.limits import queries
from api_server.ledger.limits.models import LimitsRequest, UserLimits


def get_limits(user_id: str, request: LimitsRequest) -> UserLimits:
    """Return the user's limits, with the next tier and each rolling window's forecast."""
    limits = queries.get_limits(user_id)
    windows: dict[str, Any] = {
        forecast.name: replace(
            getattr(limits, forecast.name),
            frees_at=forecast.frees_at,
            frees_minor=forecast.frees_minor,
            fits_at=forecast.fits_at,
        )
        for forecast in queries.list_limit_forecasts(user_id, request)
    }
    return replace(limits, next_tier=queries.find_next_tier(limits.tier), **windows)
