from api_server.identity.auth.models import OtpCredentials, Session
from api_server.identity.auth.schemas import SignedIn
from api_server.identity.pin_resets import service
from api_server.identity.pin_resets.models import (
    CheckedOtp,
    OtpCheckRequest,
    PendingReset,
    ResetCompletionRequest,
)
from api_server.identity.pin_resets.schemas import (
    CheckedCode,
    CodeCheck,
    PinReset,
    ResetCompletion,
    ResetProof,
)
from api_server.web.authentication import Access
from api_server.web.routing import Routes
from shared.error_codes import ErrorCode

routes = Routes("recovery", "Replace a forgotten PIN, after a seven-day waiting period.")


@routes.declare_route(
    "POST /v1/auth/otp/check",
    Access.PUBLIC,
    body=CodeCheck,
    response=CheckedCode,
    errors=[ErrorCode.CODE_INVALID],
    doc={"tags": ["auth"]},
)
def check_code(request: OtpCheckRequest) -> CheckedOtp:
    """Check an OTP before asking for a PIN. It stays valid, and a wrong one counts as a guess."""
    return service.check_otp(request)


@routes.declare_route(
    "POST /v1/auth/pin-reset",
    Access.PUBLIC,
    body=ResetProof,
    status=202,
    response=PinReset,
    errors=[ErrorCode.CODE_INVALID, ErrorCode.NOT_REGISTERED],
)
def begin_pin_reset(credentials: OtpCredentials) -> PendingReset:
    """Begin a reset, or return the pending one. The signed-in device is notified, and any
    correct PIN cancels it."""
    return service.begin_reset(credentials)


@routes.declare_route(
    "POST /v1/auth/pin-reset/complete",
    Access.PUBLIC,
    body=ResetCompletion,
    response=SignedIn,
    errors=[
        ErrorCode.CODE_INVALID,
        ErrorCode.NOT_REGISTERED,
        ErrorCode.PIN_RESET_NOT_FOUND,
        ErrorCode.PIN_RESET_WAITING,
        ErrorCode.PIN_RESET_UNAPPROVED,
        ErrorCode.PIN_TOO_SIMPLE,
    ],
)
def complete_pin_reset(request: ResetCompletionRequest) -> Session:
    """From `ready_at`, set a new PIN with a new code. This logs in, and signs other devices out.

    Only a reset that the operator approved keeps the account. An unapproved one closes it, if it is
    empty, and opens a new one called `name`.
    """
    return service.complete_reset(request)
