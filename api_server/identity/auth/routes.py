from api_server.identity.auth import accounts, schemas, sessions
from api_server.identity.auth.models import (
    LoginRequest,
    OtpRequest,
    RefreshRequest,
    SentOtp,
    Session,
    SignUpRequest,
)
from api_server.web.authentication import Access, get_principal
from api_server.web.routing import Routes
from shared.error_codes import ErrorCode

routes = Routes("auth", "Sign up and log in with an SMS code and a PIN.")


@routes.declare_route(
    "POST /v1/auth/otp",
    Access.PUBLIC,
    body=schemas.CodeOrder,
    status=202,
    response=schemas.CodeSent,
    errors=[
        ErrorCode.COUNTRY_NOT_SERVED,
        ErrorCode.PHONE_NOT_MOBILE,
        ErrorCode.PHONE_UNREACHABLE,
        ErrorCode.PHONE_OPTED_OUT,
        ErrorCode.SMS_UNAVAILABLE,
    ],
)
def send_code(request: OtpRequest) -> SentOtp:
    """Send a six-digit OTP by SMS. The response is the same for unregistered numbers."""
    return accounts.request_otp(request)


@routes.declare_route(
    "POST /v1/auth/signup",
    Access.PUBLIC,
    body=schemas.SignUp,
    status=201,
    response=schemas.SignedIn,
    errors=[ErrorCode.CODE_INVALID, ErrorCode.ALREADY_REGISTERED, ErrorCode.PIN_TOO_SIMPLE],
)
def sign_up(request: SignUpRequest) -> Session:
    """Open an account, with an empty card in the currency of the number's country."""
    return accounts.sign_up(request)


@routes.declare_route(
    "POST /v1/auth/login",
    Access.PUBLIC,
    body=schemas.LogIn,
    response=schemas.SignedIn,
    errors=[
        ErrorCode.CODE_INVALID,
        ErrorCode.NOT_REGISTERED,
        ErrorCode.PIN_INCORRECT,
        ErrorCode.PIN_LOCKED,
    ],
)
def log_in(request: LoginRequest) -> Session:
    """Log in on this device, and sign out any other."""
    return accounts.log_in(request)


@routes.declare_route(
    "POST /v1/auth/refresh",
    Access.PUBLIC,
    body=schemas.Refresh,
    response=schemas.Tokens,
    errors=[ErrorCode.SESSION_ENDED],
    operation_id="refresh",
)
def refresh_session(request: RefreshRequest) -> Session:
    """Exchange a refresh token for new tokens. Retrying is safe until the new one has been used."""
    return sessions.refresh_session(request.refresh_token)


@routes.declare_route("POST /v1/auth/logout", Access.USER, status=204)
def log_out() -> None:
    """End this session. Both its tokens are revoked immediately."""
    sessions.end_session(get_principal().session_id)
