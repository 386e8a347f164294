import pytest

from tests.support.funding import (
    MockBankAccount,
    add_bank_account,
    create_deposit,
    request_withdrawal,
)
from tests.support.harness import get_outcome, run_concurrently, wait_until


@pytest.fixture
def debt(ada, ben):
    """Ben deposited 50.00 and spent 30.00, and then the bank recalled the deposit."""
    deposit, account = create_deposit(ben, 5000), MockBankAccount()
    account.import_movement(5000, deposit.reference)
    ben.pay(ada, 3000)
    assert account.import_movement(-5000, f"Recall {deposit.reference}") == {"return": 1}
    (created,) = ben.request_json("GET", "/v1/debts")["data"]
    return created


def test_returned_spent_deposit_creates_debt_and_sends_sms(harness, ben, debt):
    assert (ben.get_balance(), debt["outstanding_minor"]) == (0, 3000)
    assert wait_until(lambda: any("you owe USD 30.00" in text for text in harness.list_sms(ben)))


def test_debt_blocks_transfers_and_withdrawals(ada, ben, debt):
    ada.pay(ben, 1000)
    add_bank_account(ben)
    responses = (ben.pay(ada, 1), request_withdrawal(ben, 1))
    assert [get_outcome(response) for response in responses] == ["debt_outstanding"] * 2


def test_debt_list_is_paginated_newest_first(ada, ben):
    deposits, account = [create_deposit(ben, 1000) for _ in range(3)], MockBankAccount()
    for deposit in deposits:
        account.import_movement(1000, deposit.reference)
    ben.pay(ada, 3000)
    for deposit in deposits:
        account.import_movement(-1000, deposit.reference)
    first = ben.get("/v1/debts", limit=2).json()
    second = ben.get("/v1/debts", cursor=first["next_cursor"]).json()
    funding_ids = [debt["funding_id"] for debt in first["data"] + second["data"]]
    assert funding_ids == [deposit.id for deposit in reversed(deposits)]
    assert second["next_cursor"] is None


def test_deposit_repays_debt_first(ada, ben, debt):
    account = MockBankAccount()
    account.import_movement(1000, create_deposit(ben, 1000).reference)
    assert (
        ben.get_balance(),
        ben.request_json("GET", "/v1/debts")["data"][0]["outstanding_minor"],
    ) == (0, 2000)
    account.import_movement(2500, create_deposit(ben, 2500).reference)
    assert ben.get_balance() == 500
    assert get_outcome(ben.pay(ada, 500)) == 201


@pytest.fixture
def repay_path(debt):
    return f"/v1/debts/{debt['id']}/repay"


def test_repayment_from_empty_card_is_rejected(ben, repay_path):
    assert get_outcome(ben.post(repay_path)) == "insufficient_funds"


def test_repayment_of_other_users_debt_returns_404(ada, repay_path):
    assert get_outcome(ada.post(repay_path)) == "not_found"


def test_repayment_above_debt_is_rejected(ada, ben, repay_path):
    ada.pay(ben, 10_000)
    assert get_outcome(ben.post(repay_path, {"amount_minor": 3001})) == "repayment_too_large"


def test_replayed_repayment_is_applied_once(ada, ben, repay_path):
    ada.pay(ben, 10_000)
    debts = [
        ben.request_json("POST", repay_path, {"amount_minor": 1000}, key="k") for _ in range(2)
    ]
    assert [debt["outstanding_minor"] for debt in debts] == [2000, 2000]
    (listed_debt,) = ben.request_json("GET", "/v1/debts")["data"]
    assert listed_debt.items() >= debts[0].items()


def test_concurrent_full_repayments_debit_once_and_allow_sending(ada, ben, repay_path):
    ada.pay(ben, 10_000)
    assert (
        sum(response.ok for response in run_concurrently([lambda: ben.post(repay_path)] * 4)) == 1
    )
    assert ben.get_balance() == 7000
    assert get_outcome(ben.pay(ada, 1)) == 201


def test_return_debits_other_cards_before_creating_debt(ben):
    deposit, account = create_deposit(ben, 5000), MockBankAccount()
    account.import_movement(5000, deposit.reference)
    other = ben.request_json("POST", "/v1/cards", {"currency": "USD"})["id"]
    ben.request_json(
        "POST", "/v1/transfers", {"to_card_id": other, "amount_minor": 4000, "currency": "USD"}
    )
    account.import_movement(-5000, deposit.reference)
    assert (
        ben.get_balance(),
        ben.get_balance(other),
        ben.request_json("GET", "/v1/debts")["data"],
    ) == (0, 0, [])
