"""The API's application factory."""

from flask import Flask, Response
from gunicorn.http.errors import ParseException

from api_server import registry
from api_server.infrastructure import database
from api_server.infrastructure.clock import get_clock_monitor
from api_server.web import cors, openapi
from api_server.web.fields import IdConverter
from api_server.web.limiter import SCHEME_PREFIX
from api_server.web.server.flask_patches import OptimizedFlask
from shared.context import AppContext, get_context, install_context
from shared.error_codes import ErrorCode
from shared.errors import ApiError
from shared.http import build_problem_response, create_flask_app
from shared.rate_limits import start_limiter
from shared.settings import SettingsStore


def create_app(settings: SettingsStore) -> Flask:
    """Create an app with its own pools, batchers and limiter, in `app.extensions["context"]`."""
    with AppContext(settings).bind():
        app = create_flask_app(__name__, app_class=OptimizedFlask)
        app.url_map.converters["id"] = IdConverter
        app.register_error_handler(ParseException, _handle_chunk_error)
        start_limiter(app, SCHEME_PREFIX)
        cors.allow_configured_origins(app)
        openapi.publish_openapi(app, registry.BLUEPRINTS)
        app.extensions["exporters"] = registry.EXPORTERS
        database.enable_statement_timeout()
    return app


def start_app() -> Flask:
    """Create the app of a gunicorn worker, install its context and start its clock monitor."""
    app = create_app(get_context().settings)
    install_context(app.extensions["context"])
    get_clock_monitor().start()
    return app


def _handle_chunk_error(_error: Exception) -> Response:
    """gunicorn parses chunks and trailers only as a view reads the body."""
    return build_problem_response(ApiError(ErrorCode.BAD_REQUEST, "The body is wrongly chunked."))
