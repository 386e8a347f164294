"""PIN resets. The number's holder begins and completes one, and staff approve or reject it."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from sqlalchemy import Connection, select

from api_server.identity.auth import notices, otp, pins, sessions
from api_server.identity.auth.accounts import create_account
from api_server.identity.auth.models import OtpCredentials, Session
from api_server.identity.auth.phone_policy import hash_phone
from api_server.identity.auth.pin_policy import require_nontrivial_pin
from api_server.identity.pin_resets import queries
from api_server.identity.pin_resets.models import (
    CheckedOtp,
    OtpCheckRequest,
    PendingReset,
    ResetCompletionRequest,
)
from api_server.identity.pin_resets.schemas import PinReset
from api_server.infrastructure import database
from api_server.infrastructure.database.tables import users
from shared.error_codes import ErrorCode
from shared.errors import ApiError

WAITING_PERIOD = timedelta(days=7)
# From `requested_at`. Without an expiry, the number's next holder could use an abandoned reset.
LIFETIME = timedelta(days=30)
LIST_LENGTH_MAX = 500


def get_pending_reset(user_id: str) -> PendingReset | None:
    return queries.find_pending_reset(None, user_id)


def check_otp(request: OtpCheckRequest) -> CheckedOtp:
    """Check a code without consuming it. A wrong one counts as a guess, as in any other call."""
    otp.check_credentials(request, request.purpose)
    user = database.fetch_one(select(users.c.id).where(users.c.phone == request.phone))
    reset = get_pending_reset(user.id) if user and request.purpose == "pin_reset" else None
    return CheckedOtp(is_registered=user is not None, pin_reset=reset)


def begin_reset(credentials: OtpCredentials) -> PendingReset:
    """Create a reset, or return the pending one."""
    otp.check_credentials(credentials, "pin_reset")
    with _begin_reset_transaction(credentials) as (connection, user_id):
        if reset := queries.find_pending_reset(connection, user_id):
            return reset
        reset = queries.create_reset(connection, user_id, WAITING_PERIOD, LIFETIME)
        ready_at = PinReset().dump(reset)["ready_at"]
        notices.notify_user(
            connection, user_id, "pin_reset.started", id=reset.id, ready_at=ready_at
        )
        return reset


def complete_reset(request: ResetCompletionRequest) -> Session:
    """Set `new_pin` and start a session: of the same account if staff approved the reset, or else
    of a new one. With `keep_account`, an unapproved reset raises `pin_reset_unapproved`."""
    otp.check_credentials(request, "pin_reset")
    require_nontrivial_pin(request.new_pin)
    pins.HASH_LIMIT.consume(request.phone)
    pin_hash = pins.hash_pin(request.new_pin)
    with _begin_reset_transaction(request) as (connection, user_id):
        is_approved = queries.complete_pin_reset(
            connection, user_id, hash_phone(request.phone), keep_account=request.keep_account
        )
        if not is_approved:
            return create_account(connection, request.phone, request.name, pin_hash)
        sessions.end_user_session(connection, user_id)
        pins.replace_pin(connection, user_id, pin_hash)
        return sessions.start_session(connection, user_id)


def list_resets(*, awaiting_approval: bool = False) -> list[PendingReset]:
    """Return up to `LIST_LENGTH_MAX` pending resets, oldest first."""
    return queries.list_pending_resets(LIST_LENGTH_MAX, awaiting_approval=awaiting_approval)


def reject_reset(user_id: str) -> None:
    if not queries.cancel_pin_reset(None, user_id, "rejected"):
        raise ApiError(ErrorCode.PIN_RESET_NOT_FOUND)


@contextmanager
def _begin_reset_transaction(credentials: OtpCredentials) -> Iterator[tuple[Connection, str]]:
    """Consume the OTP, and lock the user and their PIN against concurrent payments and PIN entries.
    Yields the connection and the user's id. An error rolls back, so the OTP stays valid."""
    with database.begin_transaction() as connection:
        user_query = select(users.c.id).where(users.c.phone == credentials.phone)
        if (user_id := connection.scalar(user_query.with_for_update(key_share=True))) is None:
            raise ApiError(ErrorCode.NOT_REGISTERED, "This number has no account.")
        otp.consume_otp(connection, credentials.phone, "pin_reset", credentials.code)
        connection.execute(
            select(pins.pins).where(pins.pins.c.user_id == user_id).with_for_update()
        )
        yield connection, user_id
