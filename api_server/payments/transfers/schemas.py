from typing import Any

from marshmallow import ValidationError, validates_schema

from api_server.identity.phones import UserReference
from api_server.payments.transfers.models import PaymentRequest
from api_server.web.fields import Amount, Currency, Id, Note, SixDigits
from api_server.web.schemas import RequestSchema


def require_one_of(payload: dict[str, Any], *names: str) -> None:
    if sum(name in payload for name in names) != 1:
        raise ValidationError(f"Give exactly one of: {', '.join(names)}.")


class Payment(RequestSchema):
    model = PaymentRequest

    card_id = Id("The card to pay from. By default yours in that currency, the primary first.")
    quote_id = Id("Pay exactly as this quote says.")
    pin = SixDigits("Needed after `pin_required`. If given, it is checked.", allow_none=True)


class TransferOrder(Payment):
    """Either `quote_id`, or an amount and currency with `to` or `to_card_id`."""

    to = UserReference("The recipient, by phone number or id.")
    to_card_id = Id("Another of your own cards.")
    amount_minor = Amount()
    currency = Currency()
    note = Note()

    @validates_schema
    def _validate_required_fields(self, payload: dict[str, Any], **_: Any) -> None:
        require_one_of(payload, "to", "to_card_id", "quote_id")
        has_quote = "quote_id" in payload
        for name in ("amount_minor", "currency"):
            if (name in payload) == has_quote:
                message = (
                    "The quote already fixes it."
                    if has_quote
                    else "Missing data for required field."
                )
                raise ValidationError(message, name)
