"""Accounts, and the bank accounts and cards under them."""

import hashlib
import re
import secrets
import time
from typing import Any

from flask import Blueprint, request
from flask.typing import ResponseReturnValue
from stdnum import luhn
from stdnum.us import rtn

from api_server.funding.rails.moov.settings import MoovSettings
from payzer.mock_providers.moov.common import (
    abort_with_error,
    format_current_time,
    generate_id,
    get_account_options,
    require_field,
)
from payzer.mock_providers.rails.store import Document, DocumentStore
from shared.context import get_settings

# As in Moov's own test mode.
MICRO_DEPOSITS = [0, 0]
MAX_VERIFICATION_ATTEMPTS = 3
MAX_VERIFICATION_ROUNDS = 3
NAME_PATTERN = r"""[À-ÖØ-öø-ÿ"'(),\-.0-9A-Za-z~ &!]{1,64}"""
TOKEN_TTL_SECONDS = 3600
routes = Blueprint("accounts", __name__)
accounts, sources, tokens = (
    DocumentStore("moov account"),
    DocumentStore("moov source"),
    DocumentStore("moov token"),
)


def _find_account(account_id: str) -> Document:
    return accounts.get(account_id) or abort_with_error(404, "account not found")


def _find_source(account_id: str, source_id: str, kind: str) -> Document:
    source = sources.get(source_id)
    if not source or source["accountID"] != account_id or kind not in source:
        abort_with_error(404, f"{kind} not found")
    return source


def _link_source(account_id: str, kind: str, number: str, resource: Document) -> Document:
    _find_account(account_id)
    fingerprint = hashlib.sha256(number.encode()).hexdigest()
    for source in sources.list_by_owner(account_id):
        if source.get(kind, {}).get("fingerprint") == fingerprint:
            abort_with_error(409, f"this {kind} already exists")
    source_id = generate_id()
    resource |= {f"{kind}ID": source_id, "fingerprint": fingerprint}
    sources.put(source_id, {"id": source_id, "accountID": account_id, kind: resource}, account_id)
    return resource


@routes.post("/oauth2/token")
def create_token() -> Document:
    token, scope = secrets.token_urlsafe(), require_field("scope")
    tokens.put(token, {"scope": scope, "expires": time.time() + TOKEN_TTL_SECONDS})
    return {
        "token_type": "Bearer",
        "access_token": token,
        "refresh_token": secrets.token_urlsafe(),
        "expires_in": TOKEN_TTL_SECONDS,
        "scope": scope,
    }


@routes.get("/accounts")
def list_accounts() -> list[Document]:
    return accounts.list_by_owner(request.args.get("foreignID", ""))


@routes.post("/accounts")
def create_account() -> Document:
    names = {
        part: require_field(f"profile.individual.name.{part}") for part in ("firstName", "lastName")
    }
    for part, value in names.items():
        if not re.fullmatch(NAME_PATTERN, value):
            abort_with_error(422, {part: "must be at most 64 Latin characters"})
    individual = require_field("profile.individual", dict)
    if "phone" in individual or "email" not in individual:
        if require_field("profile.individual.phone.countryCode") != "1":
            abort_with_error(422, {"countryCode": "must be 1"})
        if not re.fullmatch("[0-9]{10}", require_field("profile.individual.phone.number")):
            abort_with_error(422, {"number": "must be 10 digits"})
    account = {
        "accountID": generate_id(),
        "mode": "sandbox",
        "accountType": require_field("accountType"),
        "displayName": " ".join(names.values()),
        "profile": {},
        "verification": {"status": "unverified"},
        "capabilities": [{"capability": "transfers", "status": "enabled"}],
        "foreignID": require_field("foreignID"),
        "createdOn": format_current_time(),
        "updatedOn": format_current_time(),
    }
    return accounts.put(account["accountID"], account, account["foreignID"])


@routes.delete("/accounts/<account_id>")
def disconnect_account(account_id: str) -> ResponseReturnValue:
    _find_account(account_id)
    accounts.remove(account_id)
    return "", 204


@routes.post("/accounts/<account_id>/bank-accounts")
def link_bank_account(account_id: str) -> Document:
    number, routing = require_field("account.accountNumber"), require_field("account.routingNumber")
    if not rtn.is_valid(routing) or not re.fullmatch(r"\d{4,17}", number):
        abort_with_error(422, {"account": "the account or routing number is not valid"})
    details = ("holderName", "holderType", "bankAccountType")
    resource = {
        **{name: require_field(f"account.{name}") for name in details},
        "status": "new",
        "bankName": "Sandbox Savings",
        "routingNumber": routing,
        "lastFourAccountNumber": number[-4:],
        "updatedOn": format_current_time(),
    }
    return _link_source(account_id, "bankAccount", routing + number, resource)


@routes.get("/accounts/<account_id>/bank-accounts")
def list_bank_accounts(account_id: str) -> list[Document]:
    return [
        source["bankAccount"]
        for source in sources.list_by_owner(account_id)
        if "bankAccount" in source
    ]


