"""What closing erases immediately, what it retains, and the purge."""

import uuid

import psycopg
import pytest

from tests.support import funding
from tests.support.accounts import (
    RETAINED_TABLES,
    change_phone,
    close_account,
    find_tables_containing,
    wait_for_sms,
)
from tests.support.harness import wait_until


@pytest.fixture
def note():
    return f"note-{uuid.uuid4().hex}"


def test_closing_erases_own_transfer_note_from_ledger(harness, ada, ben, note):
    ada.pay(ben, 40_000, note=note)
    assert close_account(ada).ok
    assert find_tables_containing(harness, note) == set()
    assert [(row["amount_minor"], row["note"]) for row in ben.list_transactions()] == [
        (40_000, None)
    ]


def test_closing_keeps_note_written_by_other_user(ada, ben, note):
    ada.pay(ben, 500, note=note)
    ben.pay(ada, 500)
    assert close_account(ben).ok
    assert ada.list_transactions()[1]["note"] == note


@pytest.mark.parametrize("is_quoted", [False, True])
def test_closing_erases_request_note_from_payers_stored_response(
    harness, ada, ben, note, is_quoted
):
    body = {"from": ada.id, "amount_minor": 500, "currency": "USD", "note": note}
    request_id = ben.request_json("POST", "/v1/requests", body)["id"]
    path, payment = f"/v1/requests/{request_id}/pay", {}
    if is_quoted:
        quote = ada.request_json("POST", "/v1/quotes", {"request_id": request_id})
        path, payment = "/v1/transfers", {"quote_id": quote["id"]}
    first_response = ada.request_json("POST", path, payment, key="payment")
    assert first_response["note"] == note
    ben.pay(ada, 500)

    assert close_account(ben).ok

    assert find_tables_containing(harness, note) == set()
    assert ada.request_json("POST", path, payment, key="payment") == first_response | {"note": None}


@pytest.mark.parametrize(
    ("closed_user", "assignment"),
    [("payee", "note = NULL"), ("payer", "note = 'x'"), ("payer", "created_at = now()")],
)
def test_transaction_update_other_than_erasure_is_rejected(
    harness, ada, ben, closed_user, assignment
):
    transaction_id = ada.pay(ben, 40_000, note="Rent").json()["id"]
    if closed_user == "payee":
        ben.pay(ada, 40_000)
    assert close_account(ben if closed_user == "payee" else ada).ok
    with pytest.raises(psycopg.Error, match="append-only"):
        harness.run_sql(f"UPDATE transactions SET {assignment} WHERE id = %s", transaction_id)


def test_closing_removes_only_own_messages_from_outbox(harness, ada, ben, note):
    harness.run_sql(
        """INSERT INTO outbox (channel, user_id, topic, payload, due_at, failed_at)
        SELECT 'sms', id, 'receipt', json_build_object('text', %s::text),
            'infinity'::timestamptz, now()
        FROM users WHERE id = %s
        UNION ALL SELECT 'live', NULL, NULL, json_agg(json_build_object(
            'user_id', id, 'type', 'money.in', 'data', %s::text
        )), 'infinity', NULL FROM users WHERE id IN (%s, %s)""",
        *(note, ben.id, note, ada.id, ben.id),
    )
    assert close_account(ben).ok
    rows = harness.run_sql("DELETE FROM outbox WHERE payload::text ~ %s RETURNING payload", note)
    assert rows == [([{"user_id": ada.id, "type": "money.in", "data": note}],)]


def test_closing_does_not_suppress_warning_to_replaced_number(harness, ben):
    with harness.stop_process("worker"):
        change_phone(harness, ben)
        assert close_account(ben).ok
    wait_for_sms(harness, ben, "moved from this number")


@pytest.mark.parametrize("table_name", sorted(RETAINED_TABLES))
def test_api_role_cannot_read_retained_table(harness, table_name):
    url = harness.stack.environment["PAYZER_DATABASE_URL"]
    with psycopg.connect(url) as connection, pytest.raises(psycopg.errors.InsufficientPrivilege):
        connection.execute(f"SELECT FROM {table_name}")


@pytest.mark.parametrize(("days_since_closing", "is_retained"), [(1826, True), (1828, False)])
def test_retained_records_are_purged_after_five_years(
    harness, ben, days_since_closing, is_retained
):
    surname, account_number = uuid.uuid4().hex, f"73{days_since_closing}911"
    user = harness.create_user(500, name=f"First {surname}")
    user.request_json("PATCH", "/v1/users/me", {"name": "Second Name"})
    funding.add_bank_account(user, account_number=account_number)
    user.request_json("POST", f"{funding.create_withdrawal(user, 500).path}/cancel")
    user.pay(ben, 500)
    change_phone(harness, user)
    assert close_account(user).ok
    backdate = "UPDATE users SET closed_at = now() - %s * interval '1 day' WHERE id = %s"
    harness.run_sql(backdate, days_since_closing, user.id)
    wait_for_sms(harness, user, "moved from")

    harness.run_job("purge_closed_accounts")

    def find_tables():
        details = (surname, user.phone[1:], account_number)
        return set().union(*(find_tables_containing(harness, detail) for detail in details))

    wait_until(lambda: find_tables() == (RETAINED_TABLES if is_retained else set()))
