"""Results, atomicity, idempotency, limits and validation of transfer batches."""

import pytest

from tests.support.accounts import WRONG_PIN, set_frozen, wait_for_sms
from tests.support.conversion import assign_new_tier, open_card
from tests.support.harness import PIN, get_outcome, run_concurrently
from tests.support.transfer_batches import (
    UNREGISTERED_PHONE,
    build_transfer,
    list_outcomes,
    send_batch,
)


def test_mixed_batch_pays_the_valid_transfers_in_order(harness, ada, ben):
    response = send_batch(
        ada,
        build_transfer(ben.phone, 30_000),
        build_transfer(UNREGISTERED_PHONE),
        build_transfer(ada.id),
        build_transfer(ben.id, 10_001),
        build_transfer(harness.create_user(country="DE").id),
        build_transfer(ben.id, 5000),
    )
    assert response.status_code == 201
    assert list_outcomes(response) == [
        *("completed", "recipient_not_found", "self_payment"),
        *("insufficient_funds", "quote_required", "completed"),
    ]
    assert (response.json()["completed_count"], response.json()["rejected_count"]) == (2, 4)
    assert (ada.get_balance(), ben.get_balance()) == (5000, 35_000)


def test_completed_transfer_is_in_the_recipients_history(ada, ben):
    (result,) = send_batch(ada, build_transfer(ben.id, note=" Rent ")).json()["results"]
    (item,) = ben.list_transactions()
    assert (item["id"], item["type"], item["note"]) == (
        result["transaction_id"],
        "transfer",
        "Rent",
    )


def test_card_id_selects_the_debited_card(ada, ben):
    response = send_batch(ada, build_transfer(ben.id), card_id=open_card(ada, "USD"))
    assert (get_outcome(response), list_outcomes(response)) == (
        "batch_rejected",
        ["insufficient_funds"],
    )


def test_largest_batch_with_longest_notes_is_accepted(ada, ben):
    transfers = [build_transfer(ben.phone, 1, note="😀" * 280)] * 1000
    response = send_batch(ada, *transfers, all_or_nothing=True)
    assert (response.json()["completed_count"], ben.get_balance()) == (1000, 1000)


def test_all_or_nothing_with_a_rejected_transfer_pays_nobody(ada, ben):
    transfers = build_transfer(ben.id), build_transfer(UNREGISTERED_PHONE)
    response = send_batch(ada, *transfers, all_or_nothing=True)
    assert get_outcome(response) == "batch_rejected"
    assert list_outcomes(response) == ["skipped", "recipient_not_found"]
    assert ben.get_balance() == 0


@pytest.mark.parametrize(
    ("fields", "error_code"),
    [({"amount_minor": 39_901}, "insufficient_funds"), ({"currency": "EUR"}, "quote_required")],
)
def test_all_or_nothing_without_funds_for_the_total_is_rejected(ada, ben, fields, error_code):
    transfers = build_transfer(ben.id), build_transfer(ben.id) | fields
    assert get_outcome(send_batch(ada, *transfers, all_or_nothing=True)) == error_code


def test_replay_is_identical_and_needs_no_pin(ada, ben):
    transfers = build_transfer(ben.id), build_transfer(UNREGISTERED_PHONE)
    first = send_batch(ada, *transfers, key="payroll", pin=PIN)
    respelled = [transfer | {"note": "", "currency": "usd"} for transfer in transfers]
    replay = send_batch(ada, *respelled, key="payroll", all_or_nothing=False)
    assert (replay.content, replay.headers["Idempotent-Replayed"]) == (first.content, "true")
    assert ben.get_balance() == 100


def test_concurrent_retries_pay_once(ada, ben):
    responses = run_concurrently([lambda: send_batch(ada, build_transfer(ben.id), key="once")] * 4)
    assert (len({response.content for response in responses}), ben.get_balance()) == (1, 100)


