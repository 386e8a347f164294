"""Typed access to the SQL functions and tables of currency conversion."""

from collections.abc import Sequence
from dataclasses import fields
from datetime import datetime, timedelta

from sqlalchemy import column, delete, func, select, table
from sqlalchemy.dialects.postgresql import array

from api_server.identity.phones import split_user_reference
from api_server.infrastructure import database
from api_server.infrastructure.database import FunctionResult
from api_server.infrastructure.database.functions import (
    fetch_record,
    fetch_records,
    fetch_result,
    fetch_value,
)
from api_server.infrastructure.database.tables import TIME
from api_server.payments.fx.models import (
    ListedCurrency,
    MarketChange,
    MarketKind,
    MidRate,
    Price,
    PriceScope,
    QuoteRequest,
    Rate,
)
from api_server.web.access_tokens import Principal
from api_server.web.fields import AMOUNT_MINOR_MAX

_rates = table("rates", *(column(field.name) for field in fields(Rate)))
_pricing = table("pricing", *(column(field.name) for field in fields(Price)))
_quotes = table("quotes", column("expires_at", TIME))


def create_quote(
    payer: Principal, request: QuoteRequest, lifetime: timedelta, open_quotes_max: int
) -> FunctionResult:
    to_id, to_phone = split_user_reference(request.to)
    order = {
        "user_id": payer.user_id,
        "session_id": payer.session_id,
        "to_id": to_id,
        "to_phone": to_phone,
        "to_card_id": request.to_card_id,
        "request_id": request.request_id,
        "original_id": request.original_id,
        "card_id": request.card_id,
        "amount_minor": request.amount_minor,
        "currency": request.currency,
    }
    return fetch_result(
        "api.create_quote",
        order=database.encode_json(order),
        receive_minor=request.receive_amount_minor,
        receive_currency=request.receive_currency,
        lifetime=lifetime,
        open_quotes_max=open_quotes_max,
        amount_minor_max=AMOUNT_MINOR_MAX,
    )


def delete_expired_quotes(retention: timedelta) -> None:
    database.fetch_all(delete(_quotes).where(_quotes.c.expires_at < func.now() - retention))


def prune_conversion_usage() -> None:
    fetch_value("api.prune_conversion_usage")


def list_current_rates() -> dict[str, Rate]:
    """Return each currency's last valid rate, by currency code."""
    rows = database.fetch_all(select(_rates).order_by(_rates.c.currency))
    return {row.currency: Rate(*row) for row in rows}


def list_mid_rates(base: str | None) -> list[MidRate]:
    return fetch_records(MidRate, "api.list_rates", base=base)


def record_rates(readings: Sequence[Rate], refresh_interval: timedelta) -> list[str]:
    """Return the currencies whose reading was stored."""
    return fetch_records(
        lambda currency: currency,
        "api.record_rates",
        readings=database.encode_json(readings),
        refresh_interval=refresh_interval,
    )


def list_currencies() -> list[ListedCurrency]:
    return fetch_records(ListedCurrency, "api.list_currencies")


def list_prices() -> list[Price]:
    scope_columns = _pricing.c["from_currency", "to_currency", "to_country"]
    return [Price(*row) for row in database.fetch_all(select(_pricing).order_by(*scope_columns))]


def schedule_rate_refresh() -> datetime:
    """Make the `refresh_rates` job due, and return the database's time."""
    requested_at: datetime = fetch_value("office.schedule_rate_refresh")
    return requested_at


def get_effective_price(scope: PriceScope) -> Price:
    """Return the price that `scope` has, or else the one that it inherits."""
    return fetch_record(Price, "office.get_effective_price", scope=database.encode_json(scope))


def try_raise_price(price: Price) -> bool:
    """Store `price` unless it could make any conversion cheaper. Returns whether it was stored."""
    return bool(fetch_value("office.raise_price", rule=database.encode_json(price)))


def filter_served_codes(kind: MarketKind, codes: Sequence[str]) -> list[str]:
    is_served = (
        func.api.is_currency_served if kind == "currency" else func.api.is_payout_country_served
    )
    code = func.unnest(array(codes)).column_valued("code")
    return [row.code for row in database.fetch_all(select(code).where(is_served(code)))]


def retire_markets(change: MarketChange) -> None:
    fetch_result("office.retire_markets", change=database.encode_json(change))
