"""The figures and filters of a deposit or withdrawal as its owner reads it."""

import pytest

from tests.support.accounts import set_frozen
from tests.support.funding import (
    MockBankAccount,
    add_bank_account,
    add_card,
    create_debt,
    create_deposit,
    create_withdrawal,
    update_moov_transfer,
)


@pytest.mark.parametrize("is_open", [True, False])
def test_is_open_filter_selects_deposits(ben, is_open):
    deposits = {True: create_deposit(ben, 1000), False: create_deposit(ben, 2000)}
    assert ben.post(f"{deposits[False].path}/cancel").ok
    page = ben.get("/v1/deposits", is_open=is_open).json()
    assert [deposit["id"] for deposit in page["data"]] == [deposits[is_open].id]


def test_open_deposits_are_paginated_newest_first(ben):
    older, newer = create_deposit(ben, 1000), create_deposit(ben, 2000)
    first = ben.get("/v1/deposits", is_open=True, limit=1).json()
    second = ben.get("/v1/deposits", is_open=True, limit=1, cursor=first["next_cursor"]).json()
    assert [deposit["id"] for deposit in first["data"] + second["data"]] == [newer.id, older.id]


def test_recalled_short_deposit_reports_paid_amount_as_returned(ben):
    deposit, account = create_deposit(ben, 1000), MockBankAccount()
    account.import_movement(400, deposit.reference)
    account.import_movement(-400, deposit.reference)
    assert deposit.wait_for_status("returned")["returned_minor"] == 400


def test_won_dispute_resets_returned_amount(harness, ben):
    add_card(ben)
    deposit = create_deposit(ben, 1000, "moov")
    deposit.wait_for_status("settled")
    update_moov_transfer(harness, deposit, dispute="lost", amount_minor=300)
    deposit.wait_for_status("settled", settled_minor=700, returned_minor=300)
    update_moov_transfer(harness, deposit, dispute="won", amount_minor=300)
    assert deposit.wait_for_status("settled", settled_minor=1000)["returned_minor"] == 0


def test_freeze_sets_deferral_reason_of_unsent_withdrawal(harness, ada):
    add_bank_account(ada)
    withdrawal = create_withdrawal(ada, 1000)
    assert withdrawal.deferral_reason is None
    set_frozen(harness, ada, "outgoing", True)
    assert withdrawal.fetch_current()["deferral_reason"] == "frozen"


def test_debt_names_its_deposit(ada, ben):
    deposit = create_debt(ben, ada, 1000)
    (debt,) = ben.request_json("GET", "/v1/debts")["data"]
    assert (debt["reference"], debt["funding_direction"], debt["funding_amount_minor"]) == (
        deposit.reference,
        "deposit",
        1000,
    )
