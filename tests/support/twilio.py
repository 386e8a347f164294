"""Controls the Twilio mock, and reads the SMS that it and the outbox hold."""

from contextlib import contextmanager


@contextmanager
def inject_twilio_fault(harness, phone, **fault):
    harness.sandbox.request_json("POST", "/twilio/fault", {"to": phone, **fault})
    try:
        yield
    finally:
        harness.sandbox.request_json("POST", "/twilio/fault", {"to": phone})


def list_sms_bodies(harness, phone):
    messages = harness.sandbox.request_json("GET", "/sms", params={"to": phone})["data"]
    return [message["body"] for message in messages]


def list_outbox_rows(harness, user):
    return harness.run_sql("SELECT * FROM outbox WHERE user_id = %s", user.id)
