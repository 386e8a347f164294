"""Kill switches."""

from typing import Any

from api_server.backoffice.forms import Reason
from api_server.backoffice.pages import ALL_ROLES, FINANCE, Page
from api_server.identity.staff.proposals import Proposal
from api_server.ledger.limits import controls
from api_server.ledger.limits.control_changes import build_resume_proposal
from api_server.web.codes import ANY
from api_server.web.fields import Text

switches_page = Page("switches", "/switches", ALL_ROLES)


def _build_switch_field() -> Text:
    return Text("What to stop.", "payments", length_max=40, required=True)


@switches_page.view
def get_switches_context() -> dict[str, Any]:
    return {"stopped": controls.list_kill_switches(), "rails": controls.RAILS}


@switches_page.action("stop", FINANCE, switch=_build_switch_field(), reason=Reason())
def set_kill_switch(switch: str, reason: str) -> str:
    controls.set_kill_switch(switch, reason)
    return "Stopped, on every instance."


@switches_page.action(
    "stop_corridor",
    FINANCE,
    from_currency=Text("A code, or * for any.", "USD", length_max=3, load_default=ANY),
    to_currency=Text("A code, or * for any.", "NGN", length_max=3, load_default=ANY),
    reason=Reason(),
)
def stop_corridor(from_currency: str, to_currency: str, reason: str) -> str:
    return set_kill_switch(f"corridor {from_currency} {to_currency}", reason)


@switches_page.action(
    "stop_country",
    FINANCE,
    country=Text("An ISO 3166 code.", "NG", length_max=2, required=True),
    reason=Reason(),
)
def stop_country(country: str, reason: str) -> str:
    return set_kill_switch(f"country {country}", reason)


@switches_page.proposal_action("resume", FINANCE, switch=_build_switch_field(), reason=Reason())
def propose_resume(switch: str, reason: str) -> Proposal:
    return build_resume_proposal(switch, reason)
