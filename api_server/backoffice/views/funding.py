"""Review queues: suspense lines, stuck payouts and flagged crypto invoices."""

from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from flask import request
from marshmallow import fields, validate

from api_server.backoffice import suspense
from api_server.backoffice.forms import Number, Reason, User, convert_to_minor_units
from api_server.backoffice.funding_states import get_funding_state
from api_server.backoffice.ledger import get_user_names
from api_server.backoffice.pages import FINANCE, ROWS_PER_PAGE, Page, get_query_integer
from api_server.funding import review
from api_server.funding.account_numbers import remove_separators
from api_server.funding.records import SuspenseRecord
from api_server.identity.staff.proposals import Proposal
from api_server.web.fields import Id, Text
from shared.error_codes import ErrorCode
from shared.errors import ApiError


def _build_line_field() -> fields.Integer:
    return fields.Integer(required=True, validate=validate.Range(1, 2**62))


suspense_page = Page("suspense", "/suspense", FINANCE)


@suspense_page.view
def get_suspense_context() -> dict[str, Any]:
    """List the open lines or, with `?resolved`, the resolved ones. `?line=` selects one line."""
    lines: Sequence[SuspenseRecord | suspense.SuspenseLine]
    is_resolved = "resolved" in request.args
    if line_id := get_query_integer("line"):
        line = suspense.find_line(line_id)
        if line is None:
            raise ApiError(ErrorCode.NOT_FOUND, "There is no such suspense line.")
        lines, is_resolved = [line], line.resolved_at is not None
    elif is_resolved:
        lines = suspense.list_resolved_lines(ROWS_PER_PAGE, get_query_integer("skip"))
    else:
        lines = review.list_suspense(get_query_integer("after"), ROWS_PER_PAGE)
    return {
        "lines": lines,
        "is_resolved": is_resolved,
        "names": get_user_names(lines),
        "causes": review.SUSPENSE_CAUSES,
    }


@suspense_page.proposal_action(
    "assign_suspense_to_user",
    FINANCE,
    line=_build_line_field(),
    user_id=User(required=True, data_key="user"),
    reason=Reason(),
)
def assign_suspense_to_user(line: int, user_id: str, reason: str) -> Proposal:
    return Proposal("resolve_suspense", {"line_id": line, "user_id": user_id}, reason)


@suspense_page.proposal_action(
    "assign_suspense_to_reference",
    FINANCE,
    line=_build_line_field(),
    reference=Text("Ours.", "RF18", length_max=60, required=True),
    reason=Reason(),
)
def assign_suspense_to_reference(line: int, reference: str, reason: str) -> Proposal:
    return Proposal(
        "resolve_suspense", {"line_id": line, "reference": remove_separators(reference)}, reason
    )


@suspense_page.proposal_action(
    "book_suspense_as_own", FINANCE, line=_build_line_field(), reason=Reason()
)
def book_suspense_as_own(line: int, reason: str) -> Proposal:
    return Proposal("resolve_suspense", {"line_id": line}, reason)


def _build_funding_fields() -> dict[str, Any]:
    return {"funding_id": Id("As shown.", required=True), "reason": Reason()}


payouts_page = Page("payouts", "/payouts", FINANCE)


@payouts_page.view
def get_payouts_context() -> dict[str, Any]:
    stuck = review.list_stuck_payouts(get_query_integer("after"), ROWS_PER_PAGE)
    return {
        "stuck": [get_funding_state(funding) for funding in stuck],
        "names": get_user_names(stuck),
        "days": review.STUCK_AFTER.days,
    }


@payouts_page.proposal_action(
    "resolve_payout",
    FINANCE,
    **_build_funding_fields(),
    outcome=fields.String(required=True, validate=validate.OneOf(["paid", "not paid"])),
)
def resolve_payout(funding_id: str, outcome: str, reason: str) -> Proposal:
    payload = {"funding_id": funding_id, "is_paid": outcome == "paid"}
    return Proposal("resolve_payout", payload, reason)


@payouts_page.proposal_action("fail_deposit", FINANCE, **_build_funding_fields())
def fail_deposit(funding_id: str, reason: str) -> Proposal:
    return Proposal("fail_deposit", {"funding_id": funding_id}, reason)


invoices_page = Page("invoices", "/invoices", FINANCE)


@invoices_page.view
def get_invoices_context() -> dict[str, Any]:
    flagged = review.list_flagged_invoices(get_query_integer("after"), ROWS_PER_PAGE)
    return {
        "invoices": [get_funding_state(funding) for funding in flagged],
        "names": get_user_names(flagged),
    }


@invoices_page.proposal_action(
    "resolve_invoice", FINANCE, **_build_funding_fields(), total=Number(load_default=Decimal(0))
)
def resolve_invoice(funding_id: str, total: Decimal, reason: str) -> Proposal:
    total_minor = (
        convert_to_minor_units(total, review.find_funding(funding_id).currency) if total else 0
    )
    payload = {"funding_id": funding_id, "total_minor": total_minor}
    return Proposal("resolve_invoice", payload, reason)
