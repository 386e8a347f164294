import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.funding import request_withdrawal
from tests.support.harness import get_outcome, run_concurrently, wait_until


def get_status(user, key):
    return user.get("/v1/idempotency-keys/status", key=key).json()


def cancel_key(user, key):
    return user.post("/v1/idempotency-keys/cancel", {"key": key}).json()


@pytest.mark.parametrize("read_status", [get_status, cancel_key])
def test_completed_key_returns_the_stored_response(ada, ben, read_status):
    receipt = ada.pay(ben, 5, key="rent/1 ?&").json()
    assert read_status(ada, "rent/1 ?&") == {"status": "completed", "response": receipt}
    assert ada.pay(ben, 5, key="rent/1 ?&").json() == receipt


def test_reading_an_unused_key_leaves_it_usable(ada, ben):
    assert get_status(ada, "key") == {"status": "unused", "response": None}
    assert get_outcome(ada.pay(ben, 5, key="key")) == 201


def test_cancelled_key_is_rejected_by_transfers_requests_and_withdrawals(ada, ben):
    expected = {"status": "cancelled", "response": None}
    assert [cancel_key(ada, "key"), cancel_key(ada, "key"), get_status(ada, "key")] == [
        expected
    ] * 3
    request = {"from": ben.phone, "amount_minor": 5, "currency": "USD"}
    responses = [
        ada.pay(ben, 5, key="key"),
        ada.post("/v1/requests", request, key="key"),
        request_withdrawal(ada, 2000, key="key"),
    ]
    assert set(map(get_outcome, responses)) == {"idempotency_key_cancelled"}


def test_another_users_key_can_be_neither_read_nor_cancelled(ada, ben):
    cancel_key(ben, "first")
    assert get_outcome(ada.pay(ben, 5, key="first")) == 201
    ada.pay(ben, 5, key="second")
    assert get_status(ben, "second")["status"] == "unused"


@pytest.mark.parametrize("key", ["", "k" * 256, "é", "key\n", "\0"])
def test_malformed_key_returns_invalid_request(ben, key):
    assert cancel_key(ben, key)["code"] == "invalid_request"


def test_cancel_waits_for_an_uncommitted_payment_and_reports_it(harness, ada, ben):
    (session,) = harness.run_sql("SELECT id FROM sessions WHERE user_id = %s", ada.id)
    order = {"user_id": ada.id, "session_id": session.id, "key": "key", "fingerprint": ada.id}
    order |= {"to_id": ben.id, "amount_minor": 1, "currency": "USD"}
    blocked_query = "SELECT 1 FROM pg_stat_activity WHERE %s = ANY (pg_blocking_pids(pid))"
    with ThreadPoolExecutor() as pool, harness.stack.connect_as_owner() as connection:
        with connection.transaction():
            connection.execute("SELECT api.execute_payments(%s)", (json.dumps([order]),))
            cancellation = pool.submit(cancel_key, ada, "key")
            wait_until(lambda: harness.run_sql(blocked_query, connection.info.backend_pid))
        assert cancellation.result()["status"] == "completed"


def test_concurrent_cancel_reports_completed_exactly_when_the_payment_succeeds(ada, ben):
    for key in map(str, range(15)):
        payment, status = run_concurrently(
            [lambda key=key: ada.pay(ben, 1, key=key), lambda key=key: cancel_key(ada, key)]
        )
        assert (get_outcome(payment), status["status"]) in [
            (201, "completed"),
            ("idempotency_key_cancelled", "cancelled"),
        ]
