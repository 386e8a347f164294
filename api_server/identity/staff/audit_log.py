"""The staff audit log. The database makes it append-only."""

import getpass
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import orjson
from sqlalchemy import insert, select

from api_server.identity.staff.tables import staff_log
from api_server.infrastructure import database
from api_server.infrastructure.database.records import select_records
from shared.error_codes import ErrorCode
from shared.errors import ApiError

# Reading a user's data is logged too, but is omitted from timelines.
VIEW_ACTION = "view"


@dataclass(frozen=True, slots=True)
class LogEntry:
    id: int
    created_at: datetime
    actor: str
    action: str
    user_id: str | None
    transaction_id: str | None
    details: Mapping[str, object]
    error: str | None


def get_cli_actor() -> str:
    """Return the actor of a `payzer` command. It contains a space, which no staff name does."""
    try:
        return f"{getpass.getuser()} (command line)"
    except OSError:
        return "command line"


def insert_log_entry(actor: str, action: str, /, **details: Any) -> int:
    """Return the new entry's id.

    Three keys of `details` have columns: `user_id` and `transaction_id`, which put the entry on
    that timeline, and `refusal_of`, the id of an entry whose action failed.
    """
    references = {
        key: details.pop(key, None) for key in ("user_id", "transaction_id", "refusal_of")
    }
    statement = insert(staff_log).values(
        actor=actor,
        action=action,
        details=orjson.loads(database.encode_json(details)),
        **references,
    )
    return int(database.fetch_all(statement.returning(staff_log.c.id))[0][0])


@contextmanager
def log_action(actor: str, action: str, /, **details: Any) -> Iterator[None]:
    """Log an action before it runs, so that a crash cannot omit it, and then any error."""
    entry_id = insert_log_entry(actor, action, **details)
    try:
        yield
    except ApiError as error:
        if error.code != ErrorCode.OUTCOME_UNKNOWN:
            insert_log_entry(actor, action, refusal_of=entry_id, why=error.detail)
        raise
    except Exception:
        message = "An unexpected error; it may have been partly applied."
        insert_log_entry(actor, action, refusal_of=entry_id, why=message)
        raise


def list_log_entries(
    limit: int, before_id: int | None = None, *, include_views: bool = False, **filters: str | None
) -> list[LogEntry]:
    """Return entries newest first. `filters` maps columns to values; an empty value is ignored."""
    failures = staff_log.alias()
    error = select(failures.c.details["why"].astext).where(failures.c.refusal_of == staff_log.c.id)
    query = select(staff_log, error.scalar_subquery().label("error")).where(
        staff_log.c.refusal_of.is_(None),
        *(staff_log.c[name] == value for name, value in filters.items() if value),
    )
    if before_id:
        query = query.where(staff_log.c.id < before_id)
    if not include_views:
        query = query.where(staff_log.c.action != VIEW_ACTION)
    return select_records(LogEntry, query.order_by(staff_log.c.id.desc()).limit(limit))
