"""Synchronous HTTP calls to the media server's internal listener, which bypass the outbox."""

from typing import Any

import requests

from api_server.infrastructure.settings import ApiSettings
from shared.context import get_settings
from shared.error_codes import ErrorCode
from shared.errors import ApiError
from shared.http import request_id
from shared.settings import HttpSettings

CONNECT_TIMEOUT_SECONDS = 2


def call_media_server(
    path: str, *, unavailable: ErrorCode, timeout_seconds: float, **request_options: Any
) -> Any:
    """POST to the first media server that can be reached, and return its JSON.

    Re-raises its error code as an `ApiError`, or raises `unavailable` if no server responds.
    """
    headers = {
        "Authorization": f"Bearer {get_settings(HttpSettings).service_secret}",
        "X-Request-Id": request_id.get() or "",
    }
    for url in get_settings(ApiSettings).media_urls:
        try:
            with requests.Session() as session:
                session.trust_env = False
                timeout = (CONNECT_TIMEOUT_SECONDS, timeout_seconds)
                response = session.post(
                    url + path, headers=headers, timeout=timeout, **request_options
                )
            body = response.json()
        except requests.ConnectionError:
            continue
        except requests.RequestException:
            break
        if response.ok:
            return body
        if response.status_code not in (401, 404, 500) and body.get("code") in ErrorCode:
            raise ApiError(ErrorCode(body["code"]), body["detail"])
        break
    raise ApiError(unavailable)
