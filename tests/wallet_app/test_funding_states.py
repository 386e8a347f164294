"""The figures and states of deposits, withdrawals and debts."""

import re

import pytest
from playwright.sync_api import expect

from tests.support import funding
from tests.support.conversion import open_card
from tests.support.harness import wait_until


@pytest.fixture(autouse=True)
def _pause_bank_simulator(harness):
    with funding.pause_bank_simulator(harness):
        yield


def test_short_deposit_is_listed_with_paid_amount(ben, open_app):
    deposit = funding.create_deposit(ben, 10_000)
    funding.MockBankAccount().import_movement(5000, deposit.reference)
    row = open_app(ben, "/deposits").get_row("Deposit")
    expect(row).to_contain_text("$50.00of $100.00Partly paid")


def test_partial_chargeback_shows_remainder_and_reason(harness, ben, open_app):
    funding.add_card(ben)
    deposit = funding.create_deposit(ben, 1000, "moov")
    deposit.wait_for_status("settled")
    funding.update_moov_transfer(harness, deposit, dispute="lost", amount_minor=300)
    app = open_app(ben, "/deposits")
    expect(app.get_row("Deposit")).to_contain_text("$7.00of $10.00Partly returned")
    app.click_link("Deposit")
    app.expect_text("The cardholder disputed the payment")


def test_ach_return_code_is_explained(harness, ben, open_app):
    funding.add_us_bank(ben)
    deposit = funding.create_deposit(ben, 1000, "moov")
    deposit.wait_for_status("settled")
    funding.update_moov_transfer(harness, deposit, status="reversed", return_code="R01")
    app = open_app(ben, f"/deposits/{deposit.id}")
    app.expect_text("There wasn’t enough in the bank account")
    app.expect_no_text("R01")


def test_half_paid_invoice_shows_address_and_remainder(harness, ben, open_app):
    deposit = funding.create_deposit(ben, 10_912, "crypto")
    harness.sandbox.request_json("POST", f"/btcpay/control/{deposit.id}", {"actions": ["pay 0.5"]})
    current = wait_until(
        lambda: (latest := deposit.fetch_current()["instructions"]).get("due_minor") and latest
    )
    app = open_app(ben, f"/deposits/{deposit.id}")
    app.expect_text(re.compile(r"We’ve seen \$54\.5\d\. Send the other \$54\.5\d"))
    app.expect_text(current["addresses"][0]["address"])
    app.expect_text(f"{current['addresses'][0]['amount']} BTC")


def test_withdrawal_deferred_by_debt_says_so(ben, open_app):
    funding.add_bank_account(ben)
    deposit, account = funding.create_deposit(ben, 1000), funding.MockBankAccount()
    account.import_movement(1000, deposit.reference)
    withdrawal = funding.create_withdrawal(ben, 1000)
    account.import_movement(-1000, deposit.reference)
    app = open_app(ben, f"/withdrawals/{withdrawal.id}")
    app.expect_text("It goes once you’ve repaid what you owe.")
    app.expect_no_text("On its way")


def test_home_keeps_pending_deposit_after_newer_ones(ben, open_app):
    funding.create_deposit(ben, 1234)
    for _ in range(6):
        assert ben.post(f"{funding.create_deposit(ben, 100).path}/cancel").ok
    expect(open_app(ben).get_row("Deposit")).to_contain_text("$12.34")


@pytest.mark.parametrize("noun", ["deposit", "withdrawal"])
def test_cancel_needs_confirmation(ada, open_app, noun):
    funding.add_bank_account(ada)
    order = getattr(funding, f"create_{noun}")(ada, 1000)
    app = open_app(ada, f"/{noun}s/{order.id}")
    app.click_button("Cancel")
    app.expect_text(f"Cancel this {noun}?")
    assert order.fetch_current()["status"] == "pending"
    app.get_button(f"Cancel {noun}").press("Enter")
    app.expect_text("Cancelled")


def test_debt_has_activity_row_that_leads_to_its_deposit(ada, ben, open_app):
    deposit = funding.create_debt(ben, ada, 3000)
    app = open_app(ben, "/activity")
    expect(app.get_row("Debt")).to_contain_text("$30.00Owed")
    app.click_link("Debt")
    app.click_link("$30.00 deposit")
    assert app.page.url.endswith(deposit.id)


def test_add_money_for_debt_opens_its_currency_and_amount(ada, ben, open_app):
    funding.create_debt(ben, ada, 3000)
    ben.request_json("PATCH", f"/v1/cards/{open_card(ben, 'EUR')}", {"is_primary": True})
    app = open_app(ben, "/debts")
    app.click_link("Add money")
    expect(app.page.get_by_label("You add in USD")).to_have_value("30.00")
