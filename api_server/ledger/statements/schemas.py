from typing import Any

from marshmallow import Schema, fields, pre_load, validate

from api_server.ledger.activity.schemas import Transaction
from api_server.ledger.statements.models import StatementRequest
from api_server.web.fields import Currency, Id, Time, build_amount_field, build_field_metadata
from api_server.web.schemas import RequestSchema


class StatementQuery(RequestSchema):
    model = StatementRequest

    format = fields.String(
        validate=validate.OneOf(["json", "csv", "pdf"]),
        metadata=build_field_metadata(
            "Without it, the `Accept` header decides, and otherwise JSON.", "pdf"
        ),
    )

    @pre_load
    def _normalize_values(self, query: dict[str, str], **_: Any) -> dict[str, str]:
        return {name: value.strip().lower() for name, value in query.items()}


class StatementHeader(Schema):
    issuer_name = fields.String(
        required=True, metadata=build_field_metadata("The operator.", "Example Wallet Ltd")
    )
    card_id = Id("The card.", required=True)
    card_name = fields.String(
        required=True, metadata=build_field_metadata("As it is named now.", "Main")
    )
    currency = Currency(required=True)
    holder_name = fields.String(
        required=True, metadata=build_field_metadata("Yours.", "Ada Example")
    )
    holder_phone = fields.String(
        required=True, metadata=build_field_metadata("Yours.", "+12025550123")
    )
    month = fields.String(
        required=True, metadata=build_field_metadata("In your time zone.", "2027-01")
    )
    time_zone = fields.String(
        required=True,
        attribute="zone.key",
        metadata=build_field_metadata("From your profile.", "Asia/Kolkata"),
    )
    starts_at = Time("The month's first moment.", required=True)
    ends_at = Time("The next month's first moment.", required=True)
    issued_at = Time("When this was made.", required=True)
    is_complete = fields.Boolean(
        required=True, metadata=build_field_metadata("False until the month is over.")
    )
    opening_balance_minor = build_amount_field("Before the first line.", 50_000)


class StatementFooter(Schema):
    money_in_minor = build_amount_field("The sum of the credits.", 0)
    money_out_minor = build_amount_field("The sum of the debits, as a positive number.")
    closing_balance_minor = build_amount_field("After the last line.", 48_750)


class CardStatementSummary(StatementFooter, StatementHeader):
    line_count = fields.Integer(required=True, metadata=build_field_metadata("So far.", 12))


class CardStatement(StatementFooter, StatementHeader):
    lines = fields.List(
        fields.Nested(Transaction), required=True, metadata=build_field_metadata("Oldest first.")
    )
