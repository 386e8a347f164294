import hmac
from contextlib import contextmanager

import pytest

from api_server.funding import review
from api_server.funding.rails.crypto import client
from payzer.mock_providers.rails.outcomes import SimulatedOutcome
from shared.errors import ApiError
from shared.providers import FAILURES_TO_OPEN, Breaker
from tests.support.backoffice import approve_pending
from tests.support.funding import (
    create_deposit,
    find_breaks_about,
    request_deposit,
    run_funding_check,
    simulate_outage,
)
from tests.support.harness import get_outcome, wait_until
from tests.support.polling import end_polling

PRICE = 100_000 + SimulatedOutcome.WAIT
DAY_13_MINUTES = 13 * 24 * 60


@pytest.fixture
def invoice(ben):
    return create_deposit(ben, PRICE, "crypto")


def apply_actions(harness, funding, *actions):
    harness.sandbox.request_json("POST", f"/btcpay/control/{funding.id}", {"actions": actions})


@contextmanager
def scale_market_price(harness, factor):
    harness.sandbox.request_json("POST", "/btcpay/market", {"factor": factor})
    try:
        yield
    finally:
        harness.sandbox.request_json("POST", "/btcpay/market", {"factor": 1})


def get_anomaly(funding):
    flagged = review.list_flagged_invoices(limit=10_000)
    return next((invoice.oddity for invoice in flagged if invoice.id == funding.id), None)


@pytest.mark.parametrize(
    ("country", "amount_minor"), [("JP", 8000), ("KW", 18_600), ("IN", 123_456)]
)
def test_invoice_is_credited_in_card_currency(harness, country, amount_minor):
    deposit = create_deposit(harness.create_user(country=country), amount_minor, "crypto")
    assert deposit.instructions["addresses"][0]["link"].startswith("bitcoin:")
    deposit.wait_for_status("settled", reason=None)
    assert deposit.person.get_balance() == amount_minor


def test_double_spent_payment_is_not_credited(harness, ben, invoice):
    apply_actions(harness, invoice, "pay 1")
    invoice.wait_for_status("pending", can_cancel=False)
    apply_actions(harness, invoice, "drop", "expire")
    invoice.wait_for_status("failed", reason="expired")
    assert ben.get_balance() == 0


def test_payment_dropped_after_confirmation_window_goes_to_review(harness, ben, invoice):
    apply_actions(harness, invoice, "pay 1", f"age {DAY_13_MINUTES}", "drop")
    invoice.wait_for_status("failed", reason="unconfirmed")
    assert (ben.get_balance(), get_anomaly(invoice)) == (0, "its payment was not confirmed in time")


def test_payment_unconfirmed_after_confirmation_window_stays_pending(harness, invoice):
    apply_actions(harness, invoice, "pay 1", f"age {DAY_13_MINUTES}")
    invoice.wait_for_status("pending", can_cancel=False)
    assert get_anomaly(invoice) is None


@pytest.mark.parametrize("fee_bump", [["bump"], []], ids=["replace_by_fee", "child_pays"])
@pytest.mark.parametrize("monitoring", [[], ["monitor 20160"]], ids=["default", "14_days"])
def test_payment_fee_bumped_on_day_13_gets_current_rate(
    harness, ben, invoice, monitoring, fee_bump
):
    apply_actions(harness, invoice, *monitoring, "pay 1", f"age {DAY_13_MINUTES}")
    with scale_market_price(harness, 0.7):
        apply_actions(harness, invoice, *fee_bump, "confirm")
        invoice.wait_for_status("settled")
    assert ben.get_balance() == pytest.approx(PRICE * 0.7, abs=1)


def test_payment_fee_bumped_within_confirmation_window_keeps_invoice_rate(harness, ben, invoice):
    with scale_market_price(harness, 0.99):
        apply_actions(harness, invoice, "pay 1", "age 30", "bump", "confirm")
        invoice.wait_for_status("settled", reason=None)
    assert ben.get_balance() == PRICE


def test_timely_confirmation_first_read_days_later_keeps_invoice_rate(harness, ben, invoice):
    with scale_market_price(harness, 0.7):
        apply_actions(harness, invoice, "pay 1", "confirm", f"age {DAY_13_MINUTES}")
        invoice.wait_for_status("settled", reason=None)
    assert ben.get_balance() == PRICE


def test_second_payment_confirmed_on_day_13_cannot_reuse_invoice_rate(harness, ben, invoice):
    apply_actions(harness, invoice, "pay 1", "pay 1", "confirm last")
    invoice.wait_for_status("settled", settled_minor=PRICE)
    with scale_market_price(harness, 0.7):
        apply_actions(harness, invoice, f"age {DAY_13_MINUTES}", "confirm")
        invoice.wait_for_status("settled", reason="paid_over")
    assert ben.get_balance() == pytest.approx(PRICE * 1.7, abs=1)


