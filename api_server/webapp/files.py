"""Serves the built app at `/app/`."""

import mimetypes
from urllib.parse import urlsplit

from flask import Flask, Response, request, send_file

from api_server import webapp
from api_server.funding.rails.moov.card_form import CARD_FORM_PAGE, build_card_form_policy
from api_server.identity.socket_tickets.settings import LiveSettings
from api_server.web.authentication import Access
from api_server.webapp.branding import render_branded_file
from api_server.webapp.settings import WalletSettings
from shared.context import context_resource, get_settings
from shared.error_codes import ErrorCode
from shared.errors import ApiError

# The build writes these beside each text file.
_ENCODING_SUFFIXES = {"br": ".br", "gzip": ".gz"}
# Files in `assets/` have a content hash in their names, so they never change.
_ASSET_CACHE_CONTROL = "public, max-age=31536000, immutable"


def register_file_routes(app: Flask) -> None:
    app.add_url_rule("/app/", view_func=serve_app_file)
    app.add_url_rule("/app/<path:name>", view_func=serve_app_file)


def serve_app_file(name: str = "index.html") -> Response:
    # A name without an extension is a client-side route.
    name = name if "." in name else "index.html"
    media_type = mimetypes.guess_file_type(name)[0] or "application/octet-stream"
    if (content := render_branded_file(name)) is None:
        response = _send_built_file(name, media_type)
    else:
        response = Response(content, mimetype=media_type)
        response.add_etag()
        response.make_conditional(request)
    response.headers["Cache-Control"] = (
        _ASSET_CACHE_CONTROL if name.startswith("assets/") else "no-cache"
    )
    policy = build_card_form_policy() if name == CARD_FORM_PAGE else _get_content_security_policy()
    response.headers["Content-Security-Policy"] = policy
    return response


serve_app_file.access = Access.PUBLIC  # type: ignore[attr-defined]


def _send_built_file(name: str, media_type: str) -> Response:
    if not webapp.is_built():
        raise ApiError(ErrorCode.NOT_FOUND, webapp.APP_NOT_BUILT_MESSAGE)
    files = _list_built_files()
    if name not in files:
        raise ApiError(ErrorCode.NOT_FOUND)
    available_encodings = [
        encoding for encoding, suffix in _ENCODING_SUFFIXES.items() if name + suffix in files
    ]
    encoding = request.accept_encodings.best_match(available_encodings)
    response = send_file(
        webapp.BUILT_APP / (name + _ENCODING_SUFFIXES.get(encoding or "", "")), media_type
    )
    del response.headers["Content-Disposition"]
    if encoding:
        response.content_encoding = encoding
    response.vary.add("Accept-Encoding")
    return response


def _list_built_files() -> set[str]:
    paths = webapp.BUILT_APP.rglob("*.*")
    return {path.relative_to(webapp.BUILT_APP).as_posix() for path in paths}


@context_resource
def _get_content_security_policy() -> str:
    media = urlsplit(get_settings(LiveSettings).media_public_url)
    connect_sources = ["'self'", f"{media.scheme.replace('http', 'ws')}://{media.netloc}"]
    sources = {
        "default-src": "'none'",
        "script-src": "'self'",
        "style-src": "'self'",
        "font-src": "'self'",
        "manifest-src": "'self'",
        "img-src": " ".join(["'self'", *get_settings(WalletSettings).picture_origins]),
        "connect-src": " ".join(connect_sources),
        "frame-src": "'self'",
        "base-uri": "'none'",
        "form-action": "'none'",
        "frame-ancestors": "'none'",
        "require-trusted-types-for": "'script'",
    }
    return "; ".join(f"{directive} {allowed}" for directive, allowed in sources.items())
