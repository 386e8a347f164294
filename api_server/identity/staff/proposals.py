"""Two-person approval: creating, listing and deciding proposals. The database enforces it."""

import uuid
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import select

from api_server.identity.staff import queries
from api_server.identity.staff.tables import proposal_kinds, proposals
from api_server.infrastructure.currencies import format_amount
from api_server.infrastructure.database.records import build_record, select_record, select_records
from api_server.infrastructure.database.tables import users
from shared.error_codes import ErrorCode
from shared.errors import ApiError


@dataclass(frozen=True, slots=True)
class Customer:
    """A closed account has no `name` or `phone`."""

    id: str
    name: str | None
    phone: str | None


@dataclass(frozen=True, slots=True)
class StoredProposal:
    id: str
    payload: Mapping[str, object]
    summary: str
    user_id: str | None
    user_name: str | None
    amount_minor: int | None
    currency: str | None
    reason: str
    status: str
    staff_name: str | None
    needs_verification_code: bool
    approver_roles: list[str] | None
    command_line_actor: str | None
    proposed_by: str | None
    proposed_at: datetime
    decided_by: str | None


@dataclass(frozen=True, slots=True)
class Proposal:
    """`kind` is registered by `core.register_proposal_kind`. `payload` is stored as JSON."""

    kind: str
    payload: Mapping[str, object]
    reason: str = ""


@dataclass(frozen=True, slots=True)
class Description:
    """What an action does, to which customer, and for what amount."""

    summary: str
    user_id: str | None = None
    amount_minor: int | None = None
    currency: str | None = None

    def format_amount(self) -> str | None:
        if self.amount_minor is None or self.currency is None:
            return None
        return format_amount(self.amount_minor, self.currency)

    def get_customer(self) -> Customer | None:
        query = select(users.c.id, users.c.name, users.c.phone).where(users.c.id == self.user_id)
        return select_record(Customer, query) if self.user_id else None

    def format_line(self) -> str:
        customer = self.get_customer()
        parts = [self.summary, customer and customer.name, self.format_amount()]
        return " · ".join(str(part) for part in parts if part)


_PROPOSAL_QUERY = (
    select(proposals, users.c.name.label("user_name"), proposal_kinds.c.approver_roles)
    .select_from(proposals)
    .outerjoin(users, users.c.id == proposals.c.user_id)
    .outerjoin(proposal_kinds, proposal_kinds.c.kind == proposals.c.kind)
)


def preview_proposal(proposal: Proposal) -> Description:
    """Validate `proposal` without storing it."""
    return build_record(Description, queries.preview_proposal(proposal.kind, proposal.payload))


def create_proposal(
    proposal: Proposal, *, session: bytes | None = None, command_line_actor: str | None = None
) -> str:
    """Store `proposal` for the member of `session` or for the command line. Returns its id."""
    proposal_id = str(uuid.uuid7())
    queries.create_proposal(
        proposal_id,
        proposal.kind,
        proposal.payload,
        proposal.reason,
        session=session,
        command_line_actor=command_line_actor,
    )
    return proposal_id


def approve_proposal(proposal_id: str, session: bytes, verification_code: str = "") -> bool:
    """Return whether the effect was applied: False after the first of two approvals."""
    return queries.approve_proposal(proposal_id, session, verification_code).is_applied


def list_proposals(*, is_pending: bool, limit: int, offset: int = 0) -> list[StoredProposal]:
    """Return the pending or the decided proposals, newest first."""
    has_pending_status = proposals.c.status == "pending"
    return select_records(
        StoredProposal,
        _PROPOSAL_QUERY.where(has_pending_status if is_pending else ~has_pending_status)
        .order_by(proposals.c.proposed_at.desc())
        .limit(limit)
        .offset(offset),
    )


def find_proposal(proposal_id: str) -> StoredProposal | None:
    return select_record(StoredProposal, _PROPOSAL_QUERY.where(proposals.c.id == proposal_id))


def describe_proposal(proposal_id: str) -> Description:
    description = select_record(Description, select(proposals).where(proposals.c.id == proposal_id))
    if description is None:
        raise ApiError(ErrorCode.NOT_FOUND, "There is no such proposal.")
    return description
