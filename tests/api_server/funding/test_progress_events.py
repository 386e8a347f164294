import pytest

from api_server.funding.queries import report_funding
from api_server.funding.rail_interface import FundingStatusUpdate
from tests.support.accounts import wait_for_sms
from tests.support.funding import (
    add_bank_account,
    create_debt,
    create_deposit,
    create_withdrawal,
    pause_bank_simulator,
)


@pytest.fixture
def deferred_withdrawal(harness, ben):
    """A withdrawal of `ben`'s, which a debt of USD 10.00 holds back."""
    with pause_bank_simulator(harness):
        harness.credit_test_funds(ben, 500)
        add_bank_account(ben)
        withdrawal = create_withdrawal(ben, 500)
        create_debt(ben, harness.create_user(), 1000)
        yield withdrawal


def test_debt_sends_an_sms_about_the_deferred_withdrawal(harness, ben, deferred_withdrawal):
    wait_for_sms(harness, ben, "withdrawal of USD 5.00 is paused until you repay")


def test_repayment_sends_an_sms_about_the_resumed_withdrawal(harness, ben, deferred_withdrawal):
    harness.credit_test_funds(ben, 1000)
    (debt,) = ben.get("/v1/debts").json()["data"]
    assert ben.post(f"/v1/debts/{debt['id']}/repay").ok
    wait_for_sms(harness, ben, f"on its way again. Ref {deferred_withdrawal.reference}.")


def test_partial_payment_sends_an_sms_with_the_remainder(harness, ben):
    deposit = create_deposit(ben, 1000, "crypto")
    progress = {"received_minor": 400, "due_minor": 600}
    report_funding(deposit.id, FundingStatusUpdate("pending", instructions=progress))
    wait_for_sms(harness, ben, "USD 4.00 of your deposit of USD 10.00. USD 6.00 is left to pay.")
