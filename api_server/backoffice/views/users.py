"""The search page and a user's page."""

import re
from contextlib import suppress
from decimal import Decimal
from typing import Any, Literal

from flask import abort, g, redirect, request, url_for
from marshmallow import fields, validate

from api_server.backoffice import customers, funding_states, identity_records, ledger, timeline
from api_server.backoffice.forms import Number, Reason, convert_to_minor_units
from api_server.backoffice.pages import (
    ALL_ROLES,
    ROWS_PER_PAGE,
    SUPPORT,
    Page,
    format_proposed_message,
    get_query_integer,
    get_session_digest,
)
from api_server.funding.review import find_funding
from api_server.funding.tables import debts, fundings
from api_server.identity.staff import audit_log, queries
from api_server.identity.staff.proposals import Description, Proposal
from api_server.infrastructure.currencies import format_amount
from api_server.ledger.limits import controls
from api_server.ledger.limits.queries import get_limits
from api_server.reporting.references import ReferenceMatch, find_by_reference
from api_server.web.fields import Id, Text, is_id
from api_server.web.routing import load_value
from shared.error_codes import ErrorCode
from shared.errors import ApiError

type Direction = Literal["outgoing", "incoming"]

search_page = Page("search", "/search", ALL_ROLES)
user_page = Page("user", "/users/<id:user_id>", ALL_ROLES)


def _get_query_text(name: str) -> str:
    field = Text("The search text.", "Ada", length_min=0, length_max=100)
    return str(load_value("search", field, request.args.get(name, "")))


@search_page.view
def get_search_context() -> dict[str, Any]:
    """Redirect if there is exactly one match."""
    search_text = _get_query_text("q")
    if is_id(identifier := search_text.lower()):
        if ledger.find_transaction(identifier):
            abort(redirect(url_for("office.transaction", transaction_id=identifier)))
        users = customers.find_users_by_id(identifier)
    elif re.fullmatch(r"[\d\W]*\d[\d\W]*", search_text):
        users = customers.find_users_by_phone(search_text, ROWS_PER_PAGE)
    else:
        users = customers.find_users_by_name(search_text, ROWS_PER_PAGE)
    matches = find_by_reference(search_text)
    if not users and is_id(identifier):
        with suppress(ApiError):
            funding = find_funding(identifier)
            abort(
                redirect(
                    url_for("office.user", user_id=funding.user_id, reference=funding.reference)
                )
            )
    if len(users) == 1 and not matches:
        abort(redirect(url_for("office.user", user_id=users[0].id)))
    if not users and (url := _get_single_match_url(matches)):
        abort(redirect(url))
    names = ledger.get_user_names(matches)
    return {"search_text": search_text, "users": users, "matches": matches, "names": names}


def _get_single_match_url(matches: list[ReferenceMatch]) -> str | None:
    """Return the page that shows all of `matches`, if there is one."""
    if len({match.id for match in matches}) == 1 and matches[0].kind == "transaction":
        return url_for("office.transaction", transaction_id=matches[0].id)
    if len({(match.user_id, match.reference) for match in matches}) == 1:
        return url_for("office.user", user_id=matches[0].user_id, reference=matches[0].reference)
    return None


def _get_movements_context(user_id: str) -> dict[str, Any]:
    """Return a page of the user's fundings and entries, or only those of `?reference=`."""
    funding_conditions = [fundings.c.user_id == user_id]
    if before_number := get_query_integer("before_funding"):
        funding_conditions.append(fundings.c.number < before_number)
    reference = _get_query_text("reference")
    matches = [match for match in find_by_reference(reference) if match.user_id == user_id]
    transaction_ids = None
    if reference:
        funding_ids = [match.id for match in matches if match.kind in ("deposit", "withdrawal")]
        funding_conditions.append(fundings.c.id.in_(funding_ids))
        transaction_ids = [match.id for match in matches if match.kind == "transaction"]
        transaction_ids += ledger.list_funding_transaction_ids(funding_ids)
    return {
        "other_matches": [match for match in matches if match.kind in ("request", "notice")],
        "fundings": funding_states.list_funding_states(*funding_conditions, limit=ROWS_PER_PAGE),
        "entries": ledger.list_user_entries(
            user_id, ROWS_PER_PAGE, get_query_integer("before"), transaction_ids
        ),
    }


@user_page.view
def get_user_context(user_id: str) -> dict[str, Any]:
    user = customers.get_user(user_id)
    audit_log.insert_log_entry(g.staff.name, audit_log.VIEW_ACTION, user_id=user_id)
    cards = customers.list_cards(user_id, timeline.EVENTS_MAX)
    return {
        "user": user,
        "requested_name": customers.find_requested_name(user_id),
        "former_identifiers": identity_records.list_former_identifiers(user_id),
        "payout_details": identity_records.list_retained_payout_details(user_id),
        "cards": [card for card in cards if not card.closed_at],
        "limits": get_limits(user_id),
        "tiers": [tier.name for tier in controls.list_tiers()],
        "debts": funding_states.list_debts(debts.c.user_id == user_id, limit=ROWS_PER_PAGE),
        "events": timeline.build_user_timeline(user, cards),
        **_get_movements_context(user_id),
    }


def _build_direction_field() -> fields.String:
    return fields.String(required=True, validate=validate.OneOf(["outgoing", "incoming"]))


@user_page.action("freeze", ALL_ROLES, direction=_build_direction_field(), reason=Reason())
def freeze_user(user_id: str, direction: Direction, **_: str) -> str:
    queries.freeze_user(user_id, direction)
    return f"Their {direction} money is frozen."


@user_page.proposal_action(
    "unfreeze", ALL_ROLES, direction=_build_direction_field(), reason=Reason()
)
def build_unfreeze_proposal(user_id: str, direction: Direction, reason: str) -> Proposal:
    return Proposal("unfreeze", {"user_id": user_id, "direction": direction}, reason)


@user_page.proposal_action(
    "set_tier",
    SUPPORT,
    tier=Text("A tier.", "verified", length_max=100, required=True),
    reason=Reason(),
)
def build_tier_proposal(user_id: str, tier: str, reason: str) -> Proposal:
    return Proposal("set_tier", {"user_id": user_id, "tier": tier}, reason)


def _describe_adjustment(
    user_id: str, card_id: str, change: str, amount: Decimal, **_: str
) -> Description:
    card = customers.get_card(user_id, card_id)
    summary = f"Propose to {'credit' if change == 'add' else 'debit'} the card {card.name}"
    amount_minor = convert_to_minor_units(amount, card.currency)
    if change != "add" and amount_minor > card.balance_minor:
        balance = format_amount(card.balance_minor, card.currency)
        raise ApiError(ErrorCode.INVALID_REQUEST, f"The card holds only {balance}.")
    return Description(summary, user_id, amount_minor, card.currency)


@user_page.action(
    "propose_adjustment",
    ALL_ROLES,
    describe=_describe_adjustment,
    correction_id=Id("Generated with the form.", required=True),
    card_id=Id("One of the user's cards.", required=True),
    change=fields.String(required=True, validate=validate.OneOf(["add", "take off"])),
    amount=Number(required=True),
    reason=Reason(),
)
def propose_adjustment(
    user_id: str, correction_id: str, card_id: str, change: str, amount: Decimal, reason: str
) -> str:
    card = customers.get_card(user_id, card_id)
    amount_minor = convert_to_minor_units(amount, card.currency) * (1 if change == "add" else -1)
    queries.propose_correction(
        correction_id, get_session_digest(), reason, amount_minor, card_id=card_id
    )
    return format_proposed_message(correction_id)
