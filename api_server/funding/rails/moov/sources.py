"""Links and verifies users' bank accounts, and removes bank accounts and cards."""

from contextlib import suppress
from http import HTTPStatus
from typing import TYPE_CHECKING, Any

from sqlalchemy import select

from api_server.funding import methods
from api_server.funding.fingerprints import reject_disputed_method
from api_server.funding.rail_interface import LinkedPaymentMethod
from api_server.funding.rails.moov.accounts import ensure_account
from api_server.funding.rails.moov.client import MoovRejectedError, open_client
from api_server.funding.rails.moov.profiles import convert_name
from api_server.funding.records import MethodStatus, PaymentMethodRecord, PaymentMethodRequest
from api_server.funding.tables import payment_methods
from api_server.infrastructure import database
from shared.error_codes import ErrorCode
from shared.errors import ApiError
from shared.rate_limits import RateLimit

if TYPE_CHECKING:
    from moovio_sdk.models.components import BankAccount

CURRENCY = "USD"
# Moov's payment method for each of our kinds and directions.
METHOD_TYPES = {
    "us_bank": {"deposit": "ach-debit-collect", "withdrawal": "ach-credit-standard"},
    "card": {"deposit": "card-payment", "withdrawal": "push-to-card"},
}
_STATUSES: dict[str, MethodStatus] = {
    "new": "unverified",
    "pending": "unverified",
    "verified": "ready",
}
# Each pair allows three guesses at about 1,200 combinations, so the number of pairs is bounded.
MICRO_DEPOSIT_LIMIT = RateLimit("micro-deposits to this bank account", "3/month", fail_closed=True)


def link_bank_account(user_id: str, request: PaymentMethodRequest) -> LinkedPaymentMethod:
    """Link the account and send its micro-deposits. The account number is not stored."""
    account_id = ensure_account(user_id)
    linked = _link_or_find_account(account_id, request)
    status = _start_verification(user_id, account_id, linked)
    return LinkedPaymentMethod(
        identity=linked.bank_account_id,
        route={"account_id": account_id, "source_id": linked.bank_account_id},
        currency=CURRENCY,
        label=linked.bank_name[:40] or "Bank account",
        last_digits=linked.last_four_account_number,
        can_deposit=True,
        can_withdraw=True,
        status=status,
        provider_fingerprint=format_fingerprint("us_bank", linked.fingerprint),
    )


def resend_micro_deposits(user_id: str, method_id: str) -> PaymentMethodRecord:
    """Send a new pair if the last one expired or has no attempts left. Otherwise send nothing."""
    method = methods.find_method(user_id, method_id)
    if method.kind != "us_bank":
        raise ApiError(
            ErrorCode.PAYMENT_METHOD_UNFIT, "Only a US bank account is verified this way."
        )
    reject_disputed_method(method.provider_fingerprint)
    account_id = method.route["account_id"]
    with open_client() as moov:
        account = moov.bank_accounts.get(account_id=account_id, bank_account_id=method.identity)
    methods.set_status(method.identity, _start_verification(user_id, account_id, account.result))
    method = methods.find_method(user_id, method_id)
    if method.status == "unusable":
        raise ApiError(
            ErrorCode.PAYMENT_METHOD_NOT_READY, "This bank account cannot be verified again."
        )
    return method


def _start_verification(user_id: str, account_id: str, bank_account: BankAccount) -> MethodStatus:
    """Send micro-deposits if Moov allows them now. Returns the payment method's status."""
    if bank_account.status not in ("new", "verificationFailed"):
        return _get_method_status(bank_account)
    MICRO_DEPOSIT_LIMIT.consume(f"{user_id}/{bank_account.fingerprint}")
    with open_client() as moov:
        moov.bank_accounts.initiate_micro_deposits(
            account_id=account_id, bank_account_id=bank_account.bank_account_id
        )
    return "unverified"


def _link_or_find_account(account_id: str, request: PaymentMethodRequest) -> BankAccount:
    details: Any = {
        "holder_type": "individual",
        "bank_account_type": request.account_type or "checking",
        "holder_name": convert_name(request.holder_name or ""),
        "account_number": request.account_number,
        "routing_number": request.routing_number,
    }
    try:
        with open_client() as moov:
            return moov.bank_accounts.link(
                account_id=account_id, link_bank_account={"account": details}
            ).result
    except MoovRejectedError as error:
        if error.http_status != HTTPStatus.CONFLICT:
            raise
        # It is linked already, perhaps by a call whose response was lost.
        with open_client() as moov:
            linked = moov.bank_accounts.list(account_id=account_id).result
        expected = (request.routing_number, details["account_number"][-4:])
        for account in linked:
            if (account.routing_number, account.last_four_account_number) == expected:
                return account
        raise


def verify_micro_deposits(
    user_id: str, method_id: str, amounts_minor: list[int]
) -> PaymentMethodRecord:
    method = methods.find_method(user_id, method_id)
    if method.status == "unverified":
        try:
            with open_client() as moov:
                moov.bank_accounts.complete_micro_deposits(
                    account_id=method.route["account_id"],
                    bank_account_id=method.identity,
                    amounts=amounts_minor,
                )
            methods.set_status(method.identity, "ready")
        except MoovRejectedError:
            # Wrong amounts, no attempts left, or success on a call whose response was lost.
            refresh_bank_account(method.identity)
        method = methods.find_method(user_id, method_id)
    if method.status != "ready":
        raise ApiError(
            ErrorCode.VERIFICATION_FAILED
            if method.status == "unverified"
            else ErrorCode.PAYMENT_METHOD_NOT_READY
        )
    return method


def refresh_bank_account(source_id: str) -> None:
    """Update the stored status. An ACH return or a failed verification makes it `unusable`."""
    query = select(payment_methods.c.route).where(
        payment_methods.c.identity == source_id, payment_methods.c.kind == "us_bank"
    )
    if method := database.fetch_one(query):
        with suppress(MoovRejectedError):
            with open_client() as moov:
                response = moov.bank_accounts.get(
                    account_id=method.route["account_id"], bank_account_id=source_id
                )
            methods.set_status(source_id, _get_method_status(response.result))


def _get_method_status(account: BankAccount) -> MethodStatus:
    return next(
        (status for moov_status, status in _STATUSES.items() if account.status == moov_status),
        "unusable",
    )


def format_fingerprint(kind: str, moov_fingerprint: str) -> str:
    """Moov gives a card or bank account the same fingerprint under every user's account."""
    return f"moov:{'card' if kind == 'card' else 'bank'}:{moov_fingerprint}"


def unlink_method(method: PaymentMethodRecord) -> None:
    account_id = method.route["account_id"]
    # A rejection means that it is already disabled.
    with suppress(MoovRejectedError), open_client() as moov:
        if method.kind == "card":
            moov.cards.disable(account_id=account_id, card_id=method.identity)
        else:
            moov.bank_accounts.disable(account_id=account_id, bank_account_id=method.identity)
