from collections import Counter

import pytest

from api_server.funding.rails.bank import batches
from api_server.ledger.limits import controls
from tests.support.accounts import set_frozen
from tests.support.funding import (
    MockBankAccount,
    add_bank_account,
    create_withdrawal,
    request_withdrawal,
    resolve_payout,
)
from tests.support.harness import get_outcome, run_concurrently, wait_until


def create_batched_withdrawal(person, amount_minor):
    add_bank_account(person)
    withdrawal = create_withdrawal(person, amount_minor)
    batches.open_batches()
    return withdrawal


def test_concurrent_withdrawals_cannot_overdraw_card(harness):
    ada = harness.create_user(5000)
    add_bank_account(ada)
    responses = run_concurrently([lambda: request_withdrawal(ada, 1000)] * 6)
    assert Counter(map(get_outcome, responses)) == {201: 5, "insufficient_funds": 1}
    assert ada.get_balance() == 0


@pytest.mark.parametrize(
    ("pin", "code"), [({}, "pin_required"), ({"pin": "000001"}, "pin_incorrect")]
)
def test_withdrawal_without_correct_pin_is_rejected(ada, pin, code):
    add_bank_account(ada)
    response = ada.post("/v1/withdrawals", {"amount_minor": 1000, "currency": "USD"} | pin)
    assert (get_outcome(response), ada.get_balance()) == (code, 40_000)


def test_replay_without_pin_returns_stored_response(ada):
    add_bank_account(ada)
    first = request_withdrawal(ada, 1000, key="once")
    replay = ada.post("/v1/withdrawals", {"amount_minor": 1000, "currency": "USD"}, key="once")
    assert (replay.status_code, replay.text, ada.get_balance()) == (201, first.text, 39_000)


def test_reused_key_with_different_amount_is_rejected(ada):
    add_bank_account(ada)
    request_withdrawal(ada, 1000, key="once")
    assert get_outcome(request_withdrawal(ada, 2000, key="once")) == "idempotency_key_reused"
    assert ada.get_balance() == 39_000


def test_withdrawal_requires_own_method_and_card_in_currency(ada, ben):
    assert get_outcome(request_withdrawal(ada, 1000)) == "payment_method_not_found"
    other_method, rupees = add_bank_account(ben), add_bank_account(ada, currency="INR")
    for method, code in (
        (other_method, "payment_method_not_found"),
        (rupees, "payment_method_unfit"),
    ):
        assert get_outcome(request_withdrawal(ada, 1000, payment_method_id=method["id"])) == code
    assert get_outcome(request_withdrawal(ada, 1000, currency="INR")) == "no_card_in_currency"


def test_withdrawals_and_transfers_share_daily_limit(harness, ben):
    ada = harness.create_user(200_000)
    add_bank_account(ada)
    create_withdrawal(ada, 90_000)
    assert get_outcome(ada.pay(ben, 10_001)) == "daily_limit_exceeded"
    assert get_outcome(request_withdrawal(ada, 10_001)) == "daily_limit_exceeded"
    assert get_outcome(request_withdrawal(ada, 10_000)) == 201


@pytest.mark.parametrize(
    ("switch", "code"), [("payments", "payments_stopped"), ("rail bank", "rail_stopped")]
)
def test_kill_switch_rejects_new_and_defers_pending_withdrawals(harness, ada, switch, code):
    add_bank_account(ada)
    pending = create_withdrawal(ada, 1000)
    controls.set_kill_switch(switch, "")
    try:
        assert get_outcome(request_withdrawal(ada, 1000)) == code
        batches.open_batches()
    finally:
        harness.run_sql("DELETE FROM stop_switches")
    assert pending.fetch_current()["can_cancel"]


def test_outgoing_freeze_rejects_new_and_defers_pending_withdrawals(harness, ada):
    add_bank_account(ada)
    pending = create_withdrawal(ada, 1000)
    set_frozen(harness, ada, "outgoing", True)
    assert get_outcome(request_withdrawal(ada, 1000)) == "account_frozen"
    batches.open_batches()
    assert pending.fetch_current()["can_cancel"]
    set_frozen(harness, ada, "outgoing", False)
    batches.open_batches()
    assert get_outcome(ada.post(f"{pending.path}/cancel")) == "funding_under_way"


