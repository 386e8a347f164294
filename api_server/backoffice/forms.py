"""Fields of the back office's forms."""

import re
from decimal import Decimal
from typing import Any

from marshmallow import ValidationError, fields

from api_server.infrastructure.currencies import get_exponents
from api_server.ledger.limits.controls import find_user
from api_server.web.fields import AMOUNT_MINOR_MAX, Text
from shared.error_codes import ErrorCode
from shared.errors import ApiError

# Each entry is a pattern, its grouping separator and its decimal separator.
_NUMBER_FORMATS = (
    (r"\d+(\.\d+)?|\.\d+|[1-9]\d{0,2}(,\d\d\d?)*,\d{3}(\.\d+)?", ",", "."),
    (r"\d+,\d+|[1-9]\d{0,2}(\.\d{3})+,\d+|[1-9]\d{0,2}(\.\d{3}){2,}", ".", ","),
)


class Number(fields.Field[Decimal]):
    """A positive decimal in a common locale format: `1,234.50`, `1 234,50` or `1234.5`."""

    def _deserialize(self, value: Any, attr: str | None, data: Any, **kwargs: Any) -> Decimal:
        text = re.sub(r"[\s'\u2019]", "", value)
        candidates = [
            Decimal(text.replace(grouping, "").replace(point, "."))
            for pattern, grouping, point in _NUMBER_FORMATS
            if len(text) <= 28 and re.fullmatch(pattern, text)
        ]
        if not candidates:
            raise ValidationError("Not a number. Write it like 1234.50, with no sign.")
        if len(candidates) > 1:
            raise ValidationError(
                f"That could be {candidates[0]} or {candidates[1]}. Write one of those."
            )
        return candidates[0]


def convert_to_minor_units(amount: Decimal, currency: str) -> int:
    """Raise `invalid_request` if `amount` is out of range or would need rounding."""
    exponent = get_exponents()[currency]
    minor = amount.scaleb(exponent)
    if minor != minor.to_integral_value():
        raise ApiError(
            ErrorCode.INVALID_REQUEST, f"amount: {currency} has {exponent or 'no'} decimals."
        )
    if not 1 <= minor <= AMOUNT_MINOR_MAX:
        raise ApiError(
            ErrorCode.INVALID_REQUEST, f"amount: It is {'too large' if minor else 'zero'}."
        )
    return int(minor)


class Reason(Text):
    def __init__(self) -> None:
        super().__init__("For the staff log.", "Case 1042", length_max=500, required=True)


class User(fields.String):
    """A phone number or id, loaded as the user's id so that the log holds no number."""

    def _deserialize(self, value: Any, attr: str | None, data: Any, **kwargs: Any) -> str:
        return str(find_user(value).id)
