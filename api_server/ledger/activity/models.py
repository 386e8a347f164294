from dataclasses import dataclass
from datetime import datetime
from typing import TypedDict

from api_server.web.pagination import PageRequest


@dataclass(frozen=True, slots=True, kw_only=True)
class ActivityRequest(PageRequest):
    card_id: str | None = None
    counterparty: str | None = None
    type: str | None = None
    since: datetime | None = None
    until: datetime | None = None
    after: int | None = None
    search_text: str = ""


@dataclass(frozen=True, slots=True, kw_only=True)
class ActivityPageQuery:
    """An `api.activity_query`."""

    user_id: str
    session_id: str
    limit: int
    before: int | None
    after: int | None
    card_id: str | None
    with_id: str | None
    with_phone: str | None
    type: str | None
    since: datetime | None
    until: datetime | None


class CounterpartyJson(TypedDict):
    """The result of `core.serialize_profile`."""

    id: str
    name: str | None
    phone: str | None
    picture_url: str | None


class MoneyJson(TypedDict):
    amount_minor: int
    currency: str


class ConversionJson(TypedDict):
    send: MoneyJson
    fee: MoneyJson
    receive: MoneyJson
    rate: str
    mid_rate: str


class ActivityItem(TypedDict):
    """The members of a `core.select_activity` item that Python reads."""

    id: str
    reference: str
    type: str
    sequence: int
    amount_minor: int
    balance_after_minor: int
    note: str | None
    conversion: ConversionJson | None
    counterparty: CounterpartyJson | None
    created_at: str
