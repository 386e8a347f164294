from collections import Counter
from decimal import Decimal

import pytest

from api_server.ledger.limits import controls
from api_server.ledger.positions import list_positions
from tests.support.backoffice import apply_proposal, approve_pending
from tests.support.conversion import move_rate, open_card, store_price
from tests.support.harness import get_outcome, run_concurrently, wait_until


def post_quote(payer, **order):
    return payer.post("/v1/quotes", order)


def create_quote(payer, payee, **amount):
    return payer.request_json(
        "POST", "/v1/quotes", {"to": payee.phone, "currency": payer.currency, **amount}
    )


def execute_quote(payer, quote, **fields):
    return payer.post("/v1/transfers", {"quote_id": quote["id"], **fields})


def get_amounts(quote):
    return tuple(quote[part]["amount_minor"] for part in ("send", "fee", "receive"))


@pytest.mark.parametrize(
    ("country", "rate", "receive_minor", "formatted_amount"),
    [
        ("IN", "89.55", 223_875, "INR 2,238.75"),
        ("KE", "128.355", 320_887, "KES 3,208.87"),
        ("JP", "149.25", 3731, "JPY 3,731"),
        ("KW", "0.30447", 7611, "KWD 7.611"),
    ],
)
def test_payee_receives_exactly_the_quoted_amount(
    harness, ada, country, rate, receive_minor, formatted_amount
):
    payee = harness.create_user(country=country)
    quote = create_quote(ada, payee, amount_minor=2500)
    assert (quote["rate"], get_amounts(quote)) == (rate, (2500, 0, receive_minor))
    receipt = execute_quote(ada, quote, note="Gift").json()
    assert (ada.get_balance(), payee.get_balance()) == (37_500, receive_minor)
    assert receipt["conversion"] == payee.list_transactions()[0]["conversion"]
    assert receipt["conversion"].items() <= quote.items()
    assert (
        f"They get {formatted_amount}, rate {rate}, fee USD 0.00."
        in wait_until(lambda: harness.list_sms(ada))[0]
    )
    text = wait_until(lambda: harness.list_sms(payee))[0]
    assert f"received {formatted_amount} from" in text and "They paid USD 25.00" in text


def test_price_change_and_small_rate_move_do_not_affect_open_quote(harness, ada, chitra):
    quote = create_quote(ada, chitra, receive_amount_minor=100_000)
    move_rate(harness, "INR", "-0.4")
    store_price(harness, "USD", "INR", 300, 100, 99)
    assert execute_quote(ada, quote).ok
    assert (ada.get_balance(), chitra.get_balance()) == (40_000 - 1117, 100_000)


def test_concurrent_transfers_execute_quote_once(ada, chitra):
    quote = create_quote(ada, chitra, amount_minor=100)
    responses = run_concurrently([lambda: execute_quote(ada, quote)] * 20)
    assert Counter(map(get_outcome, responses)) == {201: 1, "quote_used": 19}
    assert chitra.get_balance() == 8955


@pytest.fixture
def quote(ada, chitra):
    return create_quote(ada, chitra, amount_minor=100)


def set_primary_card(harness, user, card_id):
    harness.run_sql("UPDATE cards SET is_primary = false WHERE user_id = %s", user.id)
    harness.run_sql("UPDATE cards SET is_primary = true WHERE id = %s", card_id)


def expire_quote(harness, quote, interval):
    harness.run_sql(
        "UPDATE quotes SET expires_at = now() - %s::interval WHERE id = %s", interval, quote["id"]
    )


def test_another_users_quote_returns_quote_not_found(ben, quote):
    assert get_outcome(execute_quote(ben, quote)) == "quote_not_found"


def test_quote_with_different_card_returns_quote_mismatch(ada, ben, quote):
    assert get_outcome(execute_quote(ada, quote, card_id=ben.card_id)) == "quote_mismatch"


def test_quote_with_explicit_amount_returns_invalid_request(ada, quote):
    assert get_outcome(execute_quote(ada, quote, amount_minor=1)) == "invalid_request"


def test_expired_quote_returns_quote_expired(harness, ada, quote):
    expire_quote(harness, quote, "0")
    assert get_outcome(execute_quote(ada, quote)) == "quote_expired"


def test_pruned_quote_returns_quote_not_found(harness, ada, quote):
    expire_quote(harness, quote, "2 hours")
    harness.run_job("prune_quotes")
    assert get_outcome(execute_quote(ada, quote)) == "quote_not_found"


def test_quote_pays_original_card_after_phone_and_primary_card_change(harness, ada, chitra, quote):
    second_card_id = open_card(chitra, "INR")
    harness.run_sql(
        "UPDATE users SET phone = %s WHERE id = %s", harness.generate_phone("IN"), chitra.id
    )
    set_primary_card(harness, chitra, second_card_id)
    assert execute_quote(ada, quote).ok
    assert (chitra.get_balance(), chitra.get_balance(second_card_id)) == (8955, 0)


def test_quote_to_closed_card_returns_recipient_unavailable(harness, ada, chitra, quote):
    second_card_id = open_card(chitra, "INR")
    set_primary_card(harness, chitra, second_card_id)
    chitra.request_json("DELETE", f"/v1/cards/{chitra.card_id}")
    assert get_outcome(execute_quote(ada, quote)) == "recipient_unavailable"


def test_amount_that_rounds_to_zero_returns_amount_too_small(ada, chitra):
    order = {"to": ada.id, "currency": "INR"}
    assert get_outcome(post_quote(chitra, **order, amount_minor=90)) == "amount_too_small"
    assert get_amounts(create_quote(chitra, ada, amount_minor=91)) == (91, 0, 1)


