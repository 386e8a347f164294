import uuid
from datetime import timedelta
from functools import partial

import pytest

from api_server.funding import review
from api_server.funding.float_coverage import get_float_coverage
from api_server.funding.rails.bank import batches
from payzer.mock_providers.rails.outcomes import SimulatedOutcome
from shared.errors import ApiError
from tests.support.backoffice import apply_proposal
from tests.support.funding import (
    MockBankAccount,
    add_bank_account,
    add_card,
    create_deposit,
    create_withdrawal,
    find_audit_violations,
    simulate_outage,
)
from tests.support.harness import run_concurrently


def create_suspense_line(amount_minor, currency="USD"):
    text = f"Unclear {uuid.uuid4().hex[:20]}"
    assert MockBankAccount(currency).import_movement(amount_minor, text) == {"suspense": 1}
    return next(line.id for line in review.list_suspense(limit=10_000) if line.description == text)


def get_proposal_error(harness, kind, **payload):
    """Propose and approve, and return the error's detail, or None if it was applied."""
    try:
        apply_proposal(harness, kind, **payload)
    except ApiError as error:
        return error.detail
    return None


def test_concurrent_assignments_credit_line_once(harness):
    line, people = create_suspense_line(700), [harness.create_user() for _ in range(4)]
    errors = run_concurrently(
        partial(get_proposal_error, harness, "resolve_suspense", line_id=line, user_id=person.id)
        for person in people
    )
    assert errors.count(None) == 1
    assert sorted(person.get_balance() for person in people) == [0, 0, 0, 700]


def test_line_is_assigned_only_to_matching_target(harness, ada):
    add_bank_account(ada)
    withdrawal, deposit = create_withdrawal(ada, 900), create_deposit(ada, 500)
    batches.open_batches()
    debit, euros = create_suspense_line(-900), create_suspense_line(500, "EUR")
    resolve_line = partial(get_proposal_error, harness, "resolve_suspense")
    assert "A debit cannot" in resolve_line(line_id=debit, user_id=ada.id)
    assert "no open card" in resolve_line(line_id=euros, user_id=ada.id)
    assert "not both" in resolve_line(line_id=euros, user_id=ada.id, reference=deposit.reference)
    for line in (debit, euros):
        assert "does not fit" in resolve_line(line_id=line, reference=deposit.reference)
    assert resolve_line(line_id=debit, reference=withdrawal.reference) is None
    assert (withdrawal.fetch_current()["status"], deposit.fetch_current()["status"]) == (
        "settled",
        "pending",
    )


@pytest.mark.parametrize("user_id", [None, "", "cousin", 7])
def test_malformed_user_id_does_not_book_line_as_own(harness, user_id):
    error = get_proposal_error(
        harness, "resolve_suspense", line_id=create_suspense_line(700), user_id=user_id
    )
    assert "no open card" in error


@pytest.mark.parametrize("rail", ["bank", "crypto", "moov"])
def test_resolve_payout_rejects_deposit(harness, ben, rail):
    add_card(ben)
    unpaid = create_deposit(ben, 9000 + SimulatedOutcome.WAIT, rail)
    error = get_proposal_error(harness, "resolve_payout", funding_id=unpaid.id, is_paid=True)
    assert (error, ben.get_balance()) == ("That is not an open withdrawal.", 0)


def test_deposit_decisions_reject_withdrawal(harness, ada):
    add_bank_account(ada)
    funding_id = create_withdrawal(ada, 900).id
    assert "not an open deposit" in get_proposal_error(
        harness, "fail_deposit", funding_id=funding_id
    )
    error = get_proposal_error(harness, "resolve_invoice", funding_id=funding_id, total_minor=900)
    assert "not a crypto invoice" in error


def test_resolve_invoice_rejects_unflagged_invoice(harness, ben):
    unpaid = create_deposit(ben, 9000 + SimulatedOutcome.WAIT, "crypto")
    error = get_proposal_error(harness, "resolve_invoice", funding_id=unpaid.id, total_minor=9000)
    assert "waiting for review" in error


def test_payout_never_sent_to_provider_cannot_be_marked_paid(harness, ada):
    add_card(ada)
    with simulate_outage(harness, "moov", 429):
        payout = create_withdrawal(ada, 900)
        error = get_proposal_error(harness, "resolve_payout", funding_id=payout.id, is_paid=True)
        ada.post(f"{payout.path}/cancel")
    assert "never sent" in error


def test_failing_stuck_deposit_credits_nothing(harness, ben):
    add_card(ben)
    stuck = create_deposit(ben, 9000 + SimulatedOutcome.WAIT, "moov")
    apply_proposal(harness, "fail_deposit", funding_id=stuck.id)
    assert (stuck.fetch_current()["status"], ben.get_balance()) == ("failed", 0)


def get_kwd_float():
    """Return the cash and the liabilities in KWD."""
    (coverage,) = (coverage for coverage in get_float_coverage() if coverage.currency == "KWD")
    return coverage.cash_minor, coverage.owed_minor


@pytest.fixture
def kwd_line():
    # Liabilities are clamped at 0, so this first offsets test funds that other tests converted.
    create_suspense_line(90_000_000, "KWD")
    return create_suspense_line(50_000, "KWD")


def test_line_booked_as_own_reduces_only_liabilities(harness, kwd_line):
    cash_minor, owed_minor = get_kwd_float()
    apply_proposal(harness, "resolve_suspense", line_id=kwd_line)
    assert get_kwd_float() == (cash_minor, owed_minor - 50_000)


def test_bank_deposit_increases_cash_and_liabilities(harness, kwd_line):
    deposit = create_deposit(harness.create_user(country="KW"), 18_600)
    cash_minor, owed_minor = get_kwd_float()
    MockBankAccount("KWD").import_movement(18_600, deposit.reference)
    assert get_kwd_float() == (cash_minor + 18_600, owed_minor + 18_600)


def test_pending_bank_payout_is_stuck_only_after_threshold(ada):
    add_bank_account(ada)
    withdrawal = create_withdrawal(ada, 900)
    assert withdrawal.id not in [payout.id for payout in review.list_stuck_payouts(limit=10_000)]
    assert withdrawal.id in [
        payout.id for payout in review.list_stuck_payouts(0, 10_000, timedelta())
    ]


def test_bank_payout_can_be_failed_once_but_not_marked_paid(harness, ada):
    add_bank_account(ada)
    withdrawal = create_withdrawal(ada, 900)
    resolve_payout = partial(
        get_proposal_error, harness, "resolve_payout", funding_id=withdrawal.id
    )
    assert "settles from its statement line" in resolve_payout(is_paid=True)
    assert resolve_payout(is_paid=False) is None
    assert "not an open withdrawal" in resolve_payout(is_paid=False)
    assert ada.get_balance() == 40_000


@pytest.mark.parametrize(
    ("tampering", "rule"),
    [
        ("UPDATE fundings SET status = 'failed' WHERE id = %s", "escrow equals the open"),
        ("UPDATE fundings SET paid_minor = 1 WHERE id = %s", "booked once"),
        (
            "INSERT INTO suspense (amount_minor, open_minor, rail, currency, cause, funding_id) "
            "VALUES (1, 1, 'bank', 'USD', 'no_fit', %s)",
            "equal their records",
        ),
    ],
)
def test_audit_detects_records_that_differ_from_ledger(harness, ada, tampering, rule):
    add_bank_account(ada)
    withdrawal = create_withdrawal(ada, 900)
    assert rule in find_audit_violations(harness, tampering, withdrawal.id)
