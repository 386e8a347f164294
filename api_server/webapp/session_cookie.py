"""Stores a browser's refresh token in an HttpOnly cookie, with CSRF protection."""

from datetime import timedelta

from flask import request

from api_server.identity.auth.settings import AuthSettings
from api_server.web.cookies import Cookie
from shared.context import get_settings
from shared.error_codes import ErrorCode
from shared.errors import ApiError

PATH = "/v1/auth/browser"
_SESSION_COOKIE = Cookie("payzer_session", PATH)


def require_same_origin() -> None:
    """Raise `cross_origin` for another origin. SameSite alone allows sibling hosts and ports.

    Browsers set these two headers themselves. A caller that sends neither is not a browser.
    """
    if site := request.headers.get("Sec-Fetch-Site"):
        is_same_origin = site == "same-origin"
    else:
        is_same_origin = not request.origin or request.origin.partition("://")[2] == request.host
    if not is_same_origin:
        raise ApiError(ErrorCode.CROSS_ORIGIN)


def read_token() -> str:
    if not (token := _SESSION_COOKIE.read_value()):
        raise ApiError(ErrorCode.SESSION_ENDED)
    return token


def store_token(token: str) -> None:
    _SESSION_COOKIE.write_value(token, timedelta(days=get_settings(AuthSettings).session_idle_days))


def clear_token() -> None:
    _SESSION_COOKIE.write_value("", timedelta())
