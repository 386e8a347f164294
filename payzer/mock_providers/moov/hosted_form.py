"""Serves the mock of Moov.js and of the iframe behind its `moov-card-link` element."""

from flask import Blueprint, Response

routes = Blueprint(
    "hosted_form", __name__, url_prefix="/hosted", static_folder="static", static_url_path=""
)
_POLICY = "default-src 'self'; form-action 'none'; frame-ancestors *"


@routes.after_request
def allow_embedding(response: Response) -> Response:
    response.headers["Content-Security-Policy"] = _POLICY
    return response
