"""The operations that can reveal other users, each under its enumeration limit."""

import re

import phonenumbers

from api_server.identity.contacts import queries
from api_server.identity.contacts.enumeration_limits import (
    ID_LOOKUP_LIMIT,
    SEARCH_LIMIT,
    consume_phone_lookup,
)
from api_server.identity.contacts.models import (
    PhonePattern,
    ReceivableCurrency,
    SearchRequest,
    VisibleProfile,
)
from api_server.identity.phones import try_parse_phone
from api_server.web.access_tokens import Principal

DIGIT_COUNT_MIN = 3
_PHONE_CHARACTERS = re.compile(r"[\d\s+()./\u2010-\u2015-]+")


def look_up_by_phone(principal: Principal, phone: str) -> VisibleProfile:
    consume_phone_lookup(phone)
    return queries.look_up_user(principal.user_id, phone=phone)


def look_up_by_id(principal: Principal, user_id: str) -> VisibleProfile:
    ID_LOOKUP_LIMIT.consume_distinct(principal.user_id, user_id)
    return queries.look_up_user(principal.user_id, user_id=user_id)


def list_receivable_currencies(principal: Principal, user_id: str) -> list[ReceivableCurrency]:
    ID_LOOKUP_LIMIT.consume_distinct(principal.user_id, user_id)
    return queries.list_receivable_currencies(user_id)


def block_user(principal: Principal, blocked_id: str) -> None:
    ID_LOOKUP_LIMIT.consume_distinct(principal.user_id, blocked_id)
    queries.block_user(principal, blocked_id)


def search_users(principal: Principal, request: SearchRequest) -> list[VisibleProfile]:
    """Match `request.text` as a name and, if it could be one, as all or part of a phone number."""
    SEARCH_LIMIT.consume(principal.user_id)
    pattern = _parse_phone_pattern(request.text, principal.country)
    consume_phone_lookup(pattern.complete_phone)
    return queries.search_users(principal.user_id, request, pattern)


def _parse_phone_pattern(text: str, country: str) -> PhonePattern:
    digits = phonenumbers.normalize_digits_only(text)
    if len(digits) < DIGIT_COUNT_MIN or not _PHONE_CHARACTERS.fullmatch(text):
        return PhonePattern()
    if text.startswith("+"):
        prefixes, suffix = {digits}, None
    else:
        suffix = digits.lstrip("0") if len(digits.lstrip("0")) > 4 else digits
        trunk_prefix = phonenumbers.ndd_prefix_for_region(country, True) or ""
        calling_code = phonenumbers.country_code_for_region(country)
        prefixes = {digits.removeprefix("00"), f"{calling_code}{digits.removeprefix(trunk_prefix)}"}
    return PhonePattern(tuple(sorted(prefixes)), suffix, try_parse_phone(text, country))
