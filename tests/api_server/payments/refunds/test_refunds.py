from collections import Counter

import pytest

from tests.support.harness import PIN, get_outcome, run_concurrently


@pytest.fixture
def payment_id(harness, ada, ben):
    """A USD 10.00 payment from Ada to Ben, who has another USD 50.00."""
    harness.credit_test_funds(ben, 5000)
    return ada.pay(ben, 1000).json()["id"]


def post_refund(user, payment_id, **order):
    return user.post(f"/v1/transfers/{payment_id}/refunds", order)


def test_concurrent_full_refunds_credit_the_payer_once(ada, ben, payment_id):
    responses = run_concurrently([lambda: post_refund(ben, payment_id)] * 3)
    assert Counter(map(get_outcome, responses)) == {201: 1, "refund_too_large": 2}
    assert (ada.get_balance(), ben.get_balance()) == (40_000, 5000)


def test_partial_refunds_cannot_exceed_the_payment(ada, ben, payment_id):
    first = post_refund(ben, payment_id, amount_minor=300).json()
    assert (first["type"], first["amount_minor"], first["original_id"]) == (
        "refund",
        -300,
        payment_id,
    )
    assert get_outcome(post_refund(ben, payment_id, amount_minor=701)) == "refund_too_large"
    transaction = ben.request_json("GET", f"/v1/transactions/{payment_id}")
    assert (
        transaction["refunded_minor"],
        transaction["refundable_minor"],
        transaction["refund_ids"],
    ) == (
        300,
        700,
        [first["id"]],
    )
    assert post_refund(ben, payment_id).json()["amount_minor"] == -700
    assert ada.request_json("GET", f"/v1/transactions/{payment_id}")["refunded_minor"] == 1000


def test_transaction_other_than_received_payment_is_not_refundable(harness, ada, ben, payment_id):
    refund_id = post_refund(ben, payment_id, amount_minor=1).json()["id"]
    faucet_id = ada.list_transactions(type="faucet")[0]["id"]
    for transaction in (payment_id, refund_id, faucet_id):
        assert get_outcome(post_refund(ada, transaction)) == "not_refundable"


def test_third_party_refund_returns_not_found(harness, payment_id):
    assert get_outcome(post_refund(harness.create_user(5000), payment_id)) == "not_found"


def test_refund_over_balance_returns_insufficient_funds(harness, ben, payment_id):
    ben.pay(harness.create_user(), 5500)
    assert get_outcome(post_refund(ben, payment_id)) == "insufficient_funds"
    assert post_refund(ben, payment_id, amount_minor=500).ok


def test_refund_succeeds_after_the_daily_limit_is_reached(harness, ada, ben, payment_id):
    harness.credit_test_funds(ben, 100_000)
    assert ben.pay(ada, 100_000, pin=PIN).ok
    assert get_outcome(ben.pay(ada, 1, pin=PIN)) == "daily_limit_exceeded"
    assert get_outcome(post_refund(ben, payment_id)) == 201


def test_refund_does_not_consume_the_daily_limit(ben, payment_id):
    assert post_refund(ben, payment_id).ok
    assert ben.request_json("GET", "/v1/limits")["day"]["used_minor"] == 0


def test_refunds_accumulate_towards_the_pin_threshold(harness, ben):
    payment_id = harness.create_user(60_000).pay(ben, 60_000, pin=PIN).json()["id"]
    assert post_refund(ben, payment_id, amount_minor=30_000).ok
    assert get_outcome(post_refund(ben, payment_id)) == "pin_required"
    assert post_refund(ben, payment_id, pin=PIN).ok
