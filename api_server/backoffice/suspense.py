"""Reads suspense lines, open or resolved, with the decision that resolved each."""

from dataclasses import dataclass
from datetime import date, datetime

from sqlalchemy import Select, Text, cast, literal_column, select

from api_server.backoffice.labels import get_label
from api_server.funding.tables import fundings, suspense
from api_server.identity.staff.tables import proposals
from api_server.infrastructure.database.records import select_record, select_records
from api_server.web.fields import is_id


@dataclass(frozen=True, slots=True)
class SuspenseLine:
    """`description` is erased on resolution. The last four fields are its approved proposal's."""

    id: int
    booked_on: date
    rail: str
    currency: str
    amount_minor: int
    open_minor: int
    cause: str
    description: str | None
    resolved_at: datetime | None
    resolution: str | None
    owner_id: str | None
    proposal_user_id: str | None
    reason: str | None
    proposed_by: str | None
    decided_by: str | None

    @property
    def user_id(self) -> str | None:
        """The customer who was credited or, failing that, who owns the line's funding."""
        recipient_id = (self.resolution or "").removeprefix("user ")
        return recipient_id if is_id(recipient_id) else self.proposal_user_id or self.owner_id

    @property
    def outcome(self) -> str:
        """A `resolution` is a lowercase code, `user <id>`, or the reference that was matched."""
        code = (self.resolution or "").partition(" ")[0]
        return get_label(code, "resolution") if code.islower() else f"Matched to reference {code}"


def find_line(line_id: int) -> SuspenseLine | None:
    return select_record(SuspenseLine, _build_query().where(suspense.c.id == line_id))


def list_resolved_lines(limit: int, offset: int) -> list[SuspenseLine]:
    """Return the most recently resolved first."""
    query = _build_query().where(suspense.c.resolved_at.is_not(None))
    query = query.order_by(suspense.c.resolved_at.desc(), suspense.c.id.desc())
    return select_records(SuspenseLine, query.limit(limit).offset(offset))


def _build_query() -> Select[*tuple[object, ...]]:
    # Literals and not parameters, so that the planner can use the partial expression index.
    is_decision = (
        (proposals.c.kind == literal_column("'resolve_suspense'"))
        & (proposals.c.payload.op("->>")(literal_column("'line_id'")) == cast(suspense.c.id, Text))
        & (proposals.c.status == "approved")
    )
    return (
        select(
            suspense,
            fundings.c.user_id.label("owner_id"),
            proposals.c.user_id.label("proposal_user_id"),
            *proposals.c["reason", "proposed_by", "decided_by"],
        )
        .outerjoin_from(suspense, fundings, fundings.c.id == suspense.c.funding_id)
        .outerjoin(proposals, is_decision)
    )
