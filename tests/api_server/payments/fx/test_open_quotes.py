from collections import Counter
from decimal import Decimal

import pytest

from tests.support.conversion import (
    move_rate,
    open_card,
    pay_quote,
    request_move_quote,
    request_quote,
)
from tests.support.harness import get_outcome, run_concurrently


def test_alternating_fresh_and_old_quotes_after_a_move_gains_nothing(harness, ada):
    naira_card_id = open_card(ada, "NGN")
    old_quotes = [request_move_quote(ada, ada.card_id, 14_600_000, "NGN") for _ in range(12)]
    move_rate(harness, "NGN", 3)
    assert pay_quote(ada, request_move_quote(ada, naira_card_id, 10_000)).ok
    assert {get_outcome(pay_quote(ada, quote)) for quote in old_quotes} == {"quote_expired"}
    assert pay_quote(
        ada, request_move_quote(ada, ada.card_id, ada.get_balance(naira_card_id), "NGN")
    ).ok
    assert ada.get_balance() < 40_000


@pytest.mark.parametrize(
    ("currency", "percent", "expected"),
    [
        ("INR", "-0.5", 201),
        ("INR", "0.5", 201),
        ("INR", "-0.51", "quote_expired"),
        ("INR", "0.51", "quote_expired"),
        ("USD", "0.6", "quote_expired"),
        ("KES", "5", 201),
    ],
)
def test_quote_expires_only_if_its_rate_moves_past_its_margin(
    harness, ada, chitra, currency, percent, expected
):
    quote = request_quote(ada, chitra)
    move_rate(harness, currency, percent)
    assert get_outcome(pay_quote(ada, quote)) == expected


def test_quote_expires_when_a_jump_leaves_the_last_good_rate_in_place(harness, ada, chitra):
    quote = request_quote(ada, chitra)
    move_rate(harness, "INR", -30)
    assert harness.run_sql("SELECT per_euro FROM rates WHERE currency = 'INR'") == [
        (Decimal("104.4"),)
    ]
    assert get_outcome(pay_quote(ada, quote)) == "quote_expired"


def test_quote_stays_expired_when_the_rate_moves_back(harness, ada, chitra):
    quote = request_quote(ada, chitra)
    move_rate(harness, "INR", -3)
    harness.sandbox.request_json("POST", "/rates/reset")
    assert get_outcome(pay_quote(ada, quote)) == "quote_expired"


def test_payment_rejects_an_outdated_quote_that_the_refresh_did_not_see(harness, ada, chitra):
    quote = request_quote(ada, chitra)
    move_rate(harness, "INR", -3)
    harness.run_sql(
        "UPDATE quotes SET expires_at = now() + '1 minute' WHERE id = %s", quote.json()["id"]
    )
    assert get_outcome(pay_quote(ada, quote)) == "quote_expired"


def test_request_quote_expires_when_the_rate_moves(harness, ada, chitra, request_id):
    quote = ada.request_json("POST", "/v1/quotes", {"request_id": request_id})
    move_rate(harness, "INR", -3)
    response = ada.post(f"/v1/requests/{request_id}/pay", {"quote_id": quote["id"]})
    assert get_outcome(response) == "quote_expired"


def test_refund_quote_expires_when_the_rate_moves(harness, ada, chitra):
    payment_id = pay_quote(ada, request_quote(ada, chitra)).json()["id"]
    quote = chitra.request_json("POST", "/v1/quotes", {"refund_of": payment_id})
    move_rate(harness, "INR", 3)
    response = chitra.post(f"/v1/transfers/{payment_id}/refunds", {"quote_id": quote["id"]})
    assert get_outcome(response) == "quote_expired"


def test_same_currency_quote_survives_a_move(harness, ada, ben):
    quote = request_quote(ada, ben)
    move_rate(harness, "USD", 30)
    assert pay_quote(ada, quote).ok


def test_eleventh_open_quote_expires_the_oldest(ada, chitra):
    quotes = [request_quote(ada, chitra, 100) for _ in range(11)]
    assert [get_outcome(pay_quote(ada, quote)) for quote in quotes] == ["quote_expired"] + [
        201
    ] * 10


def test_concurrent_quotes_respect_the_open_quote_limit(ada, chitra):
    quotes = run_concurrently([lambda: request_quote(ada, chitra, 100)] * 25)
    outcomes = Counter(get_outcome(pay_quote(ada, quote)) for quote in quotes)
    assert outcomes == {201: 10, "quote_expired": 15}


def test_paid_quotes_do_not_count_towards_the_open_quote_limit(ada, chitra):
    first_quote = request_quote(ada, chitra, 100)
    for _ in range(10):
        assert pay_quote(ada, request_quote(ada, chitra, 100)).ok
    assert pay_quote(ada, first_quote).ok
