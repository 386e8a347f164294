"""Tiers and kill switches. Payments read both from the database, so no instance caches them."""

from sqlalchemy import column, select, table
from sqlalchemy.dialects.postgresql import insert

from api_server.identity.phones import UserReference, split_user_reference
from api_server.infrastructure import database
from api_server.infrastructure.database.tables import stop_switches, users
from api_server.ledger.limits.models import KillSwitch, Tier, UserSummary
from api_server.web.codes import ANY, parse_country, parse_currency_pattern
from api_server.web.routing import load_value
from shared.error_codes import ErrorCode
from shared.errors import ApiError

RAILS = ("bank", "moov", "crypto")
CAP_LABELS = {
    "payment_max": "Payment",
    "day_max": "24 hours",
    "month_max": "30 days",
    "balance_max": "Balance",
    "pin_after": "PIN after",
    "conversion_day_max": "Converted in 24 hours",
    "conversion_month_max": "Converted in 30 days",
}
tiers = table("tiers", column("name"), *map(column, CAP_LABELS))


def find_user(reference: str) -> UserSummary:
    """Look a user up by phone number or id. Raises `recipient_not_found`."""
    user_id, phone = split_user_reference(load_value("user", UserReference(), reference))
    query = select(users.c.id, users.c.phone, users.c.name)
    row = database.fetch_one(
        query.where(users.c.phone == phone if phone else users.c.id == user_id)
    )
    if row is None:
        raise ApiError(ErrorCode.RECIPIENT_NOT_FOUND)
    return UserSummary(**row._asdict())


def list_tiers() -> list[Tier]:
    query = select(tiers).order_by(tiers.c.day_max, tiers.c.name)
    return [Tier(**row._asdict()) for row in database.fetch_all(query)]


def build_switch_name(text: str) -> str:
    """Normalize `text`, in any case and with spaces or colons, to a name such as `payments`,
    `corridor:USD:INR`, `corridor:*:NGN`, `country:NG` or `rail:bank`."""
    match text.replace(":", " ").lower().split():
        case ["payments"]:
            return "payments"
        case ["rail", rail] if rail in RAILS:
            return f"rail:{rail}"
        case ["corridor", source, target] if source != target or source == ANY:
            return f"corridor:{parse_currency_pattern(source)}:{parse_currency_pattern(target)}"
        case ["country", country]:
            return f"country:{parse_country(country)}"
    raise ApiError(
        ErrorCode.INVALID_REQUEST,
        "A switch is `payments`, `corridor FROM TO` with two currency codes or a quoted '*', "
        f"`country CODE`, or `rail` with one of {', '.join(RAILS)}.",
    )


def set_kill_switch(switch: str, reason: str) -> None:
    statement = insert(stop_switches).values(name=build_switch_name(switch), reason=reason)
    database.fetch_all(
        statement.on_conflict_do_update(index_elements=["name"], set_={"reason": reason})
    )


def list_kill_switches() -> list[KillSwitch]:
    query = select(stop_switches).order_by(stop_switches.c.name)
    return [KillSwitch(**row._asdict()) for row in database.fetch_all(query)]
