from collections.abc import Iterable

from sqlalchemy import select

from api_server.funding.rails.moov.authorizations import ach_authorizations
from api_server.infrastructure import database

EXPORTED_COLUMNS = ("payment_method_id", "terms", "accepted_at", "revoked_at", "ip_address")


def export_user_data(user_id: str) -> dict[str, Iterable[object]]:
    columns = ach_authorizations.c
    query = select(*(columns[name] for name in EXPORTED_COLUMNS))
    rows = database.fetch_all(query.where(columns.user_id == user_id).order_by(columns.accepted_at))
    return {"debit_authorizations": [row._asdict() for row in rows]}
