"""Mock invoices. The amount of each selects its SimulatedOutcome."""

import hmac
import secrets
import time
from contextlib import suppress
from decimal import ROUND_UP, Decimal

import gevent
import orjson
from sqlalchemy import select

from api_server.funding.rails.crypto.settings import CryptoSettings
from api_server.funding.tables import fundings
from api_server.infrastructure import database
from payzer.mock_providers.rails import outcomes
from payzer.mock_providers.rails.outcomes import SimulatedOutcome
from payzer.mock_providers.rails.scheduler import register_step, schedule_step, send_webhook
from payzer.mock_providers.rails.store import Document, DocumentStore, begin_transaction
from payzer.mock_providers.rates.samples import PER_EURO
from shared.context import get_settings
from shared.errors import ApiError

EUROS_PER_COIN = Decimal(80_000)
SATOSHI = Decimal("1e-8")
LIFETIME_SECONDS = 15 * 60
DEFAULT_MONITORING_MINUTES = 1440
invoices, markets = DocumentStore("btcpay invoice"), DocumentStore("btcpay market")


def get_rate(currency: str) -> Decimal | None:
    """Return the mock price, scaled by the factor of `POST /btcpay/market`. None if that is 0."""
    per_euro = Decimal(1 if currency == "EUR" else PER_EURO.get(currency, 0))
    factor = Decimal((markets.get("BTC") or {"factor": 1})["factor"])
    return round(per_euro * EUROS_PER_COIN * factor, 3) or None


def create_invoice(payload: Document, rate: Decimal, outcome: SimulatedOutcome) -> Document:
    invoice_id, settings = secrets.token_hex(11), get_settings(CryptoSettings)
    created_at = int(time.time())
    monitoring_minutes = payload.get("checkout", {}).get(
        "monitoringMinutes", DEFAULT_MONITORING_MINUTES
    )
    invoice = {
        "id": invoice_id,
        "storeId": settings.btcpay_store_id,
        "amount": payload["amount"],
        "currency": payload["currency"],
        "metadata": payload.get("metadata", {}),
        "checkout": payload.get("checkout", {}),
        "checkoutLink": f"{settings.btcpay_url}/i/{invoice_id}",
        "createdTime": created_at,
        "expirationTime": created_at + LIFETIME_SECONDS,
        "monitoringExpiration": created_at + LIFETIME_SECONDS + monitoring_minutes * 60,
        "status": "New",
        "additionalStatus": "None",
        "sandbox": {"rate": str(rate), "payments": [], "fate": outcome},
    }
    invoices.put(invoice_id, invoice, invoice["metadata"].get("orderId"))
    schedule_step(0.2, poll_for_deposit, invoice_id, 0.2)
    schedule_step(LIFETIME_SECONDS, apply_action, invoice_id, "expire")
    return invoice


@register_step("sandbox.btcpay.invoices.look_for_deposit")
def poll_for_deposit(invoice_id: str, delay_seconds: float) -> None:
    """Start the simulated payment only once a committed deposit references the invoice."""

    def check_deposit() -> None:
        conditions = (fundings.c.rail == "crypto", fundings.c.provider_id == invoice_id)
        with suppress(ApiError):
            if database.fetch_all(select(fundings.c.id).where(*conditions)):
                with begin_transaction():
                    _schedule_payment(invoices[invoice_id])

    if "is_shown" not in invoices[invoice_id]["sandbox"] and delay_seconds < LIFETIME_SECONDS:
        schedule_step(delay_seconds, poll_for_deposit, invoice_id, delay_seconds * 2)
        gevent.spawn(check_deposit)


def _schedule_payment(invoice: Document) -> None:
    invoice_id, outcome = invoice["id"], SimulatedOutcome(invoice["sandbox"]["fate"])
    if "is_shown" in invoice["sandbox"]:
        return
    invoice["sandbox"]["is_shown"] = True
    invoices.put(invoice_id, invoice)
    actions = {
        SimulatedOutcome.FAIL: ["expire"],
        SimulatedOutcome.PAY_SHORT: ["pay 0.5", "expire", "confirm"],
        SimulatedOutcome.PAY_OVER: ["pay 1.5", "confirm"],
        SimulatedOutcome.PAY_LATE: ["expire", "wait", "wait", "pay 1", "confirm"],
        SimulatedOutcome.NEED_REVIEW: ["mark"],
        SimulatedOutcome.WAIT: [],
    }.get(outcome, ["pay 1", "confirm"])
    for index, action in enumerate(actions):
        schedule_step(
            outcomes.get_settlement_seconds(outcome) + index * outcomes.SETTLE_SECONDS,
            apply_action,
            invoice_id,
            action,
        )


def compute_coin_price(invoice: Document) -> Decimal:
    coins = Decimal(invoice["amount"]) / Decimal(invoice["sandbox"]["rate"])
    return coins.quantize(SATOSHI, ROUND_UP)


