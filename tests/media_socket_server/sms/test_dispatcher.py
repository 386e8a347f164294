from contextlib import ExitStack
from types import SimpleNamespace

import pytest

from media_socket_server.sms import dispatcher
from media_socket_server.sms.twilio_gateway import TwilioGateway
from shared.context import AppContext
from shared.settings import SettingsStore
from tests.support.twilio import list_sms_bodies


def build_sms(phone, index, repeat=False):
    return {
        "id": str(index),
        "to": phone,
        "body": f"Text {index}",
        "age_seconds": 1,
        "repeat": repeat,
        "is_security": False,
        "undelivered_count": 0,
    }


@pytest.fixture
def delays(monkeypatch):
    """Freezes the dispatcher's clock, and records each sleep in seconds."""
    sleep_seconds = []
    clock = SimpleNamespace(sleep=sleep_seconds.append, monotonic=lambda: 100.0)
    monkeypatch.setattr(dispatcher, "time", clock)
    return sleep_seconds


@pytest.fixture
def create_dispatcher(harness):
    with ExitStack() as stack:

        def build_dispatcher(**overrides):
            variables = {f"PAYZER_{name.upper()}": value for name, value in overrides.items()}
            environment = harness.stack.environment | {"PAYZER_SMS_PER_SECOND": "1"} | variables
            stack.enter_context(AppContext(SettingsStore(environment)).bind())
            return dispatcher.SmsDispatcher(TwilioGateway())

        yield build_dispatcher


def test_code_on_shared_sender_is_immediate_and_delays_receipts(harness, delays, create_dispatcher):
    sender, phone = create_dispatcher(twilio_code_sender=""), harness.generate_phone()
    sender.deliver_sms(build_sms(phone, 1))
    sender.deliver_sms(build_sms(phone, 2))
    sender.send_code(phone, "A code", 300)
    sender.deliver_sms(build_sms(phone, 3))
    assert delays == [0, 1, 3]
    assert list_sms_bodies(harness, phone) == ["Text 3", "A code", "Text 2", "Text 1"]


def test_code_on_its_own_sender_does_not_delay_receipts(harness, delays, create_dispatcher):
    sender, phone = create_dispatcher(), harness.generate_phone()
    sender.send_code(phone, "A code", 300)
    sender.deliver_sms(build_sms(phone, 1))
    assert delays == [0]


def test_multipart_sms_takes_one_slot_per_segment(harness, delays, create_dispatcher):
    sender, phone = create_dispatcher(), harness.generate_phone()
    sender.deliver_sms(build_sms(phone, 1) | {"body": "山" * 140})
    sender.deliver_sms(build_sms(phone, 2))
    assert delays == [0, 3]


def test_security_sms_does_not_wait_for_reserved_receipt_slots(harness, delays, create_dispatcher):
    sender, phone = create_dispatcher(), harness.generate_phone()
    for index, is_security in enumerate([False, False, True, True, False]):
        sender.deliver_sms(build_sms(phone, index) | {"is_security": is_security})
    assert delays == [0, 1, 0, 1, 4]


def test_sms_whose_slot_is_beyond_the_lease_is_retried_unsent(harness, delays, create_dispatcher):
    sender, phone = create_dispatcher(), harness.generate_phone()
    sender.deliver_sms(build_sms(phone, 1) | {"body": "山" * 1600})
    assert sender.deliver_sms(build_sms(phone, 2))["outcome"] == "retry"
    assert "Text 2" not in list_sms_bodies(harness, phone)


def test_invalid_callback_url_does_not_stop_the_sms(harness, create_dispatcher):
    sender, phone = (
        create_dispatcher(media_public_url="https://under_score.test"),
        harness.generate_phone(),
    )
    assert sender.deliver_sms(build_sms(phone, 1)) == {"outcome": "done"}
    assert list_sms_bodies(harness, phone) == ["Text 1"]


def test_redelivery_while_in_flight_sends_once(harness, monkeypatch, create_dispatcher):
    sender, phone = create_dispatcher(), harness.generate_phone()
    sms, nested_acks = build_sms(phone, 1), []
    # Redeliver while the first delivery waits for its send slot.
    clock = SimpleNamespace(
        sleep=lambda _: nested_acks.append(sender.deliver_sms(sms)), monotonic=lambda: 100.0
    )
    monkeypatch.setattr(dispatcher, "time", clock)
    acks = [sender.deliver_sms(sms), *nested_acks]
    assert [ack["outcome"] for ack in acks] == ["done", "retry"]
    assert list_sms_bodies(harness, phone) == ["Text 1"]


def test_redelivery_to_another_server_sends_once(harness, create_dispatcher):
    phone = harness.generate_phone()
    create_dispatcher().deliver_sms(build_sms(phone, 1) | {"age_seconds": 600})
    ack = create_dispatcher().deliver_sms(build_sms(phone, 1, repeat=True) | {"age_seconds": 600})
    assert (ack, list_sms_bodies(harness, phone)) == ({"outcome": "done"}, ["Text 1"])
