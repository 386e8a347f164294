from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from functools import partial
from itertools import count
from typing import Any

from api_server.funding.rail_interface import (
    DepositInstructions,
    FundingStatusUpdate,
    ProviderTransaction,
    Rail,
)
from api_server.funding.rails.crypto.client import call_btcpay
from api_server.funding.rails.crypto.settings import SPEED_POLICIES, CryptoSettings
from api_server.funding.rails.crypto.valuation import value_payments
from api_server.funding.records import FundingRecord
from api_server.infrastructure.currencies import convert_to_major_units, get_exponents
from shared.context import get_settings
from shared.errors import ApiError

MONITORING_PERIOD = timedelta(days=14)
PAGE_SIZE = 200


class CryptoRail(Rail):
    name = "crypto"
    directions = ("deposit",)
    return_window = MONITORING_PERIOD

    def is_configured(self) -> bool:
        return bool(get_settings(CryptoSettings).btcpay_url)

    def supports_currency(self, currency: str) -> bool:
        currencies = get_settings(CryptoSettings).btcpay_currencies
        return not currencies or currency in map(str.upper, currencies)

    def create_deposit_instructions(
        self, deposit_id: str, amount_minor: int, currency: str
    ) -> DepositInstructions:
        """If the response is lost, the invoice is never shown to the user and expires."""
        settings = get_settings(CryptoSettings)
        payload = {
            "amount": f"{convert_to_major_units(amount_minor, currency):f}",
            "currency": currency,
            "metadata": {"orderId": deposit_id},
            "checkout": {
                "speedPolicy": SPEED_POLICIES[settings.btcpay_confirmations],
                "paymentTolerance": 0,
                "monitoringMinutes": settings.get_confirmation_window() // timedelta(minutes=1),
                "lazyPaymentMethods": False,
            },
        }
        invoice = call_btcpay("POST", "/invoices", payload)
        networks = call_btcpay("GET", f"/invoices/{invoice['id']}/payment-methods")
        return DepositInstructions(
            invoice["id"],
            {"checkout_url": invoice["checkoutLink"], "addresses": _list_addresses(networks)},
            datetime.fromtimestamp(invoice["expirationTime"], UTC),
        )

    def fetch_status(self, funding: FundingRecord) -> FundingStatusUpdate:
        invoice = call_btcpay("GET", f"/invoices/{funding.provider_id}")
        status, additional_status = invoice["status"], invoice["additionalStatus"]
        if additional_status == "Marked":
            # A status that an administrator set manually is no proof of payment.
            return FundingStatusUpdate(
                "pending", anomaly=f"marked {status.lower()} by hand in BTCPay"
            )
        if (status, additional_status) == ("Expired", "None"):
            return FundingStatusUpdate("failed", "expired")
        if (status, additional_status) == ("New", "None") and not funding.started_at:
            return FundingStatusUpdate("pending")

        networks = call_btcpay("GET", f"/invoices/{funding.provider_id}/payment-methods")
        instructions = _build_payment_progress(funding, networks, is_payable=status == "New")
        if status == "New":
            return FundingStatusUpdate("pending", is_started=True, instructions=instructions)
        total_value, is_incomplete = value_payments(
            funding.id, invoice, networks, partial(_fetch_current_rate, currency=funding.currency)
        )
        paid_minor = int(total_value.scaleb(get_exponents()[funding.currency]))
        states = {payment["status"] for network in networks for payment in network["payments"]}
        # BTCPay keeps tracking an unconfirmed payment after its invoice has become Invalid.
        is_confirming = (
            "Processing" in states and datetime.now(UTC) < funding.created_at + MONITORING_PERIOD
        )
        anomaly = None
        if is_incomplete:
            anomaly = "coins came late or beyond the price, and BTCPay has no rate for them"
        elif status == "Invalid" and not paid_minor and not is_confirming:
            anomaly = "its payment was not confirmed in time"
        if paid_minor and status != "Processing":
            is_late = additional_status == "PaidLate" or status == "Invalid"
            reason = _get_settlement_reason(paid_minor, funding.amount_minor, is_late)
            return FundingStatusUpdate(
                "settled", reason, paid_minor, is_started=True, anomaly=anomaly
            )
        if is_incomplete or is_confirming or status in ("Processing", "Settled"):
            return FundingStatusUpdate(
                "pending", is_started=True, anomaly=anomaly, instructions=instructions
            )
        return FundingStatusUpdate(
            "failed", "expired" if status == "Expired" else "unconfirmed", anomaly=anomaly
        )

    def list_provider_transactions(self, since: datetime) -> Iterator[ProviderTransaction]:
        for page in list_invoice_pages(startDate=int(since.timestamp())):
            for invoice in page:
                order_id = str((invoice["metadata"] or {}).get("orderId", ""))
                yield ProviderTransaction(invoice["id"], order_id, _get_paid_minor(invoice))


def list_invoice_pages(**query: Any) -> Iterator[list[dict[str, Any]]]:
    for skip in count(0, PAGE_SIZE):
        page = call_btcpay("GET", "/invoices", skip=skip, take=PAGE_SIZE, **query)
        yield page
        if len(page) < PAGE_SIZE:
            return


def _list_addresses(networks: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return [
        {
            "network": network["paymentMethodId"],
            "address": network["destination"],
            "amount": str(network["due"]),
            "link": network["paymentLink"],
        }
        for network in networks
        if network["destination"]
    ]


def _build_payment_progress(
    funding: FundingRecord, networks: list[dict[str, Any]], *, is_payable: bool
) -> dict[str, Any]:
    """Return the `Instructions` fields that a payment changes. They never determine a credit."""
    received_value = sum(
        (
            (Decimal(payment["value"]) - Decimal(payment["fee"])) * Decimal(network["rate"])
            for network in networks
            for payment in network["payments"]
            if payment["status"] != "Invalid"
        ),
        Decimal(0),
    )
    received_minor = max(int(received_value.scaleb(get_exponents()[funding.currency])), 0)
    return {
        "addresses": _list_addresses(networks),
        "received_minor": received_minor,
        "due_minor": max(funding.amount_minor - received_minor, 1) if is_payable else 0,
    }


def _get_paid_minor(invoice: dict[str, Any]) -> int | None:
    """Return None if the invoice was paid late, under or over, and so needs a valuation."""
    if invoice["additionalStatus"] != "None" or invoice["currency"] not in get_exponents():
        return None
    price_minor = int(Decimal(invoice["amount"]).scaleb(get_exponents()[invoice["currency"]]))
    return price_minor if invoice["status"] == "Settled" else 0


def _get_settlement_reason(paid_minor: int, price_minor: int, is_late: bool) -> str | None:
    if is_late:
        return "paid_late"
    if paid_minor == price_minor:
        return None
    return "paid_short" if paid_minor < price_minor else "paid_over"


def _fetch_current_rate(coin: str, currency: str) -> Decimal | None:
    try:
        (quote,) = call_btcpay("GET", "/rates", currencyPair=f"{coin}_{currency}")
    except ApiError:
        return None
    return Decimal(quote["rate"]) if quote.get("rate") else None


rail = CryptoRail()
