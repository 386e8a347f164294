"""Mock transfers of the operator's wallet. The amount of each selects its SimulatedOutcome."""

from datetime import datetime
from decimal import Decimal

from flask import Blueprint, request
from flask.typing import ResponseReturnValue

from api_server.funding.rails.moov.settings import MoovSettings
from payzer.mock_providers.moov.accounts import build_wallet_method, list_source_methods, sources
from payzer.mock_providers.moov.common import (
    abort_with_error,
    format_current_time,
    generate_id,
    require_field,
    send_event,
)
from payzer.mock_providers.rails import outcomes
from payzer.mock_providers.rails.outcomes import SimulatedOutcome, get_simulated_outcome
from payzer.mock_providers.rails.scheduler import register_step, schedule_step
from payzer.mock_providers.rails.store import Document, DocumentStore, begin_transaction
from shared.context import get_settings

MAX_KEY_LENGTH = 36
# A banking day lasts outcomes.SETTLE_SECONDS here. A push to a card completes at once.
BANKING_DAYS = {"card-payment": 1, "ach-debit-collect": 2, "ach-credit-standard": 1}
DISPUTE_PHASES = {
    **dict.fromkeys(("response-needed", "under-review", "won", "lost", "accepted"), "chargeback"),
    "resolved": "pre-dispute",
    "closed": "inquiry",
}
_UNDEBITED_STATUSES = ("won", "closed")
_INBOUND_TYPES = ("ach-debit-collect", "card-payment")
_OUTBOUND_TYPES = ("ach-credit-standard", "push-to-card")
routes = Blueprint("transfers", __name__, url_prefix="/accounts/<account_id>")
transfers, keys = DocumentStore("moov transfer"), DocumentStore("moov key")
disputes, wallets = DocumentStore("moov dispute"), DocumentStore("moov wallet")


@routes.url_value_preprocessor
def _require_operator_account(_endpoint: str | None, values: dict[str, str] | None) -> None:
    if values and values.pop("account_id") != get_settings(MoovSettings).moov_account_id:
        abort_with_error(403, "not your account")


def _resolve_party(method_id: str) -> Document:
    source = sources.get(method_id.partition(".")[0])
    for method in list_source_methods(source) if source else [build_wallet_method()]:
        if method["paymentMethodID"] == method_id:
            owner = source["accountID"] if source else get_settings(MoovSettings).moov_account_id
            return {
                "paymentMethodID": method_id,
                "paymentMethodType": method["paymentMethodType"],
                "account": {"accountID": owner, "email": "", "displayName": "Sandbox"},
            }
    return abort_with_error(400, "payment method not found")


@routes.post("/transfers")
def create_transfer() -> ResponseReturnValue:
    key = request.headers.get("X-Idempotency-Key", "")
    if not 0 < len(key) <= MAX_KEY_LENGTH:
        abort_with_error(400, "X-Idempotency-Key is required")
    amount = {
        "currency": require_field("amount.currency"),
        "value": require_field("amount.value", int),
    }
    if original := keys.get(key):
        return transfers[original["transferID"]], 409
    parties = {
        side: _resolve_party(require_field(f"{side}.paymentMethodID"))
        for side in ("source", "destination")
    }
    types = tuple(party["paymentMethodType"] for party in parties.values())
    allowed_types = [(method_type, "moov-wallet") for method_type in _INBOUND_TYPES] + [
        ("moov-wallet", method_type) for method_type in _OUTBOUND_TYPES
    ]
    if types not in allowed_types or amount["currency"] != "USD" or amount["value"] <= 0:
        abort_with_error(400, "this transfer is not possible")
    source = parties["source"]
    if types[0] == "card-payment":
        source["cardDetails"] = {"status": "confirmed"}
    elif types[0] == "ach-debit-collect":
        sec_code = require_field("source", dict).get("achDetails", {}).get("secCode")
        source["achDetails"] = {"status": "initiated", "secCode": sec_code}
    transfer_id, outcome = generate_id(), get_simulated_outcome(amount["value"])
    created = {"transferID": transfer_id, "createdOn": format_current_time()}
    foreign_id = request.get_json().get("foreignID")
    transfer = {
        **created,
        **parties,
        "status": "pending",
        "amount": amount,
        "foreignID": foreign_id,
    }
    with begin_transaction():
        keys.put(key, created)
        transfers.put(transfer_id, transfer, foreign_id)
        if outcome is not SimulatedOutcome.WAIT:
            status = "failed" if outcome is SimulatedOutcome.FAIL else "completed"
            day_count = sum(BANKING_DAYS.get(method_type, 0) for method_type in types)
            delay_seconds = (
                outcomes.get_settlement_seconds(outcome) + (day_count - 1) * outcomes.SETTLE_SECONDS
            )
            schedule_step(delay_seconds, set_status, transfer_id, status)
        if outcome is SimulatedOutcome.RETURN_LATE:
            schedule_step(outcomes.RETURN_SECONDS, set_status, transfer_id, "reversed")
    if outcome is SimulatedOutcome.TIME_OUT:
        outcomes.simulate_timeout()
    return created


