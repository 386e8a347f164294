"""Suspense lines, stuck payouts, flagged invoices and the float."""

import re

from payzer.mock_providers.rails.outcomes import SimulatedOutcome
from tests.support.backoffice import (
    approve_pending,
    get_flash_message,
    get_page_text,
    get_proposal_id,
)
from tests.support.funding import (
    MockBankAccount,
    add_bank_account,
    create_deposit,
    create_withdrawal,
)
from tests.support.harness import wait_until


def create_suspense_line(harness, amount_minor, text):
    MockBankAccount().import_movement(amount_minor, text)
    return harness.run_sql("SELECT id FROM suspense WHERE description LIKE %s", f"%{text}%")[0].id


def test_suspense_line_is_credited_to_user_once(harness, finance, ben):
    line = create_suspense_line(harness, 4_200, "For <my> cousin")
    page = finance.get("/suspense", after=line - 1)
    assert re.search(
        r"USD 42.00 Bank .* quotes no valid reference .*For <my> cousin", get_page_text(page)
    )

    def propose_assignment(user):
        return finance.submit_action(
            "/suspense", "assign_suspense_to_user", line=line, user=user, reason="Case 7"
        )

    assert "valid phone number" in get_flash_message(propose_assignment("cousin"))
    assert "no open card" in get_flash_message(
        propose_assignment(harness.create_user(country="IN").phone)
    )
    proposed = propose_assignment(ben.phone)
    assert not finance.approve_proposal(get_proposal_id(proposed)).ok
    assert ben.get_balance() == 0
    approve_pending(harness, proposed)
    assert not propose_assignment(ben.phone).ok
    assert ben.get_balance() == 4_200
    assert f"{finance.name}: Propose crediting a suspense line" in get_page_text(
        finance.get(f"/users/{ben.id}")
    )


def get_open_minor(harness, line):
    return harness.run_sql("SELECT open_minor FROM suspense WHERE id = %s", line)[0].open_minor


def test_suspense_line_assigned_to_reference_settles_deposit(harness, finance, ben):
    deposit = create_deposit(ben, 5_000 + SimulatedOutcome.WAIT)
    line = create_suspense_line(harness, deposit.amount_minor, "Garbled")
    form = {"line": line, "reference": deposit.reference.lower(), "reason": "Case 7"}
    approve_pending(
        harness, finance.submit_action("/suspense", "assign_suspense_to_reference", **form)
    )
    assert (deposit.fetch_current()["status"], get_open_minor(harness, line)) == ("settled", 0)
    page = get_page_text(finance.get("/search", q=deposit.reference))
    assert "Bank deposit of USD 59.12: completed" in page


def test_suspense_line_booked_as_own_is_resolved(harness, finance):
    line = create_suspense_line(harness, -300, "Account fee")
    form = {"line": line, "reason": "Bank fee"}
    approve_pending(harness, finance.submit_action("/suspense", "book_suspense_as_own", **form))
    assert get_open_minor(harness, line) == 0


def test_stuck_payout_marked_unpaid_is_refunded(harness, finance, ada):
    add_bank_account(ada)
    payout = create_withdrawal(ada, 10_000 + SimulatedOutcome.WAIT)
    assert payout.reference not in finance.get("/payouts").text
    harness.run_sql(
        "UPDATE fundings SET created_at = now() - interval '5 days' WHERE id = %s", payout.id
    )
    assert payout.reference in finance.get("/payouts").text
    form = {"funding_id": payout.id, "outcome": "not paid", "reason": "The bank never got it"}
    approve_pending(harness, finance.submit_action("/payouts", "resolve_payout", **form))
    assert ada.get_balance() == 40_000


def test_flagged_invoice_is_credited_only_up_to_its_price(harness, finance, ben):
    invoice = create_deposit(ben, 2_000 + SimulatedOutcome.NEED_REVIEW, "crypto")
    wait_until(lambda: invoice.reference in finance.get("/invoices").text)
    form = {"funding_id": invoice.id, "reason": "Seen on the chain"}
    rejected = finance.submit_action("/invoices", "resolve_invoice", total="29.12", **form)
    assert "propose an adjustment" in get_flash_message(rejected)
    approve_pending(
        harness, finance.submit_action("/invoices", "resolve_invoice", total="25", **form)
    )
    assert invoice.reference not in finance.get("/invoices").text
    assert ben.get_balance() == 2_500


def test_overview_shows_float_shortfall(harness, support, finance):
    payee = harness.create_user(country="KW")
    form = {"card_id": payee.card_id, "change": "add", "amount": "999000.125"}
    finance.approve_proposal(
        support.submit_proposal(f"/users/{payee.id}", "propose_adjustment", **form)[1]
    )
    harness.run_job("report_positions")
    assert re.search(r"KWD shortfall KWD \S+ KWD \S+ KWD -99\d,", get_page_text(support.get("/")))
