"""Converts a user's name and phone number to what Moov's schema accepts."""

import re
import unicodedata
from typing import Any

from anyascii import anyascii

from api_server.funding.rails.moov.settings import MoovSettings
from shared.context import get_settings
from shared.error_codes import ErrorCode
from shared.errors import ApiError

MAX_NAME_LENGTH = 64
_UNSUPPORTED_CHARACTER = re.compile(r"""[^À-ÖØ-öø-ÿ"'(),\-.0-9A-Za-z~ &!]""")


def convert_name(name: str) -> str:
    """Transliterate the characters that Moov rejects, and truncate to MAX_NAME_LENGTH."""
    composed = unicodedata.normalize("NFC", name)
    transliterated = _UNSUPPORTED_CHARACTER.sub(lambda match: anyascii(match[0]), composed)
    words = _UNSUPPORTED_CHARACTER.sub("", transliterated).split()
    return " ".join(words)[:MAX_NAME_LENGTH].rstrip()


def build_profile(name: str, phone: str) -> Any:
    """Build an individual's profile. Moov needs two names, and a +1 number or an email address."""
    words = [converted for word in name.split() if (converted := convert_name(word))]
    if not words:
        raise ApiError(
            ErrorCode.PROVIDER_REFUSED, "This needs a name that can be written in Latin letters."
        )
    names = {"first_name": convert_name(" ".join(words[:-1] or words)), "last_name": words[-1]}
    if phone.startswith("+1"):
        return {"individual": {"name": names, "phone": {"country_code": "1", "number": phone[2:]}}}
    if email := get_settings(MoovSettings).moov_contact_email:
        return {"individual": {"name": names, "email": email}}
    raise ApiError(ErrorCode.RAIL_UNAVAILABLE, "US bank accounts and cards need a +1 phone number.")
