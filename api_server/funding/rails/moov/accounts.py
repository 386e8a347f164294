"""Each user's account at Moov. It holds their bank accounts and cards, but never money."""

from contextlib import suppress

from sqlalchemy import Boolean, column, delete, select, table
from sqlalchemy.dialects.postgresql import insert

from api_server.funding.rails.moov.client import MoovRejectedError, open_client
from api_server.funding.rails.moov.profiles import build_profile
from api_server.infrastructure import database
from api_server.infrastructure.database.tables import ID, users
from shared.error_codes import ErrorCode
from shared.errors import ApiError

moov_accounts = table(
    "moov_accounts", column("user_id", ID), column("is_leaving", Boolean), column("account_id")
)


def ensure_account(user_id: str) -> str:
    """Return the id of the user's Moov account, creating it on first use."""
    query = select(moov_accounts.c.account_id).where(moov_accounts.c.user_id == user_id)
    if not database.fetch_all(query):
        statement = insert(moov_accounts).values(
            user_id=user_id, account_id=_find_or_create_account(user_id)
        )
        database.fetch_all(statement.on_conflict_do_nothing())
    return str(database.fetch_all(query)[0].account_id)


def _find_or_create_account(user_id: str) -> str:
    """Creation is not idempotent, so first search for an account whose response was lost."""
    user = database.fetch_all(select(users).where(users.c.id == user_id))[0]
    if user.closed_at:
        raise ApiError(ErrorCode.SESSION_ENDED)
    profile = build_profile(user.name, user.phone)
    with open_client() as moov:
        from moovio_sdk.models.components import CreateAccountType

        if accounts := moov.accounts.list(foreign_id=user_id).result:
            return accounts[0].account_id
        return moov.accounts.create(
            account_type=CreateAccountType.INDIVIDUAL,
            foreign_id=user_id,
            profile=profile,
        ).result.account_id


def disconnect_closed_accounts() -> None:
    for account in database.fetch_all(select(moov_accounts).where(moov_accounts.c.is_leaving)):
        # A rejection means that it is already disconnected.
        with suppress(MoovRejectedError), open_client() as moov:
            moov.accounts.disconnect(account_id=account.account_id)
        database.fetch_all(delete(moov_accounts).where(moov_accounts.c.user_id == account.user_id))
