"""A short soak, and tests that its checker detects violations."""

import pickle

import pytest

from tools.soak.cluster import start_cluster
from tools.soak.journal import Invariant
from tools.soak.mutations import MUTATIONS
from tools.soak.report import print_report
from tools.soak.run import RunConfig, check_invariants, run_operator_checks, run_soak
from tools.soak.users import SENT_MAX_MINOR

SHORT_RUN = RunConfig(
    seed=1, operations=3000, faults=15, minutes_max=3, users=20, clients=32, skips_delays=True
)
FAULTLESS_RUN = RunConfig(
    seed=2, operations=1500, faults=0, users=10, clients=32, rails=False, skips_delays=True
)
MONEY_OPERATIONS = {
    *(
        f"{kind}{suffix}"
        for kind in ("transfer", "move", "request payment")
        for suffix in ("", ", quoted")
    ),
    *(f"deposit, {rail}" for rail in ("bank", "moov", "crypto")),
    *("refund", "request", "withdrawal, bank", "withdrawal, moov"),
}


@pytest.fixture(scope="module")
def short_run(tmp_path_factory):
    with start_cluster(tmp_path_factory.mktemp("soak")) as cluster:
        run_results = run_soak(cluster, SHORT_RUN, print)
        run_operator_checks(cluster, run_results.journal.violations)
    return pickle.dumps(run_results)


@pytest.fixture
def run_results(short_run):
    """A copy that a test may modify."""
    return pickle.loads(short_run)


def find_succeeded(run_results, kind):
    return next(
        item
        for item in run_results.journal.operations
        if (item.kind, item.outcome) == (kind, "succeeded") and item.receipt
    )


def get_violated(run_results):
    return check_invariants(run_results).violations.counts.keys()


def test_short_run_with_faults_violates_no_invariant(run_results):
    check_result = check_invariants(run_results)
    print_report(run_results, check_result)
    assert check_result.violations.examples == {}


def test_short_run_covers_every_operation_and_fault(run_results):
    operations = run_results.journal.operations
    assert {item.kind for item in operations if item.outcome == "succeeded"} >= MONEY_OPERATIONS
    assert {item.outcome for item in operations} == {"succeeded", "rejected", "unknown"}
    assert any(item.in_doubt and item.outcome == "succeeded" for item in operations)
    assert run_results.fired.total() == SHORT_RUN.faults
    assert {"SIGKILL an API worker", "SIGKILL all of PostgreSQL", "stop Redis"} <= set(
        run_results.fired
    )


def test_missing_payment_violates_durability(run_results):
    lost = find_succeeded(run_results, "transfer").result_id
    for account in run_results.accounts.values():
        account.rows = [row for row in account.rows if row.id != lost]
    assert Invariant.DURABILITY in get_violated(run_results)


def test_posted_rejected_payment_violates_rejection(run_results):
    payment = find_succeeded(run_results, "transfer")
    payment.response_hash, payment.in_doubt = None, False
    assert Invariant.REJECTION in get_violated(run_results)


def test_unknown_payment_is_accepted_only_with_all_legs(run_results):
    payment = find_succeeded(run_results, "transfer")
    payment.response_hash, payment.in_doubt = None, True
    assert not get_violated(run_results)
    payer = run_results.accounts[payment.user]
    payer.rows = [row for row in payer.rows if row.id != payment.result_id]
    assert any(
        str(payment) in item
        for item in check_invariants(run_results).violations.examples[Invariant.LEDGER]
    )


def test_retry_rejected_after_posting_violates_rejection(run_results):
    payment = find_succeeded(run_results, "transfer")
    paid_at = run_results.accounts[payment.user].rows[payment.receipt[0] - 1].created_at
    payment.response_hash, payment.in_doubt = None, True
    payment.rejected_at = paid_at - 0.001
    assert not get_violated(run_results)
    payment.rejected_at = paid_at + 0.001
    assert get_violated(run_results) == {Invariant.REJECTION}


def test_short_credit_violates_quote(run_results):
    paid = find_succeeded(run_results, "transfer, quoted").result_id
    for account in run_results.accounts.values():
        for index, row in enumerate(account.rows):
            if row.id == paid and row.leg.amount_minor > 0:
                short = row.leg._replace(amount_minor=row.leg.amount_minor - 1)
                account.rows[index] = row._replace(leg=short)
    assert Invariant.QUOTE in get_violated(run_results)


def test_wrong_balance_violates_ledger(run_results):
    user = run_results.journal.users[0]
    run_results.accounts[user].balances[user.cards["USD"]] += 1
    assert get_violated(run_results) == {Invariant.LEDGER}


def test_exceeded_limit_violates_concurrency(run_results):
    user = run_results.journal.users[0]
    rows = run_results.accounts[user].rows
    assert (
        -sum(min(item.leg.amount_minor, 0) for item in rows if item.leg.type == "transfer")
        > SENT_MAX_MINOR
    )
    user.is_capped = True
    assert get_violated(run_results) == {Invariant.CONCURRENCY}


def test_wrong_settled_amount_violates_rails(run_results):
    deposits = (item for account in run_results.accounts.values() for item in account.deposits)
    next(item for item in deposits if item["status"] == "settled")["settled_minor"] += 1
    assert get_violated(run_results) == {Invariant.RAILS, Invariant.LEDGER}


def run_mutated(tmp_path, mutation):
    """Run on a new cluster, so that no mutation affects another test."""
    with start_cluster(tmp_path) as cluster:
        cluster.run_sql(MUTATIONS[mutation])
        return check_invariants(run_soak(cluster, FAULTLESS_RUN, print)).violations.counts.keys()


def test_outbox_mutation_violates_event_delivery(tmp_path):
    assert run_mutated(tmp_path, "outbox") == {Invariant.EVENTS}


def test_lock_mutation_violates_concurrency_or_availability(tmp_path):
    violated = run_mutated(tmp_path, "lock")
    assert violated & {Invariant.CONCURRENCY, Invariant.AVAILABILITY}


def test_idempotency_mutation_violates_idempotency(tmp_path):
    assert Invariant.IDEMPOTENCY in run_mutated(tmp_path, "idempotency")
