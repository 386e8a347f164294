from dataclasses import dataclass

from api_server.identity.auth.pins import PinState


@dataclass(frozen=True, slots=True, kw_only=True)
class PaymentRequest:
    """The body of a transfer, a refund or a request's payment."""

    card_id: str | None = None
    quote_id: str | None = None
    pin: str | None = None
    to: str | None = None
    to_card_id: str | None = None
    amount_minor: int | None = None
    currency: str | None = None
    note: str | None = None


# Without slots, because orjson serializes a dataclass faster from its `__dict__`.
@dataclass(frozen=True, kw_only=True)
class PaymentOrder:
    """An `api.payment_order`. It never holds the PIN itself."""

    user_id: str
    session_id: str
    key: str
    fingerprint: str
    pin_state: PinState | None
    to_id: str | None
    to_phone: str | None
    to_card_id: str | None
    request_id: str | None
    original_id: str | None
    quote_id: str | None
    card_id: str | None
    amount_minor: int | None
    currency: str | None
    note: str | None
