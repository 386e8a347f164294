"""The back office's application factory."""

import re
import uuid
from datetime import UTC, datetime

from flask import Blueprint, Flask, Response, render_template
from flask_wtf.csrf import CSRFError  # type: ignore[import-untyped]
from markupsafe import Markup, escape
from werkzeug.exceptions import HTTPException

from api_server.backoffice import labels, ledger, subjects
from api_server.backoffice.csrf import enable_csrf_protection
from api_server.backoffice.pages import ROWS_PER_PAGE
from api_server.backoffice.registry import PAGES
from api_server.backoffice.views import brand, login
from api_server.identity.staff.settings import OfficeSettings, derive_key
from api_server.infrastructure.brand import get_brand_name
from api_server.infrastructure.clock import get_clock_monitor
from api_server.infrastructure.currencies import (
    convert_to_major_units,
    format_amount,
    get_base_currency,
)
from api_server.web.fields import IdConverter
from shared.context import AppContext, get_context, get_settings, install_context
from shared.errors import ApiError
from shared.http import create_flask_app, request_id
from shared.logging import log
from shared.probes import build_probe_response
from shared.settings import SettingsStore

CONTENT_SECURITY_POLICY = (
    "default-src 'none'; style-src 'self'; img-src 'self' data:; form-action 'self'; "
    "base-uri 'none'; frame-ancestors 'none'"
)


def create_app(settings: SettingsStore) -> Flask:
    with AppContext(settings).bind():
        return _build_app()


def start_app() -> Flask:
    """Create the app for a server process, and start its clock monitor."""
    app = create_app(get_context().settings)
    install_context(app.extensions["context"])
    get_clock_monitor().start()
    return app


def _build_app() -> Flask:
    app = create_flask_app("api_server.backoffice", static_folder="static")
    app.url_map.converters["id"] = IdConverter
    app.config.update(
        SECRET_KEY=derive_key("cookies"),
        # Cookies ignore ports, so two installations behind one host name need two names.
        SESSION_COOKIE_NAME=f"payzer_office_{derive_key('cookie name').hex()[:8]}",
        SESSION_COOKIE_SAMESITE="Strict",
        SESSION_COOKIE_SECURE=get_settings(OfficeSettings).office_url.startswith("https://"),
    )
    app.register_blueprint(_build_blueprint())
    app.add_url_rule("/validation/api", "health", lambda: build_probe_response())
    enable_csrf_protection(app)
    app.after_request(_set_content_security_policy)
    for error_type in (ApiError, HTTPException, Exception):
        app.register_error_handler(error_type, _render_error_page)
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    app.jinja_env.filters.update(
        money=format_amount,
        major=convert_to_major_units,
        when=_format_time,
        label=labels.get_label,
        funding_reason=labels.explain_funding_reason,
        sms_error=labels.explain_sms_error,
        field_errors=labels.replace_field_names,
        label_cells=_label_cells,
    )
    app.jinja_env.globals.update(
        pages={page.name: page for page in PAGES},
        rows_per_page=ROWS_PER_PAGE,
        base_currency=get_base_currency,
        list_proposal_subjects=subjects.list_proposal_subjects,
        get_brand_name=get_brand_name,
        has_logo=brand.has_logo,
        get_transaction_reference=ledger.get_transaction_reference,
        generate_id=uuid.uuid7,
    )
    return app


def _build_blueprint() -> Blueprint:
    blueprint = Blueprint("office", __name__)
    form_methods = ["GET", "POST"]
    blueprint.add_url_rule("/sign-in", "sign_in", login.sign_in, methods=form_methods)
    blueprint.add_url_rule("/join/<token>", "join", login.accept_invitation, methods=form_methods)
    blueprint.add_url_rule("/sign-out", "sign_out", login.sign_out, methods=["POST"])
    blueprint.add_url_rule("/brand.css", "brand_css", brand.serve_brand_css)
    blueprint.add_url_rule("/logo.png", "logo", brand.serve_logo)
    for page in PAGES:
        blueprint.add_url_rule(page.path, page.name, page.handle_request, methods=form_methods)
    return blueprint


def _format_time(time: datetime) -> str:
    return f"{time.astimezone(UTC):%Y-%m-%d %H:%M:%S}"


def _label_cells(row: Markup, headings: list[str]) -> Markup:
    """Add each column's heading to its cell, for the stacked layout of narrow screens."""
    attributes = (f'<td data-label="{escape(heading.lstrip(">"))}"' for heading in headings)
    html = re.sub("<td", lambda _: next(attributes), row)
    # Whitespace is removed from empty cells, so that they match the CSS selector `:empty`.
    return Markup(re.sub(r">\s+</td>", "></td>", html))  # noqa: S704 - `row` is escaped


def _set_content_security_policy(response: Response) -> Response:
    response.headers["Content-Security-Policy"] = CONTENT_SECURITY_POLICY
    return response


def _render_error_page(error: Exception) -> tuple[str, int]:
    if isinstance(error, ApiError):
        status, detail = error.status, labels.replace_field_names(error.detail)
    elif isinstance(error, CSRFError):
        status = 403
        detail = "This form is out of date or came from elsewhere. Reload it and try again."
    elif isinstance(error, HTTPException):
        status, detail = error.code or 400, error.description or ""
    else:
        log.error("unexpected error", error=error, request_id=request_id.get())
        status, detail = 500, f"An unexpected error occurred. Request id: {request_id.get()}."
    return render_template("error.html", status=status, detail=detail), status
