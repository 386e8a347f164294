from marshmallow import Schema, fields, validate

from api_server.identity.phones import UserReference
from api_server.ledger.activity.schemas import Counterparty
from api_server.payments.requests.models import MoneyRequestFilter, NewMoneyRequest
from api_server.web.fields import (
    Amount,
    Currency,
    Id,
    Note,
    Time,
    build_amount_field,
    build_field_metadata,
)
from api_server.web.pagination import PageQuery
from api_server.web.schemas import RequestSchema

_validate_status = validate.OneOf(["pending", "paid", "declined", "cancelled", "expired"])
_validate_direction = validate.OneOf(["incoming", "outgoing"])
_DIRECTION = build_field_metadata("`incoming` asks you to pay; `outgoing` is your own.")


class RequestOrder(RequestSchema):
    model = NewMoneyRequest

    person = UserReference("Who is to pay, by phone number or id.", data_key="from", required=True)
    amount_minor = Amount("What is to arrive, in minor units.", required=True)
    currency = Currency("Of one of your open cards.", required=True)
    note = Note()


class MoneyRequest(Schema):
    id = Id("The request.", required=True)
    # Optional, because a replayed response may have been stored before this field existed.
    reference = fields.String(
        metadata=build_field_metadata("As in its SMS, and on its payment.", "8E2D4C17")
    )
    status = fields.String(required=True, validate=_validate_status)
    direction = fields.String(required=True, validate=_validate_direction, metadata=_DIRECTION)
    counterparty_id = Id("The other user.", required=True)
    amount_minor = build_amount_field("What is to arrive.")
    currency = Currency(required=True)
    note = fields.String(
        required=True, allow_none=True, metadata=build_field_metadata("The requester's.", "Lunch")
    )
    transaction_id = Id("The payment, once paid.", required=True, allow_none=True)
    created_at = Time("When it was made.", required=True)
    expires_at = Time("When it expires, if still pending.", required=True)


class MoneyRequestInFull(MoneyRequest):
    counterparty = fields.Nested(Counterparty, required=True)


class RequestQuery(PageQuery, RequestSchema):
    model = MoneyRequestFilter

    direction = fields.String(validate=_validate_direction, metadata=_DIRECTION)
    status = fields.String(validate=_validate_status)
