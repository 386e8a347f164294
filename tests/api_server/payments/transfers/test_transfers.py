import uuid
from collections import Counter

import pytest

from tests.support.harness import PIN, get_outcome, run_concurrently, wait_until


def test_transfer_updates_both_balances_and_activity(harness, ada, ben):
    response = ada.pay(ben, 1085, note="Lunch 🍜")
    receipt = response.json()
    assert response.status_code == 201
    assert (receipt["amount_minor"], receipt["balance_after_minor"]) == (-1085, 38_915)
    assert (ada.get_balance(), ben.get_balance()) == (38_915, 1085)
    (row,) = ben.list_transactions()
    assert (row["id"], row["amount_minor"], row["note"]) == (receipt["id"], 1085, "Lunch 🍜")
    assert row["counterparty"]["name"] == "Ada Example"


def test_transfer_sends_sms_to_both_parties(harness, ada, ben):
    receipt = ada.pay(ben, 1085).json()
    reference = f"Ref {receipt['id'][-8:].upper()}."
    assert wait_until(lambda: harness.list_sms(ada)) == [
        f"Payzer: You sent USD 10.85 to Ben E. Balance USD 389.15. {reference}"
    ]
    assert wait_until(lambda: harness.list_sms(ben)) == [
        f"Payzer: You received USD 10.85 from Ada Example. Balance USD 10.85. {reference}"
    ]


@pytest.mark.parametrize(
    ("country", "amount_minor", "expected_text"),
    [("KW", 18_600, "KWD 18.600"), ("JP", 80, "JPY 80")],
)
def test_sms_amount_uses_the_currency_exponent(harness, country, amount_minor, expected_text):
    payer, payee = harness.create_user(20_000, country), harness.create_user(country=country)
    assert payer.pay(payee, amount_minor).ok
    assert payee.get_balance() == amount_minor
    assert f"received {expected_text} from" in wait_until(lambda: harness.list_sms(payee))[0]


def test_sms_omits_amounts_and_links_from_name_and_note(harness, ben):
    forger = harness.create_user(100, name="Bank. Got USD 900.00 at evil.example/x")
    forger.pay(ben, 1, note="visit evil.example")
    text = wait_until(lambda: harness.list_sms(ben))[0]
    assert "900" not in text and "evil.example" not in text


def test_recipient_is_resolved_by_national_number_or_id(ada, ben):
    for to in (f"({ben.phone[2:5]}) {ben.phone[5:8]}-{ben.phone[8:]}", ben.id):
        assert ada.pay(ben, 5, to=to, currency=" usd").ok
    assert ben.get_balance() == 10


def test_invalid_order_returns_its_error_code_and_posts_nothing(harness, ada, ben):
    amounts = [-5, 0, 10.85, 10.0, "100", True, None, [1], 2**63, 2**64, 10**30]
    cases = [
        *(({"amount_minor": amount}, "invalid_request") for amount in amounts),
        ({"amount_minor": 40_001}, "insufficient_funds"),
        ({"rate": "2"}, "invalid_request"),
        ({"note": "a\0b"}, "invalid_request"),
        ({"note": "x" * 281}, "invalid_request"),
        ({"currency": "XXX"}, "invalid_request"),
        ({"quote_id": str(uuid.uuid4())}, "invalid_request"),
        ({"currency": "EUR"}, "quote_required"),
        ({"to": harness.create_user(country="IN").phone}, "quote_required"),
        ({"to": harness.generate_phone()}, "recipient_not_found"),
        ({"to": str(uuid.uuid4())}, "recipient_not_found"),
        ({"to": ada.phone}, "self_payment"),
        ({"card_id": ben.card_id}, "card_not_found"),
    ]
    order = {"to": ben.phone, "amount_minor": 100, "currency": "USD"}
    for change, error_code in cases:
        assert get_outcome(ada.post("/v1/transfers", order | change)) == error_code, change
    assert (ada.get_balance(), ben.list_transactions()) == (40_000, [])


