"""CSRF protection: Flask-WTF's token check, and Fetch Metadata against other ports."""

from flask import Flask, request
from flask_wtf.csrf import CSRFError, CSRFProtect  # type: ignore[import-untyped]

CSRF_FIELD_NAME = "form_token"


def enable_csrf_protection(app: Flask) -> None:
    app.config.update(
        WTF_CSRF_FIELD_NAME=CSRF_FIELD_NAME,
        # A token expires with its session, whose timeouts the database enforces.
        WTF_CSRF_TIME_LIMIT=None,
        # This check needs a Referer header, which `Referrer-Policy: no-referrer` suppresses.
        WTF_CSRF_SSL_STRICT=False,
    )
    app.before_request(_reject_cross_origin_post)
    CSRFProtect(app)


def _reject_cross_origin_post() -> None:
    """Cookies and SameSite ignore ports, so a server on another port of this host could read or
    set the session cookie, and with it the token."""
    fetch_site = request.headers.get("Sec-Fetch-Site", "same-origin")
    if request.method == "POST" and fetch_site not in ("same-origin", "none"):
        raise CSRFError(f"Sec-Fetch-Site is {fetch_site}.")
