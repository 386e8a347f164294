from typing import Any

from marshmallow import Schema, ValidationError, fields, validates_schema

from api_server.identity.phones import UserReference
from api_server.ledger.activity.schemas import Conversion
from api_server.payments.fx.models import QuoteRequest, RateListRequest
from api_server.payments.transfers.schemas import require_one_of
from api_server.web.fields import Amount, Currency, Id, Time, build_field_metadata
from api_server.web.schemas import RequestSchema


class QuoteOrder(RequestSchema):
    """One of `to`, `to_card_id`, `request_id` and `refund_of`."""

    model = QuoteRequest

    to = UserReference("The recipient, by phone number or id.")
    to_card_id = Id("Another of your own cards.")
    request_id = Id("A request to pay. It fixes what is received.")
    original_id = Id("A payment to refund, in all or up to `amount_minor`.", data_key="refund_of")
    currency = Currency("The currency that you pay in. Needed with `to` or `to_card_id`.")
    card_id = Id("The card to pay from. By default yours in `currency`, the primary first.")
    amount_minor = Amount("Fixes all that is debited, fee included.")
    receive_amount_minor = Amount("Fixes what arrives, in the receiving currency.")
    receive_currency = Currency(
        "With `to`. By default `currency` if they have such a card, or else their primary card's."
    )

    @validates_schema
    def _validate_field_combination(self, order: dict[str, Any], **_: Any) -> None:
        subject_fields = ("to", "to_card_id", "request_id", "original_id")
        if sum(name in order for name in subject_fields) != 1:
            raise ValidationError("Give exactly one of: to, to_card_id, request_id, refund_of.")
        forbidden_fields = [] if "to" in order else ["receive_currency"]
        if "request_id" in order:
            forbidden_fields += ["amount_minor", "receive_amount_minor"]
        elif "original_id" in order:
            forbidden_fields += ["receive_amount_minor"]
        else:
            require_one_of(order, "amount_minor", "receive_amount_minor")
            if "currency" not in order:
                raise ValidationError("Missing data for required field.", "currency")
        for name in order.keys() & forbidden_fields:
            raise ValidationError("Does not go with this kind of quote.", name)


class Quote(Conversion):
    id = Id("Pay it by sending this as `quote_id`.", required=True)
    card_id = Id("The card that it pays from.", required=True)
    recipient_id = Id("Who it pays, even if their number changes hands.", required=True)
    expires_at = Time("It can be paid once, until then or until the rate moves.", required=True)
    expires_in = fields.Integer(
        required=True, metadata=build_field_metadata("Seconds, for a countdown.", 60)
    )


class RateQuery(RequestSchema):
    model = RateListRequest

    base = Currency("By default, the wallet's base currency.", load_default=None)


class Rate(Schema):
    base = Currency(required=True)
    currency = Currency(required=True)
    rate = fields.String(
        required=True, metadata=build_field_metadata("Mid-market: units for one of `base`.", "90")
    )
    source = fields.String(
        required=True, metadata=build_field_metadata("A feed, or `operator`.", "exchange-api")
    )
    as_of = Time("When the source published it.", required=True)
    unavailable = fields.String(
        required=True,
        allow_none=True,
        metadata=build_field_metadata("Why it cannot be quoted now, or null."),
    )


class CurrencyInfo(Schema):
    code = Currency(required=True)
    name = fields.String(required=True, metadata=build_field_metadata("In English.", "US Dollar"))
    exponent = fields.Integer(
        required=True, metadata=build_field_metadata("Decimals in one unit.", 2)
    )
    is_served = fields.Boolean(
        required=True,
        metadata=build_field_metadata(
            "If false, no new card, deposit or conversion may use it.", True
        ),
    )
