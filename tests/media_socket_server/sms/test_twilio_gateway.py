import pytest

from media_socket_server.sms.twilio_gateway import (
    TwilioGateway,
    TwilioUnavailableError,
    UndeliverableSmsError,
)
from shared.providers import FAILURES_TO_OPEN
from tests.support.twilio import inject_twilio_fault, list_sms_bodies


def assert_code_is_sent(harness, gateway):
    phone = harness.generate_phone()
    gateway.send_code(phone, "A code", 300, None)
    assert list_sms_bodies(harness, phone) == ["A code"]


@pytest.mark.parametrize(
    ("status", "code"), [(400, 21606), (400, 21608), (400, 21635), (429, 20429)]
)
def test_repeated_rejections_do_not_open_the_breaker(harness, status, code):
    gateway, phone = TwilioGateway(), harness.generate_phone()
    with inject_twilio_fault(harness, phone, status=status, code=code):
        for _ in range(FAILURES_TO_OPEN + 1):
            with pytest.raises(
                (UndeliverableSmsError, TwilioUnavailableError), match=f"Twilio error {code}"
            ):
                gateway.send_code(phone, "A code", 300, None)
    assert_code_is_sent(harness, gateway)


def test_open_receipt_breaker_does_not_block_codes(harness):
    gateway, phone = TwilioGateway(), harness.generate_phone()
    with inject_twilio_fault(harness, phone, status=500):
        for _ in range(FAILURES_TO_OPEN):
            with pytest.raises(TwilioUnavailableError):
                gateway.send_message(phone, "A receipt")
    assert_code_is_sent(harness, gateway)


def test_repeated_server_errors_open_the_breaker(harness):
    gateway, phone = TwilioGateway(), harness.generate_phone()
    with inject_twilio_fault(harness, phone, status=500):
        for cause in ["Twilio error 20500"] * FAILURES_TO_OPEN + ["CircuitBreakerError"]:
            with pytest.raises(TwilioUnavailableError, match=cause):
                gateway.send_message(phone, "Hello")


def test_mock_with_wrong_credentials_returns_401(harness):
    account = harness.stack.environment["PAYZER_TWILIO_ACCOUNT_SID"]
    path = f"/twilio/2010-04-01/Accounts/{account}/Messages.json"
    response = harness.sandbox.request("POST", path, auth=(account, "wrong"), data={"Body": "x"})
    assert (response.status_code, response.json()["code"]) == (401, 20003)
