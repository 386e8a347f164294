"""Reads and searches customer accounts."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

import phonenumbers
from sqlalchemy import Text, column, func, select, true
from sqlalchemy.dialects.postgresql import array

from api_server.backoffice import identity_records
from api_server.identity.auth.sessions import sessions
from api_server.identity.phones import try_parse_phone
from api_server.identity.users.profiles import rename_requests
from api_server.infrastructure import database
from api_server.infrastructure.database.functions import fetch_records
from api_server.infrastructure.database.records import select_record, select_records
from api_server.infrastructure.database.tables import cards, users
from shared.error_codes import ErrorCode
from shared.errors import ApiError

LOCAL_PREFIX_LENGTH_MIN = 2


@dataclass(frozen=True, slots=True)
class UserSummary:
    id: str
    name: str | None
    phone: str | None
    country: str | None
    tier: str
    created_at: datetime


@dataclass(frozen=True, slots=True)
class UserDetails(UserSummary):
    outgoing_frozen: bool
    incoming_frozen: bool
    in_debt: bool
    closed_at: datetime | None
    purged_at: datetime | None


@dataclass(frozen=True, slots=True)
class Card:
    id: str
    name: str
    currency: str
    balance_minor: int
    is_primary: bool
    created_at: datetime
    closed_at: datetime | None


def get_user(user_id: str) -> UserDetails:
    user = select_record(UserDetails, select(users).where(users.c.id == user_id))
    if user is None:
        raise ApiError(ErrorCode.NOT_FOUND, "There is no such user.")
    return user


def get_card(user_id: str, card_id: str) -> Card:
    card = select_record(
        Card, select(cards).where(cards.c.id == card_id, cards.c.user_id == user_id)
    )
    if card is None:
        raise ApiError(ErrorCode.CARD_NOT_FOUND)
    return card


def list_cards(user_id: str, limit: int) -> list[Card]:
    """Return the open cards, and then the most recently closed."""
    query = select(cards).where(cards.c.user_id == user_id).limit(limit)
    return select_records(Card, query.order_by(cards.c.closed_at.desc(), cards.c.created_at))


def find_requested_name(user_id: str) -> str | None:
    query = select(rename_requests.c.name).where(rename_requests.c.user_id == user_id)
    row = database.fetch_one(query)
    return row.name if row else None


def find_session_start(user_id: str) -> datetime | None:
    row = database.fetch_one(select(sessions.c.created_at).where(sessions.c.user_id == user_id))
    return row.created_at if row else None


def find_users_by_id(user_or_card_id: str) -> list[UserSummary]:
    owner_id = select(cards.c.user_id).where(cards.c.id == user_or_card_id).scalar_subquery()
    query = select(users).where(users.c.id.in_([user_or_card_id, owner_id]))
    return select_records(UserSummary, query)


def find_users_by_name(text: str, limit: int) -> list[UserSummary]:
    """Match the word prefixes of current names, and whole former names."""
    return _merge_users(
        fetch_records(UserSummary, "office.find_users_by_name", text=text, limit=limit),
        select_records(UserSummary, identity_records.build_former_name_query(text, limit)),
    )


def find_users_by_phone(text: str, limit: int) -> list[UserSummary]:
    """Match current and former numbers in any national format or, failing that, by an
    international or local prefix."""
    countries = [None] if "+" in text else [None, *phonenumbers.SUPPORTED_REGIONS]
    prefix = "+" + re.sub(r"^00", "", re.sub(r"\D", "", text))
    phones = {try_parse_phone(text, country) or prefix for country in countries} | {prefix}
    query = select(users).order_by(users.c.phone).limit(limit)
    exact_matches = _merge_users(
        select_records(UserSummary, query.where(users.c.phone.in_(phones))),
        select_records(UserSummary, identity_records.build_former_phone_query(phones, limit)),
    )
    if exact_matches:
        return exact_matches
    is_international = "+" in text or text.startswith("00")
    prefixes = {prefix} if is_international else {prefix} | _list_local_prefixes(prefix[1:])
    # One index range scan for each prefix.
    start = (
        func.unnest(array(sorted(prefixes))).table_valued(column("prefix", Text)).render_derived()
    )
    matches = query.where(users.c.phone >= start.c.prefix, users.c.phone < start.c.prefix + "~")
    lateral = matches.lateral()
    query = select(lateral).select_from(start).join(lateral, true()).order_by(lateral.c.phone)
    return _merge_users(select_records(UserSummary, query.limit(limit)))


def _list_local_prefixes(digits: str) -> set[str]:
    """Return the E.164 prefix that `digits` is in each region, with or without its trunk prefix."""
    return {
        f"+{phonenumbers.country_code_for_region(region)}{national_digits}"
        for region in phonenumbers.SUPPORTED_REGIONS
        for national_digits in (
            digits,
            digits.removeprefix(phonenumbers.ndd_prefix_for_region(region, True) or ""),
        )
        if len(national_digits) >= LOCAL_PREFIX_LENGTH_MIN
    }


def _merge_users(*results: Iterable[UserSummary]) -> list[UserSummary]:
    return list({user.id: user for result in results for user in result}.values())