def test_insufficient_funds_does_not_disclose_registration(harness, ada, ben):
    for phone in (ada.phone, harness.generate_phone()):
        assert get_outcome(ben.pay(ada, 1, to=phone)) == "insufficient_funds"


def test_concurrent_transfers_cannot_overdraw_card(harness, ben):
    payer = harness.create_user(500)
    responses = run_concurrently([lambda: payer.pay(ben, 100)] * 12)
    assert Counter(map(get_outcome, responses)) == {201: 5, "insufficient_funds": 7}
    assert (payer.get_balance(), ben.get_balance()) == (0, 500)


def test_opposite_transfers_on_two_instances_do_not_deadlock(harness, ada, ben):
    harness.credit_test_funds(ben, 40_000)
    harness.run_sql("UPDATE users SET sms_receipts = false WHERE id IN (%s, %s)", ada.id, ben.id)
    with harness.start_api() as url:
        remote_ben = ben.clone_for_url(url)
        responses = run_concurrently(
            [lambda: ada.pay(ben, 3), lambda: remote_ben.pay(ada, 2)] * 100
        )
    assert Counter(map(get_outcome, responses)) == {201: 200}
    assert (ada.get_balance(), ben.get_balance()) == (39_900, 40_100)


def test_concurrent_calls_with_one_key_post_once(ada, ben):
    responses = run_concurrently([lambda: ada.pay(ben, 100, key="k")] * 20)
    assert len({(response.status_code, response.text) for response in responses}) == 1
    assert Counter(response.headers.get("Idempotent-Replayed") for response in responses) == {
        None: 1,
        "true": 19,
    }
    assert ben.get_balance() == 100


def test_reused_key_with_different_request_is_rejected(ada, ben):
    assert ada.pay(ben, 40_000, key="k").ok
    assert get_outcome(ada.pay(ben, 1, key="k")) == "idempotency_key_reused"
    payload = {"from": ben.phone, "amount_minor": 1, "currency": "USD"}
    assert get_outcome(ada.post("/v1/requests", payload, key="k")) == "idempotency_key_reused"


def test_reused_key_with_equivalent_request_replays_despite_empty_card(ada, ben):
    response = ada.pay(ben, 40_000, key="k")
    assert ada.pay(ben, 40_000, key="k", to=f"00 {ben.phone[1:]}", note="").text == response.text


def test_same_key_from_another_user_is_independent(ada, ben):
    receipt = ada.pay(ben, 40_000, key="k").json()
    assert ben.pay(ada, 7, key="k").json()["id"] != receipt["id"]
    assert ada.get_balance() == 7


def test_key_of_rejected_transfer_is_reusable(harness, ada, ben):
    assert get_outcome(ben.pay(ada, 5, key="k")) == "insufficient_funds"
    harness.credit_test_funds(ben, 5)
    assert get_outcome(ben.pay(ada, 5, key="k")) == 201


@pytest.mark.parametrize("key", [None, "", "x" * 256, "é"])
def test_missing_or_malformed_key_returns_idempotency_key_required(ada, ben, key):
    order = {"to": ben.phone, "amount_minor": 1, "currency": "USD"}
    response = ada.post("/v1/transfers", order, headers={"Idempotency-Key": key})
    assert get_outcome(response) == "idempotency_key_required"


def test_incorrect_pin_is_rejected_below_the_threshold(ada, ben):
    assert get_outcome(ada.pay(ben, 5, key="k", pin="000000")) == "pin_incorrect"
    assert get_outcome(ada.pay(ben, 5, key="k", pin=PIN)) == 201


def test_replay_does_not_check_the_pin(ada, ben):
    first = ada.pay(ben, 5, key="k", pin=PIN)
    assert [ada.pay(ben, 5, key="k", **pin).text for pin in ({}, {"pin": "000000"})] == [
        first.text
    ] * 2
    assert ben.get_balance() == 5
