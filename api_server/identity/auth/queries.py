"""Typed wrappers of the SQL functions that authentication calls."""

from sqlalchemy import Connection

from api_server.identity.phones import PhoneRegion
from api_server.infrastructure.database import encode_json
from api_server.infrastructure.database.functions import fetch_value
from api_server.web.access_tokens import Principal


def create_user(
    connection: Connection, phone: str, name: str, region: PhoneRegion, number_digest: bytes
) -> str | None:
    """Return the new user's id, or None if `phone` is registered."""
    user_id: str | None = fetch_value(
        "api.create_user",
        connection,
        phone=phone,
        name=name,
        country=region.country,
        currency=region.currency,
        time_zone=region.time_zone,
        number_digest=number_digest,
    )
    return user_id


def lock_principal(connection: Connection, principal: Principal) -> bool:
    """Lock the user, and return whether the session is valid."""
    return bool(
        fetch_value(
            "api.lock_principal",
            connection,
            user_id=principal.user_id,
            session_id=principal.session_id,
        )
    )


def mark_pin_entered(user_id: str) -> None:
    fetch_value("api.mark_pin_entered", user_id=user_id)


def enqueue_security_notice(
    connection: Connection, user_id: str, event_type: str, payload: dict[str, object]
) -> None:
    fetch_value(
        "api.enqueue_security_notice",
        connection,
        user_id=user_id,
        type=event_type,
        data=encode_json(payload),
    )


def enqueue_security_sms(
    connection: Connection, user_id: str, event_type: str, payload: dict[str, object], phone: str
) -> None:
    fetch_value(
        "api.enqueue_security_sms",
        connection,
        user_id=user_id,
        type=event_type,
        data=encode_json(payload),
        phone=phone,
    )
