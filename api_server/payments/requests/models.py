from dataclasses import dataclass
from datetime import datetime

from api_server.ledger.activity.models import CounterpartyJson
from api_server.web.pagination import PageRequest


@dataclass(frozen=True, slots=True)
class NewMoneyRequest:
    # The payer. Stored idempotency fingerprints include this attribute's name.
    person: str
    amount_minor: int
    currency: str
    note: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class MoneyRequestFilter(PageRequest):
    direction: str | None = None
    status: str | None = None


@dataclass(frozen=True, slots=True)
class MoneyRequestDetails:
    """An `api.request_details`."""

    position: int
    id: str
    status: str
    direction: str
    counterparty_id: str
    amount_minor: int
    currency: str
    note: str | None
    transaction_id: str | None
    created_at: datetime
    expires_at: datetime
    counterparty: CounterpartyJson
    reference: str
