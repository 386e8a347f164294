"""Known devices: those on which a user has verified both their phone number and their PIN.

A device token authenticates nothing. It selects the device's own SMS codes, rate limits and PIN
attempt counters, which no other caller can consume.
"""

import hmac
from datetime import timedelta

from sqlalchemy import Connection, column, delete, func, insert, select, table, update

from api_server.identity.auth.settings import AuthSettings
from api_server.infrastructure import database
from api_server.infrastructure.database.tables import ID, TIME, users
from api_server.web.cookies import Cookie
from shared.context import get_settings

# Each device has its own attempt counters, so this also bounds the total of guesses per user.
MAX_DEVICES_PER_USER = 5
DEVICE_IDLE_TIMEOUT = timedelta(days=365)
# Users who share a browser each keep their token.
MAX_TOKENS_PER_COOKIE = 4
_TOKEN_SEPARATOR = "~"  # noqa: S105 - a delimiter
_DEVICE_COOKIE = Cookie("payzer_device", "/v1/auth")

devices = table(
    "devices",
    column("id", ID),
    column("user_id", ID),
    column("last_used_at", TIME),
    column("attempted_at", TIME),
    *map(column, ("attempts", "failures")),
)


def build_device_token(device_id: str) -> str:
    return f"{device_id}.{get_settings(AuthSettings).compute_keyed_hash('device', device_id).hex()}"


def find_device_id(phone: str, device_token: str | None) -> str | None:
    """Return the device of `phone`'s account that `device_token`, or else the cookie, names.

    An invalid token is ignored, so the response never reveals whether `phone` is registered.
    """
    device_ids = [
        device_id
        for token in ([device_token] if device_token else _read_cookie_tokens())
        if (device_id := _verify_token(token))
    ]
    if not device_ids:
        return None
    device = database.fetch_one(
        select(devices.c.id)
        .join(users, users.c.id == devices.c.user_id)
        .where(devices.c.id.in_(device_ids), users.c.phone == phone)
        .order_by(devices.c.last_used_at.desc())
    )
    return device.id if device else None


def register_device(connection: Connection, user_id: str, device_id: str | None) -> str:
    """Return `device_id` if it is still known, or else add a device and evict the least recently
    used. The caller holds the user's lock and has ended the user's session."""
    if device_id and mark_device_used(connection, device_id):
        return device_id
    evicted_ids = (
        select(devices.c.id)
        .where(devices.c.user_id == user_id)
        .order_by(devices.c.last_used_at.desc())
        .offset(MAX_DEVICES_PER_USER - 1)
    )
    connection.execute(delete(devices).where(devices.c.id.in_(evicted_ids)))
    statement = insert(devices).values(user_id=user_id).returning(devices.c.id)
    return str(connection.scalar(statement))


def mark_device_used(connection: Connection, device_id: str) -> bool:
    """Restart the device's idle timeout. Return whether the device exists."""
    statement = update(devices).where(devices.c.id == device_id).values(last_used_at=func.now())
    return bool(connection.execute(statement).rowcount)


def store_token_in_cookie(device_token: str) -> None:
    tokens = list(dict.fromkeys([device_token, *filter(_verify_token, _read_cookie_tokens())]))
    cookie_value = _TOKEN_SEPARATOR.join(tokens[:MAX_TOKENS_PER_COOKIE])
    _DEVICE_COOKIE.write_value(cookie_value, DEVICE_IDLE_TIMEOUT)


def _read_cookie_tokens() -> list[str]:
    return _DEVICE_COOKIE.read_value().split(_TOKEN_SEPARATOR)[:MAX_TOKENS_PER_COOKIE]


def _verify_token(token: str) -> str | None:
    """Return the device id in `token` if its signature is valid."""
    device_id = token.partition(".")[0]
    is_valid = token.isascii() and hmac.compare_digest(token, build_device_token(device_id))
    return device_id if is_valid else None