def test_cancellation_racing_batch_never_both_refunds_and_pays(harness, ada):
    add_bank_account(ada)
    withdrawals = [create_withdrawal(ada, 1000) for _ in range(6)]
    cancels = [
        lambda path=withdrawal.path: ada.post(f"{path}/cancel") for withdrawal in withdrawals
    ]
    *responses, _, _ = run_concurrently([*cancels, batches.open_batches, batches.open_batches])
    batched = harness.run_sql(
        "SELECT status FROM fundings WHERE user_id = %s AND batch_id NOTNULL", ada.id
    )
    cancelled_count = sum(response.ok for response in responses)
    assert [funding.status for funding in batched] == ["pending"] * (6 - cancelled_count)
    assert ada.get_balance() == 34_000 + 1000 * cancelled_count


def test_return_of_settled_withdrawal_is_credited_despite_freeze(harness, ada):
    withdrawal, account = create_batched_withdrawal(ada, 2500), MockBankAccount()
    assert account.import_movement(-2500, withdrawal.reference) == {"withdrawal": 1}
    assert (withdrawal.fetch_current()["status"], ada.get_balance()) == ("settled", 37_500)
    set_frozen(harness, ada, "incoming", True)
    assert account.import_movement(2500, f"Account closed {withdrawal.reference}") == {"return": 1}
    assert (withdrawal.fetch_current()["status"], ada.get_balance()) == ("returned", 40_000)
    assert [transaction["type"] for transaction in ada.list_transactions()][:2] == [
        "withdrawal_return",
        "withdrawal",
    ]
    wait_until(lambda: len(harness.list_sms(ada)) == 3)
    for phrase in ("is on its way", "has been paid", "was returned"):
        assert any(f"withdrawal of USD 25.00 {phrase}" in text for text in harness.list_sms(ada))


def test_mismatched_or_duplicate_debit_goes_to_suspense(ada):
    withdrawal, account = create_batched_withdrawal(ada, 2500), MockBankAccount()
    outcomes = [
        account.import_movement(amount, withdrawal.reference) for amount in (-2499, -2500, -2500)
    ]
    assert outcomes == [{"suspense": 1}, {"withdrawal": 1}, {"suspense": 1}]


def test_failed_payout_paid_by_bank_is_debited_again(harness, ada):
    withdrawal = create_batched_withdrawal(ada, 2500)
    resolve_payout(harness, withdrawal, is_paid=False)
    assert ada.get_balance() == 40_000
    MockBankAccount().import_movement(-2500, withdrawal.reference)
    assert (withdrawal.fetch_current()["status"], ada.get_balance()) == ("settled", 37_500)


def test_settled_withdrawal_of_converted_funds_empties_escrow(harness, ada):
    chitra = harness.create_user(country="IN")
    quote = ada.request_json(
        "POST", "/v1/quotes", {"to": chitra.phone, "amount_minor": 1000, "currency": "USD"}
    )
    ada.request_json("POST", "/v1/transfers", {"quote_id": quote["id"]})
    rupees = quote["receive"]["amount_minor"]
    withdrawal = create_batched_withdrawal(chitra, rupees)
    by_house = """
        SELECT house::text, currency, sum(amount_minor)::bigint
        FROM entries e JOIN transactions t ON t.id = e.transaction_id
        WHERE funding_id = %s AND house NOTNULL GROUP BY 1, 2 ORDER BY 1
    """
    assert harness.run_sql(by_house, withdrawal.id) == [("escrow", "INR", rupees)]
    MockBankAccount("INR").import_movement(-rupees, withdrawal.reference)
    assert harness.run_sql(by_house, withdrawal.id) == [
        ("clearing_bank", "INR", rupees),
        ("escrow", "INR", 0),
    ]
    assert chitra.get_balance() == 0
