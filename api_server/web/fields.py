"""marshmallow fields that normalize user input, with specific validation messages."""

import re
import unicodedata
from datetime import UTC
from typing import Any

from marshmallow import Schema, ValidationError, fields, validate
from werkzeug.routing import BaseConverter

from api_server.infrastructure.currencies import get_exponents

# Far above any real payment, and exact in a JavaScript number.
AMOUNT_MINOR_MAX = 10**15
ID_PATTERN = "[0-9a-f]{8}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{12}"
EXAMPLE_ID = "01a2f6c4-7b1e-7c55-9d0a-3f6b8e2d4c17"
is_id = re.compile(ID_PATTERN).fullmatch
_has_control_character = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x9f]").search
# These reorder the text around them, so a note could disguise an amount beside it.
_DIRECTION_OVERRIDES = dict.fromkeys([*range(0x202A, 0x202F), *range(0x2066, 0x206A)])


def build_field_metadata(description: str, example: object = None) -> dict[str, Any]:
    """Build a field's `metadata`, which appears in the OpenAPI document."""
    return {"description": description} | ({} if example is None else {"examples": [example]})


def normalize_digits(text: str) -> str:
    """Replace the digits of any script with ASCII digits."""
    return re.sub(r"\d", lambda digit: str(int(digit[0])), text)


class IdConverter(BaseConverter):
    """`<id:card_id>` in a path. Anything that is not an id is a 404."""

    regex = ID_PATTERN


class Id(fields.String):
    def __init__(self, description: str, **options: Any) -> None:
        super().__init__(metadata=build_field_metadata(description, EXAMPLE_ID), **options)

    def _deserialize(self, value: Any, attr: str | None, data: Any, **kwargs: Any) -> str:
        identifier = super()._deserialize(value, attr, data, **kwargs).strip().lower()
        if not is_id(identifier):
            raise ValidationError("Not an id that this API gave out.")
        return identifier


class Text(fields.String):
    """A line of a user's text, in any script, with whitespace collapsed."""

    def __init__(
        self,
        description: str,
        example: str,
        *,
        length_max: int,
        length_min: int = 1,
        **options: Any,
    ) -> None:
        length = validate.Length(length_min, length_max)
        # NFC composes at most 4 code points into one, and is quadratic in combining marks.
        self._raw_length_max = 4 * length_max
        super().__init__(
            validate=length, metadata=build_field_metadata(description, example), **options
        )

    def _deserialize(self, value: Any, attr: str | None, data: Any, **kwargs: Any) -> str:
        text = super()._deserialize(value, attr, data, **kwargs)
        if _has_control_character(text):
            raise ValidationError("Must not hold invisible control characters, such as NUL.")
        text = " ".join(text.translate(_DIRECTION_OVERRIDES).split())
        # The length validator rejects text that is returned without normalization.
        return text if len(text) > self._raw_length_max else unicodedata.normalize("NFC", text)


class Note(Text):
    def __init__(self) -> None:
        super().__init__(
            "Both people see it.", "Lunch", length_min=0, length_max=280, allow_none=True
        )


class Amount(fields.Integer):
    """A positive amount in a request."""

    def __init__(self, description: str = "In minor units.", **options: Any) -> None:
        super().__init__(
            strict=True,
            validate=validate.Range(1, AMOUNT_MINOR_MAX),
            error_messages={
                "invalid": "Must be a whole number of minor units, such as 1085 for USD 10.85."
            },
            metadata=build_field_metadata(description, 1250),
            **options,
        )


class Currency(fields.String):
    def __init__(self, description: str = "An ISO 4217 code.", **options: Any) -> None:
        super().__init__(metadata=build_field_metadata(description, "USD"), **options)

    def _deserialize(self, value: Any, attr: str | None, data: Any, **kwargs: Any) -> str:
        code = super()._deserialize(value, attr, data, **kwargs).strip().upper()
        if code not in get_exponents():
            raise ValidationError("Not an ISO 4217 currency code, such as USD.")
        return code


class SixDigits(fields.String):
    """A code or PIN. Spaces and dashes are ignored, and digits of any script are read."""

    def __init__(self, description: str, **options: Any) -> None:
        super().__init__(metadata=build_field_metadata(description, "482913"), **options)

    def _deserialize(self, value: Any, attr: str | None, data: Any, **kwargs: Any) -> str:
        digits = re.sub(r"[\s-]", "", super()._deserialize(value, attr, data, **kwargs))
        if len(digits) != 6 or not digits.isdecimal():
            raise ValidationError("Must be six digits.")
        return f"{int(digits):06}"


class Time(fields.AwareDateTime):
    """RFC 3339. A time with no offset, or a bare date, is in UTC."""

    def __init__(self, description: str, **options: Any) -> None:
        example = build_field_metadata(description, "2027-01-05T16:00:00+00:00")
        super().__init__(default_timezone=UTC, metadata=example, **options)

    def _serialize(self, value: Any, attr: str | None, obj: Any, **kwargs: Any) -> Any:
        """Omit the fraction's trailing zeros, as PostgreSQL does in the JSON that it builds."""
        if value is None:
            return None
        text = value.astimezone(UTC).replace(tzinfo=None).isoformat(timespec="microseconds")
        return f"{text.rstrip('0').rstrip('.')}+00:00"

    def _deserialize(self, value: Any, attr: str | None, data: Any, **kwargs: Any) -> Any:
        if isinstance(value, str):
            # An unescaped "+" in a query string arrives as a space.
            value = re.sub(r"(:\d\d(?:\.\d+)?) (\d\d:?\d\d)$", r"\1+\2", value.strip())
        try:
            return super()._deserialize(value, attr, data, **kwargs).astimezone(UTC)
        except OverflowError:
            raise self.make_error("invalid", obj_type=self.OBJ_TYPE) from None


def build_amount_field(description: str, example: int = 1250) -> fields.Integer:
    """Build the field of an amount in a response."""
    return fields.Integer(required=True, metadata=build_field_metadata(description, example))


class Money(Schema):
    amount_minor = build_amount_field("In minor units.")
    currency = Currency(required=True)
