from collections.abc import Iterable

from sqlalchemy import select

from api_server.identity.auth.sessions import sessions
from api_server.identity.users import queries, schemas
from api_server.identity.users.profiles import get_profile
from api_server.infrastructure import database


def export_user_data(user_id: str) -> dict[str, Iterable[object]]:
    session_query = select(sessions.c.created_at, sessions.c.expires_at).where(
        sessions.c.user_id == user_id
    )
    return {
        "profile": [schemas.ExportedProfile().dump(get_profile(user_id))],
        "sessions": schemas.ExportedSession(many=True).dump(
            row._asdict() for row in database.fetch_all(session_query)
        ),
        "names": schemas.ExportedName(many=True).dump(queries.list_name_history(user_id)),
        "phone_numbers": schemas.ExportedPhoneNumber(many=True).dump(
            queries.list_phone_number_history(user_id)
        ),
    }
