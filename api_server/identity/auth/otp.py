"""One-time passwords (OTPs), sent by SMS. Each verifies one number, for one purpose, once."""

import secrets
from datetime import timedelta

from sqlalchemy import (
    ColumnElement,
    Connection,
    Integer,
    and_,
    case,
    cast,
    column,
    delete,
    func,
    select,
    table,
    update,
)
from sqlalchemy.dialects.postgresql import insert

from api_server.identity.auth.devices import find_device_id
from api_server.identity.auth.models import OtpCredentials, OtpPurpose
from api_server.identity.auth.otp_limits import consume_otp_limits, refund_verified_otp
from api_server.identity.auth.phone_policy import require_sms_capable
from api_server.identity.auth.settings import AuthSettings
from api_server.infrastructure import database
from api_server.infrastructure.brand import get_brand_name
from api_server.infrastructure.database.tables import TIME
from api_server.infrastructure.media_server import call_media_server
from shared.context import get_settings
from shared.error_codes import ErrorCode
from shared.errors import ApiError
from shared.rate_limits import get_client_address

OTP_TTL_SECONDS = 300
WRONG_GUESSES_MAX = 5
SEND_TIMEOUT_SECONDS = 12
PURPOSE_TEXTS: dict[OtpPurpose, str] = {
    "sign_in": "sign in",
    "pin_reset": "reset your PIN",
    "phone_change": "move your account to this number",
}

_ADDRESS_PREFIX = "address:"

codes = table(
    "codes",
    *map(column, ("phone", "purpose", "requester", "digest")),
    *map(column, ("wrong_guesses", "foreign_wrong_guesses", "right_guesses")),
    column("expires_at", TIME),
)


def send_otp(phone: str, purpose: OtpPurpose, device_id: str | None = None) -> None:
    """Send a new code, which replaces only the same requester's previous one. The response does
    not depend on whether `phone` is registered."""
    require_sms_capable(phone)
    requester = _get_requester(device_id)
    consume_otp_limits(phone, requester, is_known_device=device_id is not None)

    code = f"{secrets.randbelow(10**6):06}"
    key = {"phone": phone, "purpose": purpose, "requester": requester}
    values = {
        "digest": _hash_otp(phone, purpose, code),
        "wrong_guesses": 0,
        "foreign_wrong_guesses": 0,
        "right_guesses": 0,
        "expires_at": func.now() + timedelta(seconds=OTP_TTL_SECONDS),
    }
    statement = insert(codes).values(**key, **values)
    database.fetch_all(statement.on_conflict_do_update(index_elements=list(key), set_=values))
    text = f"{code} is your {get_brand_name()} code to {PURPOSE_TEXTS[purpose]}. Never share it."
    call_media_server(
        "/internal/codes",
        unavailable=ErrorCode.SMS_UNAVAILABLE,
        timeout_seconds=SEND_TIMEOUT_SECONDS,
        json={"to": phone, "body": text, "validity_seconds": OTP_TTL_SECONDS},
    )


def check_credentials(credentials: OtpCredentials, purpose: OtpPurpose) -> str | None:
    """Call `check_otp` as the device of `credentials`, and return its id if it is known."""
    device_id = find_device_id(credentials.phone, credentials.device_token)
    check_otp(credentials.phone, purpose, credentials.code, device_id)
    return device_id


def check_otp(phone: str, purpose: OtpPurpose, code: str, device_id: str | None = None) -> None:
    """Raise `code_invalid` unless `code` is correct. It stays valid until `consume_otp`, so a
    mistyped PIN, or a login that should have been a sign-up, needs no second SMS.

    A known device's code accepts guesses from that device only. An address's code accepts
    `WRONG_GUESSES_MAX` from that address and as many from all others together, since a phone's
    address can change. No other caller can therefore consume the requester's guesses.
    """
    is_own = codes.c.requester == _get_requester(device_id)
    is_correct = codes.c.digest == _hash_otp(phone, purpose, code)
    accepts_guess = case(
        (is_own, codes.c.wrong_guesses < WRONG_GUESSES_MAX),
        else_=codes.c.requester.startswith(_ADDRESS_PREFIX)
        & (codes.c.foreign_wrong_guesses < WRONG_GUESSES_MAX),
    )
    is_unexpired = _build_unexpired_condition(phone, purpose)
    # Rows are locked in key order, so concurrent guesses cannot deadlock.
    locked_requesters = select(codes.c.requester).where(is_unexpired, accepts_guess)
    locked_requesters = (
        locked_requesters.order_by(codes.c.requester).with_for_update().correlate(None)
    )
    # One statement, committed even for a wrong guess, so concurrent guesses are all counted.
    guessed_codes = database.fetch_all(
        update(codes)
        .where(is_unexpired, accepts_guess, codes.c.requester.in_(locked_requesters))
        .values(
            right_guesses=codes.c.right_guesses + cast(is_correct, Integer),
            wrong_guesses=codes.c.wrong_guesses + cast(~is_correct & is_own, Integer),
            foreign_wrong_guesses=codes.c.foreign_wrong_guesses
            + cast(~is_correct & ~is_own, Integer),
        )
        .returning(codes.c.requester, codes.c.right_guesses, is_correct.label("is_correct"))
    )
    matched_code = next((row for row in guessed_codes if row.is_correct), None)
    if matched_code is None:
        raise ApiError(ErrorCode.CODE_INVALID)
    if matched_code.right_guesses == 1 and matched_code.requester.startswith(_ADDRESS_PREFIX):
        refund_verified_otp(phone, matched_code.requester)


def consume_otp(connection: Connection, phone: str, purpose: OtpPurpose, code: str) -> None:
    """Consume a code that passed `check_otp`, in the transaction that acts on it. Of two
    concurrent calls, one raises `code_invalid`."""
    is_correct = codes.c.digest == _hash_otp(phone, purpose, code)
    statement = delete(codes).where(_build_unexpired_condition(phone, purpose), is_correct)
    if not connection.execute(statement).rowcount:
        raise ApiError(ErrorCode.CODE_INVALID)


def _build_unexpired_condition(phone: str, purpose: OtpPurpose) -> ColumnElement[bool]:
    return and_(codes.c.phone == phone, codes.c.purpose == purpose, codes.c.expires_at > func.now())


def _get_requester(device_id: str | None) -> str:
    if device_id:
        return f"device:{device_id}"
    address_hash = get_settings(AuthSettings).compute_keyed_hash("address", get_client_address())
    return _ADDRESS_PREFIX + address_hash.hex()


def _hash_otp(phone: str, purpose: OtpPurpose, code: str) -> bytes:
    return get_settings(AuthSettings).compute_keyed_hash("code", phone, purpose, code)