def test_payment_without_webhook_after_polling_ended_is_credited(harness, ben):
    price_minor = 1000 + SimulatedOutcome.NO_WEBHOOK
    funding = create_deposit(ben, price_minor, "crypto")
    funding.wait_for_status("settled")
    end_polling(harness, funding)
    apply_actions(harness, funding, "age 100000", "pay 1", "confirm")
    harness.run_job("find_unvalued_crypto_payments")
    funding.wait_for_status("settled", reason="paid_over")
    assert ben.get_balance() == pytest.approx(2 * price_minor, abs=1)


@pytest.mark.parametrize(
    ("actions", "reason", "share"),
    [
        (["pay 0.5", "expire", "confirm"], "paid_short", 0.5),
        (["pay 2", "confirm"], "paid_over", 1.5),
        (["expire", "pay 1", "confirm"], "paid_late", 0.5),
        (["pay 1", "confirm"], None, 1),
    ],
)
def test_only_late_or_excess_coins_get_current_rate(harness, ben, invoice, actions, reason, share):
    with scale_market_price(harness, 0.5):
        apply_actions(harness, invoice, *actions)
        settled_minor = invoice.wait_for_status("settled", reason=reason)["settled_minor"]
    run_funding_check(harness, invoice)
    assert ben.get_balance() == settled_minor == pytest.approx(PRICE * share, abs=1)
    assert find_breaks_about(invoice.id) == []


def test_late_payment_without_rate_is_flagged_until_rate_returns(harness, ben, invoice):
    with scale_market_price(harness, 0):
        apply_actions(harness, invoice, "expire", "pay 1", "confirm")
        assert "no rate" in wait_until(lambda: get_anomaly(invoice))
        assert ben.get_balance() == 0
    run_funding_check(harness, invoice)
    assert (ben.get_balance(), get_anomaly(invoice)) == (PRICE, None)


def test_manually_marked_invoice_credits_only_approved_amount(harness, ben, invoice):
    apply_actions(harness, invoice, "mark")
    assert wait_until(lambda: get_anomaly(invoice)) == "marked settled by hand in BTCPay"
    assert ben.get_balance() == 0
    proposed = harness.run_cli("review", "resolve-invoice", invoice.reference, "--credit", "25.50")
    approve_pending(harness, proposed)
    run_funding_check(harness, invoice)
    assert (ben.get_balance(), get_anomaly(invoice)) == (2550, None)


def post_webhook(harness, body, signed_body):
    secret = harness.stack.environment["PAYZER_BTCPAY_WEBHOOK_SECRET"].encode()
    headers = {"BTCPay-Sig": f"sha256={hmac.new(secret, signed_body, 'sha256').hexdigest()}"}
    return get_outcome(
        harness.create_client().post("/v1/webhooks/btcpay", data=body, headers=headers)
    )


def test_webhook_with_signature_of_other_body_is_rejected(harness):
    assert post_webhook(harness, b'{"invoiceId": "a"}', b'{"invoiceId": "b"}') == "bad_signature"


@pytest.mark.parametrize(
    "body", [b'{"invoiceId": "unknown"}', b'{"invoiceId": "\\u0000"}', b"[]", b"\xff"]
)
def test_signed_webhook_without_known_invoice_returns_204(harness, body):
    assert post_webhook(harness, body, body) == 204


def test_btcpay_outage_stores_nothing_and_key_can_be_retried(harness, ben):
    with simulate_outage(harness, "btcpay"):
        assert get_outcome(request_deposit(ben, 1000, "crypto", key="k")) == "provider_down"
    assert ben.request_json("GET", "/v1/deposits")["data"] == []
    assert get_outcome(request_deposit(ben, 1000, "crypto", key="k")) == 201


def test_repeated_failures_open_circuit_breaker(harness, monkeypatch):
    breaker = Breaker("btcpay", open_seconds=600)
    monkeypatch.setattr(client, "get_breaker", lambda: breaker)
    with simulate_outage(harness, "btcpay"):
        for _ in range(FAILURES_TO_OPEN):
            with pytest.raises(ApiError):
                client.call_btcpay("GET", "/invoices")
    with pytest.raises(ApiError, match="cannot be reached"):
        client.call_btcpay("GET", "/invoices")


def wait_for_instructions(invoice, **expected):
    return wait_until(
        lambda: (
            expected.items() <= (current := invoice.fetch_current()["instructions"]).items()
            and current
        )
    )


def test_partial_payment_updates_instructions_to_remainder(harness, invoice):
    apply_actions(harness, invoice, "pay 0.5")
    instructions = wait_for_instructions(invoice, due_minor=pytest.approx(PRICE / 2, abs=2))
    assert instructions["received_minor"] + instructions["due_minor"] == PRICE
    initial_coins = float(invoice.instructions["addresses"][0]["amount"])
    assert float(instructions["addresses"][0]["amount"]) == pytest.approx(initial_coins / 2, 1e-4)


@pytest.mark.parametrize(("action", "due_minor"), [("drop", PRICE), ("expire", 0), ("pay 0.6", 0)])
def test_action_after_partial_payment_updates_due_amount(harness, invoice, action, due_minor):
    apply_actions(harness, invoice, "pay 0.5")
    wait_for_instructions(invoice, due_minor=pytest.approx(PRICE / 2, abs=2))
    apply_actions(harness, invoice, action)
    assert wait_for_instructions(invoice, due_minor=due_minor)
