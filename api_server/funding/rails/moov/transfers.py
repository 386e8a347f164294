"""Deposits and withdrawals as Moov transfers, each under its funding's id as idempotency key."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from http import HTTPStatus
from itertools import count
from typing import TYPE_CHECKING, Any

from api_server.funding import queries
from api_server.funding.rail_interface import FundingStatusUpdate, ProviderTransaction
from api_server.funding.rails.moov.authorizations import find_debit_authorization
from api_server.funding.rails.moov.client import (
    MoovRejectedError,
    MoovUnavailableError,
    open_client,
)
from api_server.funding.rails.moov.settings import MoovSettings
from api_server.funding.rails.moov.sources import METHOD_TYPES, refresh_bank_account
from api_server.funding.records import FundingRecord
from shared.context import context_resource, get_settings
from shared.error_codes import ErrorCode
from shared.errors import ApiError

if TYPE_CHECKING:
    from moovio_sdk.models.components import Dispute, Transfer

PAGE_SIZE = 200
_UNPAID_STATUSES = ("failed", "canceled", "reversed")
_CONCEDED_STATUSES = ("resolved", "accepted", "lost")
# The ACH returns by which an account holder denies, revokes or stops a debit.
UNAUTHORIZED_RETURN_CODES = ("R05", "R07", "R08", "R10", "R11", "R29")


@dataclass(frozen=True, slots=True)
class OperatorWallet:
    payment_method_id: str
    wallet_id: str


def fetch_transfer_status(funding: FundingRecord) -> FundingStatusUpdate:
    if funding.provider_id:
        return _build_status_update(funding, _fetch_transfer(funding.provider_id))
    if funding.started_at:
        try:
            if transfer := _find_transfer(funding):
                return _build_status_update(funding, transfer)
        except MoovUnavailableError:
            return FundingStatusUpdate("unknown")
    if not funding.is_open:
        return FundingStatusUpdate("failed")
    return _submit_transfer(funding)


def _submit_transfer(funding: FundingRecord) -> FundingStatusUpdate:
    """Idempotent, because Moov rejects a reused idempotency key, and its keys never expire."""
    unsubmitted = FundingStatusUpdate("unknown" if funding.started_at else "pending")
    is_ach_debit = funding.direction == "deposit" and _get_method_kind(funding) == "us_bank"
    authorization = find_debit_authorization(funding.reference) if is_ach_debit else None
    if authorization and authorization.revoked_at:
        return FundingStatusUpdate("failed", "authorization_revoked")
    user_method_id = _find_moov_method_id(funding)
    if user_method_id is None:
        return FundingStatusUpdate("failed", "payment_method_unusable")
    method_ids = [user_method_id, _get_operator_wallet().payment_method_id]
    source, destination = method_ids if funding.direction == "deposit" else reversed(method_ids)
    source_details: Any = {"payment_method_id": source}
    if is_ach_debit:
        # WEB is Nacha's code for a consumer's authorization given online.
        source_details["ach_details"] = {"sec_code": "WEB"}
    if not queries.start_funding(funding.id):
        return unsubmitted
    try:
        with open_client() as moov:
            created = moov.transfers.create(
                x_idempotency_key=funding.id,
                account_id=get_settings(MoovSettings).moov_account_id,
                source=source_details,
                destination={"payment_method_id": destination},
                amount={"currency": funding.currency, "value": funding.amount_minor},
                foreign_id=funding.id,
                description=funding.reference,
            ).result
    except MoovUnavailableError as error:
        return FundingStatusUpdate("unknown") if error.may_have_acted else unsubmitted
    except MoovRejectedError as error:
        # An earlier attempt may have succeeded, although this one was rejected.
        if transfer := _find_transfer(funding):
            return _build_status_update(funding, transfer)
        if error.http_status == HTTPStatus.CONFLICT:
            return FundingStatusUpdate("unknown")
        return FundingStatusUpdate("failed", "provider_refused")
    return FundingStatusUpdate("pending", provider_id=created.transfer_id)


def _build_status_update(funding: FundingRecord, transfer: Transfer) -> FundingStatusUpdate:
    return_code = _get_return_code(transfer)
    is_disputed = funding.direction == "deposit" and (
        bool(transfer.disputes) or return_code in UNAUTHORIZED_RETURN_CODES
    )
    common: dict[str, Any] = {"provider_id": transfer.transfer_id, "is_disputed": is_disputed}
    amount_minor = transfer.amount.value
    if transfer.status in _UNPAID_STATUSES:
        reason = f"ach_return_{return_code}" if return_code else _get_failure_reason(transfer)
        if funding.route and (funding.is_open or funding.status == "settled"):
            refresh_bank_account(funding.route["source_id"])
        # The transfer was read after `funding`, so a failure reverses any settled amount.
        if transfer.status == "reversed" or funding.paid_minor:
            paid_minor = max(amount_minor, funding.paid_minor)
            return FundingStatusUpdate("returned", reason, paid_minor, paid_minor, **common)
        return FundingStatusUpdate("failed", reason, **common)
    if transfer.status != "completed":
        return FundingStatusUpdate("pending", **common)
    disputed_minor = _sum_debited_disputes(transfer)
    refunded_minor = transfer.refunded_amount.value if transfer.refunded_amount else 0
    net_minor = max(amount_minor - refunded_minor - disputed_minor, 0)
    # The net amount can rise and fall repeatedly, while a funding's totals only grow. These are
    # the smallest totals, not below the stored ones, whose difference is the net amount.
    paid_minor = max(amount_minor, funding.paid_minor, funding.returned_minor + net_minor)
    cause = "disputed" if disputed_minor else "refunded" if refunded_minor else None
    return FundingStatusUpdate("settled", cause, paid_minor, paid_minor - net_minor, **common)


def _sum_debited_disputes(transfer: Transfer) -> int:
    total_minor = 0
    for listed in transfer.disputes or ():
        with open_client() as moov:
            dispute = moov.disputes.get(
                account_id=get_settings(MoovSettings).moov_account_id, dispute_id=listed.dispute_id
            ).result
        total_minor += get_debited_minor(dispute)
    return total_minor


def get_debited_minor(dispute: Dispute) -> int:
    """Return what the wallet stands debited for `dispute` now. An open inquiry debits nothing."""
    is_debited = dispute.phase == "chargeback" or dispute.status in _CONCEDED_STATUSES
    return dispute.amount.value if is_debited and dispute.status != "won" else 0


def _get_return_code(transfer: Transfer) -> str | None:
    for details in (transfer.source.ach_details, transfer.destination.ach_details):
        if details and details.return_ and details.return_.code:
            return details.return_.code
    return None


def _get_failure_reason(transfer: Transfer) -> str:
    reason = transfer.failure_reason or transfer.status
    return str(getattr(reason, "value", reason)).replace("-", "_")


def _fetch_transfer(transfer_id: str) -> Transfer:
    with open_client() as moov:
        account_id = get_settings(MoovSettings).moov_account_id
        return moov.transfers.get(account_id=account_id, transfer_id=transfer_id).result


def _find_transfer(funding: FundingRecord) -> Transfer | None:
    return next(iter(_list_transfers(foreign_id=funding.id)), None)


def _list_transfers(**filters: Any) -> list[Transfer]:
    with open_client() as moov:
        account_id = get_settings(MoovSettings).moov_account_id
        return moov.transfers.list(account_id=account_id, **filters).result


def _get_method_kind(funding: FundingRecord) -> str:
    if funding.payment_method is None:
        raise ValueError(f"Funding {funding.id} is open on Moov but has no payment_method.")
    return funding.payment_method["kind"]


def _find_moov_method_id(funding: FundingRecord) -> str | None:
    method_type = METHOD_TYPES[_get_method_kind(funding)][funding.direction]
    route: Any = funding.route
    try:
        with open_client() as moov:
            methods = moov.payment_methods.list(**route).result
    except MoovRejectedError:
        return None
    return next(
        (str(method.payment_method_id) for method in _filter_by_type(methods, method_type)), None
    )


def _filter_by_type(methods: list[Any], method_type: str) -> Iterator[Any]:
    return (method for method in methods if method.payment_method_type == method_type)


@context_resource
def _get_operator_wallet() -> OperatorWallet:
    with open_client() as moov:
        methods = moov.payment_methods.list(account_id=get_settings(MoovSettings).moov_account_id)
    for method in _filter_by_type(methods.result, "moov-wallet"):
        if method.wallet.wallet_type == "default":
            return OperatorWallet(method.payment_method_id, method.wallet.wallet_id)
    raise ApiError(ErrorCode.PROVIDER_DOWN, "The account in PAYZER_MOOV_ACCOUNT_ID has no wallet.")


def get_wallet_balance() -> dict[str, int]:
    wallet_id = _get_operator_wallet().wallet_id
    with open_client() as moov:
        account_id = get_settings(MoovSettings).moov_account_id
        balance = moov.wallets.get(account_id=account_id, wallet_id=wallet_id).result
    return {balance.available_balance.currency.upper(): balance.available_balance.value}


def list_provider_transactions(since: datetime) -> Iterator[ProviderTransaction]:
    """A transfer with no foreign id is the operator's own, such as a top-up, and is left out."""
    for skip in count(0, PAGE_SIZE):
        page = _list_transfers(start_date_time=since, skip=skip, count=PAGE_SIZE)
        for transfer in page:
            if transfer.foreign_id:
                net_minor = transfer.amount.value if transfer.status == "completed" else 0
                is_exact = not (transfer.disputes or transfer.refunds)
                yield ProviderTransaction(
                    transfer.transfer_id, transfer.foreign_id, net_minor if is_exact else None
                )
        if len(page) < PAGE_SIZE:
            return
