"""The phone number rules that depend on the authentication settings."""

import phonenumbers
from phonenumbers import PhoneNumberType

from api_server.identity.auth.settings import AuthSettings
from shared.context import get_settings
from shared.error_codes import ErrorCode
from shared.errors import ApiError

# The SMS provider delivers to none of these.
UNREACHABLE_COUNTRIES = frozenset({"CU", "IR", "SY"})
_MOBILE_TYPES = (PhoneNumberType.MOBILE, PhoneNumberType.FIXED_LINE_OR_MOBILE)


def require_sms_capable(phone: str) -> None:
    """Raise `country_not_served` or `phone_not_mobile` if `phone` cannot be sent an OTP."""
    number = phonenumbers.parse(phone)
    served_countries = {country.upper() for country in get_settings(AuthSettings).countries}
    if "ALL" in served_countries:
        served_countries = phonenumbers.SUPPORTED_REGIONS
    if phonenumbers.region_code_for_number(number) not in served_countries - UNREACHABLE_COUNTRIES:
        raise ApiError(ErrorCode.COUNTRY_NOT_SERVED)
    if phonenumbers.number_type(number) not in _MOBILE_TYPES:
        raise ApiError(ErrorCode.PHONE_NOT_MOBILE)


def hash_phone(phone: str) -> bytes:
    """Return the keyed hash that links a closed account's limit usage to its successor."""
    return get_settings(AuthSettings).compute_keyed_hash("number", phone)
