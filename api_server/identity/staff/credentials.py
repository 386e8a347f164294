"""Staff authentication: passwords, TOTP codes and sessions."""

import base64
import math
import re
import secrets
import unicodedata
from dataclasses import dataclass
from datetime import timedelta
from string import digits

import bcrypt
import gevent
import pyotp
from pyotp.exceptions import OTPVerificationError
from sqlalchemy import delete, func, select, update
from sqlalchemy.dialects.postgresql import insert

from api_server.identity.auth.settings import AuthSettings
from api_server.identity.staff import audit_log, queries
from api_server.identity.staff.settings import derive_key
from api_server.identity.staff.tables import staff, staff_attempts
from api_server.infrastructure import database
from api_server.infrastructure.brand import get_brand_name
from shared.context import get_settings
from shared.error_codes import ErrorCode
from shared.errors import ApiError

PASSWORD_LENGTH_MIN = 12
PASSWORD_DISTINCT_CHARACTERS_MIN = 6
ATTEMPTS_PER_NAME = 5
ATTEMPTS_PER_ADDRESS = 30
ATTEMPTS_WINDOW = timedelta(minutes=15)
VERIFICATION_CODE_LENGTH = 8


@dataclass(frozen=True, slots=True)
class Enrollment:
    """Has a `session_token` if the member is active, and otherwise a `verification_code`."""

    session_token: str | None = None
    verification_code: str | None = None


def build_authenticator(name: str, totp_salt: str) -> pyotp.TOTP:
    key = base64.b32encode(derive_key("totp", name, totp_salt)[:20]).decode()
    return pyotp.TOTP(key, name=name, issuer=get_brand_name())


def get_session_digest(token: str) -> bytes:
    return derive_key("session", token)


def hash_password(name: str, password: str, salt: str | None = None) -> str:
    """Return the bcrypt hash of the peppered password, with a new salt unless one is given."""
    peppered = derive_key("password", name, unicodedata.normalize("NFKC", password)).hex().encode()
    bcrypt_salt = (
        salt.encode() if salt else bcrypt.gensalt(get_settings(AuthSettings).pin_hash_cost)
    )
    return gevent.get_hub().threadpool.apply(bcrypt.hashpw, (peppered, bcrypt_salt)).decode()


def get_invitee_name(token: str) -> str:
    name = queries.get_invitee_name(derive_key("invitation", token))
    if name is None:
        raise ApiError(
            ErrorCode.NOT_FOUND, "This invitation is used or expired. Ask an admin for another."
        )
    return name


def accept_invitation(
    token: str, password: str, totp_salt: str, code: str, address: str
) -> Enrollment:
    """Activating the enrollment lifts the sign-in lockout of its name and of `address`."""
    name = get_invitee_name(token)
    if len(password) < PASSWORD_LENGTH_MIN or len(set(password)) < PASSWORD_DISTINCT_CHARACTERS_MIN:
        raise ApiError(
            ErrorCode.INVALID_REQUEST,
            f"Choose a password of {PASSWORD_LENGTH_MIN} or more characters, "
            f"{PASSWORD_DISTINCT_CHARACTERS_MIN} or more of them different.",
        )
    totp_step = _find_totp_step(name, totp_salt, code)
    if totp_step is None:
        raise ApiError(
            ErrorCode.INVALID_REQUEST, "That is not the code that your authenticator shows now."
        )
    session_token = secrets.token_urlsafe(32)
    verification_code = "".join(secrets.choice(digits) for _ in range(VERIFICATION_CODE_LENGTH))
    is_active = queries.accept_invitation(
        invitation=derive_key("invitation", token),
        password_hash=hash_password(name, password),
        totp_salt=totp_salt,
        totp_step=totp_step,
        verification_code=verification_code,
        session=get_session_digest(session_token),
        attempt_digests=[derive_key("name", name), derive_key("address", address)],
    )
    if is_active:
        audit_log.insert_log_entry(name, "join")
        return Enrollment(session_token=session_token)
    audit_log.insert_log_entry(name, "enroll")
    return Enrollment(verification_code=verification_code)


def sign_in(raw_name: str, password: str, code: str, address: str) -> str:
    """Return a session token. Neither the error nor its timing reveals the wrong credential."""
    name = raw_name.strip().lower()
    address_digest, name_digest = derive_key("address", address), derive_key("name", name)
    _count_attempt(address_digest, ATTEMPTS_PER_ADDRESS)
    _count_attempt(name_digest, ATTEMPTS_PER_NAME)
    name = name if name.isprintable() else ""
    member = database.fetch_one(select(staff).where(staff.c.name == name))
    salt = queries.get_password_salt(name)
    token = secrets.token_urlsafe(32)
    wrong_credential = queries.start_session(
        name=name,
        password_hash=hash_password(name, password, salt),
        totp_step=_find_totp_step(name, member.totp_salt if member else "", code),
        session=get_session_digest(token),
    )
    if wrong_credential == "suspended":
        audit_log.insert_log_entry(name, "sign in while suspended", address=address)
        raise ApiError(ErrorCode.INVALID_REQUEST, "Your access is suspended. Ask an admin.")
    if wrong_credential:
        if member:
            audit_log.insert_log_entry(
                name, "fail to sign in", wrong=wrong_credential, address=address
            )
        raise ApiError(
            ErrorCode.INVALID_REQUEST,
            "The name, password or code is wrong. A code works once: if you have just used it, "
            "wait for the next.",
        )
    database.fetch_all(delete(staff_attempts).where(staff_attempts.c.digest == name_digest))
    decrement = update(staff_attempts).values(attempts=staff_attempts.c.attempts - 1)
    database.fetch_all(decrement.where(staff_attempts.c.digest == address_digest))
    audit_log.insert_log_entry(name, "sign in", address=address)
    return token


def get_session_member(token: str) -> queries.SessionMember | None:
    """Return the member of a valid session, and reset its idle timeout."""
    return queries.refresh_session(get_session_digest(token))


def sign_out(token: str) -> None:
    queries.end_session(get_session_digest(token))


def _find_totp_step(name: str, totp_salt: str, code: str) -> int | None:
    """Return the 30-second step for which `code` is valid, or None."""
    authenticator = build_authenticator(name, totp_salt)
    try:
        return authenticator.verify_and_get_timecode(re.sub(r"[\s-]", "", code), valid_window=1)
    except OTPVerificationError:
        return None


def _count_attempt(digest: bytes, max_attempts: int) -> None:
    """Commit the attempt before any check, so concurrent guesses cannot exceed `max_attempts`."""
    database.fetch_all(
        delete(staff_attempts).where(staff_attempts.c.since < func.now() - ATTEMPTS_WINDOW)
    )
    upsert = insert(staff_attempts).values(digest=digest)
    upsert = upsert.on_conflict_do_update(
        index_elements=["digest"], set_={"attempts": staff_attempts.c.attempts + 1}
    )
    attempt_count, since, now = database.fetch_all(
        upsert.returning(staff_attempts.c.attempts, staff_attempts.c.since, func.now())
    )[0]
    if attempt_count > max_attempts:
        minutes = math.ceil((since + ATTEMPTS_WINDOW - now).total_seconds() / 60)
        raise ApiError(ErrorCode.RATE_LIMITED, f"Too many attempts. Try again in {minutes} min.")
