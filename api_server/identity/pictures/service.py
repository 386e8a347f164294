"""Changes a user's picture. A trigger enqueues the old one's deletion in the same transaction."""

import io
import secrets
from collections.abc import Iterator
from typing import IO

from sqlalchemy import Connection, column, delete, insert, table, update

from api_server.identity.records import USER_COLUMNS, UserRecord
from api_server.infrastructure import database
from api_server.infrastructure.database.tables import users
from api_server.infrastructure.media_server import call_media_server
from shared.error_codes import ErrorCode
from shared.errors import ApiError

MEDIA_TIMEOUT_SECONDS = 45
CHUNK_BYTES = 256 * 1024
unsaved_pictures = table("unsaved_pictures", column("id"))


class _RewindableBody:
    """A request body that rewinds on each iteration, for a retry on another media server."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file

    def __len__(self) -> int:
        return self._file.seek(0, io.SEEK_END)

    def __iter__(self) -> Iterator[bytes]:
        self._file.seek(0)
        while chunk := self._file.read(CHUNK_BYTES):
            yield chunk


def replace_picture(user_id: str, file: IO[bytes]) -> UserRecord:
    """Upload `file` as the user's picture, and return the updated user."""
    picture_id = secrets.token_hex(16)
    delete_unsaved = delete(unsaved_pictures).where(unsaved_pictures.c.id == picture_id)
    database.fetch_all(insert(unsaved_pictures).values(id=picture_id))
    try:
        upload = call_media_server(
            f"/internal/pictures/{picture_id}",
            unavailable=ErrorCode.PICTURES_UNAVAILABLE,
            timeout_seconds=MEDIA_TIMEOUT_SECONDS,
            data=_RewindableBody(file),
        )
    except ApiError as error:
        # After a 4xx nothing was uploaded. After a 5xx the row stays for the cleanup job.
        if error.status < 500:
            database.fetch_all(delete_unsaved)
        raise
    with database.begin_transaction() as connection:
        if not connection.execute(delete_unsaved).rowcount:
            raise ApiError(ErrorCode.PICTURES_UNAVAILABLE)
        return _set_picture(connection, user_id, picture_id, upload["url"])


def remove_picture(user_id: str) -> UserRecord:
    with database.connect() as connection:
        return _set_picture(connection, user_id, None, None)


def _set_picture(
    connection: Connection, user_id: str, picture_id: str | None, url: str | None
) -> UserRecord:
    statement = update(users).where(users.c.id == user_id, users.c.closed_at.is_(None))
    statement = statement.values(picture_id=picture_id, picture_url=url)
    if (user := connection.execute(statement.returning(*USER_COLUMNS)).first()) is None:
        raise ApiError(ErrorCode.SESSION_ENDED)
    return UserRecord(*user)
