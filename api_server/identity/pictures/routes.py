from typing import IO

import gevent
from flask import request
from gevent.lock import BoundedSemaphore
from werkzeug.exceptions import RequestEntityTooLarge

from api_server.identity.pictures import service
from api_server.identity.records import UserRecord
from api_server.identity.schemas import User
from api_server.web.authentication import Access, get_principal
from api_server.web.routing import Routes
from shared.context import context_resource
from shared.error_codes import ErrorCode
from shared.errors import ApiError
from shared.http import BODY_BYTES_MAX
from shared.pictures import PICTURE_BYTES_MAX, PICTURE_SIZE_MESSAGE
from shared.rate_limits import RateLimit

UPLOAD_TIMEOUT_SECONDS = 120
# Each upload is spooled to a temporary file, so this bounds the disk that one worker can fill.
CONCURRENT_UPLOADS_MAX = 64
FORM_PARTS_MAX = 10
UPLOAD_LIMIT = RateLimit("picture uploads", "20/minute; 100/day")
_FILE_SCHEMA = {
    "type": "string",
    "format": "binary",
    "description": "JPEG, PNG, WebP, AVIF or HEIC.",
}
_FORM_SCHEMA = {"type": "object", "properties": {"file": _FILE_SCHEMA}, "required": ["file"]}

routes = Routes("pictures", "The signed-in user's picture.")


@routes.declare_route(
    "PUT /v1/users/me/picture",
    Access.USER,
    response=User,
    errors=[
        ErrorCode.REQUEST_TIMEOUT,
        ErrorCode.BODY_TOO_LARGE,
        ErrorCode.UNSUPPORTED_MEDIA_TYPE,
        ErrorCode.INVALID_REQUEST,
        ErrorCode.PICTURE_TYPE_UNSUPPORTED,
        ErrorCode.PICTURE_DAMAGED,
        ErrorCode.PICTURE_TOO_LARGE,
        ErrorCode.PICTURES_UNAVAILABLE,
    ],
    doc={
        "requestBody": {
            "required": True,
            "content": {"multipart/form-data": {"schema": _FORM_SCHEMA}},
        }
    },
)
def set_picture() -> UserRecord:
    """Set your picture. It is auto-rotated, cropped square and stripped of all metadata."""
    UPLOAD_LIMIT.consume(get_principal().user_id)
    semaphore = _get_upload_semaphore()
    if semaphore.locked():
        raise ApiError(ErrorCode.OVERLOADED)
    with semaphore:
        return service.replace_picture(get_principal().user_id, _read_uploaded_file())


@routes.declare_route("DELETE /v1/users/me/picture", Access.USER, response=User)
def delete_picture() -> UserRecord:
    """Remove your picture, if you have one."""
    return service.remove_picture(get_principal().user_id)


@context_resource
def _get_upload_semaphore() -> BoundedSemaphore:
    return BoundedSemaphore(CONCURRENT_UPLOADS_MAX)


def _read_uploaded_file() -> IO[bytes]:
    if request.mimetype != "multipart/form-data":
        detail = "Send the picture as `multipart/form-data`, in a part named `file`."
        raise ApiError(ErrorCode.UNSUPPORTED_MEDIA_TYPE, detail)
    request.max_content_length = PICTURE_BYTES_MAX + BODY_BYTES_MAX
    request.max_form_parts = FORM_PARTS_MAX
    with gevent.Timeout(UPLOAD_TIMEOUT_SECONDS, ApiError(ErrorCode.REQUEST_TIMEOUT)):
        try:
            files = request.files.getlist("file")
        except RequestEntityTooLarge:
            raise ApiError(ErrorCode.BODY_TOO_LARGE, PICTURE_SIZE_MESSAGE) from None
    if len(files) != 1:
        message = "Send one picture, in a part named `file` that has a filename."
        raise ApiError(ErrorCode.INVALID_REQUEST, f"file: {message}", errors={"file": [message]})
    return files[0].stream
