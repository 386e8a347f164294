"""The tiers' caps."""

from typing import Any

from api_server.backoffice.forms import Reason
from api_server.backoffice.pages import ALL_ROLES, FINANCE, Page
from api_server.identity.staff.proposals import Proposal
from api_server.infrastructure.currencies import get_base_currency
from api_server.ledger.limits.control_changes import build_tier_proposal, parse_caps, try_lower_caps
from api_server.ledger.limits.controls import CAP_LABELS, list_tiers
from api_server.web.fields import Text
from shared.error_codes import ErrorCode
from shared.errors import ApiError

tiers_page = Page("tiers", "/tiers", ALL_ROLES)


@tiers_page.view
def get_tiers_context() -> dict[str, Any]:
    return {"tiers": list_tiers(), "cap_labels": CAP_LABELS, "currency": get_base_currency()}


def _build_tier_fields() -> dict[str, Any]:
    cap_fields = {cap: Text(label, "1000", length_max=20) for cap, label in CAP_LABELS.items()}
    return {"tier": Text("The tier.", "verified", length_max=40, required=True)} | cap_fields


@tiers_page.action("lower_caps", FINANCE, **_build_tier_fields())
def lower_caps(tier: str, **caps: str | None) -> str:
    if not try_lower_caps(tier, parse_caps(caps)):
        raise ApiError(
            ErrorCode.INVALID_REQUEST, "That raises a cap or adds a tier, so it must be proposed."
        )
    return "The new caps apply."


@tiers_page.proposal_action("define_tier", FINANCE, **_build_tier_fields(), reason=Reason())
def define_tier(tier: str, reason: str, **caps: str | None) -> Proposal:
    return build_tier_proposal(tier, parse_caps(caps), reason)
