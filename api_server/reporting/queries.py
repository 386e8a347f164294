"""Typed wrappers of the SQL functions in `db/functions/ledger/volume.sql`."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from api_server.infrastructure.database.functions import fetch_records, fetch_value


@dataclass(frozen=True, slots=True)
class DailyVolume:
    day: date
    payment_count: Decimal
    base_minor: Decimal


def count_volume() -> None:
    fetch_value("api.count_volume")


def list_daily_volume(day_count: int) -> list[DailyVolume]:
    return fetch_records(DailyVolume, "api.list_daily_volume", days=day_count)
