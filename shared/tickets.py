"""Socket tickets: short-lived JWTs with which the API attests that a session is active."""

import time
from typing import NamedTuple

import jwt

from shared.context import context_resource, get_settings
from shared.ticket_settings import TicketSettings

ALGORITHM = "HS256"
AUDIENCE = "payzer-live"
TICKET_SECONDS = 30


@context_resource
def _get_signing_key() -> jwt.Key:
    return jwt.Key.from_secret(get_settings(TicketSettings).ticket_secret, ALGORITHM)


class Ticket(NamedTuple):
    user_id: str
    session_id: str
    # Unix time, from before the session was checked.
    issued_at: float

    def sign_token(self) -> str:
        claims = {
            "aud": AUDIENCE,
            "sub": self.user_id,
            "sid": self.session_id,
            "iat": self.issued_at,
        }
        return jwt.encode(claims, _get_signing_key(), ALGORITHM)

    @property
    def has_expired(self) -> bool:
        return time.time() > self.issued_at + TICKET_SECONDS

    @property
    def lease_ends_at(self) -> float:
        return self.issued_at + get_settings(TicketSettings).socket_lease_seconds


def read_ticket(token: object) -> Ticket | None:
    """Return the ticket, or None if its signature is invalid."""
    if not (isinstance(token, str) and token.isascii()):
        return None
    try:
        claims = jwt.decode(
            token.strip(),
            _get_signing_key(),
            [ALGORITHM],
            audience=AUDIENCE,
            # Allow for clock skew between the API and this process.
            options={"verify_iat": False, "require": ["sub", "sid", "iat"]},
        )
    except jwt.InvalidTokenError:
        return None
    return Ticket(claims["sub"], claims["sid"], claims["iat"])
