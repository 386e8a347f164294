from marshmallow import Schema, fields, validate

from api_server.ledger.limits.models import LimitsRequest
from api_server.web.fields import (
    AMOUNT_MINOR_MAX,
    Currency,
    Time,
    build_amount_field,
    build_field_metadata,
)
from api_server.web.schemas import RequestSchema


class Allowance(Schema):
    max_minor = fields.Integer(
        required=True, allow_none=True, metadata=build_field_metadata("Null: no cap.", 100_000)
    )
    used_minor = build_amount_field("Counted against it now.")
    left_minor = fields.Integer(
        required=True, allow_none=True, metadata=build_field_metadata("Null: no cap.", 98_750)
    )
    frees_at = Time(
        "When `left_minor` of a rolling window next grows.", required=True, allow_none=True
    )
    frees_minor = build_amount_field("How much it grows then.")
    fits_at = Time(
        "When the query's amount fits this rolling window. Null if it does now, or never will.",
        required=True,
        allow_none=True,
    )


def _build_cap_field() -> fields.Integer:
    return fields.Integer(
        required=True, allow_none=True, metadata=build_field_metadata("Null: no cap.", 1_000_000)
    )


class NextTier(Schema):
    name = fields.String(required=True, metadata=build_field_metadata("The tier.", "verified"))
    payment_max_minor = _build_cap_field()
    day_max_minor = _build_cap_field()
    month_max_minor = _build_cap_field()
    balance_max_minor = _build_cap_field()
    conversion_day_max_minor = _build_cap_field()
    conversion_month_max_minor = _build_cap_field()
    instructions = fields.String(
        required=True, metadata=build_field_metadata("How to reach it, in the operator's words.")
    )


class LimitsQuery(RequestSchema):
    model = LimitsRequest

    amount_minor = fields.Integer(
        validate=validate.Range(1, AMOUNT_MINOR_MAX),
        metadata=build_field_metadata("An amount to compute `fits_at` for.", 1250),
    )
    currency = Currency("Of `amount_minor`. By default, the base currency.")


def _build_allowance_field(description: str) -> fields.Nested:
    return fields.Nested(Allowance, required=True, metadata=build_field_metadata(description))


class Limits(Schema):
    tier = fields.String(
        required=True, metadata=build_field_metadata("The verification tier.", "unverified")
    )
    currency = Currency("The base currency, which all of these are valued in.", required=True)
    payment = _build_allowance_field("In one payment.")
    day = _build_allowance_field("Sent in the last 24 hours.")
    month = _build_allowance_field("Sent in the last 30 days.")
    balance = _build_allowance_field("Held on all cards together.")
    conversion_day = _build_allowance_field(
        "Converted in the last 24 hours, between your own cards too."
    )
    conversion_month = _build_allowance_field("Converted in the last 30 days.")
    without_pin = _build_allowance_field("Sent since the PIN was last entered.")
    outgoing_frozen = fields.Boolean(required=True)
    incoming_frozen = fields.Boolean(required=True)
    in_debt = fields.Boolean(
        required=True, metadata=build_field_metadata("Nothing can be sent until it is repaid.")
    )
    next_tier = fields.Nested(
        NextTier,
        required=True,
        allow_none=True,
        metadata=build_field_metadata("The lowest tier that raises a cap and lowers none."),
    )
