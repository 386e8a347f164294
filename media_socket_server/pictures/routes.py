"""The internal upload route. The API has already authenticated the user."""

import threading
from collections.abc import Callable
from typing import Any

from flask import Blueprint, request

from media_socket_server.pictures.avatar import create_avatar
from media_socket_server.pictures.cloudinary_store import (
    CloudinaryStore,
    CloudinaryUnavailableError,
)
from shared.error_codes import ErrorCode
from shared.errors import ApiError
from shared.pictures import PICTURE_BYTES_MAX, PICTURE_SIZE_MESSAGE

# With the pixel limits, this bounds decoding memory.
CONCURRENT_DECODES_MAX = 2
DECODE_QUEUE_TIMEOUT_SECONDS = 15


def create_pictures_blueprint(
    store: CloudinaryStore, run_in_thread: Callable[..., Any]
) -> Blueprint:
    blueprint = Blueprint("pictures", __name__)
    decode_semaphore = threading.BoundedSemaphore(CONCURRENT_DECODES_MAX)

    @blueprint.post("/internal/pictures/<picture_id>")
    def store_picture(picture_id: str) -> dict[str, str]:
        request.max_content_length = PICTURE_BYTES_MAX
        if (request.content_length or 0) > PICTURE_BYTES_MAX:
            raise ApiError(ErrorCode.BODY_TOO_LARGE, PICTURE_SIZE_MESSAGE)
        if not store.is_configured:
            raise ApiError(
                ErrorCode.PICTURES_UNAVAILABLE, "This wallet is not set up for pictures."
            )
        # Read the body only after acquiring the semaphore, so queued requests use no memory.
        if not decode_semaphore.acquire(timeout=DECODE_QUEUE_TIMEOUT_SECONDS):
            raise ApiError(ErrorCode.OVERLOADED)
        try:
            avatar = run_in_thread(create_avatar, request.get_data(cache=False))
        finally:
            decode_semaphore.release()
        try:
            return {"url": store.upload_picture(picture_id, avatar)}
        except CloudinaryUnavailableError:
            raise ApiError(ErrorCode.PICTURES_UNAVAILABLE) from None

    return blueprint
