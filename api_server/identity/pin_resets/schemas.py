from typing import ClassVar

from marshmallow import Schema, fields, validate

from api_server.identity.auth.models import OtpCredentials
from api_server.identity.auth.schemas import DeviceToken
from api_server.identity.phones import Phone
from api_server.identity.pin_resets.models import OtpCheckRequest, ResetCompletionRequest
from api_server.identity.schemas import Name
from api_server.web.fields import SixDigits, Time, build_field_metadata
from api_server.web.schemas import RequestSchema


class ResetProof(RequestSchema):
    model: ClassVar[type[OtpCredentials]] = OtpCredentials

    phone = Phone("With its country code.", required=True)
    code = SixDigits("From an SMS for the purpose `pin_reset`.", required=True)
    device_token = DeviceToken()


class ResetCompletion(ResetProof):
    model = ResetCompletionRequest

    new_pin = SixDigits("The new PIN.", required=True)
    name = Name()
    keep_account = fields.Boolean(
        metadata=build_field_metadata(
            "Return `pin_reset_unapproved` rather than open a new account.", True
        )
    )


class PinReset(Schema):
    requested_at = Time("When it was requested.", required=True)
    ready_at = Time("When its waiting period ends.", required=True)
    expires_at = Time("When it expires, if not completed.", required=True)
    awaits_approval = fields.Boolean(
        required=True,
        metadata=build_field_metadata("Whether it cannot be completed until it is approved.", True),
    )
    is_approved = fields.Boolean(
        required=True,
        metadata=build_field_metadata("Only an approved reset keeps the account.", False),
    )


class CodeCheck(ResetProof):
    model = OtpCheckRequest

    code = SixDigits("From the SMS.", required=True)
    purpose = fields.String(
        load_default="sign_in",
        validate=validate.OneOf(["sign_in", "pin_reset"]),
        metadata=build_field_metadata("The purpose that the code was requested for."),
    )


class CheckedCode(Schema):
    is_registered = fields.Boolean(
        required=True, metadata=build_field_metadata("Whether to log in, or else sign up.", True)
    )
    pin_reset = fields.Nested(
        PinReset,
        required=True,
        allow_none=True,
        metadata=build_field_metadata("For the purpose `pin_reset`: the pending reset, if any."),
    )
