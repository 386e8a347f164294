from typing import ClassVar

from marshmallow import Schema, fields

from api_server.identity.phones import Phone
from api_server.identity.pin_resets.schemas import PinReset
from api_server.identity.schemas import (
    DISCOVERABLE_METADATA,
    RECEIPTS_METADATA,
    Name,
    TimeZone,
    User,
)
from api_server.identity.users import models
from api_server.web.fields import SixDigits, Time, build_field_metadata
from api_server.web.schemas import RequestSchema


class Profile(User):
    pending_name = fields.String(
        required=True,
        allow_none=True,
        metadata=build_field_metadata("A new name that awaits the operator's review."),
    )
    pin_reset = fields.Nested(
        PinReset,
        required=True,
        allow_none=True,
        metadata=build_field_metadata("Set while someone is resetting the PIN: warn the user."),
    )


class ExportedProfile(Profile):
    tier = fields.String()
    outgoing_frozen = fields.Boolean()
    incoming_frozen = fields.Boolean()


class ExportedSession(Schema):
    created_at = Time("When the session started.")
    expires_at = Time("When it expires without a refresh.")


class ExportedPeriod(Schema):
    started_at = Time("When the user got the value.")
    ended_at = Time("Null for the current value.")


class ExportedName(ExportedPeriod):
    name = fields.String(attribute="value")


class ExportedPhoneNumber(ExportedPeriod):
    phone = fields.String(attribute="value")


class ProfileChange(RequestSchema):
    model = models.ProfileChangeRequest

    name = Name()
    time_zone = TimeZone()
    sms_receipts = fields.Boolean(metadata=RECEIPTS_METADATA)
    discoverable = fields.Boolean(metadata=DISCOVERABLE_METADATA)


class PinProof(RequestSchema):
    model: ClassVar[type[models.PinRequest]] = models.PinRequest

    pin = SixDigits("The user's PIN.", required=True)


class AccountClosure(PinProof):
    model = models.ClosureRequest

    return_payments = fields.Boolean(
        metadata=build_field_metadata(
            "If the balance is the latest transfers received, return them first.", True
        )
    )


class PinChange(PinProof):
    model = models.PinChangeRequest

    new_pin = SixDigits("The new PIN.", required=True)


class PhoneChange(PinProof):
    model = models.PhoneChangeRequest

    phone = Phone("The new number.", required=True)
    code = SixDigits("Sent to the new number, for the purpose `phone_change`.", required=True)
