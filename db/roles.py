"""Creates the database roles that the services connect as.

Privileges are granted to two groups: `payzer_api` (the API and its worker) and `payzer_office`
(the back office and the `payzer` command). Neither inherits from the other.
"""

import psycopg
from psycopg import sql
from psycopg.conninfo import conninfo_to_dict
from sqlalchemy import Connection

from shared.settings import SettingsError

type OwnerConnection = psycopg.Connection[tuple[object, ...]]


def create_roles(connection: Connection, api_url: str) -> None:
    """Create both groups, and make the login of `api_url` a member of `payzer_api`."""
    owner = connection.connection.driver_connection
    assert isinstance(owner, psycopg.Connection)  # noqa: S101 - narrows the type
    _create_groups(owner)
    login_name = _create_login(owner, api_url, "payzer_api", "PAYZER_DATABASE_URL")
    if owner.execute(
        "SELECT WHERE pg_has_role(%s, 'payzer_office', 'MEMBER')", [login_name]
    ).rowcount:
        raise SettingsError("PAYZER_DATABASE_URL must not name a member of payzer_office.")


def create_office_login(owner_url: str, office_url: str, api_url: str) -> None:
    """Make the login of `office_url` a member of `payzer_office`. It must not be the API's."""
    if conninfo_to_dict(office_url).get("user") == conninfo_to_dict(api_url).get("user"):
        raise SettingsError(
            "PAYZER_OFFICE_DATABASE_URL and PAYZER_DATABASE_URL must name different roles."
        )
    with psycopg.connect(owner_url) as owner:
        _create_groups(owner)
        _create_login(owner, office_url, "payzer_office", "PAYZER_OFFICE_DATABASE_URL")


def create_combined_login(owner_url: str, url: str) -> None:
    """Make the login of `url` a member of both groups. The database must be a sandbox."""
    with psycopg.connect(owner_url) as owner:
        if not owner.execute("SELECT FROM platform WHERE mode = 'sandbox'").rowcount:
            raise SettingsError("A live database must not have a login in both groups.")
        _create_groups(owner)
        for group in ("payzer_api", "payzer_office"):
            _create_login(owner, url, group, "url")


def _has_role(owner: OwnerConnection, name: str) -> bool:
    return bool(owner.execute("SELECT FROM pg_roles WHERE rolname = %s", [name]).rowcount)


def _create_groups(owner: OwnerConnection) -> None:
    # Roles are not covered by the migration's lock when create_office_login runs.
    owner.execute("SELECT pg_advisory_xact_lock(hashtext('payzer roles'))")
    for group in ("payzer_api", "payzer_office"):
        if not _has_role(owner, group):
            owner.execute(sql.SQL("CREATE ROLE {} NOLOGIN").format(sql.Identifier(group)))


def _create_login(owner: OwnerConnection, url: str, group: str, variable: str) -> str:
    """Create the login of `url` if it does not exist, add it to `group` and return its name."""
    login = conninfo_to_dict(url)
    name = str(login.get("user", ""))
    if not name or owner.execute("SELECT WHERE current_user = %s", [name]).rowcount:
        raise SettingsError(f"{variable} must name a role of its own, not the owner.")
    role = sql.Identifier(name)
    if not _has_role(owner, name):
        create = sql.SQL("CREATE ROLE {} LOGIN PASSWORD {}")
        owner.execute(create.format(role, login.get("password")))
    owner.execute(sql.SQL("GRANT {} TO {}").format(sql.Identifier(group), role))
    # On the role and not the connection, so that they also hold behind a connection pooler.
    for option in ("lock_timeout = '3s'", "idle_in_transaction_session_timeout = '60s'"):
        owner.execute(sql.SQL("ALTER ROLE {} SET " + option).format(role))
    return name
