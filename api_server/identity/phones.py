"""Phone number parsing and validation. Numbers are stored as E.164."""

import re
import unicodedata
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

import phonenumbers
from babel.numbers import get_territory_currencies
from marshmallow import ValidationError, fields
from phonenumbers import NumberParseException, PhoneMetadata, PhoneNumber, ValidationResult

from api_server.web.authentication import get_principal_country
from api_server.web.fields import build_field_metadata, is_id, normalize_digits

EXAMPLE_PHONE = "+12025550123"
PHONE_LENGTH_MAX = 40
# Where two currencies are legal tender and the first that CLDR lists is not the one in common use.
_PREFERRED_CURRENCIES = {"BT": "BTN", "LS": "LSL", "NA": "NAD", "PA": "USD"}
_CALLING_CODE_LENGTH_MAX = len("+999")
_MEXICO_CALLING_CODE = 52
_ARGENTINA_CALLING_CODE = 54
_TOO_SHORT = "It has too few digits."
_TOO_LONG = "It has too many digits."
_PARSE_ERROR_CAUSES = {
    NumberParseException.INVALID_COUNTRY_CODE: (
        "Write it with its country code, as in +1 202 555 0123."
    ),
    NumberParseException.NOT_A_NUMBER: "Write it in digits, as in +1 202 555 0123.",
    NumberParseException.TOO_SHORT_AFTER_IDD: _TOO_SHORT,
    NumberParseException.TOO_SHORT_NSN: _TOO_SHORT,
    NumberParseException.TOO_LONG: _TOO_LONG,
}
_LENGTH_ERROR_CAUSES = {
    ValidationResult.TOO_SHORT: _TOO_SHORT,
    ValidationResult.IS_POSSIBLE_LOCAL_ONLY: "It lacks its area code.",
    ValidationResult.TOO_LONG: _TOO_LONG,
}


class PhoneRegion(NamedTuple):
    """The defaults that a new account derives from its phone number."""

    country: str
    currency: str
    time_zone: str


class InvalidPhoneError(ValueError):
    """Its message names the cause."""


@lru_cache(maxsize=20_000)
def parse_phone(text: str, country: str | None) -> str:
    """Return `text` as E.164. Without a calling code, it is parsed as a number of `country`."""
    pattern = _compile_mobile_pattern(text[:_CALLING_CODE_LENGTH_MAX])
    return text if pattern and pattern.fullmatch(text) else _parse_any_phone(text, country)


@lru_cache(maxsize=1024)
def _compile_mobile_pattern(prefix: str) -> re.Pattern[str] | None:
    """Compile the library's metadata into a pattern of the E.164 mobile numbers of the calling code
    in `prefix`. The full parser returns these unchanged, at many times the cost."""
    for calling_code, regions in phonenumbers.COUNTRY_CODE_TO_REGION_CODE.items():
        if prefix.startswith(f"+{calling_code}"):
            plans = [
                PhoneMetadata.metadata_for_region_or_calling_code(calling_code, region)
                for region in regions
            ]
            mobile = "|".join(
                plan.mobile.national_number_pattern
                for plan in plans
                if plan and plan.mobile and plan.mobile.national_number_pattern
            )
            # The parser may strip or rewrite the main region's national prefix.
            national_prefix = (plans[0] and plans[0].national_prefix_for_parsing) or "(?!)"
            pattern = rf"\+{calling_code}(?!{national_prefix})(?:{mobile})"
            return re.compile(pattern, re.ASCII) if mobile else None
    return None


