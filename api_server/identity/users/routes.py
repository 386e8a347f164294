from flask import Response, current_app

from api_server.identity.auth.pins import check_pin
from api_server.identity.users import closing, credentials, models, profiles, schemas
from api_server.identity.users.export_document import stream_export_document
from api_server.web.authentication import Access, get_principal
from api_server.web.routing import Routes
from shared.error_codes import ErrorCode
from shared.rate_limits import RateLimit

routes = Routes("profile", "The signed-in user's own account.")
EXPORT_LIMIT = RateLimit("exports", "5/hour")
_PIN_ERRORS = (ErrorCode.PIN_INCORRECT, ErrorCode.PIN_LOCKED)
_EXPORT_RESPONSE = {
    "description": "`exported_at`, and an array for each kind of record.",
    "content": {"application/json": {"schema": {"type": "object", "required": ["exported_at"]}}},
}


@routes.declare_route("GET /v1/users/me", Access.USER, response=schemas.Profile)
def get_profile() -> models.UserProfile:
    """Read your own profile."""
    return profiles.get_profile(get_principal().user_id)


@routes.declare_route(
    "PATCH /v1/users/me", Access.USER, body=schemas.ProfileChange, response=schemas.Profile
)
def change_profile(request: models.ProfileChangeRequest) -> models.UserProfile:
    """Change the fields that you send, and leave the rest.

    A verified or frozen account's new `name` is `pending_name` until the operator approves it.
    """
    return profiles.update_profile(get_principal().user_id, request)


@routes.declare_route(
    "PUT /v1/users/me/pin",
    Access.USER,
    body=schemas.PinChange,
    status=204,
    errors=[*_PIN_ERRORS, ErrorCode.PIN_TOO_SIMPLE],
)
def change_pin(request: models.PinChangeRequest) -> None:
    """Change your PIN. You stay signed in."""
    credentials.change_pin(get_principal(), request)


@routes.declare_route(
    "POST /v1/users/me/pin/check",
    Access.USER,
    body=schemas.PinProof,
    status=204,
    errors=_PIN_ERRORS,
)
def enter_pin(request: models.PinRequest) -> None:
    """Enter your PIN without paying. Like any correct PIN, it cancels a PIN reset."""
    check_pin(get_principal().user_id, request.pin)


@routes.declare_route(
    "PUT /v1/users/me/phone",
    Access.USER,
    body=schemas.PhoneChange,
    response=schemas.Profile,
    errors=[
        ErrorCode.CODE_INVALID,
        ErrorCode.ALREADY_REGISTERED,
        ErrorCode.ACCOUNT_FROZEN,
        *_PIN_ERRORS,
    ],
)
def change_phone(request: models.PhoneChangeRequest) -> models.UserProfile:
    """Move your account to a new number. You stay signed in, and the old number is free."""
    return credentials.change_phone(get_principal(), request)


@routes.declare_route(
    "POST /v1/users/me/close",
    Access.USER,
    body=schemas.AccountClosure,
    status=204,
    errors=[
        ErrorCode.ACCOUNT_NOT_EMPTY,
        ErrorCode.FUNDING_UNFINISHED,
        ErrorCode.ACCOUNT_FROZEN,
        ErrorCode.PAYMENTS_STOPPED,
        *_PIN_ERRORS,
    ],
)
def close_account(request: models.ClosureRequest) -> None:
    """Close your empty account permanently. Strangers' small transfers are returned first.

    Your names, numbers and payout details are retained for staff only. Your other personal data is
    erased, and the ledger stays.
    """
    closing.close_account(get_principal(), request)


@routes.declare_route(
    "GET /v1/users/me/export", Access.USER, doc={"responses": {200: _EXPORT_RESPONSE}}
)
def export_data() -> Response:
    """Download all your data as one JSON document. It is streamed, and may be large."""
    EXPORT_LIMIT.consume(get_principal().user_id)
    return Response(
        stream_export_document(get_principal().user_id, current_app.extensions["exporters"]),
        content_type="application/json",
        headers={"Content-Disposition": 'attachment; filename="payzer-export.json"'},
    )
