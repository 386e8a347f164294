"""The user schema and fields that identity's features share."""

from functools import cache
from typing import Any
from zoneinfo import available_timezones

from marshmallow import Schema, ValidationError, fields

from api_server.identity.phones import Phone
from api_server.web.fields import Id, Text, Time, build_field_metadata

RECEIPTS_METADATA = build_field_metadata(
    "Whether payments and requests are sent by SMS. Security notices always are.", True
)
DISCOVERABLE_METADATA = build_field_metadata(
    "Whether strangers may find you by name, and see your picture.", False
)


class Name(Text):
    def __init__(self, **options: Any) -> None:
        super().__init__("As others will see it.", "Ada Example", length_max=80, **options)

    def _deserialize(self, value: Any, attr: str | None, data: Any, **kwargs: Any) -> str:
        name = super()._deserialize(value, attr, data, **kwargs)
        if not any(map(str.isalnum, name)):
            raise ValidationError("Must hold a letter or a digit.")
        return name


@cache
def _get_time_zones() -> dict[str, str]:
    return {zone.lower(): zone for zone in available_timezones() - {"localtime", "Factory"}}


class TimeZone(fields.String):
    """An IANA name in any case, with spaces or underscores."""

    def __init__(self, **options: Any) -> None:
        super().__init__(
            metadata=build_field_metadata("Statements' months follow it.", "Asia/Tokyo"), **options
        )

    def _deserialize(self, value: Any, attr: str | None, data: Any, **kwargs: Any) -> str:
        text = super()._deserialize(value, attr, data, **kwargs)
        name = "/".join("_".join(part.split()) for part in text.lower().split("/"))
        if name not in _get_time_zones():
            raise ValidationError("Not an IANA time zone, such as America/New_York.")
        return _get_time_zones()[name]


class User(Schema):
    id = Id("The user.", required=True)
    phone = Phone("In E.164.", required=True)
    name = Name(required=True)
    picture_url = fields.String(
        required=True, allow_none=True, metadata=build_field_metadata("Null if none.")
    )
    country = fields.String(
        required=True, metadata=build_field_metadata("The number's, in ISO 3166.", "US")
    )
    time_zone = TimeZone(required=True)
    sms_receipts = fields.Boolean(required=True, metadata=RECEIPTS_METADATA)
    discoverable = fields.Boolean(required=True, metadata=DISCOVERABLE_METADATA)
    created_at = Time("When the account was opened.", required=True)
