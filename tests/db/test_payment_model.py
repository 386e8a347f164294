"""`api.execute_payments` equals a sequential model on seeded random batches."""

from collections import Counter

import pytest

from tests.support.bare_database import create_database
from tests.support.ledger_model.simulation import ModelMismatchError, Simulation

SEEDS = range(6)
BATCH_COUNT = 60
EXPECTED_OUTCOMES = {
    *("transfer", "move", "request", "refund", "replay"),
    *("quoted transfer", "quoted move", "quoted request", "quoted refund"),
    *("session_ended", "idempotency_key_reused", "idempotency_key_cancelled", "payments_stopped"),
    *("account_frozen", "debt_outstanding", "account_under_review", "insufficient_funds"),
    *("payment_limit_exceeded", "daily_limit_exceeded", "monthly_limit_exceeded", "pin_required"),
    *("recipient_not_found", "recipient_unavailable", "self_payment"),
    *("card_not_found", "same_card", "not_found", "not_your_turn", "request_not_pending"),
    *("not_refundable", "refund_too_large", "conversion_limit_exceeded"),
    *("quote_required", "quote_not_found", "quote_mismatch", "quote_used", "quote_expired"),
}
CHECK = "core.check_payments"
# name: (function, original text, mutated text)
MUTATIONS = {
    "blocks ignored": (CHECK, "AND state.is_blocked", "AND false"),
    "refunds capped": (CHECK, "payment.type <> 'refund'", "true"),
    "daily total ignored": (CHECK, "day_usages[payer_index] + sent_minor", "0"),
    "PIN total ignored": (CHECK, "+ sent_minor - payer.pin_mark", "- payer.pin_mark"),
    "unposted credits ignored": (CHECK, "total_balance_changes[payee_index] + credit", "credit"),
    "rejection in the batch ignored": (CHECK, "<> ALL (rejecting_payee_ids)", "IS NOT NULL"),
    "earlier refunds ignored": (
        "core.get_refundable_amount",
        "amount_minor + (",
        "amount_minor + 0 * (",
    ),
    "balance cap off by one": ("core.is_within_allowance", "<=", "<"),
}


@pytest.mark.parametrize("seed", SEEDS)
def test_random_batches_match_the_model(bare_database, seed):
    Simulation(bare_database, seed).run_batches(BATCH_COUNT)


def test_single_orders_match_the_model_and_reach_every_outcome(bare_server):
    outcome_counts = Counter()
    for seed in SEEDS[:4]:
        with create_database(bare_server) as database:
            database.confirm_clock()
            simulation = Simulation(database, seed)
            simulation.run_batches(BATCH_COUNT, is_batched=False)
            outcome_counts += simulation.outcome_counts
    assert set(outcome_counts) == EXPECTED_OUTCOMES


@pytest.mark.parametrize(("function", "original", "mutated"), MUTATIONS.values(), ids=MUTATIONS)
def test_mutated_rule_differs_from_the_model(bare_server, function, original, mutated):
    with pytest.raises(ModelMismatchError):
        for seed in SEEDS:
            with create_database(bare_server) as database:
                source = database.fetch_value("SELECT pg_get_functiondef(%s::regproc)", function)
                assert original in source
                database.run_sql(source.replace(original, mutated))
                database.confirm_clock()
                Simulation(database, seed).run_batches(BATCH_COUNT)
