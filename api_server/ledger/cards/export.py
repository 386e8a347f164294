from collections.abc import Iterable

from sqlalchemy import select

from api_server.infrastructure import database
from api_server.infrastructure.database.tables import cards


def export_user_data(user_id: str) -> dict[str, Iterable[object]]:
    query = select(*(column for column in cards.c if column.name != "user_id"))
    query = query.where(cards.c.user_id == user_id).order_by(cards.c.created_at)
    return {"cards": [card._asdict() for card in database.fetch_all(query)]}
