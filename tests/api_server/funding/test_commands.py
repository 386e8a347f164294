"""The output of `payzer review` and `payzer reconcile`."""

from payzer.mock_providers.rails.outcomes import SimulatedOutcome
from tests.support.funding import (
    MockBankAccount,
    add_bank_account,
    add_card,
    create_debt,
    create_deposit,
    create_withdrawal,
)
from tests.support.harness import wait_until


def find_output_line(harness, text, *arguments):
    lines = harness.run_cli("review", *arguments).stdout.splitlines()
    return next((line for line in lines if text in line), "")


def test_review_holds_lists_held_amount(harness, held_deposit):
    assert "USD 50.00" in find_output_line(harness, held_deposit.reference, "holds")


def test_review_debts_lists_outstanding_amount(harness, ada, ben):
    assert "USD 30.00" in find_output_line(harness, create_debt(ben, ada, 3000).reference, "debts")


def test_review_suspense_lists_cause(harness):
    MockBankAccount().import_movement(700, "Listed line")
    assert "quotes no valid reference" in find_output_line(harness, "Listed line", "suspense")


def test_review_payouts_lists_pending_withdrawal(harness, ada):
    add_bank_account(ada)
    reference = create_withdrawal(ada, 900).reference
    assert "pending" in find_output_line(harness, reference, "payouts", "--days", "0")


def test_review_invoices_lists_anomaly(harness, ben):
    reference = create_deposit(ben, 2000 + SimulatedOutcome.NEED_REVIEW, "crypto").reference
    assert "marked settled" in wait_until(lambda: find_output_line(harness, reference, "invoices"))


def test_review_links_lists_source_user(harness, ada, ben, card_number):
    add_card(ben, card_number)
    create_debt(ben, ada, 3000)
    person = harness.create_user()
    add_card(person, card_number)
    assert ben.id in find_output_line(harness, person.id, "links")


def test_reconcile_reads_providers_and_prints_float(harness, held_deposit):
    output = harness.run_cli("reconcile", "--days", "1").stdout
    assert "Owed to customers" in output
    assert "could not be read" not in output
