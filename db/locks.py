"""Takes all of a migration's table locks before it changes anything, so that it cannot deadlock
with the services that are running."""

import time

from psycopg.errors import DeadlockDetected, LockNotAvailable
from sqlalchemy import Connection, text
from sqlalchemy.exc import DBAPIError

from db.scripts import ScriptError

TOTAL_TIMEOUT_SECONDS = 30
RETRY_DELAY_SECONDS = 0.5
# Above PostgreSQL's `deadlock_timeout` of 1 s, after which it cancels a blocking autovacuum.
FIRST_LOCK_TIMEOUT = "2s"
# Below `deadlock_timeout`, so that the migration backs off before a service's call is aborted.
OTHER_LOCK_TIMEOUT = "400ms"
# Every writer locks `users` first.
_LIST_RELATIONS = text(
    "SELECT c.oid::regclass::text FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace "
    "WHERE n.nspname = ANY (:schemas) AND c.relkind IN ('r', 'p', 'v') "
    "AND pg_has_role(c.relowner, 'USAGE') ORDER BY c.relname <> 'users', c.relkind, c.relname"
)


def lock_relations(connection: Connection, schemas: list[str]) -> None:
    """Lock every table and view of `schemas` exclusively until the transaction ends.

    On a lock timeout, release all locks and retry after `RETRY_DELAY_SECONDS`, starting with the
    contended relation. Raises ScriptError after `TOTAL_TIMEOUT_SECONDS`.
    """
    relations = list(connection.scalars(_LIST_RELATIONS, {"schemas": schemas}))
    deadline = time.monotonic() + TOTAL_TIMEOUT_SECONDS
    while contended := _try_lock_relations(connection, relations):
        if time.monotonic() > deadline:
            raise ScriptError(
                f"Nothing was changed. {contended} could not be locked in {TOTAL_TIMEOUT_SECONDS} "
                "s: a long transaction, such as a backup or an audit, is using it. Retry later."
            )
        relations.remove(contended)
        relations.insert(0, contended)
        time.sleep(RETRY_DELAY_SECONDS)


def _try_lock_relations(connection: Connection, relations: list[str]) -> str | None:
    """Lock all of `relations`, or lock none and return the one that timed out."""
    with connection.begin_nested() as savepoint:
        for index, relation in enumerate(relations):
            timeout = OTHER_LOCK_TIMEOUT if index else FIRST_LOCK_TIMEOUT
            try:
                connection.exec_driver_sql(
                    f"SET LOCAL lock_timeout = '{timeout}'; LOCK TABLE {relation}",
                    execution_options={"no_parameters": True},
                )
            except DBAPIError as error:
                if not isinstance(error.orig, LockNotAvailable | DeadlockDetected):
                    raise
                savepoint.rollback()
                return relation
    return None
