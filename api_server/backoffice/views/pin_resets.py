"""PIN resets. Only an approved one keeps the account."""

from typing import Any

from api_server.backoffice.forms import Reason
from api_server.backoffice.pages import SUPPORT, Page
from api_server.identity.pin_resets import service as resets
from api_server.identity.staff.proposals import Proposal
from api_server.web.fields import Id
from shared.error_codes import ErrorCode
from shared.errors import ApiError

pin_resets_page = Page("pin_resets", "/pin-resets", SUPPORT)


def _build_reset_fields() -> dict[str, Any]:
    return {
        "user_id": Id("The user.", required=True),
        "reset_id": Id("The displayed reset.", required=True),
    }


def _require_pending_reset(user_id: str, reset_id: str) -> None:
    """Stop a stale page from deciding a reset that was created after the page was loaded."""
    reset = resets.get_pending_reset(user_id)
    if reset is None or reset.id != reset_id:
        raise ApiError(ErrorCode.PIN_RESET_NOT_FOUND, "That reset is no longer under way.")


@pin_resets_page.view
def get_pin_resets_context() -> dict[str, Any]:
    return {
        "awaiting": resets.list_resets(awaiting_approval=True),
        "others": [reset for reset in resets.list_resets() if not reset.awaits_approval],
    }


@pin_resets_page.proposal_action(
    "approve_pin_reset", SUPPORT, **_build_reset_fields(), reason=Reason()
)
def approve_pin_reset(user_id: str, reset_id: str, reason: str) -> Proposal:
    _require_pending_reset(user_id, reset_id)
    return Proposal("approve_pin_reset", {"reset_id": reset_id}, reason)


@pin_resets_page.action("reject_pin_reset", SUPPORT, **_build_reset_fields())
def reject_pin_reset(user_id: str, reset_id: str) -> str:
    _require_pending_reset(user_id, reset_id)
    resets.reject_reset(user_id)
    return "Rejected. The old PIN stands."
