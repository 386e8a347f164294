"""Interprets search text as an amount."""

import re
import unicodedata
from decimal import Decimal

from api_server.web.fields import normalize_digits

# A number, with an optional sign and currency code.
_AMOUNT = re.compile(r"[+-]?(?:[A-Z]{3})?[+-]?([0-9.,]{1,24})(?:[A-Z]{3})?")


def parse_amounts(text: str) -> list[Decimal]:
    """Return each absolute amount that `text` can mean: `1,250` is 1250 or, in KWD, 1.250."""
    compact_text = "".join(
        character
        for character in normalize_digits(text).upper().replace("\u2212", "-")
        if not character.isspace() and unicodedata.category(character) != "Sc"
    )
    if not (match := _AMOUNT.fullmatch(compact_text)):
        return []
    amounts = set()
    for group, point in (",.", ".,"):
        integer_pattern = rf"\d*|[1-9]\d{{0,2}}(?:[{group}]\d{{2,3}})*[{group}]\d{{3}}"
        if re.fullmatch(rf"(?=.*\d)(?:{integer_pattern})(?:[{point}]\d*)?", match[1]):
            amounts.add(Decimal(match[1].replace(group, "").replace(point, ".")))
    return sorted(amounts)
