"""The operator's colour and logo. They need no session, since the sign-in page shows them."""

from flask import Response, abort

from api_server.infrastructure.brand_assets import build_brand_css, get_logo_png

LOGO_SIZE = 64


def serve_brand_css() -> Response:
    return Response(build_brand_css(), mimetype="text/css")


def serve_logo() -> Response:
    return Response(get_logo_png(LOGO_SIZE) or abort(404), mimetype="image/png")


def has_logo() -> bool:
    return get_logo_png(LOGO_SIZE) is not None
