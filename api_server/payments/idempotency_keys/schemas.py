from marshmallow import Schema, fields, validate

from api_server.payments.idempotency_keys.models import KeyRequest
from api_server.web.fields import build_field_metadata
from api_server.web.idempotency import KEY_PATTERN
from api_server.web.schemas import RequestSchema


class IdempotencyKey(RequestSchema):
    model = KeyRequest

    key = fields.String(
        required=True,
        validate=validate.Regexp(
            f"^{KEY_PATTERN}$(?!\\n)", error="Must be 1 to 255 printable ASCII characters."
        ),
        metadata=build_field_metadata("The call's `Idempotency-Key`.", "rent-2027-01"),
    )


class IdempotencyKeyStatus(Schema):
    status = fields.String(
        required=True,
        validate=validate.OneOf(["completed", "cancelled", "unused"]),
        metadata=build_field_metadata(
            "`completed` and `cancelled` are final; `unused` is not.", "completed"
        ),
    )
    response = fields.Dict(
        required=True,
        allow_none=True,
        metadata=build_field_metadata("The stored response of the completed call; otherwise null."),
    )
