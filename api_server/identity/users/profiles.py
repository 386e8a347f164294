"""Reads and updates user profiles, and lists rename requests."""

from dataclasses import asdict

from sqlalchemy import column, func, select, table, update

from api_server.identity.pin_resets.service import get_pending_reset
from api_server.identity.records import USER_COLUMNS
from api_server.identity.users import queries
from api_server.identity.users.models import ProfileChangeRequest, RenameRequest, UserProfile
from api_server.infrastructure import database
from api_server.infrastructure.database.tables import ID, TIME, users
from shared.error_codes import ErrorCode
from shared.errors import ApiError

rename_requests = table(
    "rename_requests",
    column("id", ID),
    column("user_id", ID),
    column("name"),
    column("requested_at", TIME),
)


def get_profile(user_id: str) -> UserProfile:
    user = database.fetch_one(
        select(*USER_COLUMNS, users.c.tier, users.c.outgoing_frozen, users.c.incoming_frozen)
        .add_columns(rename_requests.c.name.label("pending_name"))
        .outerjoin(rename_requests, rename_requests.c.user_id == users.c.id)
        .where(users.c.id == user_id, users.c.closed_at.is_(None))
    )
    if user is None:
        raise ApiError(ErrorCode.SESSION_ENDED)
    return UserProfile(**user._asdict(), pin_reset=get_pending_reset(user_id))


def update_profile(user_id: str, request: ProfileChangeRequest) -> UserProfile:
    preferences = {
        field: value
        for field, value in asdict(request).items()
        if field != "name" and value is not None
    }
    with database.begin_transaction() as connection:
        if request.name is not None:
            queries.rename_user(connection, user_id, request.name)
        if preferences:
            statement = update(users).where(users.c.id == user_id, users.c.closed_at.is_(None))
            connection.execute(statement.values(preferences))
    return get_profile(user_id)


def list_rename_requests(limit: int, offset: int) -> list[RenameRequest]:
    """Return pending rename requests, oldest first."""
    query = (
        select(rename_requests, users.c.name.label("current_name"), users.c.tier)
        .add_columns((users.c.outgoing_frozen | users.c.incoming_frozen).label("is_frozen"))
        .join(users, users.c.id == rename_requests.c.user_id)
        .order_by(rename_requests.c.requested_at)
    )
    rows = database.fetch_all(query.limit(limit).offset(offset))
    return [RenameRequest(**row._asdict()) for row in rows]


def count_rename_requests() -> int:
    return int(database.fetch_all(select(func.count()).select_from(rename_requests))[0][0])
