"""Typed access to the outbox's SQL functions and table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, NamedTuple

import psycopg
from sqlalchemy import delete, extract, func, select, update

from api_server.infrastructure import database
from api_server.infrastructure.database.functions import fetch_value
from api_server.infrastructure.database.tables import outbox, users
from shared.events import Ack, Channel, SmsStatus

_has_failed = outbox.c.failed_at.is_not(None)
_is_failed_sms = _has_failed & (outbox.c.channel == "sms")


class LeaseRequest(NamedTuple):
    channel: Channel
    row_count: int
    lease_seconds: int


@dataclass(frozen=True, slots=True)
class LeasedRow:
    channel: Channel
    id: str
    topic: str
    payload: str
    attempts: int
    age_seconds: float
    phone: str | None
    counterparty_name: str | None
    is_security: bool
    undelivered_count: int


@dataclass(frozen=True, slots=True)
class ChannelBacklog:
    channel: Channel
    # The pending rows' count, the oldest one's age in seconds, and the failed rows' count.
    waiting: int
    age: float
    failed: int


@dataclass(frozen=True, slots=True)
class FailedSms:
    id: str
    user_id: str
    topic: str
    failed_at: datetime
    last_error: str | None
    name: str | None
    phone: str | None


def claim_outbox(
    connection: psycopg.Connection[Any], requests: Sequence[LeaseRequest], sms_quota: int
) -> list[LeasedRow]:
    """Lease due rows. `connection` is the one that holds the leader lock."""
    channels, row_counts, lease_seconds = map(list, zip(*requests, strict=True))
    cursor = connection.execute(
        "SELECT * FROM api.claim_outbox(%s::text[], %s::integer[], %s::integer[], %s)",
        (channels, row_counts, lease_seconds, sms_quota),
    )
    return [LeasedRow(*columns) for columns in cursor]


def settle_outbox(connection: psycopg.Connection[Any], acks: Mapping[str, Ack]) -> None:
    """Apply `acks`, which are keyed by row id."""
    done_ids = [row_id for row_id, ack in acks.items() if ack["outcome"] == "done"]
    failures = [{"id": row_id, **ack} for row_id, ack in acks.items() if ack["outcome"] != "done"]
    connection.execute(
        "SELECT api.settle_outbox(%s::uuid[], %s)", (done_ids, database.encode_json(failures))
    )


def record_sms_status(status: SmsStatus) -> None:
    fetch_value(
        "api.record_sms_status",
        id=status["id"],
        undelivered_count=status["undelivered_count"],
        error=status["error"],
        is_transient=status["is_transient"],
    )


def prune_sms_deliveries() -> None:
    fetch_value("api.prune_sms_deliveries")


def get_backlog() -> list[ChannelBacklog]:
    """Return one item for each channel that has rows."""
    oldest_created_at = func.min(outbox.c.created_at).filter(~_has_failed)
    rows = database.fetch_all(
        select(
            outbox.c.channel,
            func.count().filter(~_has_failed),
            func.coalesce(extract("epoch", func.clock_timestamp() - oldest_created_at), 0),
            func.count().filter(_has_failed),
        ).group_by(outbox.c.channel)
    )
    return [
        ChannelBacklog(channel, pending_count, float(age_seconds), failed_count)
        for channel, pending_count, age_seconds, failed_count in rows
    ]


def count_failed_sms() -> int:
    ((count,),) = database.fetch_all(select(func.count()).select_from(outbox).where(_is_failed_sms))
    return int(count)


def list_failed_sms(limit: int, offset: int = 0) -> list[FailedSms]:
    """Return failed SMS, newest first, with each recipient's `name` and `phone`."""
    rows = database.fetch_all(
        select(*outbox.c["id", "user_id", "topic", "failed_at", "last_error"])
        .add_columns(users.c.name, users.c.phone)
        .outerjoin(users, users.c.id == outbox.c.user_id)
        .where(_is_failed_sms)
        .order_by(outbox.c.failed_at.desc())
        .limit(limit)
        .offset(offset)
    )
    return [FailedSms(*row) for row in rows]


def retry_sms(sms_id: str | None = None) -> int:
    """Requeue one failed SMS, or all if `sms_id` is None, and return the row count. Each keeps its
    age and attempts, so the media server still checks that Twilio has not already accepted it."""
    statement = update(outbox).where(_is_failed_sms).values(failed_at=None, due_at=func.now())
    if sms_id:
        statement = statement.where(outbox.c.id == sms_id)
    with database.connect() as connection:
        return connection.execute(statement).rowcount


def prune_failed_rows(retention: timedelta) -> None:
    database.fetch_all(delete(outbox).where(outbox.c.failed_at < func.now() - retention))
