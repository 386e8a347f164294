from dataclasses import dataclass

from marshmallow import Schema, fields

from api_server.identity.auth import accounts, devices, schemas, sessions
from api_server.identity.auth.models import LoginRequest, Session, SignUpRequest
from api_server.identity.pin_resets import service as resets
from api_server.identity.pin_resets.models import ResetCompletionRequest
from api_server.identity.pin_resets.schemas import ResetCompletion
from api_server.web.authentication import Access
from api_server.web.fields import Id, build_field_metadata
from api_server.web.routing import Routes
from api_server.webapp import files, session_cookie
from shared.error_codes import ErrorCode
from shared.errors import ApiError

routes = Routes(
    "browser",
    "Sign-in for a page on the API's own origin. The refresh token stays in an HttpOnly cookie.",
)
routes.record_once(lambda state: files.register_file_routes(state.app))


class BrowserSession(Schema):
    access_token = fields.String(
        required=True, metadata=build_field_metadata("Keep it in memory only.")
    )
    expires_in = fields.Integer(
        required=True, metadata=build_field_metadata("The access token's lifetime in seconds.", 900)
    )
    user_id = Id("The session's user. Tabs share the cookie, so it can change.", required=True)


@dataclass(frozen=True, slots=True, repr=False)
class BrowserToken:
    access_token: str
    expires_in: int
    user_id: str


def _store_session(session: Session) -> BrowserToken:
    """Put the refresh and device tokens in cookies, and return the part that scripts may read."""
    session_cookie.store_token(session.refresh_token)
    devices.store_token_in_cookie(session.device_token)
    return BrowserToken(session.access_token, session.expires_in, session.user.id)


@routes.declare_route(
    f"POST {session_cookie.PATH}/signup",
    Access.PUBLIC,
    body=schemas.SignUp,
    status=201,
    response=BrowserSession,
    errors=[
        ErrorCode.CODE_INVALID,
        ErrorCode.ALREADY_REGISTERED,
        ErrorCode.PIN_TOO_SIMPLE,
        ErrorCode.CROSS_ORIGIN,
    ],
)
def sign_up_in_browser(request: SignUpRequest) -> BrowserToken:
    """Open an account, and set the cookie."""
    session_cookie.require_same_origin()
    return _store_session(accounts.sign_up(request))


@routes.declare_route(
    f"POST {session_cookie.PATH}/login",
    Access.PUBLIC,
    body=schemas.LogIn,
    response=BrowserSession,
    errors=[
        ErrorCode.CODE_INVALID,
        ErrorCode.NOT_REGISTERED,
        ErrorCode.PIN_INCORRECT,
        ErrorCode.PIN_LOCKED,
        ErrorCode.CROSS_ORIGIN,
    ],
)
def log_in_in_browser(request: LoginRequest) -> BrowserToken:
    """Log in, sign out any other device, and set the cookie."""
    session_cookie.require_same_origin()
    return _store_session(accounts.log_in(request))


@routes.declare_route(
    f"POST {session_cookie.PATH}/pin-reset/complete",
    Access.PUBLIC,
    body=ResetCompletion,
    response=BrowserSession,
    errors=[
        ErrorCode.CODE_INVALID,
        ErrorCode.NOT_REGISTERED,
        ErrorCode.CROSS_ORIGIN,
        ErrorCode.PIN_RESET_NOT_FOUND,
        ErrorCode.PIN_RESET_WAITING,
        ErrorCode.PIN_RESET_UNAPPROVED,
        ErrorCode.PIN_TOO_SIMPLE,
    ],
)
def complete_pin_reset_in_browser(request: ResetCompletionRequest) -> BrowserToken:
    """After a reset's wait, set the new PIN, log in, and set the cookie."""
    session_cookie.require_same_origin()
    return _store_session(resets.complete_reset(request))


@routes.declare_route(
    f"POST {session_cookie.PATH}/refresh",
    Access.PUBLIC,
    response=BrowserSession,
    errors=[ErrorCode.SESSION_ENDED, ErrorCode.CROSS_ORIGIN],
)
def refresh_in_browser() -> BrowserToken:
    """Rotate the cookie and get an access token. Tabs must not call this concurrently.

    Once the session has ended, by `POST /v1/auth/logout` or otherwise, this removes the cookie.
    """
    session_cookie.require_same_origin()
    try:
        return _store_session(sessions.refresh_session(session_cookie.read_token()))
    except ApiError as error:
        if error.code == ErrorCode.SESSION_ENDED:
            session_cookie.clear_token()
        raise
