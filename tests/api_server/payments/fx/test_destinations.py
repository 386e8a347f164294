"""Prices, kill switches and markets that apply to a destination, whatever the route."""

import pytest

from api_server.ledger.limits import controls
from shared.errors import ApiError
from tests.support.conversion import (
    get_margin_bps,
    open_card,
    pay_quote,
    request_move_quote,
    request_quote,
    store_price,
)
from tests.support.harness import get_outcome


@pytest.mark.parametrize("country", ["US", "GB"])
def test_destination_price_applies_from_every_currency(harness, chitra, country):
    store_price(harness, "*", "INR", 300)
    assert get_margin_bps(request_quote(harness.create_user(country=country), chitra)) == 300


@pytest.mark.parametrize(
    ("rules", "expected_bps"),
    [
        ([("*", "INR", "*", 300), ("USD", "*", "*", 60)], 300),
        ([("*", "INR", "*", 300), ("USD", "INR", "*", 60)], 60),
        ([("*", "*", "IN", 300), ("USD", "INR", "*", 60)], 300),
        ([("*", "*", "IN", 60), ("*", "INR", "*", 300)], 300),
        ([("*", "*", "IN", 300), ("USD", "INR", "IN", 60)], 60),
        ([("*", "*", "KE", 300), ("INR", "*", "*", 300)], 50),
    ],
)
def test_most_expensive_rule_applies_unless_a_narrower_one_overrides_it(
    harness, ada, chitra, rules, expected_bps
):
    for from_currency, to_currency, country, margin_bps in rules:
        store_price(harness, from_currency, to_currency, margin_bps, country=country)
    assert get_margin_bps(request_quote(ada, chitra)) == expected_bps


def test_country_price_applies_when_the_recipient_converts_for_themselves(harness, ada, chitra):
    store_price(harness, "*", "*", 300, country="IN")
    open_card(chitra, "USD")
    assert ada.pay(chitra, 1000).ok
    assert get_margin_bps(request_move_quote(chitra, chitra.card_id, 1000)) == 300


def test_destination_fixed_fee_is_converted_from_the_base_currency(harness, chitra):
    store_price(harness, "*", "INR", 50, fixed_minor=199)
    quote = request_quote(harness.create_user(country="JP"), chitra).json()
    assert quote["fee"] == {"amount_minor": 299, "currency": "JPY"}


@pytest.mark.parametrize(
    "switch", ["corridor * inr", "corridor gbp *", "corridor * *", "country in"]
)
def test_kill_switch_rejects_new_and_open_quotes_from_a_third_currency(harness, chitra, switch):
    payer = harness.create_user(5000, "GB")
    open_quote = request_quote(payer, chitra)
    controls.set_kill_switch(switch, "drill")
    assert get_outcome(request_quote(payer, chitra)) == "corridor_closed"
    assert get_outcome(pay_quote(payer, open_quote)) == "corridor_closed"


def test_currency_kill_switch_rejects_an_own_card_conversion(ada):
    controls.set_kill_switch("corridor * ngn", "drill")
    assert get_outcome(request_move_quote(ada, open_card(ada, "NGN"), 1000)) == "corridor_closed"


def test_currency_kill_switch_rejects_a_converting_request_and_refund(
    harness, ada, chitra, request_id
):
    harness.credit_test_funds(chitra, 100_000)
    payment_id = pay_quote(chitra, request_quote(chitra, ada, 90_000)).json()["id"]
    controls.set_kill_switch("corridor * inr", "drill")
    for order in ({"request_id": request_id}, {"refund_of": payment_id}):
        assert get_outcome(ada.post("/v1/quotes", order)) == "corridor_closed"


def test_country_kill_switch_rejects_a_same_currency_payment_from_abroad(ada, chitra):
    open_card(chitra, "USD")
    controls.set_kill_switch("country in", "drill")
    assert get_outcome(request_quote(ada, chitra)) == "corridor_closed"
    assert get_outcome(ada.pay(chitra, 100)) == "corridor_closed"


def test_country_kill_switch_allows_domestic_and_outgoing_payments(harness, ada, chitra):
    payer = harness.create_user(100_000, "IN")
    controls.set_kill_switch("country in", "drill")
    assert payer.pay(chitra, 100).ok
    assert pay_quote(payer, request_quote(payer, ada)).ok


@pytest.mark.parametrize(
    "switch", ["country zz", "corridor usd usd", "corridor * zzz", "corridor *"]
)
def test_invalid_switch_is_rejected(switch):
    with pytest.raises(ApiError):
        controls.set_kill_switch(switch, "drill")


def retire_currency(harness, currency):
    harness.run_sql("INSERT INTO markets VALUES ('currency', %s, false)", currency)


def test_card_in_an_unserved_currency_is_rejected(harness, ada):
    retire_currency(harness, "IRR")
    assert get_outcome(ada.post("/v1/cards", {"currency": "IRR"})) == "currency_not_served"


def test_conversion_to_an_unserved_currency_is_rejected(harness, ada, chitra):
    open_quote = request_quote(ada, chitra)
    retire_currency(harness, "INR")
    assert get_outcome(request_quote(ada, chitra)) == "currency_not_served"
    assert get_outcome(pay_quote(ada, open_quote)) == "currency_not_served"


def test_balance_in_an_unserved_currency_can_be_converted_out(harness, ada, chitra):
    harness.credit_test_funds(chitra, 1000)
    retire_currency(harness, "INR")
    assert pay_quote(chitra, request_quote(chitra, ada)).ok


def test_unserved_currency_is_listed_with_its_exponent(harness):
    retire_currency(harness, "INR")
    currencies = {
        row["code"]: row for row in harness.create_client().get("/v1/currencies").json()["data"]
    }
    assert (currencies["INR"]["is_served"], currencies["INR"]["exponent"]) == (False, 2)
    assert currencies["KES"]["is_served"]
