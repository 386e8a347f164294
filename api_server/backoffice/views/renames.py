"""Rename requests of verified or frozen customers."""

from typing import Any

from api_server.backoffice.forms import Reason
from api_server.backoffice.pages import ROWS_PER_PAGE, SUPPORT, Page, get_query_integer
from api_server.identity.staff import queries
from api_server.identity.staff.proposals import Description, Proposal, preview_proposal
from api_server.identity.users import profiles
from api_server.web.fields import Id

renames_page = Page("renames", "/renames", SUPPORT)


@renames_page.view
def get_renames_context() -> dict[str, Any]:
    return {
        "rename_requests": profiles.list_rename_requests(ROWS_PER_PAGE, get_query_integer("skip"))
    }


@renames_page.proposal_action(
    "approve_rename",
    SUPPORT,
    request_id=Id("The displayed request.", required=True),
    reason=Reason(),
)
def approve_rename(request_id: str, reason: str) -> Proposal:
    return Proposal("approve_rename", {"request_id": request_id}, reason)


def _describe_rejection(request_id: str) -> Description:
    user_id = preview_proposal(approve_rename(request_id, "")).user_id
    return Description("Reject the requested name", user_id)


@renames_page.action(
    "reject_rename",
    SUPPORT,
    describe=_describe_rejection,
    request_id=Id("The displayed request.", required=True),
)
def reject_rename(request_id: str) -> str:
    queries.reject_rename(request_id)
    return "Rejected. The name is unchanged."
