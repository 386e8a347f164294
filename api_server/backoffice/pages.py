"""A page is one URL. GET renders it, and its forms POST to it, each naming an action.

Authorization, confirmation and audit logging are done here, so that no view can omit them.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from flask import flash, g, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue
from markupsafe import Markup
from marshmallow import EXCLUDE, Schema, fields, validate
from werkzeug.exceptions import Forbidden

from api_server.backoffice import confirmations, subjects
from api_server.backoffice.labels import get_label, replace_field_names
from api_server.identity.staff import audit_log, credentials
from api_server.identity.staff.proposals import (
    Description,
    Proposal,
    create_proposal,
    preview_proposal,
)
from api_server.infrastructure.clock import get_clock_monitor
from api_server.web.routing import load_payload, load_value
from shared.error_codes import ErrorCode
from shared.errors import ApiError

ADMIN = ("admin",)
FINANCE = ("finance", *ADMIN)
SUPPORT = ("support", *ADMIN)
ALL_ROLES = ("support", *FINANCE)
ROWS_PER_PAGE = 50
# A view returns its template's context. An action's handler returns a success message.
type View = Callable[..., dict[str, Any]]
type Handler = Callable[..., str]
type Describe = Callable[..., Description]
type BuildProposal = Callable[..., Proposal]


@dataclass(frozen=True, slots=True)
class Action:
    roles: Sequence[str]
    form: Schema
    handler: Handler
    describe: Describe | None
    is_proposal: bool


class Page:
    """`name` is the page's endpoint and template name. `roles` may open it."""

    def __init__(self, name: str, path: str, roles: Sequence[str]) -> None:
        self.name = name
        self.path = path
        self.roles = roles
        self.actions: dict[str, Action] = {}

    def view(self, view: View) -> View:
        """Declare the function that gets the path's values and returns the template's context."""
        self._view = view
        return view

    def action(
        self,
        name: str,
        roles: Sequence[str],
        /,
        describe: Describe | None = None,
        **form: fields.Field[Any],
    ) -> Callable[[Handler], Handler]:
        """Declare a form that one person may submit. `name` is stored in the staff log.

        The handler and `describe`, which supplies the confirmation page's text, both get the
        form's fields and the path's values as keyword arguments.
        """

        def register_action(handler: Handler) -> Handler:
            schema = _build_schema(form)
            self.actions[name] = Action(roles, schema, handler, describe, is_proposal=False)
            return handler

        return register_action

    def proposal_action(
        self, name: str, roles: Sequence[str], /, **form: fields.Field[Any]
    ) -> Callable[[BuildProposal], BuildProposal]:
        """Declare a form that needs a second person. The function must have no side effects."""

        def register_action(build_proposal: BuildProposal) -> BuildProposal:
            def submit_proposal(**values: Any) -> str:
                proposal = build_proposal(**values)
                proposal_id = create_proposal(proposal, session=get_session_digest())
                return format_proposed_message(proposal_id)

            def describe_proposal(**values: Any) -> Description:
                return preview_proposal(build_proposal(**values))

            self.actions[name] = Action(
                roles, _build_schema(form), submit_proposal, describe_proposal, is_proposal=True
            )
            return build_proposal

        return register_action

    def handle_request(self, **path_values: str) -> ResponseReturnValue:
        g.staff = credentials.get_session_member(session.get("token", ""))
        if g.staff is None:
            if request.method == "POST":
                flash("Your session had ended, so nothing was done.", "bad")
            return redirect(url_for("office.sign_in"), 303)
        _require_role(self.roles)
        g.page, status = self, 200
        if request.method == "POST":
            try:
                return self._handle_post(path_values)
            except ApiError as error:
                flash(replace_field_names(error.detail), "bad")
                status = error.status
        return render_template(f"{self.name}.html", **self._view(**path_values)), status

    def _handle_post(self, path_values: dict[str, str]) -> ResponseReturnValue:
        name = request.form.get("action", "")
        if name not in self.actions:
            raise ApiError(ErrorCode.BAD_REQUEST, "This page has no such form.")
        action = self.actions[name]
        _require_role(action.roles)
        get_clock_monitor().require_confirmed_clock()
        payload = {field: text.strip() for field, text in request.form.items() if text.strip()}
        values = load_payload(action.form, payload) | path_values
        label = name.replace("_", " ")
        if action.describe:
            description = action.describe(**values)
        else:
            description = Description(get_label(label, "action"), values.get("user_id"))
        if not confirmations.consume_token(description):
            return _render_confirmation(action, description, values)
        details = {"user_id": description.user_id} | values
        if amount := description.format_amount():
            details["formatted_amount"] = amount
        if "proposal_id" in values:
            details["summary"] = description.summary
        with audit_log.log_action(g.staff.name, label, **details):
            flash(action.handler(**values), "good")
        return redirect(request.full_path.rstrip("?"), 303)


def _build_schema(form: dict[str, fields.Field[Any]]) -> Schema:
    return Schema.from_dict(dict(form))(unknown=EXCLUDE)


def _render_confirmation(action: Action, description: Description, values: dict[str, Any]) -> str:
    amount = description.format_amount()
    return render_template(
        "confirmation.html",
        description=description,
        customer=description.get_customer(),
        amount=amount,
        details=subjects.format_fields(values, has_amount=amount is not None),
        subjects=[
            subject
            for subject in subjects.list_subjects(values)
            if not description.summary.endswith(subject.label)
        ],
        is_proposal=action.is_proposal,
        action_fields=confirmations.get_action_fields(),
        confirmation_token=confirmations.create_token(description),
    )


def get_session_digest() -> bytes:
    """Return the digest that authenticates the member to the SQL functions of schema `office`."""
    return credentials.get_session_digest(session["token"])


def format_proposed_message(proposal_id: str) -> str:
    return Markup(
        "Proposed. Nothing changes until someone else approves it. "
        '<a href="{}">View the proposal</a>'
    ).format(url_for("office.approvals", id=proposal_id))


def get_query_integer(name: str) -> int:
    """Return the non-negative query parameter `name`, or 0 if it is absent."""
    field = fields.Integer(validate=validate.Range(0, 2**62))
    return int(load_value(name, field, request.args.get(name) or 0))


def _require_role(roles: Sequence[str]) -> None:
    if g.staff.role not in roles:
        raise Forbidden(f"This is for {' and '.join(roles)} staff.")
