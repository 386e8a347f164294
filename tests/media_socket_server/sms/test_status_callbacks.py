"""Twilio's status callbacks and opt-outs."""

import pytest
from twilio.request_validator import RequestValidator

from payzer.client import Client
from tests.support.harness import get_outcome, wait_until
from tests.support.twilio import inject_twilio_fault, list_outbox_rows


def wait_for_status(harness, condition):
    def check_condition():
        harness.run_job("record_sms_statuses")
        return condition()

    return wait_until(check_condition)


def wait_for_undelivered_row(harness, user):
    def find_row():
        return next((row for row in list_outbox_rows(harness, user) if row.undelivered_count), None)

    return wait_for_status(harness, find_row)


def post_status(harness, sms_id, status, token=None, undelivered_count=0):
    environment = harness.stack.environment
    path = f"/webhooks/twilio?id={sms_id}&undelivered_count={undelivered_count}"
    form = {"MessageStatus": status, "ErrorCode": "30005"}
    validator = RequestValidator(token or environment["PAYZER_TWILIO_AUTH_TOKEN"])
    signature = validator.compute_signature(environment["PAYZER_MEDIA_PUBLIC_URL"] + path, form)
    headers = {"X-Twilio-Signature": signature}
    return Client(harness.stack.media_url).request("POST", path, data=form, headers=headers)


def is_awaiting_status(harness, sms_id):
    return bool(harness.run_sql("SELECT 1 FROM sms_deliveries WHERE id = %s", sms_id))


def reply_to_sender(harness, user, setting_name, body):
    sender = harness.stack.environment[setting_name]
    harness.sandbox.request_json(
        "POST", "/twilio/inbound", {"phone": user.phone, "sender": sender, "body": body}
    )


@pytest.fixture
def accepted_sms_id(harness, ben):
    """An SMS to `ben` that Twilio accepted after one undelivered send."""
    (row,) = harness.run_sql(
        """INSERT INTO sms_deliveries (id, user_id, undelivered_count, is_security, topic, payload)
        VALUES (new_id(), %s, 1, false, 'pin.changed', '{}') RETURNING id""",
        ben.id,
    )
    return row.id


def test_undelivered_receipt_is_marked_failed(harness, ada, ben):
    with inject_twilio_fault(harness, ben.phone, undelivered_code=30005):
        ada.pay(ben, 1)
        row = wait_for_undelivered_row(harness, ben)
    assert (bool(row.failed_at), row.last_error) == (True, "Twilio error 30005")


def test_security_sms_to_an_unreachable_handset_is_sent_again(harness, ben):
    with inject_twilio_fault(harness, ben.phone, undelivered_code=30003):
        harness.run_sql(
            """SELECT api.enqueue_security_sms(%s, 'pin.changed', '{"id": "1"}')""", ben.id
        )
        row = wait_for_undelivered_row(harness, ben)
    harness.run_sql("UPDATE outbox SET due_at = now() WHERE id = %s", row.id)
    assert "Your PIN was changed." in wait_until(lambda: harness.list_sms(ben))[0]


def test_delivered_status_deletes_the_record(harness, ben, accepted_sms_id):
    assert (
        get_outcome(post_status(harness, accepted_sms_id, "delivered", undelivered_count=1)) == 204
    )
    wait_for_status(harness, lambda: not is_awaiting_status(harness, accepted_sms_id))
    assert list_outbox_rows(harness, ben) == []


@pytest.mark.parametrize(
    ("status", "token", "undelivered_count", "expected"),
    [("failed", "forged", 1, "unauthenticated"), ("failed", None, 0, 204), ("sent", None, 1, 204)],
    ids=["forged", "replayed", "intermediate"],
)
def test_forged_replayed_or_intermediate_status_changes_nothing(
    harness, accepted_sms_id, status, token, undelivered_count, expected
):
    response = post_status(harness, accepted_sms_id, status, token, undelivered_count)
    harness.run_job("record_sms_statuses")
    assert (get_outcome(response), is_awaiting_status(harness, accepted_sms_id)) == (expected, True)


def test_failure_status_before_the_ack_is_kept(harness, ben):
    (row,) = harness.run_sql(
        """INSERT INTO outbox (channel, user_id, topic, payload, attempts, due_at)
        VALUES ('sms', %s, 'pin.changed', '{}', 1, now() + interval '1 hour') RETURNING id""",
        ben.id,
    )
    post_status(harness, row.id, "failed")
    wait_for_undelivered_row(harness, ben)
    harness.run_sql("SELECT api.settle_outbox(ARRAY[%s::uuid], '[]')", row.id)
    assert list_outbox_rows(harness, ben)[0].failed_at


def test_stop_to_the_code_sender_returns_phone_opted_out_until_start(harness, ben):
    reply_to_sender(harness, ben, "PAYZER_TWILIO_CODE_SENDER", "Stop")
    problem = ben.post("/v1/auth/otp", {"phone": ben.phone}).json()
    assert problem["code"] == "phone_opted_out"
    assert f"START to {harness.stack.environment['PAYZER_TWILIO_CODE_SENDER']}" in problem["detail"]
    reply_to_sender(harness, ben, "PAYZER_TWILIO_CODE_SENDER", "START")
    assert ben.post("/v1/auth/otp", {"phone": ben.phone}).ok


def test_stop_to_the_receipt_sender_does_not_block_codes(harness, ada, ben):
    reply_to_sender(harness, ben, "PAYZER_TWILIO_SENDER", "STOP")
    ada.pay(ben, 1)
    wait_until(lambda: list_outbox_rows(harness, ben)[0].last_error == "Twilio error 21610")
    assert ben.post("/v1/auth/otp", {"phone": ben.phone}).ok
