"""A failing or blocked order does not affect the others in its batch."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from tests.support.harness import get_outcome, run_concurrently, wait_until

BLOCKED_BACKENDS = "FROM pg_stat_activity WHERE %s = ANY (pg_blocking_pids(pid))"


def test_failing_order_does_not_fail_its_batch(harness, ben):
    payers = [harness.create_user(100) for _ in range(8)]
    harness.run_sql(
        "ALTER TABLE transactions ADD CONSTRAINT poison CHECK (note <> 'poison') NOT VALID"
    )
    try:
        # The OpenAPI document has no 500 response, so skip response validation.
        failing_order = {"to": ben.phone, "amount_minor": 1, "currency": "USD", "note": "poison"}
        calls = [lambda: payers[0].request_unchecked("POST", "/v1/transfers", failing_order)]
        responses = run_concurrently(
            calls + [lambda payer=payer: payer.pay(ben, 1) for payer in payers[1:]] * 4
        )
    finally:
        harness.run_sql("ALTER TABLE transactions DROP CONSTRAINT poison")
    assert list(map(get_outcome, responses)) == ["internal_error"] + [201] * 28
    assert ben.get_balance() == 28
    logs = (harness.stack.logs / "api.log").read_text()
    assert responses[0].headers["X-Request-Id"] in logs and "Failing row" not in logs


@pytest.fixture(scope="module")
def retrying_api_url(running_harness):
    """An instance whose payments retry for longer than any test runs."""
    with running_harness.start_api(payment_lock_timeout_seconds=3600) as url:
        yield url


@contextmanager
def lock_user(harness, user):
    """Hold the user's lock, and yield the holder's backend pid."""
    with harness.stack.connect_as_owner() as connection, connection.transaction():
        connection.execute("SELECT core.lock_users(%s)", (user.id,))
        yield connection.info.backend_pid


def test_locked_user_blocks_only_their_own_payments(harness, retrying_api_url, ada, ben):
    locked_user = harness.create_user(100).clone_for_url(retrying_api_url)
    other_user = ada.clone_for_url(retrying_api_url)
    with ThreadPoolExecutor(20) as pool, lock_user(harness, locked_user) as pid:
        payments = [pool.submit(locked_user.pay, ben, 1) for _ in range(20)]
        wait_until(lambda: harness.run_sql(f"SELECT pid {BLOCKED_BACKENDS}", pid))
        assert [get_outcome(other_user.pay(ben, 1)) for _ in range(5)] == [201] * 5
        assert not any(payment.done() for payment in payments)
    assert {get_outcome(payment.result()) for payment in payments} == {201}
    assert ben.get_balance() == 25


def test_lock_timeout_returns_account_busy_and_leaves_the_key_unused(harness, ada, ben):
    with lock_user(harness, ada):
        assert get_outcome(ada.pay(ben, 1, key="k")) == "account_busy"
    assert get_outcome(ada.pay(ben, 1, key="k")) == 201
    assert ben.get_balance() == 1


def test_lost_connection_returns_outcome_unknown_and_retry_posts_once(
    harness, retrying_api_url, ada, ben
):
    with ThreadPoolExecutor(1) as pool, lock_user(harness, ada) as pid:
        payment = pool.submit(ada.clone_for_url(retrying_api_url).pay, ben, 9, key="k")

        def terminate_blocked_backends():
            harness.run_sql(f"SELECT pg_terminate_backend(pid) {BLOCKED_BACKENDS}", pid)
            return payment.done()

        wait_until(terminate_blocked_backends)
    assert (payment.result().status_code, get_outcome(payment.result())) == (503, "outcome_unknown")
    assert [get_outcome(ada.pay(ben, 9, key="k")) for _ in range(2)] == [201, 201]
    assert ben.get_balance() == 9
