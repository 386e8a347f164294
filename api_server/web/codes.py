"""Parses the currency and country codes that staff type."""

import phonenumbers

from api_server.web.fields import Currency
from api_server.web.routing import load_value
from shared.error_codes import ErrorCode
from shared.errors import ApiError

ANY = "*"
COUNTRY_CODES = frozenset(phonenumbers.SUPPORTED_REGIONS)


def parse_currency(text: str) -> str:
    return str(load_value(repr(text), Currency(), text))


def parse_country(text: str) -> str:
    if (code := text.strip().upper()) not in COUNTRY_CODES:
        raise ApiError(
            ErrorCode.INVALID_REQUEST, f"{text!r} is not an ISO 3166 country code, such as NG."
        )
    return code


def parse_currency_pattern(text: str) -> str:
    """Return a currency code, or ANY."""
    return ANY if text.strip() == ANY else parse_currency(text)


def parse_country_pattern(text: str) -> str:
    """Return a country code, or ANY."""
    return ANY if text.strip() == ANY else parse_country(text)
