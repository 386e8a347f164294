"""A transaction's page, with all its entries."""

from decimal import Decimal
from typing import Any

from flask import g

from api_server.backoffice import ledger, timeline
from api_server.backoffice.forms import Number, Reason, convert_to_minor_units
from api_server.backoffice.pages import ALL_ROLES, Page, format_proposed_message, get_session_digest
from api_server.identity.staff import audit_log, queries
from api_server.identity.staff.proposals import Description
from api_server.infrastructure.currencies import format_amount
from api_server.web.fields import Id
from shared.error_codes import ErrorCode
from shared.errors import ApiError

transaction_page = Page("transaction", "/transactions/<id:transaction_id>", ALL_ROLES)


@transaction_page.view
def get_transaction_context(transaction_id: str) -> dict[str, Any]:
    transaction = ledger.find_transaction(transaction_id)
    if transaction is None:
        raise ApiError(ErrorCode.NOT_FOUND, "There is no such transaction.")
    audit_log.insert_log_entry(g.staff.name, audit_log.VIEW_ACTION, transaction_id=transaction_id)
    return {
        "transaction": transaction,
        "entries": ledger.list_transaction_entries(transaction_id),
        "events": timeline.build_transaction_timeline(transaction),
        "reversible_minor": queries.get_reversible_amount(transaction_id),
        "payee_balance_minor": queries.get_payee_balance(transaction_id),
    }


def _get_payee_entry(transaction_id: str) -> ledger.Entry:
    entries = ledger.list_transaction_entries(transaction_id)
    if not entries:
        raise ApiError(ErrorCode.NOT_FOUND, "There is no such transaction.")
    return entries[1]


def _describe_reversal(transaction_id: str, amount: Decimal, **_: str) -> Description:
    payee_entry = _get_payee_entry(transaction_id)
    amount_minor = convert_to_minor_units(amount, payee_entry.currency)
    balance_minor = queries.get_payee_balance(transaction_id)
    # Any other invalid amount is rejected when the proposal is stored.
    if balance_minor < amount_minor <= (queries.get_reversible_amount(transaction_id) or 0):
        balance = format_amount(balance_minor, payee_entry.currency)
        raise ApiError(ErrorCode.INVALID_REQUEST, f"The payee's card holds only {balance}.")
    return Description(
        f"Propose to reverse payment {payee_entry.reference}",
        payee_entry.user_id,
        amount_minor,
        payee_entry.currency,
    )


@transaction_page.action(
    "propose_reversal",
    ALL_ROLES,
    describe=_describe_reversal,
    correction_id=Id("Generated with the form.", required=True),
    amount=Number(required=True),
    reason=Reason(),
)
def propose_reversal(transaction_id: str, correction_id: str, amount: Decimal, reason: str) -> str:
    amount_minor = convert_to_minor_units(amount, _get_payee_entry(transaction_id).currency)
    queries.propose_correction(
        correction_id, get_session_digest(), reason, amount_minor, original_id=transaction_id
    )
    return format_proposed_message(correction_id)