def test_key_of_a_batch_or_a_transfer_cannot_be_reused(ada, ben):
    send_batch(ada, build_transfer(ben.id), key="batch")
    ada.pay(ben, 1, key="single")
    responses = (
        send_batch(ada, build_transfer(ben.id, 101), key="batch"),
        send_batch(ada, build_transfer(ben.id, 1), key="single"),
        ada.pay(ben, 100, key="batch"),
    )
    assert set(map(get_outcome, responses)) == {"idempotency_key_reused"}


def test_rejected_batch_leaves_its_key_unused(ada, ben):
    send_batch(ada, build_transfer(UNREGISTERED_PHONE), key="corrected")
    assert get_outcome(send_batch(ada, build_transfer(ben.id), key="corrected")) == 201


def test_key_status_has_the_batch_response(ada, ben):
    response = send_batch(ada, build_transfer(ben.id), key="payroll")
    status = ada.get("/v1/idempotency-keys/status", key="payroll").json()
    assert status == {"status": "completed", "response": response.json()}


def test_cancelled_key_rejects_the_batch(ada, ben):
    ada.post("/v1/idempotency-keys/cancel", {"key": "late"})
    response = send_batch(ada, build_transfer(ben.id), key="late")
    assert get_outcome(response) == "idempotency_key_cancelled"


@pytest.mark.parametrize(
    ("cap", "error_code"),
    [
        ("day_max", "daily_limit_exceeded"),
        ("month_max", "monthly_limit_exceeded"),
        ("pin_after", "pin_required"),
    ],
)
def test_limit_applies_to_the_total_and_earlier_payments(harness, ada, ben, cap, error_code):
    assign_new_tier(harness, ada, **{cap: 3})
    ada.pay(ben, 100)
    outcomes = [
        get_outcome(send_batch(ada, build_transfer(ben.id), build_transfer(ben.id, amount)))
        for amount in (101, 100)
    ]
    assert (outcomes, ben.get_balance()) == ([error_code, 201], 300)


def test_payment_cap_applies_to_each_transfer(harness, ada, ben):
    assign_new_tier(harness, ada, payment_max=1)
    response = send_batch(ada, *(build_transfer(ben.id, amount) for amount in (100, 101, 100)))
    assert list_outcomes(response) == ["completed", "payment_limit_exceeded", "completed"]


def test_one_correct_pin_covers_the_batch(harness, ada, ben):
    assign_new_tier(harness, ada, pin_after=1)
    transfers = [build_transfer(ben.id, 200)] * 3
    outcomes = [get_outcome(send_batch(ada, *transfers, pin=pin)) for pin in (WRONG_PIN, PIN)]
    assert (outcomes, ben.get_balance()) == (["pin_incorrect", 201], 600)


def test_frozen_payer_gets_one_error(harness, ada, ben):
    set_frozen(harness, ada, "outgoing", True)
    assert get_outcome(send_batch(ada, build_transfer(ben.id))) == "account_frozen"


def test_payer_gets_one_sms_and_the_recipient_a_receipt(harness, ada, ben):
    send_batch(ada, *[build_transfer(ben.id)] * 2, build_transfer(UNREGISTERED_PHONE))
    wait_for_sms(harness, ben, "You received")
    wait_for_sms(harness, ada, "2.00 in a batch of 2 transfers. 1 could not be made.")
    assert len([text for text in harness.list_sms(ada) if "You sent" in text]) == 1


@pytest.mark.parametrize(
    ("transfers", "message"),
    [
        ([], "between 1 and 1000"),
        ([{}] * 1001, "between 1 and 1000"),
        ([build_transfer(UNREGISTERED_PHONE), None], "1: Must be an object"),
        ([build_transfer(UNREGISTERED_PHONE, 1.5)], "0: amount_minor: Must be a whole number"),
        ([build_transfer("12")], "0: to: Not a valid phone number"),
        ([build_transfer(UNREGISTERED_PHONE, pin=PIN)], "0: pin: Unknown field"),
    ],
)
def test_invalid_batch_names_the_cause(ada, transfers, message):
    response = send_batch(ada, *transfers)
    assert get_outcome(response) == "invalid_request"
    assert message in response.json()["detail"]
