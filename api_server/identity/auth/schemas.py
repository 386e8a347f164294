from typing import ClassVar

from marshmallow import Schema, fields, validate

from api_server.identity.auth import models
from api_server.identity.auth.otp import PURPOSE_TEXTS
from api_server.identity.phones import Phone
from api_server.identity.schemas import Name, User
from api_server.web.fields import SixDigits, build_field_metadata
from api_server.web.schemas import RequestSchema


class DeviceToken(fields.String):
    def __init__(self) -> None:
        description = (
            "From this device's last sign-in to this number. Send it both when requesting a code "
            "and when using it: other callers then cannot lock this device out."
        )
        super().__init__(
            allow_none=True,
            validate=validate.Length(0, 200),
            metadata=build_field_metadata(description),
        )


class CodeOrder(RequestSchema):
    model = models.OtpRequest

    phone = Phone("With its country code.", required=True)
    purpose = fields.String(
        load_default="sign_in",
        validate=validate.OneOf(list(PURPOSE_TEXTS)),
        metadata=build_field_metadata("`sign_in` serves both signing up and logging in."),
    )
    device_token = DeviceToken()


class CodeSent(Schema):
    expires_in = fields.Integer(
        required=True, metadata=build_field_metadata("The code's lifetime in seconds.", 300)
    )


class LogIn(RequestSchema):
    model: ClassVar[type[models.LoginRequest]] = models.LoginRequest

    phone = Phone("With its country code.", required=True)
    code = SixDigits("From the SMS.", required=True)
    pin = SixDigits("The user's PIN.", required=True)
    device_token = DeviceToken()


class SignUp(LogIn):
    model = models.SignUpRequest

    name = Name(required=True)


class Refresh(RequestSchema):
    model = models.RefreshRequest

    refresh_token = fields.String(required=True, validate=validate.Length(1, 200))


class Tokens(Schema):
    access_token = fields.String(
        required=True, metadata=build_field_metadata("For `Authorization: Bearer`.")
    )
    expires_in = fields.Integer(
        required=True, metadata=build_field_metadata("The access token's lifetime in seconds.", 900)
    )
    refresh_token = fields.String(
        required=True, metadata=build_field_metadata("Replaces the previous one.")
    )
    device_token = fields.String(
        required=True,
        metadata=build_field_metadata("Store it, also after sign-out, for the next log-in."),
    )


class SignedIn(Tokens):
    user = fields.Nested(User, required=True)
