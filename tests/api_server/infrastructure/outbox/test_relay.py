"""The relay delivers each outbox row despite process and provider outages."""

import psycopg
import pytest

from api_server.infrastructure.outbox.listener import LEADER_LOCK
from tests.support.harness import get_outcome, wait_until
from tests.support.twilio import inject_twilio_fault, list_outbox_rows


def assert_one_sms_sent(harness, user):
    wait_until(lambda: not list_outbox_rows(harness, user))
    assert len(harness.list_sms(user)) == 1


@pytest.mark.parametrize("process", ["media", "worker"])
def test_sms_enqueued_during_process_outage_is_sent_after_restart(harness, ada, ben, process):
    with harness.stop_process(process):
        assert get_outcome(ada.pay(ben, 1)) == 201
        assert get_outcome(ada.get("/validation/ready")) == 200
        assert harness.list_sms(ben) == []
    assert_one_sms_sent(harness, ben)
    wait_until(lambda: not harness.run_sql("SELECT 1 FROM outbox WHERE channel = 'live'"))


@pytest.mark.parametrize("status", [429, 503])
def test_sms_enqueued_during_twilio_outage_is_retried(harness, ada, ben, status):
    with inject_twilio_fault(harness, ben.phone, status=status):
        assert get_outcome(ada.pay(ben, 1)) == 201
        wait_until(lambda: list_outbox_rows(harness, ben)[0].last_error)
        assert get_outcome(ada.post("/v1/auth/otp", {"phone": ben.phone})) == "sms_unavailable"
    assert_one_sms_sent(harness, ben)


def test_sms_accepted_before_timeout_is_not_resent(harness, ada, ben):
    # The outbox row shows the timeout only until its retry, so the test reads the log instead.
    log_path = harness.stack.processes["media"].log
    timeout_count = log_path.read_text().count("ReadTimeout")
    with inject_twilio_fault(harness, ben.phone, stall_seconds=8):
        ada.pay(ben, 1)
        wait_until(lambda: log_path.read_text().count("ReadTimeout") > timeout_count)
    assert_one_sms_sent(harness, ben)


def test_undeliverable_sms_is_marked_failed_without_retry(harness, ada, ben):
    with inject_twilio_fault(harness, ben.phone, status=400, code=21614):
        ada.pay(ben, 1)
        wait_until(lambda: list_outbox_rows(harness, ben)[0].failed_at)
        assert get_outcome(ada.post("/v1/auth/otp", {"phone": ben.phone})) == "phone_unreachable"
    (row,) = list_outbox_rows(harness, ben)
    assert (row.attempts, row.last_error) == (1, "Twilio error 21614")


def test_row_committed_out_of_order_is_delivered(harness, ada, ben):
    slow_payer, slow_payee = harness.create_user(10), harness.create_user()
    order = """[{"user_id": "%s", "session_id": "%s", "key": "k", "fingerprint": "%s",
        "to_id": "%s", "amount_minor": 1, "currency": "USD"}]"""
    (session,) = harness.run_sql("SELECT id FROM sessions WHERE user_id = %s", slow_payer.id)
    with harness.stack.connect_as_owner() as slow_writer, slow_writer.transaction():
        slow_writer.execute(
            "SELECT api.execute_payments(%s)",
            (order % (slow_payer.id, session.id, slow_payer.id, slow_payee.id),),
        )
        ada.pay(ben, 1)
        assert_one_sms_sent(harness, ben)
    assert_one_sms_sent(harness, slow_payee)


def test_row_without_notify_is_delivered_by_polling(harness, ben):
    with harness.stack.connect_as_owner() as owner:
        # With triggers disabled, no NOTIFY is sent, as if the LISTEN connection had failed
        # silently.
        owner.execute("SET session_replication_role = replica")
        data = f'{{"id": "{ben.id}", "amount_minor": 1, "currency": "USD"}}'
        owner.execute("SELECT api.enqueue_event(%s, 'request.created', %s, true)", (ben.id, data))
    assert_one_sms_sent(harness, ben)


def test_notify_is_sent_only_while_wait_lock_is_held(harness, ada, ben):
    def count_notifications(listener):
        ada.pay(ben, 1)
        return len(list(listener.notifies(timeout=0.2)))

    with (
        harness.stop_process("worker"),
        psycopg.connect(harness.stack.postgres.build_url(), autocommit=True) as relay,
    ):
        relay.execute("LISTEN payzer_outbox")
        assert count_notifications(relay) == 0
        relay.execute("SELECT pg_advisory_lock(api.get_relay_wait_lock())")
        assert count_notifications(relay) == 1


def test_terminated_leader_is_replaced(harness, ada, ben):
    leader_query = "SELECT pid FROM pg_locks WHERE locktype = 'advisory' AND objid = %s AND granted"
    with harness.start_service("worker"):
        (leader,) = wait_until(lambda: harness.run_sql(leader_query, LEADER_LOCK % 2**32))
        harness.run_sql("SELECT pg_terminate_backend(%s)", leader.pid)
        ada.pay(ben, 1)
        assert_one_sms_sent(harness, ben)
        assert harness.run_sql(leader_query, LEADER_LOCK % 2**32) not in ([], [leader])
