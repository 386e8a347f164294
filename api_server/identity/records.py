"""The user record that identity's features return."""

from dataclasses import dataclass, fields
from datetime import datetime

from api_server.infrastructure.database.tables import users


@dataclass(frozen=True, slots=True, repr=False)
class UserRecord:
    id: str
    phone: str
    name: str
    picture_url: str | None
    country: str
    time_zone: str
    sms_receipts: bool
    discoverable: bool
    created_at: datetime


USER_COLUMNS = tuple(users.c[field.name] for field in fields(UserRecord))
