"""Names the cause of a database error that is the operator's to fix. PostgreSQL's own message is
never passed on, as it can quote hosts, roles and rows."""

import re

import psycopg

from shared.error_codes import ErrorCode
from shared.errors import ApiError

UNREACHABLE = "The database is down."
COMMIT_BLOCKED = (
    "The database is not completing commits: a synchronous standby or its disk is not responding, "
    "or a migration is running."
)
SCHEMA_MISMATCH = (
    "The database's schema does not match this process: `payzer migrate` is running or has not "
    "been run, or the process predates it."
)
_TOO_MANY_CONNECTIONS = "The database has no free connections."
_READ_ONLY = "The database is read-only."
# libpq reports no SQLSTATE for a failed connection. With several hosts, the first match wins.
_CONNECTION_CAUSES = {
    r"authentication failed|no password supplied|role \S+ (does not exist|is not permitted)": (
        "The database rejected the user name or password in the database URL."
    ),
    r"pg_hba\.conf|permission denied for database": (
        "The database does not allow this host or role to connect."
    ),
    r"database \S+ does not exist|no such database": (
        "The database named in the database URL does not exist."
    ),
    r"too many (clients|connections)|connection slots|no more connections": _TOO_MANY_CONNECTIONS,
    r"session is read-only": _READ_ONLY,
    r"database system is": "The database is starting up, recovering or shutting down.",
    r"certificate|SSL error|support SSL": "The TLS handshake with the database failed.",
    r"resolve host|translate host": "The host name in the database URL does not resolve.",
    r"invalid .*(value|option|parameter|port)": "The database URL is malformed.",
}
_STATEMENT_CAUSES = {
    "25006": _READ_ONLY,
    "53100": "The database's disk is full.",
    "53200": "The database is out of memory.",
    "53300": _TOO_MANY_CONNECTIONS,
    "53400": "The database has reached a configured resource limit.",
    "58030": "The database's disk reported an I/O error.",
}
# What a statement raises if the objects that it uses are replaced, missing or deadlocked by DDL.
_SCHEMA_ERROR_CLASSES = ("0A", "3F", "40", "42", "XX")


class DatabaseUnavailable(ApiError):
    """`dependency_down`, for a statement that was not sent or was rolled back."""

    def __init__(self, cause: str) -> None:
        self.cause = cause
        super().__init__(ErrorCode.DEPENDENCY_DOWN, f"{cause} Nothing was done.")


class SchemaMismatch(DatabaseUnavailable):
    def __init__(self) -> None:
        super().__init__(SCHEMA_MISMATCH)


def get_connection_error_cause(error: psycopg.Error) -> str:
    if isinstance(error, psycopg.ProgrammingError):
        return "The database URL is malformed."
    causes = (
        text for pattern, text in _CONNECTION_CAUSES.items() if re.search(pattern, str(error))
    )
    return next(causes, UNREACHABLE)


def get_statement_error_cause(error: psycopg.Error) -> str | None:
    return _STATEMENT_CAUSES.get(error.sqlstate or "")


def is_schema_error(error: psycopg.Error) -> bool:
    return (error.sqlstate or "").startswith(_SCHEMA_ERROR_CLASSES)
