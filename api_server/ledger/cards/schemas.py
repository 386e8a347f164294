from typing import Any

from marshmallow import Schema, fields

from api_server.ledger.cards.models import GetCardRequest, OpenCardRequest, UpdateCardRequest
from api_server.web.fields import Currency, Id, Text, Time, build_amount_field, build_field_metadata
from api_server.web.pagination import PageQuery, PageRequest
from api_server.web.schemas import RequestSchema


class Card(Schema):
    id = Id("The card.", required=True)
    name = fields.String(
        required=True, metadata=build_field_metadata("Its owner's name for it.", "Main")
    )
    currency = Currency(required=True)
    balance_minor = build_amount_field("What can be spent now.", 50_000)
    is_primary = fields.Boolean(
        required=True, metadata=build_field_metadata("Preferred for incoming payments.", True)
    )
    created_at = Time("When it was opened.", required=True)


class CardInFull(Card):
    credited_minor = build_amount_field("The sum of all credits.", 80_000)
    debited_minor = build_amount_field("The sum of all debits.", 30_000)
    closed_at = Time("Null while it is open.", required=True, allow_none=True)


class CardQuery(RequestSchema):
    model = GetCardRequest

    include_closed = fields.Boolean(metadata=build_field_metadata("Also find a closed card."))


class ClosedCardQuery(PageQuery, RequestSchema):
    model = PageRequest


class CardName(Text):
    def __init__(self, **options: Any) -> None:
        super().__init__("Only you see it.", "Savings", length_max=40, **options)


class NewCard(RequestSchema):
    model = OpenCardRequest

    currency = Currency("By default, the primary card's. It cannot be changed later.")
    name = CardName()


class CardChange(RequestSchema):
    model = UpdateCardRequest

    name = CardName()
    is_primary = fields.Boolean(
        metadata=build_field_metadata("`true` makes it the primary card.", True)
    )
