"""Deposit holds, outstanding debts and linked accounts."""

from typing import Any

from marshmallow import fields, validate
from sqlalchemy import select

from api_server.backoffice.forms import Reason
from api_server.backoffice.ledger import get_user_names
from api_server.backoffice.pages import ALL_ROLES, FINANCE, ROWS_PER_PAGE, Page, get_query_integer
from api_server.funding import review
from api_server.identity.staff.proposals import Proposal
from api_server.infrastructure import database
from api_server.infrastructure.database.tables import users
from api_server.web.fields import Id

holds_page = Page("holds", "/holds", FINANCE)


@holds_page.view
def get_holds_context() -> dict[str, Any]:
    open_holds = review.list_open_holds(get_query_integer("after"), ROWS_PER_PAGE)
    return {"holds": open_holds, "names": get_user_names(open_holds)}


@holds_page.proposal_action(
    "release_hold", FINANCE, hold_id=Id("As shown.", required=True), reason=Reason()
)
def release_hold(hold_id: str, reason: str) -> Proposal:
    return Proposal("release_hold", {"hold_id": hold_id}, reason)


debts_page = Page("debts", "/debts", FINANCE)


@debts_page.view
def get_debts_context() -> dict[str, Any]:
    outstanding_debts = review.list_outstanding_debts(get_query_integer("after"), ROWS_PER_PAGE)
    return {"debts": outstanding_debts, "names": get_user_names(outstanding_debts)}


@debts_page.proposal_action(
    "write_off_debt", FINANCE, debt_id=Id("As shown.", required=True), reason=Reason()
)
def write_off_debt(debt_id: str, reason: str) -> Proposal:
    return Proposal("write_off_debt", {"debt_id": debt_id}, reason)


account_links_page = Page("account_links", "/account-links", ALL_ROLES)


@account_links_page.view
def get_account_links_context() -> dict[str, Any]:
    links = review.list_link_reviews(get_query_integer("after"), ROWS_PER_PAGE)
    user_ids = {user_id for link in links for user_id in (link.user_id, link.source_user_id)}
    accounts = database.fetch_all(select(users.c.id, users.c.name).where(users.c.id.in_(user_ids)))
    names = {account.id: account.name for account in accounts}
    return {"links": links, "names": names, "reasons": review.LINK_REASONS}


@account_links_page.proposal_action(
    "clear_account_link",
    ALL_ROLES,
    link_id=fields.Integer(required=True, validate=validate.Range(1, 2**62)),
    reason=Reason(),
)
def clear_account_link(link_id: int, reason: str) -> Proposal:
    return Proposal("clear_account_link", {"link_id": link_id}, reason)
