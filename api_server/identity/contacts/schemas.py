from marshmallow import Schema, fields, validate

from api_server.identity.contacts.models import LookupRequest, SearchRequest
from api_server.identity.phones import Phone
from api_server.web.fields import Currency, Id, Text, Time, build_field_metadata
from api_server.web.pagination import PageQuery, PageRequest
from api_server.web.schemas import RequestSchema

RESULTS_MAX = 20


class OtherUser(Schema):
    id = Id("Use it as `to` or `from`: it stays theirs if the number is reassigned.", required=True)
    name = fields.String(
        required=True,
        metadata=build_field_metadata(
            "Shortened unless they have paid you or are discoverable.", "Ben E."
        ),
    )
    phone = fields.String(
        required=True,
        metadata=build_field_metadata("Masked unless they have paid you from it.", "+12*******24"),
    )
    picture_url = fields.String(
        required=True,
        allow_none=True,
        metadata=build_field_metadata("Null if none, or not yours to see."),
    )
    is_contact = fields.Boolean(
        required=True, metadata=build_field_metadata("Whether money has passed between you.", False)
    )
    is_blocked = fields.Boolean(
        required=True,
        metadata=build_field_metadata("Whether you block their requests and transfers.", False),
    )


class Contact(OtherUser):
    last_transaction_at = Time("When money last passed between you.", required=True)


class RecipientCurrency(Schema):
    code = Currency("Use it as a quote's `receive_currency`.", required=True)
    is_primary = fields.Boolean(
        required=True, metadata=build_field_metadata("Whether their primary card has it.", True)
    )


class ContactListQuery(PageQuery, RequestSchema):
    model = PageRequest


class NumberQuery(RequestSchema):
    model = LookupRequest

    phone = Phone("The complete number.", required=True)


class SearchQuery(RequestSchema):
    model = SearchRequest

    q = Text(
        "Prefixes of a name's words, or a phone number.",
        "ben ex",
        length_max=80,
        attribute="text",
        required=True,
    )
    limit = fields.Integer(
        load_default=10,
        validate=validate.Range(1, RESULTS_MAX),
        metadata=build_field_metadata("The maximum number of results."),
    )
