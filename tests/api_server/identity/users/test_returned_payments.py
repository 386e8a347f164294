"""Received transfers cannot keep an account open."""

import pytest

from tests.support.accounts import (
    close_account,
)
from tests.support.harness import get_outcome


def test_strangers_cents_are_returned_at_closing(harness, ada, ben):
    other_stranger = harness.create_user(100)
    for sender, amount_minor in ((ada, 1), (other_stranger, 100), (ada, 2)):
        sender.pay(ben, amount_minor)
    assert get_outcome(close_account(ben)) == 204
    assert (ada.get_balance(), other_stranger.get_balance()) == (40_000, 100)


def test_returned_payment_does_not_reveal_closed_user(ada, ben):
    payment_id = ada.pay(ben, 1).json()["id"]
    close_account(ben)
    refund = ada.list_transactions()[0]
    assert (refund["type"], refund["original_id"]) == ("refund", payment_id)
    assert (refund["counterparty"]["name"], refund["counterparty"]["phone"]) == (None, None)


def test_cent_received_before_user_spent_own_money_is_returned(harness, ada):
    payee, stranger = harness.create_user(), harness.create_user(1)
    stranger.pay(ada, 1)
    ada.pay(payee, 40_000)
    assert get_outcome(close_account(ada)) == 204
    assert stranger.get_balance() == 1


@pytest.mark.parametrize("is_contact", [False, True])
def test_large_or_contacts_transfer_is_returned_only_on_request(harness, ada, ben, is_contact):
    if is_contact:
        harness.credit_test_funds(ben, 5)
        ben.pay(ada, 5)
    initial_balance = ada.get_balance()
    ada.pay(ben, 1 if is_contact else 101)
    error = close_account(ben).json()
    assert (error["code"], error["can_return_payments"]) == ("account_not_empty", True)
    assert get_outcome(close_account(ben, return_payments=True)) == 204
    assert ada.get_balance() == initial_balance


def test_nothing_is_returned_if_own_money_remains(harness, ada, ben):
    harness.credit_test_funds(ben, 5)
    ada.pay(ben, 1)
    error = close_account(ben, return_payments=True).json()
    assert (error["code"], error["can_return_payments"]) == ("account_not_empty", False)
    assert ben.get_balance() == 6


def test_own_money_is_not_returned_for_earlier_spent_transfer(harness, ada, ben):
    ada.pay(ben, 5)
    ben.pay(harness.create_user(), 5)
    harness.credit_test_funds(ben, 5)
    assert get_outcome(close_account(ben, return_payments=True)) == "account_not_empty"


def test_partly_refunded_transfer_returns_remainder(ada, ben):
    payment_id = ada.pay(ben, 50).json()["id"]
    ben.request_json("POST", f"/v1/transfers/{payment_id}/refunds", {"amount_minor": 20})
    assert get_outcome(close_account(ben)) == 204
    assert ada.get_balance() == 40_000


def test_cent_from_closed_sender_goes_to_suspense(harness, ben):
    stranger = harness.create_user(1)
    stranger.pay(ben, 1)
    assert close_account(stranger).ok
    assert get_outcome(close_account(ben)) == 204
    query = "SELECT open_minor, cause FROM suspense WHERE description ~ %s"
    assert harness.run_sql(query, stranger.id) == [(1, "sender_unavailable")]


def test_kill_switch_stops_returns(harness, ada, ben):
    ada.pay(ben, 1)
    harness.run_sql("INSERT INTO stop_switches (name, reason) VALUES ('payments', 'test')")
    try:
        assert get_outcome(close_account(ben)) == "payments_stopped"
    finally:
        harness.run_sql("DELETE FROM stop_switches WHERE name = 'payments'")