@register_step("sandbox.moov.transfers.set_status")
def set_status(transfer_id: str, status: str, return_code: str | None = None) -> None:
    transfer = transfers[transfer_id]
    sign = (status == "completed") - (transfer["status"] == "completed")
    is_inbound = transfer["source"]["paymentMethodType"] in _INBOUND_TYPES
    _add_to_wallet(sign * transfer["amount"]["value"] * (1 if is_inbound else -1))
    transfer["status"] = status
    user_party = transfer["source" if is_inbound else "destination"]
    for details in (user_party.get("cardDetails"), user_party.get("achDetails")):
        if details and status == "completed":
            details["status"] = "completed"
    if status == "failed":
        transfer["failureReason"] = f"{'source' if is_inbound else 'destination'}-payment-error"
    elif status == "reversed" and user_party["paymentMethodType"].startswith("ach"):
        user_party["achDetails"] = {
            "status": "returned",
            "return": {"code": return_code or ("R01" if is_inbound else "R23")},
        }
    transfers.put(transfer_id, transfer)

    outcome = get_simulated_outcome(transfer["amount"]["value"])
    event = {"transferID": transfer_id, "status": status, "foreignID": transfer["foreignID"]}
    # A transfer that times out sends no webhook, so that only polling detects it.
    delivery_count = {
        SimulatedOutcome.DUPLICATE: 3,
        SimulatedOutcome.NO_WEBHOOK: 0,
        SimulatedOutcome.TIME_OUT: 0,
    }.get(outcome, 1)
    for delay in range(delivery_count):
        schedule_step(delay, send_event, "transfer.updated", event)
    if outcome is SimulatedOutcome.REORDER:
        schedule_step(1, send_event, "transfer.updated", event | {"status": "failed"})
        schedule_step(2, send_event, "transfer.updated", event | {"status": "pending"})


def set_dispute(transfer_id: str, amount_minor: int, status: str) -> None:
    transfer = transfers[transfer_id]
    summary = {
        "disputeID": transfer_id,
        "createdOn": format_current_time(),
        "amount": {"currency": "USD", "value": amount_minor},
    }
    previous = disputes.get(transfer_id)
    is_debited = previous and previous["status"] not in _UNDEBITED_STATUSES
    previous_debit = previous["amount"]["value"] if previous and is_debited else 0
    _add_to_wallet(previous_debit - (0 if status in _UNDEBITED_STATUSES else amount_minor))
    dispute = summary | {
        "merchantAccountID": get_settings(MoovSettings).moov_account_id,
        "networkReasonCode": "10.4",
        "transfer": {"transferID": transfer_id},
        "respondBy": format_current_time(),
        "phase": DISPUTE_PHASES[status],
        "status": status,
    }
    disputes.put(transfer_id, dispute)
    transfers.put(transfer_id, transfer | {"disputes": [summary]})
    if get_simulated_outcome(transfer["amount"]["value"]) is not SimulatedOutcome.NO_WEBHOOK:
        schedule_step(
            0, send_event, "dispute.updated", {"transferID": transfer_id, "disputeID": transfer_id}
        )


def _get_wallet_minor() -> int:
    return int((wallets.get("default") or {"value": 0})["value"])


def _add_to_wallet(amount_minor: int) -> None:
    """The balance may go negative, because test funds can be withdrawn without a deposit."""
    wallets.put("default", {"value": _get_wallet_minor() + amount_minor})


def _get_page_bounds() -> tuple[int, int]:
    return request.args.get("skip", 0, int), request.args.get("count", 200, int)


@routes.get("/transfers")
def list_transfers() -> list[Document]:
    if foreign_id := request.args.get("foreignID"):
        return transfers.list_by_owner(foreign_id)
    if status := request.args.get("status"):
        # SQLite reads a negative LIMIT as no limit.
        matching = [
            transfer for transfer in transfers.list_newest(0, -1) if transfer["status"] == status
        ]
        skip, count = _get_page_bounds()
        return matching[skip : skip + count]
    page = transfers.list_newest(*_get_page_bounds())
    since = datetime.fromisoformat(request.args.get("startDateTime", "2000-01-01T00:00:00Z"))
    return [transfer for transfer in page if datetime.fromisoformat(transfer["createdOn"]) >= since]


@routes.get("/transfers/<transfer_id>")
def get_transfer(transfer_id: str) -> Document:
    return transfers.get(transfer_id) or abort_with_error(404, "transfer not found")


@routes.get("/disputes")
def list_disputes() -> list[Document]:
    return disputes.list_newest(*_get_page_bounds())


@routes.get("/disputes/<dispute_id>")
def get_dispute(dispute_id: str) -> Document:
    return disputes.get(dispute_id) or abort_with_error(404, "dispute not found")


@routes.get("/wallets/<wallet_id>")
def get_wallet(wallet_id: str) -> Document:
    wallet: Document = build_wallet_method()["wallet"]
    if wallet_id != wallet["walletID"]:
        abort_with_error(404, "wallet not found")
    value = _get_wallet_minor()
    balance = {"currency": "USD", "value": value, "valueDecimal": str(Decimal(value).scaleb(-2))}
    about = {
        "name": "Default",
        "description": "",
        "status": "active",
        "createdOn": format_current_time(),
    }
    return wallet | about | {"availableBalance": balance}
