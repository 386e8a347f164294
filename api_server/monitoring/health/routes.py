from collections.abc import Callable

from marshmallow import Schema, fields

from api_server.infrastructure.database.errors import UNREACHABLE, DatabaseUnavailable
from api_server.infrastructure.media_server import call_media_server
from api_server.monitoring.health.queries import ping_database
from api_server.monitoring.health.readiness import check_writable
from api_server.web.authentication import Access
from api_server.web.fields import build_field_metadata
from api_server.web.routing import Routes
from shared.error_codes import ErrorCode
from shared.errors import ApiError
from shared.probes import build_probe_response, is_redis_available

routes = Routes("health", "200, or 503 naming what is down.")


class Health(Schema):
    status = fields.String(required=True, metadata=build_field_metadata("Always `ok`.", "ok"))


def _probe_database(check: Callable[[], None]) -> object:
    """Run `check`. On failure, `detail` names the cause unless the database is unreachable."""
    try:
        check()
    except ApiError as error:
        cause = error.cause if isinstance(error, DatabaseUnavailable) else error.detail
        suffix = "" if cause == UNREACHABLE else f" {cause}"
        raise ApiError(ErrorCode.DEPENDENCY_DOWN, f"Down: database.{suffix}") from None
    return build_probe_response()


@routes.declare_route("GET /validation/api", Access.PUBLIC, response=Health)
def check_api() -> object:
    """Check that this process is serving."""
    return build_probe_response()


@routes.declare_route("GET /validation/db", Access.PUBLIC, response=Health)
def check_database() -> object:
    """Check that PostgreSQL responds."""
    return _probe_database(ping_database)


@routes.declare_route("GET /validation/redis", Access.PUBLIC, response=Health)
def check_redis() -> object:
    """Check that Redis responds. Without it payments work, but no OTPs are sent."""
    return build_probe_response(redis=is_redis_available)


@routes.declare_route("GET /validation/media", Access.PUBLIC, response=Health)
def check_media_server() -> object:
    """Check that a media server responds and accepts the service secret."""
    return build_probe_response(
        media=lambda: call_media_server(
            "/internal/ping", unavailable=ErrorCode.DEPENDENCY_DOWN, timeout_seconds=2
        )
    )


@routes.declare_route("GET /validation/ready", Access.PUBLIC, response=Health)
def check_ready() -> object:
    """Check that a payment can commit. That requires only a migrated database with free disk
    space, a confirmed clock and its synchronous standbys."""
    return _probe_database(check_writable)
