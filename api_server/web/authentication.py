"""Access levels of routes, and authentication of the current request."""

from collections.abc import Callable
from contextvars import ContextVar
from enum import Enum, auto

from werkzeug import Request

from api_server.infrastructure.clock import get_clock_monitor
from api_server.infrastructure.database.batch_calls import BatchedRead
from api_server.web.access_tokens import Principal, read_access_token
from shared.error_codes import ErrorCode
from shared.errors import ApiError
from shared.rate_limits import PER_ADDRESS, RateLimit, get_client_address

PER_USER = RateLimit("requests from this user", "600/minute")
_check_sessions = BatchedRead("check_sessions")
_principal: ContextVar[Principal | None] = ContextVar("principal", default=None)
_pending_limit: ContextVar[Callable[[], None] | None] = ContextVar("pending_limit", default=None)


class Access(Enum):
    # No access token. The view verifies any other credential, such as an OTP or a signature.
    PUBLIC = auto()
    # A signed-in user.
    USER = auto()
    # The same, for a route whose SQL call checks the session itself and so saves a round trip.
    USER_CHECKED_IN_SQL = auto()


def check_session(principal: Principal) -> None:
    """Raise `session_ended` unless the principal's session is active."""
    _check_sessions(principal.serialize_ids())


def authenticate_request(access: Access, request: Request, *, defer_limit: bool = False) -> None:
    """Verify the access token and session, and consume the rate limit. Raises ApiError.

    With `defer_limit` the user's hit is only queued, and `enforce_deferred_limit` must follow.
    """
    _principal.set(None)
    if request.path.startswith("/v1/"):
        # Sessions, codes, locks and waiting periods would all expire by the wrong time.
        get_clock_monitor().require_confirmed_clock()
    if access is Access.PUBLIC:
        PER_ADDRESS.consume(get_client_address())
        return
    try:
        principal = read_access_token(request.environ.get("HTTP_AUTHORIZATION", ""))
    except ApiError:
        PER_ADDRESS.consume(get_client_address())
        raise
    if defer_limit and access is Access.USER_CHECKED_IN_SQL:
        _pending_limit.set(PER_USER.start_consume(principal.user_id))
    else:
        PER_USER.consume(principal.user_id)
    if access is Access.USER:
        check_session(principal)
    _principal.set(principal)


def enforce_deferred_limit() -> None:
    """Wait for the hit that `authenticate_request` deferred, if any. Raises `rate_limited`."""
    if wait_for_hit := _pending_limit.get():
        _pending_limit.set(None)
        wait_for_hit()


def get_principal() -> Principal:
    if (principal := _principal.get()) is None:
        raise ApiError(ErrorCode.UNAUTHENTICATED)
    return principal


def is_authenticated() -> bool:
    return _principal.get() is not None


def get_principal_country() -> str | None:
    principal = _principal.get()
    return principal and principal.country
