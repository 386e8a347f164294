"""Renders the sandbox's pages."""

from typing import Any

from flask import Response, render_template

_CONTENT_SECURITY_POLICY = "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'"


def render_page(template: str, **values: Any) -> Response:
    page = render_template(template, **values)
    return Response(
        page, mimetype="text/html", headers={"Content-Security-Policy": _CONTENT_SECURITY_POLICY}
    )
