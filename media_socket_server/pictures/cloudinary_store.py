"""Uploads and deletes pictures with Cloudinary's SDK."""

from collections.abc import Callable
from typing import Any

import cloudinary.exceptions
import cloudinary.uploader
from pybreaker import CircuitBreakerError

from media_socket_server.pictures.settings import PictureSettings
from shared.context import get_settings
from shared.events import Ack
from shared.providers import Breaker

PUBLIC_ID_PREFIX = "payzer"


class CloudinaryUnavailableError(Exception):
    """The call failed, or its outcome is unknown."""


class CloudinaryStore:
    def __init__(self) -> None:
        settings = get_settings(PictureSettings)
        self.is_configured = bool(settings.cloudinary_cloud_name)
        self._breaker = Breaker("cloudinary")
        # Passed with each call, because uploads ignore a timeout in the SDK's global settings.
        self._options = {
            "cloud_name": settings.cloudinary_cloud_name,
            "api_key": settings.cloudinary_api_key,
            "api_secret": settings.cloudinary_api_secret,
            "upload_prefix": settings.cloudinary_url,
            "timeout": settings.cloudinary_timeout_seconds,
        }

    def upload_picture(self, picture_id: str, jpeg: bytes) -> str:
        """Returns the picture's URL. Raises CloudinaryUnavailableError."""
        public_id = f"{PUBLIC_ID_PREFIX}/{picture_id}"
        return self._call_sdk(cloudinary.uploader.upload, jpeg, "secure_url", public_id=public_id)

    def destroy_picture(self, row: dict[str, str]) -> Ack:
        """Handle an outbox row. Deleting a missing picture succeeds."""
        if not self.is_configured:
            return {"outcome": "failed", "reason": "Cloudinary is not set up"}
        public_id = f"{PUBLIC_ID_PREFIX}/{row['picture_id']}"
        try:
            result = self._call_sdk(
                cloudinary.uploader.destroy, public_id, "result", invalidate=True
            )
        except CloudinaryUnavailableError as error:
            return {"outcome": "retry", "reason": str(error)}
        if result not in ("ok", "not found"):
            return {"outcome": "retry", "reason": "Cloudinary did not destroy it"}
        return {"outcome": "done"}

    def _call_sdk(
        self, sdk_function: Callable[..., Any], argument: object, result_field: str, **options: Any
    ) -> str:
        try:
            with self._breaker.guard_call():
                response = sdk_function(argument, **options, **self._options)
                # The SDK ignores the status, and treats any JSON without `error` as success.
                if result_field not in response:
                    raise cloudinary.exceptions.GeneralError
        except (cloudinary.exceptions.Error, CircuitBreakerError) as error:
            raise CloudinaryUnavailableError(f"Cloudinary: {type(error).__name__}") from None
        return str(response[result_field])