def test_oversized_send_amount_returns_amount_too_large(ada, chitra):
    order = {"to": ada.id, "currency": "INR"}
    assert (
        get_outcome(post_quote(chitra, **order, receive_amount_minor=10**15)) == "amount_too_large"
    )


@pytest.mark.parametrize(
    "fields",
    [{}, {"amount_minor": 1, "receive_amount_minor": 1}, {"amount_minor": 1, "rate": "99"}],
)
def test_missing_amount_or_extra_field_returns_invalid_request(ada, chitra, fields):
    assert get_outcome(post_quote(ada, to=chitra.id, currency="USD", **fields)) == "invalid_request"


def test_quote_without_source_card_returns_no_card_in_currency(ada, chitra):
    assert (
        get_outcome(post_quote(ada, to=chitra.id, currency="GBP", amount_minor=1))
        == "no_card_in_currency"
    )


def test_same_currency_quote_has_no_margin_or_fee(harness, ada, ben):
    store_price(harness, "*", "*", 100, 100)
    quote = create_quote(ada, ben, amount_minor=700)
    assert (quote["rate"], get_amounts(quote)) == ("1", (700, 0, 700))
    assert execute_quote(ada, quote).json()["conversion"] is None


@pytest.mark.parametrize(("currency", "expected"), [("JPY", "quote_required"), (None, "same_card")])
def test_unquoted_move_to_other_currency_or_same_card_is_rejected(ada, currency, expected):
    card_id = open_card(ada, currency) if currency else ada.card_id
    order = {"to_card_id": card_id, "currency": "USD", "amount_minor": 1000}
    assert get_outcome(ada.post("/v1/transfers", order)) == expected


def test_quoted_move_converts_between_own_cards(ada):
    yen_card_id = open_card(ada, "JPY")
    order = {"to_card_id": yen_card_id, "currency": "USD", "amount_minor": 1000}
    assert (
        execute_quote(ada, ada.request_json("POST", "/v1/quotes", order)).json()["type"] == "move"
    )
    assert (ada.get_balance(), ada.get_balance(yen_card_id)) == (39_000, 1492)


def test_foreign_request_without_quote_returns_quote_required(ada, request_id):
    assert get_outcome(ada.post(f"/v1/requests/{request_id}/pay")) == "quote_required"


def test_request_with_unrelated_quote_returns_quote_mismatch(ada, request_id, quote):
    response = ada.post(f"/v1/requests/{request_id}/pay", {"quote_id": quote["id"]})
    assert get_outcome(response) == "quote_mismatch"


def test_foreign_request_with_two_quotes_is_paid_in_full_once(ada, chitra, request_id):
    pay_path = f"/v1/requests/{request_id}/pay"
    first, second = (post_quote(ada, request_id=request_id).json() for _ in range(2))
    assert ada.request_json("POST", pay_path, {"quote_id": first["id"]})["status"] == "paid"
    assert get_outcome(execute_quote(ada, second)) == "request_not_pending"
    assert (ada.get_balance(), chitra.get_balance()) == (40_000 - 559, 50_000)


def test_converted_payment_is_refunded_at_current_rate(harness, ada, chitra):
    payment_id = execute_quote(ada, create_quote(ada, chitra, amount_minor=10_000)).json()["id"]
    harness.credit_test_funds(chitra, 1_000_000)
    refunds_path = f"/v1/transfers/{payment_id}/refunds"
    assert get_outcome(chitra.post(refunds_path)) == "quote_required"
    apply_proposal(harness, "set_rate", currency="INR", rate="98", per="USD", hours=24)
    first, second = (post_quote(chitra, refund_of=payment_id).json() for _ in range(2))
    assert (
        get_amounts(first)
        == get_amounts(create_quote(chitra, ada, amount_minor=895_500))
        == (895_500, 0, 9092)
    )
    assert chitra.request_json("POST", refunds_path, {"quote_id": first["id"]})["type"] == "refund"
    assert get_outcome(execute_quote(chitra, second)) == "refund_too_large"
    assert ada.get_balance() == 39_092


def test_conversion_updates_fx_position_and_fees(harness, ada):
    def get_positions():
        return {
            position.currency: (position.fx_minor, position.fees_minor)
            for position in list_positions()
        }

    price = ["--margin-bps=0", "--fee-bps=100", "--fee-fixed-minor=30"]
    approve_pending(
        harness, harness.run_cli("pricing", "set", "--corridor", "usd", "gbp", *price).stdout
    )
    payee, before = harness.create_user(country="GB"), get_positions()
    quote = create_quote(ada, payee, amount_minor=1000)
    assert get_amounts(quote) == (1000, 40, 720) and execute_quote(ada, quote).ok
    after = get_positions()
    assert (after["USD"][0] - before["USD"][0], after["USD"][1] - before["USD"][1]) == (960, 40)
    assert after["GBP"][0] - before.get("GBP", [0])[0] == -720
    assert f"GBP {Decimal(after['GBP'][0]).scaleb(-2):,}" in harness.run_cli("positions").stdout


def test_corridor_kill_switch_blocks_quotes_in_one_direction(ada, chitra):
    quote = create_quote(ada, chitra, amount_minor=100)
    controls.set_kill_switch("corridor usd inr", "drill")
    assert get_outcome(execute_quote(ada, quote)) == "corridor_closed"
    assert (
        get_outcome(post_quote(ada, to=chitra.id, currency="USD", amount_minor=1))
        == "corridor_closed"
    )
    assert create_quote(chitra, ada, amount_minor=1000)["receive"]["amount_minor"] == 11
