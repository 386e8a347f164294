from marshmallow import Schema, fields, validate

from api_server.identity.phones import UserReference
from api_server.ledger.activity.models import ActivityRequest
from api_server.web.fields import (
    Currency,
    Id,
    Money,
    Text,
    Time,
    build_amount_field,
    build_field_metadata,
)
from api_server.web.pagination import PageQuery
from api_server.web.schemas import RequestSchema

# The display label of each transaction type that can have an entry on a card.
TRANSACTION_TYPES = {
    "transfer": "Transfer",
    "request": "Request paid",
    "refund": "Refund",
    "move": "Move between cards",
    "faucet": "Play money",
    "deposit": "Deposit",
    "deposit_return": "Deposit returned",
    "withdrawal": "Withdrawal",
    "withdrawal_return": "Withdrawal returned",
    "debt_repayment": "Debt repaid",
    "adjustment": "Adjustment",
    "reversal": "Reversal",
    "forfeit": "Small balance given up",
}
_validate_type = validate.OneOf(list(TRANSACTION_TYPES))


class Conversion(Schema):
    send = fields.Nested(
        Money, required=True, metadata=build_field_metadata("All that is debited, fee included.")
    )
    fee = fields.Nested(Money, required=True)
    receive = fields.Nested(
        Money, required=True, metadata=build_field_metadata("Exactly what arrives.")
    )
    rate = fields.String(
        required=True, metadata=build_field_metadata("Applied: received per unit sent.", "89.55")
    )
    mid_rate = fields.String(
        required=True, metadata=build_field_metadata("Mid-market, likewise.", "90")
    )


class Counterparty(Schema):
    id = Id("The other user.", required=True)
    name = fields.String(
        required=True,
        allow_none=True,
        metadata=build_field_metadata(
            "Shortened unless they have paid you. Null once closed.", "Ben Example"
        ),
    )
    phone = fields.String(
        required=True,
        allow_none=True,
        metadata=build_field_metadata(
            "Masked unless they have paid you from it. Null once closed.", "+12025550124"
        ),
    )
    picture_url = fields.String(required=True, allow_none=True)


class Receipt(Schema):
    """A transaction with its entry on one of the user's cards."""

    id = Id("The transaction. A move between your own cards has two rows.", required=True)
    type = fields.String(required=True, validate=_validate_type)
    sequence = fields.Integer(
        required=True,
        metadata=build_field_metadata("Your rows are numbered from 1, with no gaps.", 42),
    )
    card_id = Id("Your card.", required=True)
    amount_minor = build_amount_field("Negative when money left the card.", -1250)
    currency = Currency(required=True)
    balance_after_minor = build_amount_field("The card's balance after this row.", 48_750)
    note = fields.String(
        required=True, allow_none=True, metadata=build_field_metadata("The payer's.", "Lunch")
    )
    counterparty_id = Id("The other user, if any.", required=True, allow_none=True)
    conversion = fields.Nested(Conversion, required=True, allow_none=True)
    original_id = Id("What a refund or reversal undoes.", required=True, allow_none=True)
    request_id = Id("The request that this paid.", required=True, allow_none=True)
    funding_id = Id("The deposit or withdrawal.", required=True, allow_none=True)
    created_at = Time("When it was posted.", required=True)
    # Optional, because a replayed response may have been stored before this field existed.
    reference = fields.String(
        metadata=build_field_metadata(
            "As in its SMS and statement. A deposit, withdrawal or request keeps its own.",
            "8E2D4C17",
        )
    )


class Transaction(Receipt):
    counterparty = fields.Nested(Counterparty, required=True, allow_none=True)


class TransactionInFull(Transaction):
    refunded_minor = build_amount_field("How much of it has been returned, in `currency`.", 0)
    refundable_minor = build_amount_field("What you may still refund, in `currency`.", 0)
    refund_ids = fields.List(Id("A refund or reversal of it."), required=True)
    to_card_id = Id("For a move: the card that it went to.", required=True, allow_none=True)


class ActivityQuery(PageQuery, RequestSchema):
    model = ActivityRequest

    card_id = Id("Only this card.")
    counterparty = UserReference("Only with this user, by id or number.", data_key="with")
    type = fields.String(validate=_validate_type, metadata=build_field_metadata("Only this type."))
    search_text = Text(
        "Only rows whose note contains this, or with this amount or reference. A page may then be "
        "short or empty and still have a `next_cursor`.",
        "12.50",
        length_min=0,
        length_max=100,
        data_key="q",
    )
    since = Time("From this time on.")
    until = Time("Before this time.")
    after = fields.Integer(
        validate=validate.Range(0, 2**62),
        metadata=build_field_metadata(
            "Only rows with a higher `sequence`: for catching up after a gap."
        ),
    )
