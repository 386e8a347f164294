"""Valuation of confirmed crypto payments.

An unconfirmed transaction is an option: its payer can fee-bump it if the price falls and
double-spend it if the price rises. So the invoice's rate applies only up to the invoice's amount,
to coins sent before it expires and confirmed within the confirmation window. All other coins are
valued at the store's rate when they are confirmed.
"""

import time
from collections.abc import Callable
from decimal import Decimal
from typing import Any

from sqlalchemy import column, select, table
from sqlalchemy.dialects.postgresql import insert

from api_server.funding.rails.crypto.settings import CryptoSettings
from api_server.infrastructure import database
from api_server.infrastructure.database.tables import ID
from shared.context import get_settings

# BTCPay rounds the amount due to this unit, so a smaller difference is only rounding.
MIN_COIN_UNIT = Decimal("1e-8")
crypto_payments = table(
    "crypto_payments", column("funding_id", ID), column("payment_id"), column("worth")
)


def value_payments(
    funding_id: str,
    invoice: dict[str, Any],
    networks: list[dict[str, Any]],
    fetch_rate: Callable[[str], Decimal | None],
) -> tuple[Decimal, bool]:
    """Return the value of all confirmed payments, and whether any was skipped for lack of a rate.
    Each payment is valued once and stored, so later rates change nothing."""
    query = select(crypto_payments).where(crypto_payments.c.funding_id == funding_id)
    valued_ids = {row.payment_id for row in database.fetch_all(query)}
    confirmed = [
        (payment, network)
        for network in networks
        for payment in network["payments"]
        if payment["status"] == "Settled"
    ]
    # Valued payments come first: one that confirms later cannot reuse their share of the amount.
    confirmed.sort(key=lambda pair: (pair[0]["id"] not in valued_ids, pair[0]["id"]))
    remaining_amount, is_incomplete = Decimal(invoice["amount"]), False
    for payment, network in confirmed:
        coins = max(Decimal(payment["value"]) - Decimal(payment["fee"]), Decimal(0))
        worth = Decimal(0)
        if _has_invoice_rate(invoice, payment):
            rate = Decimal(network["rate"])
            is_covered = (coins + MIN_COIN_UNIT) * rate > remaining_amount
            worth = remaining_amount if is_covered else coins * rate
            coins, remaining_amount = coins - worth / rate, remaining_amount - worth
        if payment["id"] in valued_ids:
            continue
        if coins >= MIN_COIN_UNIT:
            if (current_rate := fetch_rate(network["paymentMethodId"].partition("-")[0])) is None:
                is_incomplete = True
                continue
            worth += coins * current_rate
        row = {"funding_id": funding_id, "payment_id": payment["id"], "worth": worth}
        database.fetch_all(insert(crypto_payments).values(row).on_conflict_do_nothing())
    return sum((row.worth for row in database.fetch_all(query)), Decimal(0)), is_incomplete


def _has_invoice_rate(invoice: dict[str, Any], payment: dict[str, Any]) -> bool:
    # A replace-by-fee bump is a new payment with a later `receivedDate`. These two statuses show
    # that the payment which it replaces was sent in full before the invoice expired.
    is_paid_in_full = invoice["status"] in ("Processing", "Settled")
    if not is_paid_in_full and payment["receivedDate"] > invoice["expirationTime"]:
        return False
    window_seconds = get_settings(CryptoSettings).get_confirmation_window().total_seconds()
    deadline = invoice["expirationTime"] + window_seconds
    # BTCPay reports no confirmation time, but it settles an invoice only while monitoring it.
    is_settled_in_time = (
        invoice["status"] == "Settled" and invoice["monitoringExpiration"] <= deadline
    )
    return bool(is_settled_in_time or time.time() <= deadline)
