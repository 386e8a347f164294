import hmac
import uuid

import pytest

from api_server.funding import review
from api_server.ledger.limits import controls
from payzer.mock_providers.rails.outcomes import SimulatedOutcome
from tests.support.funding import (
    add_card,
    add_us_bank,
    create_deposit,
    create_withdrawal,
    find_breaks_about,
    list_moov_transfers,
    resolve_payout,
    run_funding_check,
    simulate_outage,
    update_moov_transfer,
)
from tests.support.harness import get_outcome, wait_until


def post_webhook(harness, funding, status, secret=None, timestamp="2027-01-05T00:00:00Z"):
    headers = {"X-Timestamp": timestamp, "X-Nonce": "n", "X-Webhook-ID": "w"}
    secret = secret or harness.stack.environment["PAYZER_MOOV_WEBHOOK_SECRET"]
    signed = "|".join(headers.values()).encode()
    headers["X-Signature"] = hmac.new(secret.encode(), signed, "sha512").hexdigest()
    data = {"foreignID": funding.id, "status": status}
    event = {"eventID": str(uuid.uuid4()), "type": "transfer.updated", "data": data}
    return get_outcome(harness.create_client().post("/v1/webhooks/moov", event, headers=headers))


@pytest.fixture
def ada(ada):
    add_us_bank(ada)
    return ada


def test_each_simulated_outcome_creates_one_transfer_and_reconciles(harness, ada):
    """The transfers run concurrently, because each takes seconds to settle."""
    final_statuses = {SimulatedOutcome.FAIL: "failed", SimulatedOutcome.RETURN_LATE: "returned"}
    outcomes = (
        SimulatedOutcome.SETTLE,
        SimulatedOutcome.DUPLICATE,
        SimulatedOutcome.REORDER,
        SimulatedOutcome.NO_WEBHOOK,
        SimulatedOutcome.TIME_OUT,
        *final_statuses,
    )
    fundings = [(outcome, create_deposit(ada, 2000 + outcome, "moov")) for outcome in outcomes]
    fundings += [(outcome, create_withdrawal(ada, 1000 + outcome)) for outcome in outcomes]
    for outcome, funding in fundings:
        funding.wait_for_status(final_statuses.get(outcome, "settled"), seconds=40)
        assert len(list_moov_transfers(harness, funding)) == 1
    assert ada.get_balance() == 40_000 + 5 * 1000
    assert find_breaks_about(*(funding.id for _, funding in fundings)) == []


def test_duplicate_and_stale_webhooks_credit_once_and_return_reverses(harness, ada):
    deposit = create_deposit(ada, 5000, "moov")
    deposit.wait_for_status("settled")
    responses = [
        post_webhook(harness, deposit, status) for status in ("completed", "completed", "failed")
    ]
    responses.append(post_webhook(harness, deposit, "completed", timestamp="2027-01-08T00:00:00Z"))
    run_funding_check(harness, deposit)
    assert (responses, deposit.fetch_current()["status"], ada.get_balance()) == (
        [204] * 4,
        "settled",
        45_000,
    )
    update_moov_transfer(harness, deposit, status="reversed")
    deposit.wait_for_status("returned", reason="ach_return_R01")
    postings = [
        (transaction["type"], transaction["amount_minor"])
        for transaction in ada.list_transactions()
        if transaction["funding_id"]
    ]
    assert postings == [("deposit_return", -5000), ("deposit", 5000)]


def test_webhook_with_wrong_or_missing_signature_is_rejected(harness, ada):
    deposit = create_deposit(ada, 1000 + SimulatedOutcome.WAIT, "moov")
    assert post_webhook(harness, deposit, "completed", secret="guessed") == "bad_signature"
    assert get_outcome(harness.create_client().post("/v1/webhooks/moov", {})) == "bad_signature"


def test_signed_webhook_alone_does_not_settle_deposit(harness, ada):
    deposit = create_deposit(ada, 1000 + SimulatedOutcome.WAIT, "moov")
    assert post_webhook(harness, deposit, "completed") == 204
    run_funding_check(harness, deposit)
    assert (deposit.fetch_current()["status"], ada.get_balance()) == ("pending", 40_000)


def test_unknown_payout_stays_in_escrow_until_moov_responds(harness, ada):
    payout = create_withdrawal(ada, 1000 + SimulatedOutcome.WAIT)
    wait_until(
        lambda: harness.run_sql("SELECT provider_id FROM fundings WHERE id = %s", payout.id)[0][0]
    )
    with simulate_outage(harness, "moov"):
        # Simulate a worker crash before Moov's response was recorded.
        harness.run_sql(
            "UPDATE fundings SET provider_id = NULL, check_at = now() WHERE id = %s", payout.id
        )
        payout.wait_for_status("unknown")
        assert get_outcome(ada.post(f"{payout.path}/cancel")) == "funding_under_way"
        assert payout.id in [funding.id for funding in review.list_stuck_payouts(limit=10_000)]
        assert ada.get_balance() == 38_088
    update_moov_transfer(harness, payout, status="completed")
    payout.wait_for_status("settled")
    assert (ada.get_balance(), len(list_moov_transfers(harness, payout))) == (38_088, 1)


def test_kill_switch_blocks_submission_of_pending_payout(harness, ada):
    with simulate_outage(harness, "moov", 429):
        payout = create_withdrawal(ada, 1000)
        controls.set_kill_switch("rail moov", "")
        run_funding_check(harness, payout)
    try:
        run_funding_check(harness, payout)
        assert list_moov_transfers(harness, payout) == []
    finally:
        harness.run_sql("DELETE FROM stop_switches")
    run_funding_check(harness, payout)
    payout.wait_for_status("settled")


def test_won_partial_chargeback_is_credited_back(harness, ben):
    add_card(ben)
    deposit = create_deposit(ben, 5000, "moov")
    deposit.wait_for_status("settled")
    update_moov_transfer(harness, deposit, dispute="response-needed", amount_minor=2000)
    deposit.wait_for_status("settled", settled_minor=3000, reason="disputed")
    assert ben.get_balance() == 3000
    update_moov_transfer(harness, deposit, dispute="won", amount_minor=2000)
    deposit.wait_for_status("settled", settled_minor=5000)
    assert ben.get_balance() == 5000


def test_reconciliation_reports_payout_marked_paid_but_unpaid_at_moov(harness, ada):
    payout = create_withdrawal(ada, 1000 + SimulatedOutcome.WAIT)
    wait_until(lambda: list_moov_transfers(harness, payout))
    resolve_payout(harness, payout, is_paid=True)
    assert find_breaks_about(payout.id) == [
        f"withdrawal {payout.id} is booked as USD 19.12, but the provider says USD 0.00"
    ]
    update_moov_transfer(harness, payout, status="failed")
    payout.wait_for_status("returned")
    assert (find_breaks_about(payout.id), ada.get_balance()) == ([], 40_000)
