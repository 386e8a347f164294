"""A customer's past names and numbers and retained payout details. Needs the back office's role."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import ColumnElement, Executable, TableClause, column, func, select, table

from api_server.funding.tables import fundings
from api_server.infrastructure.database.records import select_records
from api_server.infrastructure.database.tables import ID, TIME, users


@dataclass(frozen=True, slots=True)
class FormerIdentifier:
    """`value` is a name or a phone number."""

    value: str
    started_at: datetime
    ended_at: datetime


@dataclass(frozen=True, slots=True)
class RetainedPayoutDetails:
    """`reference` and `direction` are those of a funding, or None for a saved payment method."""

    created_at: datetime
    kind: str | None
    currency: str
    last_digits: str | None
    route: Mapping[str, object]
    reference: str | None
    direction: str | None


def _define_history_table(name: str, value_column: str) -> TableClause:
    times = (column("started_at", TIME), column("ended_at", TIME))
    return table(name, column("user_id", ID), column(value_column), *times)


_phones = _define_history_table("phone_number_history", "phone")
_names = _define_history_table("name_history", "name")
_payout_details = table(
    "retained_payout_details",
    column("user_id", ID),
    column("funding_id", ID),
    column("created_at", TIME),
    *map(column, ("kind", "currency", "last_digits", "route")),
)


def list_former_identifiers(user_id: str) -> list[FormerIdentifier]:
    """Return the names and numbers that the user no longer has, latest first."""
    names, phones = (
        select(history.c[field].label("value"), history.c.started_at, history.c.ended_at).where(
            history.c.user_id == user_id, history.c.ended_at.is_not(None)
        )
        for history, field in ((_names, "name"), (_phones, "phone"))
    )
    return select_records(
        FormerIdentifier, names.union_all(phones).order_by(column("ended_at").desc())
    )


def list_retained_payout_details(user_id: str) -> list[RetainedPayoutDetails]:
    return select_records(
        RetainedPayoutDetails,
        select(_payout_details, fundings.c.reference, fundings.c.direction)
        .outerjoin(fundings, fundings.c.id == _payout_details.c.funding_id)
        .where(_payout_details.c.user_id == user_id)
        .order_by(_payout_details.c.created_at.desc()),
    )


def build_former_phone_query(phones: Collection[str], limit: int) -> Executable:
    return _build_user_query(_phones, _phones.c.phone.in_(phones), limit)


def build_former_name_query(name: str, limit: int) -> Executable:
    return _build_user_query(_names, func.lower(_names.c.name) == func.lower(name), limit)


def _build_user_query(
    history: TableClause, condition: ColumnElement[bool], limit: int
) -> Executable:
    user_ids = select(history.c.user_id).where(condition, history.c.ended_at.is_not(None))
    query = select(users).where(users.c.id.in_(user_ids))
    return query.order_by(users.c.created_at.desc()).limit(limit)
