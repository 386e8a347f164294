"""CORS for the origins in `PAYZER_CORS_ORIGINS`."""

import re

from flask import Flask
from flask_cors import CORS

from api_server.infrastructure.settings import ApiSettings
from shared.context import get_settings


def allow_configured_origins(app: Flask) -> None:
    if origins := get_settings(ApiSettings).cors_origins:
        CORS(
            app,
            # flask-cors would read a string that contains `*` or `[` as a regular expression.
            origins=[re.compile(re.escape(origin)) for origin in origins],
            methods=["GET", "POST", "PUT", "PATCH", "DELETE"],
            allow_headers=["Authorization", "Content-Type", "Idempotency-Key"],
            expose_headers="*",
            always_send=False,
        )
