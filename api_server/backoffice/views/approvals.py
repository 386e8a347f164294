"""The queue of proposals that wait for a second member of staff."""

from dataclasses import replace
from typing import Any

from flask import request

from api_server.backoffice.pages import (
    ALL_ROLES,
    ROWS_PER_PAGE,
    Page,
    get_query_integer,
    get_session_digest,
)
from api_server.identity.staff import proposals, queries
from api_server.identity.staff.proposals import Description
from api_server.web.fields import Id, Text
from api_server.web.routing import load_value
from shared.error_codes import ErrorCode
from shared.errors import ApiError

approvals_page = Page("approvals", "/approvals", ALL_ROLES)


@approvals_page.view
def get_approvals_context() -> dict[str, Any]:
    if "id" in request.args:
        proposal_id = load_value("proposal", Id("A proposal."), request.args["id"])
        proposal = proposals.find_proposal(proposal_id)
        if proposal is None:
            raise ApiError(ErrorCode.NOT_FOUND, "There is no such proposal.")
        return {"pending" if proposal.status == "pending" else "decided": [proposal]}
    offset = get_query_integer("skip")
    return {
        "pending": proposals.list_proposals(is_pending=True, limit=ROWS_PER_PAGE, offset=offset),
        "decided": proposals.list_proposals(is_pending=False, limit=ROWS_PER_PAGE, offset=offset),
    }


def _describe_decision(verb: str, proposal_id: str) -> Description:
    description = proposals.describe_proposal(proposal_id)
    return replace(description, summary=f"{verb}: {description.summary}")


@approvals_page.action(
    "approve_proposal",
    ALL_ROLES,
    describe=lambda proposal_id, **_: _describe_decision("Approve", proposal_id),
    proposal_id=Id("A pending proposal.", required=True),
    verification_code=Text("From the invitee.", "1234 5678", length_max=20),
)
def approve_proposal(proposal_id: str, verification_code: str = "") -> str:
    if proposals.approve_proposal(proposal_id, get_session_digest(), verification_code):
        return "Approved and applied."
    return "Your approval is recorded. A command-line proposal needs one more."


@approvals_page.action(
    "reject_proposal",
    ALL_ROLES,
    describe=lambda proposal_id: _describe_decision("Reject", proposal_id),
    proposal_id=Id("A pending proposal.", required=True),
)
def reject_proposal(proposal_id: str) -> str:
    queries.reject_proposal(proposal_id, get_session_digest())
    return "Rejected. Nothing was changed."
