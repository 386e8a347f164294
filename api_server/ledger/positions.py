"""Customer balances, FX position and fee income per currency."""

from decimal import Decimal
from typing import Any, NamedTuple

from api_server.infrastructure.database.functions import fetch_records


class Position(NamedTuple):
    currency: str
    customers_minor: int
    fx_minor: int
    # None for a currency that has never had a rate.
    fx_base_minor: int | None
    fees_minor: int


def list_positions() -> list[Position]:
    return fetch_records(_build_position, "api.list_positions")


def _build_position(currency: str, **totals: Decimal | None) -> Position:
    """The totals are `numeric` in SQL, because a sum can exceed `bigint`."""
    integers: dict[str, Any] = {
        name: None if total is None else int(total) for name, total in totals.items()
    }
    return Position(currency, **integers)