def _parse_any_phone(text: str, country: str | None) -> str:
    if len(text) > PHONE_LENGTH_MAX:
        raise InvalidPhoneError(_TOO_LONG)
    # The library would dial letters as on a keypad, turning a typo into someone else's number.
    if any(character.isalpha() or character < " " for character in text):
        raise InvalidPhoneError("It contains letters or control characters.")
    # Contact lists and word processors insert non-breaking spaces and invisible direction marks.
    text = "".join(
        character
        for character in normalize_digits(text)
        if unicodedata.category(character) not in ("Zs", "Cf")
    )
    international = re.sub(r"^\W*00", "+", text)
    if international != text:
        with suppress(InvalidPhoneError):
            return _parse_normalized_phone(international, country)
    return _parse_normalized_phone(text, country)


def _parse_normalized_phone(text: str, country: str | None) -> str:
    try:
        number = phonenumbers.parse(text, country)
    except NumberParseException as error:
        raise InvalidPhoneError(_PARSE_ERROR_CAUSES[error.error_type]) from None
    if number.extension:
        raise InvalidPhoneError("It has an extension.")
    number = _apply_mobile_prefix_rules(number)
    if not phonenumbers.is_valid_number(number):
        length_result = phonenumbers.is_possible_number_with_reason(number)
        raise InvalidPhoneError(
            _LENGTH_ERROR_CAUSES.get(length_result)
            or f"No number in +{number.country_code} has that area code and length."
        )
    return phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164)


def _apply_mobile_prefix_rules(number: PhoneNumber) -> PhoneNumber:
    """Mexicans still write the mobile prefix 1, abolished in 2019. Argentines omit the mobile
    prefix 9, which leaves a landline's digits; only mobiles have accounts, so it is restored."""
    digits = str(number.national_number)
    if number.country_code == _MEXICO_CALLING_CODE and len(digits) == 11 and digits[0] == "1":
        return PhoneNumber(number.country_code, int(digits[1:]))
    if number.country_code == _ARGENTINA_CALLING_CODE and len(digits) == 10:
        mobile = PhoneNumber(number.country_code, int(f"9{digits}"))
        if phonenumbers.is_valid_number(mobile):
            return mobile
    return number


def try_parse_phone(text: str, country: str | None) -> str | None:
    """Return the result of `parse_phone`, or None if `text` is not a valid number."""
    try:
        return parse_phone(text, country)
    except InvalidPhoneError:
        return None


def get_phone_region(phone: str) -> PhoneRegion:
    # Imported lazily: its tables are slow to load, and most requests do not need them.
    from phonenumbers.timezone import UNKNOWN_TIMEZONE, time_zones_for_number

    number = phonenumbers.parse(phone)
    country = phonenumbers.region_code_for_number(number) or ""
    currency = _PREFERRED_CURRENCIES.get(country) or get_territory_currencies(country)[0]
    zone, *other_zones = time_zones_for_number(number)
    return PhoneRegion(
        country, currency, "UTC" if other_zones or zone == UNKNOWN_TIMEZONE else zone
    )


class Phone(fields.String):
    """A number in any common format. An authenticated user may omit their own calling code."""

    def __init__(self, description: str = "A phone number.", **options: Any) -> None:
        super().__init__(metadata=build_field_metadata(description, EXAMPLE_PHONE), **options)

    def _deserialize(self, value: Any, attr: str | None, data: Any, **kwargs: Any) -> str:
        text = super()._deserialize(value, attr, data, **kwargs).strip()
        try:
            return parse_phone(text, get_principal_country())
        except InvalidPhoneError as error:
            raise ValidationError(f"Not a valid phone number. {error}") from None


class UserReference(Phone):
    """Another user, by id or by phone number. See `split_user_reference`."""

    def _deserialize(self, value: Any, attr: str | None, data: Any, **kwargs: Any) -> str:
        if isinstance(value, str) and is_id(identifier := value.strip().lower()):
            return identifier
        return super()._deserialize(value, attr, data, **kwargs)


def split_user_reference(reference: str | None) -> tuple[str | None, str | None]:
    """Split a loaded `UserReference` into the id and phone arguments of `core.find_user`."""
    return (None, reference) if reference and reference.startswith("+") else (reference, None)
