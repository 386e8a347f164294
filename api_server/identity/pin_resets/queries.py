"""Queries of PIN resets, and typed wrappers of their SQL functions."""

from datetime import timedelta
from typing import Literal

from sqlalchemy import Connection, and_, column, delete, func, insert, select, table

from api_server.identity.pin_resets.models import PendingReset
from api_server.infrastructure import database
from api_server.infrastructure.database.functions import fetch_value
from api_server.infrastructure.database.tables import ID, TIME, users

pin_resets = table(
    "pin_resets",
    column("id", ID),
    column("user_id", ID),
    column("approved_by"),
    *(column(name, TIME) for name in ("requested_at", "ready_at", "expires_at", "approved_at")),
)
_awaits_approval = and_(
    pin_resets.c.approved_at.is_(None), func.api.reset_needs_approval(pin_resets.c.user_id)
).label("awaits_approval")
_PENDING_RESETS = (
    select(pin_resets, _awaits_approval, users.c.phone, users.c.name)
    .join(users, users.c.id == pin_resets.c.user_id)
    .where(pin_resets.c.expires_at > func.now())
)


def find_pending_reset(connection: Connection | None, user_id: str) -> PendingReset | None:
    query = _PENDING_RESETS.where(pin_resets.c.user_id == user_id)
    row = connection.execute(query).first() if connection else database.fetch_one(query)
    return PendingReset(**row._asdict()) if row else None


def list_pending_resets(limit: int, *, awaiting_approval: bool) -> list[PendingReset]:
    query = _PENDING_RESETS.where(_awaits_approval) if awaiting_approval else _PENDING_RESETS
    rows = database.fetch_all(query.order_by(pin_resets.c.requested_at).limit(limit))
    return [PendingReset(**row._asdict()) for row in rows]


def create_reset(
    connection: Connection, user_id: str, waiting_period: timedelta, lifetime: timedelta
) -> PendingReset:
    """Create a reset, which replaces the user's expired one."""
    is_own = pin_resets.c.user_id == user_id
    connection.execute(delete(pin_resets).where(is_own))
    connection.execute(
        insert(pin_resets).values(
            user_id=user_id, ready_at=func.now() + waiting_period, expires_at=func.now() + lifetime
        )
    )
    return PendingReset(**connection.execute(_PENDING_RESETS.where(is_own)).one()._asdict())


def complete_pin_reset(
    connection: Connection, user_id: str, number_digest: bytes, *, keep_account: bool
) -> bool:
    """Return whether the reset was approved. If it was not, the account is now closed."""
    return bool(
        fetch_value(
            "api.complete_pin_reset",
            connection,
            user_id=user_id,
            keep_account=keep_account,
            number_digest=number_digest,
        )
    )


def cancel_pin_reset(
    connection: Connection | None, user_id: str, reason: Literal["pin_entered", "rejected"]
) -> bool:
    """Return whether the user had a reset."""
    return bool(fetch_value("api.cancel_pin_reset", connection, user_id=user_id, reason=reason))
