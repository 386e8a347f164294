import pytest

from api_server.identity.auth import pins
from api_server.identity.auth.pin_policy import require_nontrivial_pin
from shared.errors import ApiError
from tests.support.accounts import begin_reset, complete_reset, get_otp_credentials, log_in
from tests.support.harness import PIN, get_outcome


def is_accepted(pin):
    try:
        require_nontrivial_pin(pin)
    except ApiError:
        return False
    return True


@pytest.mark.parametrize("pin", ["111111", "121212", "123123", "111222", "123456", "098765"])
def test_repeated_or_consecutive_digits_are_rejected(pin):
    assert not is_accepted(pin)


@pytest.mark.parametrize("pin", ["246810", "135790", "482913", "123457"])
def test_other_pins_are_accepted(pin):
    assert is_accepted(pin)


def test_trivial_pin_at_sign_up_leaves_the_code_valid(harness):
    body = get_otp_credentials(harness, harness.generate_phone()) | {"name": "Ada Example"}
    client = harness.create_client()
    assert get_outcome(client.post("/v1/auth/signup", body | {"pin": "111111"})) == "pin_too_simple"
    assert get_outcome(client.post("/v1/auth/signup", body | {"pin": PIN})) == 201


def test_change_to_trivial_pin_is_rejected(ben):
    response = ben.request("PUT", "/v1/users/me/pin", {"pin": PIN, "new_pin": "123456"})
    assert get_outcome(response) == "pin_too_simple"


def test_reset_to_trivial_pin_is_rejected(harness, ben):
    begin_reset(harness, ben)
    assert get_outcome(complete_reset(harness, ben, new_pin="000000")) == "pin_too_simple"


def test_existing_trivial_pin_still_logs_in(harness, ben):
    harness.run_sql("UPDATE pins SET hash = %s WHERE user_id = %s", pins.hash_pin("111111"), ben.id)
    assert log_in(harness, ben.phone, "111111").ok
