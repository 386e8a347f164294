"""Staff administration and the audit log."""

from datetime import UTC
from typing import Any

from flask import request
from marshmallow import fields, validate

from api_server.backoffice.forms import Reason
from api_server.backoffice.pages import (
    ADMIN,
    ROWS_PER_PAGE,
    Page,
    get_query_integer,
    get_session_digest,
)
from api_server.backoffice.subjects import build_log_row
from api_server.identity.staff import audit_log, members, queries
from api_server.identity.staff.proposals import Description, Proposal
from api_server.web.fields import Text
from api_server.web.routing import load_value


def _build_name_field() -> Text:
    return Text("A member of staff.", "ada", length_max=100, required=True)


def _build_role_field() -> fields.String:
    return fields.String(required=True, validate=validate.OneOf(members.ROLES))


def _create_invitation(name: str, role: str | None) -> str:
    link = members.create_invitation(members.parse_staff_name(name), role, get_session_digest())
    return (
        f"When {name} has used it, a second member of staff must approve their credentials. "
        f"Send them this link, which works once and is not shown again: {link}"
    )


staff_page = Page("staff", "/staff", ADMIN)


@staff_page.view
def get_staff_context() -> dict[str, Any]:
    return {"members": members.list_staff(), "roles": members.ROLES}


@staff_page.action("add_staff", ADMIN, name=_build_name_field(), role=_build_role_field())
def add_staff(name: str, role: str) -> str:
    return _create_invitation(name, role)


@staff_page.action("reset_staff", ADMIN, name=_build_name_field())
def reset_staff(name: str) -> str:
    return _create_invitation(name, None)


@staff_page.proposal_action("set_role", ADMIN, name=_build_name_field(), role=_build_role_field())
def build_role_proposal(name: str, role: str) -> Proposal:
    return Proposal("set_staff_role", {"name": members.parse_staff_name(name), "role": role})


@staff_page.proposal_action("disable_staff", ADMIN, name=_build_name_field())
def build_disable_proposal(name: str) -> Proposal:
    return Proposal("disable_staff", {"name": members.parse_staff_name(name)})


def _describe_suspension(name: str, **_: str) -> Description:
    return Description(f"Sign {name} out, suspend them for 4 hours, and propose to disable them")


@staff_page.action(
    "suspend_staff", ADMIN, describe=_describe_suspension, name=_build_name_field(), reason=Reason()
)
def suspend_staff(name: str, reason: str) -> str:
    ends_at = queries.suspend_staff(members.parse_staff_name(name), reason, get_session_digest())
    return (
        f"{name} is signed out, and suspended until {ends_at.astimezone(UTC):%H:%M} UTC. "
        "Before then, a second person must approve disabling them, under Approvals."
    )


staff_log_page = Page("staff_log", "/log", ADMIN)


@staff_log_page.view
def get_staff_log_context() -> dict[str, Any]:
    actor = request.args.get("actor") and load_value(
        "actor", _build_name_field(), request.args["actor"]
    )
    entries = audit_log.list_log_entries(
        ROWS_PER_PAGE,
        get_query_integer("before"),
        include_views="views" in request.args,
        actor=actor,
    )
    return {
        "rows": [build_log_row(entry) for entry in entries],
        "members": members.list_staff(),
    }