def sum_payments(invoice: Document, *statuses: str) -> Decimal:
    payments = invoice["sandbox"]["payments"]
    return sum(
        (Decimal(payment["value"]) for payment in payments if payment["status"] in statuses),
        Decimal(0),
    )


@register_step("sandbox.btcpay.invoices.act")
def apply_action(invoice_id: str, action: str) -> None:
    """Apply one action to an invoice.

    `pay SHARE` of the price; `confirm`, `drop` (double-spend) or `bump` (replace by fee) the
    unconfirmed payments, or `confirm last` for the newest only; `age MINUTES` to move its
    timestamps into the past; `monitor MINUTES` to set its monitoring period; `expire`; or `mark`.
    """
    invoice = invoices[invoice_id]
    payments, status = invoice["sandbox"]["payments"], invoice["status"]
    unconfirmed = [payment for payment in payments if payment["status"] == "Processing"]
    match action.split():
        case ["pay", share]:
            coins = (compute_coin_price(invoice) * Decimal(share)).quantize(SATOSHI)
            _add_payment(invoice, f"{coins:f}")
            event = "InvoiceReceivedPayment"
        case ["confirm", *only_last]:
            for payment in unconfirmed[-1:] if only_last else unconfirmed:
                payment["status"] = "Settled"
            event = "InvoicePaymentSettled"
        case ["drop" | "bump"]:
            for payment in unconfirmed:
                payment["status"] = "Invalid"
                if action == "bump":
                    _add_payment(invoice, payment["value"])
            event = "InvoiceReceivedPayment"
        case ["age", minutes]:
            _shift_timestamps(invoice, int(minutes) * 60)
            event = "InvoiceExpired"
        case ["monitor", minutes]:
            invoice["monitoringExpiration"] = invoice["expirationTime"] + int(minutes) * 60
            event = "InvoiceCreated"
        case ["expire"] if status == "New":
            _shift_timestamps(invoice, invoice["expirationTime"] - int(time.time()) + 1)
            event = "InvoiceExpired"
        case ["mark"]:
            invoice |= {"status": "Settled", "additionalStatus": "Marked"}
            event = "InvoiceSettled"
        case _:
            return
    _update_status(invoice)
    invoices.put(invoice_id, invoice)
    outcome = invoice["sandbox"]["fate"]
    for delay in range(
        {SimulatedOutcome.DUPLICATE: 3, SimulatedOutcome.NO_WEBHOOK: 0}.get(outcome, 1)
    ):
        schedule_step(delay, send_event, invoice_id, event)
    if outcome == SimulatedOutcome.REORDER:
        schedule_step(1, send_event, invoice_id, "InvoiceExpired")


def _add_payment(invoice: Document, coins: str) -> None:
    payment = {"id": f"{secrets.token_hex(32)}-0", "receivedDate": int(time.time()), "fee": "0"}
    invoice["sandbox"]["payments"].append(payment | {"value": coins, "status": "Processing"})


def _shift_timestamps(invoice: Document, seconds: int) -> None:
    for name in ("createdTime", "expirationTime", "monitoringExpiration"):
        invoice[name] -= seconds
    for payment in invoice["sandbox"]["payments"]:
        payment["receivedDate"] -= seconds


def _update_status(invoice: Document) -> None:
    """Follow the transitions of BTCPay's InvoiceWatcher. Settled and Invalid are final."""
    price, received = compute_coin_price(invoice), sum_payments(invoice, "Processing", "Settled")
    status = invoice["status"]
    if status in ("Settled", "Invalid"):
        return
    if status == "Processing" and received < price:
        status = "New"
    if status == "New" and invoice["expirationTime"] <= time.time():
        status = "Expired"
    if received < price:
        additional_status = "PaidPartial" if received else "None"
    elif status == "Expired":
        additional_status = "PaidLate"
    else:
        additional_status = "PaidOver" if received > price else "None"
        if sum_payments(invoice, "Settled") >= price:
            status = "Settled"
        else:
            status = "Invalid" if invoice["monitoringExpiration"] < time.time() else "Processing"
    invoice |= {"status": status, "additionalStatus": additional_status}


@register_step("sandbox.btcpay.invoices.announce")
def send_event(invoice_id: str, event: str) -> None:
    settings = get_settings(CryptoSettings)
    body = orjson.dumps(
        {
            "deliveryId": secrets.token_hex(11),
            "type": event,
            "timestamp": int(time.time()),
            "storeId": settings.btcpay_store_id,
            "invoiceId": invoice_id,
        }
    )
    signature = hmac.new(settings.btcpay_webhook_secret.encode(), body, "sha256").hexdigest()
    send_webhook("/v1/webhooks/btcpay", body, {"BTCPay-Sig": f"sha256={signature}"})
