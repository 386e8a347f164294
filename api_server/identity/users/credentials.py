"""Changes an account's credentials: its PIN and its phone number."""

from collections.abc import Iterator
from contextlib import contextmanager

from psycopg.errors import UniqueViolation
from sqlalchemy import Connection, exc, select, update

from api_server.identity import phones
from api_server.identity.auth import notices, otp, pins
from api_server.identity.auth.pin_policy import require_nontrivial_pin
from api_server.identity.auth.queries import lock_principal
from api_server.identity.pin_resets.queries import cancel_pin_reset
from api_server.identity.users.models import PhoneChangeRequest, PinChangeRequest, UserProfile
from api_server.identity.users.profiles import get_profile
from api_server.infrastructure import database
from api_server.infrastructure.database.tables import users
from api_server.web.access_tokens import Principal
from shared.error_codes import ErrorCode
from shared.errors import ApiError
from shared.rate_limits import RateLimit

# Each change costs a bcrypt hash and an SMS.
PIN_CHANGE_LIMIT = RateLimit("PIN changes", "10/day")


def change_pin(principal: Principal, request: PinChangeRequest) -> None:
    require_nontrivial_pin(request.new_pin)
    PIN_CHANGE_LIMIT.consume(principal.user_id)
    pins.check_pin(principal.user_id, request.pin)
    pin_hash = pins.hash_pin(request.new_pin)
    with _begin_locked_transaction(principal) as connection:
        pins.replace_pin(connection, principal.user_id, pin_hash)


def change_phone(principal: Principal, request: PhoneChangeRequest) -> UserProfile:
    """Only a caller with the new number's OTP can learn that it is already registered."""
    phone = request.phone
    otp.check_otp(phone, "phone_change", request.code)
    pins.check_pin(principal.user_id, request.pin)
    # A frozen account keeps its number, which could otherwise be registered again.
    statement = update(users).where(
        users.c.id == principal.user_id, ~users.c.outgoing_frozen, ~users.c.incoming_frozen
    )
    statement = statement.values(phone=phone, country=phones.get_phone_region(phone).country)
    with _begin_locked_transaction(principal) as connection:
        otp.consume_otp(connection, phone, "phone_change", request.code)
        old_phone = connection.scalar(select(users.c.phone).where(users.c.id == principal.user_id))
        try:
            if not connection.execute(statement).rowcount:
                raise ApiError(ErrorCode.ACCOUNT_FROZEN)
        except exc.IntegrityError as error:
            if isinstance(error.orig, UniqueViolation):
                raise ApiError(ErrorCode.ALREADY_REGISTERED) from None
            raise
        # The old number's holder may have begun a reset since the PIN was checked.
        cancel_pin_reset(connection, principal.user_id, "pin_entered")
        notices.notify_user(connection, principal.user_id, "phone.changed")
        if old_phone != phone:
            notices.notify_replaced_phone(connection, principal.user_id, str(old_phone))
    return get_profile(principal.user_id)


@contextmanager
def _begin_locked_transaction(principal: Principal) -> Iterator[Connection]:
    """Lock the user. Raise `session_ended` if the session ended during the PIN check."""
    with database.begin_transaction() as connection:
        if not lock_principal(connection, principal):
            raise ApiError(ErrorCode.SESSION_ENDED)
        yield connection
