"""Seeds any checkout's sandbox with logged-in users, who are identified by an index."""

import hashlib
import uuid
from functools import cache
from pathlib import Path

from api_server.identity.auth.pins import hash_pin
from api_server.web.access_tokens import Principal, issue_access_token
from shared.context import AppContext
from tools.bench.checkouts import Sandbox
from tools.bench.users import PIN, TEST_FUNDS_MINOR


def grow_population(sandbox: Sandbox, user_count: int) -> bool:
    """Add users with test funds until there are `user_count`. Return whether any were added."""
    first_index = sandbox.fetch_integer("SELECT count(*) FROM users WHERE phone LIKE '+1213%'")
    if first_index >= user_count:
        return False
    parameters = {
        "first_user": first_index,
        "last_user": user_count - 1,
        "funds_minor": TEST_FUNDS_MINOR,
        "pin_hash": sandbox.context.call(hash_pin, PIN),
    }
    with sandbox.connect_as_owner() as connection:
        for name, value in parameters.items():
            connection.execute(t"SET bench.{name:i} = {value:l}")
        connection.execute(Path(__file__).with_suffix(".sql").read_bytes())
    return True


def get_principal(user_index: int) -> Principal:
    return Principal(_derive_id("user", user_index), _derive_id("session", user_index), "US")


@cache
def get_access_token(context: AppContext, user_index: int) -> str:
    return context.call(issue_access_token, get_principal(user_index))


def _derive_id(kind: str, user_index: int) -> str:
    digest = hashlib.md5(f"{kind}{user_index}".encode(), usedforsecurity=False).digest()
    return str(uuid.UUID(bytes=digest))