@routes.get("/accounts/<account_id>/cards")
def list_cards(account_id: str) -> list[Document]:
    return [source["card"] for source in sources.list_by_owner(account_id) if "card" in source]


@routes.route("/accounts/<account_id>/<any('bank-accounts', cards):collection>/<source_id>")
def get_source(account_id: str, collection: str, source_id: str) -> Any:
    kind = "card" if collection == "cards" else "bankAccount"
    return _find_source(account_id, source_id, kind)[kind]


@routes.delete("/accounts/<account_id>/<any('bank-accounts', cards):collection>/<source_id>")
def disable_source(account_id: str, collection: str, source_id: str) -> ResponseReturnValue:
    get_source(account_id, collection, source_id)
    sources.remove(source_id)
    return "", 204


@routes.route(
    "/accounts/<account_id>/bank-accounts/<source_id>/micro-deposits", methods=["POST", "PUT"]
)
def handle_micro_deposits(account_id: str, source_id: str) -> ResponseReturnValue:
    source = _find_source(account_id, source_id, "bankAccount")
    resource = source["bankAccount"]
    if resource["status"] not in (
        ("new", "verificationFailed") if request.method == "POST" else ("pending",)
    ):
        abort_with_error(409, f"the bank account is {resource['status']}")
    if request.method == "POST":
        resource["status"], source["tries"] = "pending", MAX_VERIFICATION_ATTEMPTS
        source["round_count"] = source.get("round_count", 0) + 1
    elif require_field("amounts", list) == MICRO_DEPOSITS:
        resource["status"] = "verified"
    else:
        source["tries"] -= 1
        if not source["tries"]:
            fail_verification(source)
    sources.put(source_id, source)
    if request.method == "POST":
        return "", 204
    return (
        {"status": "verified"}
        if resource["status"] == "verified"
        else abort_with_error(409, "wrong amounts")
    )


def fail_verification(source: Document) -> None:
    """End a round of micro-deposits. After MAX_VERIFICATION_ROUNDS the bank account is locked."""
    is_locked = source.get("round_count", 1) >= MAX_VERIFICATION_ROUNDS
    source["bankAccount"]["status"] = "errored" if is_locked else "verificationFailed"


@routes.post("/accounts/<account_id>/cards")
def link_raw_card(account_id: str) -> Document:
    if not get_account_options()["is_pci_attested"]:
        abort_with_error(403, "this endpoint requires a PCI attestation of compliance")
    return link_card(account_id)


@routes.post("/hosted/accounts/<account_id>/cards")
def link_card(account_id: str) -> Document:
    """A Visa number is a debit card, which can also be paid to. Any other is a credit card."""
    number = re.sub(r"[ -]", "", require_field("cardNumber"))
    if not (re.fullmatch(r"[0-9]{13,19}", number) and luhn.is_valid(number)):
        abort_with_error(422, {"cardNumber": "must be a valid card number"})
    require_field("cardCvv")
    is_visa = number.startswith("4")
    resource = {
        "brand": "Visa" if is_visa else "Mastercard",
        "cardType": "debit" if is_visa else "credit",
        "domesticPushToCard": "standard" if is_visa else "not-supported",
        "lastFourCardNumber": number[-4:],
        "bin": number[:6],
        "expiration": {part: require_field(f"expiration.{part}") for part in ("month", "year")},
        "billingAddress": {"postalCode": require_field("billingAddress.postalCode")},
        "cardVerification": {"cvv": "match", "addressLine1": "notChecked", "postalCode": "match"},
    }
    return _link_source(account_id, "card", number, resource)


def build_wallet_method() -> Document:
    account_id = get_settings(MoovSettings).moov_account_id
    wallet = {"walletID": account_id[::-1], "partnerAccountID": account_id, "walletType": "default"}
    return {"paymentMethodID": "wallet", "paymentMethodType": "moov-wallet", "wallet": wallet}


def list_source_methods(source: Document) -> list[Document]:
    if card := source.get("card"):
        types = ["card-payment"] + ["push-to-card"] * (card["cardType"] == "debit")
    else:
        status = source["bankAccount"]["status"]
        types = ["ach-credit-standard"] * (status != "errored")
        types += ["ach-debit-fund", "ach-debit-collect"] * (status == "verified")
    resource: Document = {kind: source[kind] for kind in ("card", "bankAccount") if kind in source}
    return [
        {
            "paymentMethodID": f"{source['id']}.{method_type}",
            "paymentMethodType": method_type,
            **resource,
        }
        for method_type in types
    ]


@routes.get("/accounts/<account_id>/payment-methods")
def list_payment_methods(account_id: str) -> list[Document]:
    if account_id == get_settings(MoovSettings).moov_account_id:
        return [build_wallet_method()]
    source_id = request.args.get("sourceID")
    matches = (
        source for source in sources.list_by_owner(account_id) if source_id in (None, source["id"])
    )
    return [method for source in matches for method in list_source_methods(source)]
