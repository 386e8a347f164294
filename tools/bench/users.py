"""Creates users in bulk, because sign-up by OTP would take longer than the benchmark."""

from typing import NamedTuple

from api_server.identity.auth.accounts import create_account
from api_server.identity.auth.pins import hash_pin
from api_server.infrastructure import database
from api_server.ledger.cards.queries import credit_test_funds

PIN = "135790"
# Sufficient for any run, and below the default balance limit.
TEST_FUNDS_MINOR = 100_000


class User(NamedTuple):
    id: str
    phone: str
    token: str


def create_users(prefix: str, user_count: int) -> list[User]:
    """Create logged-in users with test funds. Each phone is `prefix` plus a 4-digit serial."""
    pin_hash, users = hash_pin(PIN), []
    with database.begin_transaction() as connection:
        for serial in range(user_count):
            phone = f"{prefix}{serial:04}"
            session = create_account(connection, phone, f"Bench User {serial}", pin_hash)
            users.append(User(session.user.id, phone, session.access_token))
    for user in users:
        credit_test_funds(user.phone, TEST_FUNDS_MINOR)
    return users
