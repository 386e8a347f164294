"""Sign-up and login. Neither reveals whether a number is registered before its OTP is verified."""

from sqlalchemy import Connection, insert, select

from api_server.identity import phones
from api_server.identity.auth import devices, otp, pins, queries, sessions
from api_server.identity.auth.models import (
    LoginRequest,
    OtpRequest,
    SentOtp,
    Session,
    SignUpRequest,
)
from api_server.identity.auth.phone_policy import hash_phone
from api_server.identity.auth.pin_policy import require_nontrivial_pin
from api_server.infrastructure import database
from api_server.infrastructure.database.tables import users
from shared.error_codes import ErrorCode
from shared.errors import ApiError


def request_otp(request: OtpRequest) -> SentOtp:
    device_id = devices.find_device_id(request.phone, request.device_token)
    otp.send_otp(request.phone, request.purpose, device_id)
    return SentOtp(expires_in=otp.OTP_TTL_SECONDS)


def sign_up(request: SignUpRequest) -> Session:
    otp.check_credentials(request, "sign_in")
    pins.HASH_LIMIT.consume(request.phone)
    pin_hash = pins.hash_pin(request.pin)
    with database.begin_transaction() as connection:
        otp.consume_otp(connection, request.phone, "sign_in", request.code)
        session = create_account(connection, request.phone, request.name, pin_hash)
        # Checked last, so a registered user with an old trivial PIN gets `already_registered`.
        require_nontrivial_pin(request.pin)
        return session


def create_account(connection: Connection, phone: str, name: str, pin_hash: str) -> Session:
    """Create a user with an empty card, and start their session."""
    region = phones.get_phone_region(phone)
    user_id = queries.create_user(connection, phone, name, region, hash_phone(phone))
    if user_id is None:
        raise ApiError(
            ErrorCode.ALREADY_REGISTERED, "This number has an account. Log in with this code."
        )
    connection.execute(insert(pins.pins).values(user_id=user_id, hash=pin_hash))
    return sessions.start_session(connection, user_id)


def log_in(request: LoginRequest) -> Session:
    device_id = otp.check_credentials(request, "sign_in")
    user = database.fetch_one(select(users.c.id).where(users.c.phone == request.phone))
    if user is None:
        raise ApiError(ErrorCode.NOT_REGISTERED)
    pins.check_pin_on_device(user.id, request.pin, device_id)
    with database.begin_transaction() as connection:
        otp.consume_otp(connection, request.phone, "sign_in", request.code)
        return sessions.start_session(connection, user.id, device_id)
