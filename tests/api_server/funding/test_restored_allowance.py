import pytest

from api_server.funding.rails.bank import batches
from tests.support.funding import (
    MockBankAccount,
    add_bank_account,
    age_entries,
    create_withdrawal,
    get_used_minor,
    resolve_payout,
)
from tests.support.harness import PIN, get_outcome


@pytest.fixture
def sender(harness):
    person = harness.create_user(500_000)
    add_bank_account(person)
    return person


def cancel_withdrawal(withdrawal):
    withdrawal.person.request_json("POST", f"{withdrawal.path}/cancel")


def test_cancelled_withdrawal_restores_allowance_once(sender, ben):
    withdrawal = create_withdrawal(sender, 100_000)
    cancel_withdrawal(withdrawal)
    cancel_withdrawal(withdrawal)
    assert sender.pay(ben, 100_000, pin=PIN).ok
    assert get_outcome(sender.pay(ben, 1)) == "daily_limit_exceeded"


def test_cancelling_after_window_edge_restores_only_longer_window(harness, sender, ben):
    withdrawal = create_withdrawal(sender, 90_000)
    age_entries(harness, sender, "24 hours 1 minute")
    assert sender.pay(ben, 100_000, pin=PIN).ok
    cancel_withdrawal(withdrawal)
    assert get_used_minor(sender) == {"day": 100_000, "month": 100_000}


def test_restoration_leaves_window_together_with_its_withdrawal(harness, sender, ben):
    withdrawal = create_withdrawal(sender, 90_000)
    age_entries(harness, sender, "23 hours")
    cancel_withdrawal(withdrawal)
    assert sender.pay(ben, 100_000, pin=PIN).ok
    age_entries(harness, sender, "2 hours")
    assert get_used_minor(sender)["day"] == 100_000


def test_failed_withdrawal_counts_again_when_bank_pays_it(harness, sender):
    withdrawal = create_withdrawal(sender, 60_000)
    batches.open_batches()
    resolve_payout(harness, withdrawal, is_paid=False)
    assert get_used_minor(sender)["day"] == 0
    MockBankAccount().import_movement(-60_000, withdrawal.reference)
    assert get_used_minor(sender)["day"] == 60_000


def test_returned_withdrawal_restores_allowance(sender):
    withdrawal, account = create_withdrawal(sender, 60_000), MockBankAccount()
    batches.open_batches()
    account.import_movement(-60_000, withdrawal.reference)
    account.import_movement(60_000, withdrawal.reference)
    assert get_used_minor(sender) == {"day": 0, "month": 0}


def test_rate_change_does_not_alter_restored_amount(harness):
    person = harness.create_user(500_000, country="KE")
    add_bank_account(person)
    withdrawal = create_withdrawal(person, 300_000)
    scale_rate = "UPDATE currencies SET base_value = base_value * %s::numeric WHERE code = 'KES'"
    harness.run_sql(scale_rate, "2")
    try:
        cancel_withdrawal(withdrawal)
        assert get_used_minor(person) == {"day": 0, "month": 0}
    finally:
        harness.run_sql(scale_rate, "0.5")
