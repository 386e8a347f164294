"""Sessions. A user has at most one, and its refresh token rotates on each use."""

import hashlib
import secrets
from datetime import timedelta
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Connection,
    column,
    delete,
    func,
    insert,
    select,
    table,
    update,
)

from api_server.identity.auth import devices
from api_server.identity.auth.models import Session
from api_server.identity.auth.settings import AuthSettings
from api_server.identity.records import USER_COLUMNS, UserRecord
from api_server.infrastructure import database
from api_server.infrastructure.database.tables import ID, TIME, users
from api_server.web.access_tokens import Principal, issue_access_token
from api_server.web.token_settings import TokenSettings
from shared.context import get_settings
from shared.error_codes import ErrorCode
from shared.errors import ApiError

sessions = table(
    "sessions",
    column("id", ID),
    column("user_id", ID),
    column("device_id", ID),
    column("created_at", TIME),
    column("expires_at", TIME),
    *map(column, ("family_digest", "token_digest")),
)


def start_session(connection: Connection, user_id: str, device_id: str | None = None) -> Session:
    """Start a session, which replaces the user's current one."""
    user_query = select(*USER_COLUMNS).where(users.c.id == user_id, users.c.closed_at.is_(None))
    user = connection.execute(user_query.with_for_update(key_share=True)).first()
    if user is None:
        raise ApiError(ErrorCode.NOT_REGISTERED)
    end_user_session(connection, user_id)
    device_id = devices.register_device(connection, user_id, device_id)
    family = secrets.token_hex(16)
    token = f"{family}.{secrets.token_hex(32)}"
    statement = insert(sessions).values(
        user_id=user_id,
        device_id=device_id,
        family_digest=_hash_token(family),
        token_digest=_hash_token(token),
        expires_at=_build_idle_deadline(),
    )
    session_id = connection.execute(statement.returning(sessions.c.id)).scalar_one()
    return _build_session(UserRecord(*user), session_id, token, device_id)


def refresh_session(token: str) -> Session:
    """Exchange a refresh token for its successor.

    The successor is derived from the token, so a retry gets the same one and sessions never fork.
    Any older token means that two parties hold this session, which therefore ends.
    """
    family = token.partition(".")[0]
    successor = f"{family}.{get_settings(AuthSettings).compute_keyed_hash('refresh', token).hex()}"
    is_in_family = sessions.c.family_digest == _hash_token(family)
    with database.begin_transaction() as connection:
        session = connection.execute(
            select(
                sessions.c.id.label("session_id"),
                sessions.c.device_id,
                sessions.c.token_digest,
                *USER_COLUMNS,
            )
            .join(users, users.c.id == sessions.c.user_id)
            .where(is_in_family, sessions.c.expires_at > func.now())
            .with_for_update(of=sessions)
        ).first()
        if session and session.token_digest in (_hash_token(token), _hash_token(successor)):
            values = {"token_digest": _hash_token(successor), "expires_at": _build_idle_deadline()}
            connection.execute(update(sessions).where(is_in_family).values(values))
            devices.mark_device_used(connection, session.device_id)
            user = UserRecord(*session[-len(USER_COLUMNS) :])
            return _build_session(user, session.session_id, successor, session.device_id)
        connection.execute(delete(sessions).where(is_in_family))
    raise ApiError(ErrorCode.SESSION_ENDED)


def end_user_session(connection: Connection, user_id: str) -> None:
    connection.execute(delete(sessions).where(sessions.c.user_id == user_id))


def end_session(session_id: str) -> None:
    database.fetch_all(delete(sessions).where(sessions.c.id == session_id))


def _build_session(
    user: UserRecord, session_id: str, refresh_token: str, device_id: str
) -> Session:
    return Session(
        user=user,
        access_token=issue_access_token(Principal(user.id, session_id, user.country)),
        expires_in=get_settings(TokenSettings).access_token_seconds,
        refresh_token=refresh_token,
        device_token=devices.build_device_token(device_id),
    )


def _build_idle_deadline() -> ColumnElement[Any]:
    return func.now() + timedelta(days=get_settings(AuthSettings).session_idle_days)


def _hash_token(token: str) -> bytes:
    return hashlib.sha256(token.encode()).digest()
