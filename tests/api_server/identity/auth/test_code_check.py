from api_server.identity.auth.otp import WRONG_GUESSES_MAX
from tests.support.accounts import begin_reset, get_otp_credentials, log_in
from tests.support.harness import get_outcome


def check_code(harness, credentials, **fields):
    return harness.create_client().post("/v1/auth/otp/check", credentials | fields)


def build_wrong_code(credentials):
    return f"{(int(credentials['code']) + 1) % 10**6:06}"


def test_checked_code_still_logs_in(harness, ben):
    credentials = get_otp_credentials(harness, ben.phone)
    assert check_code(harness, credentials).json() == {"is_registered": True, "pin_reset": None}
    assert log_in(harness, ben.phone, code=credentials["code"]).ok


def test_code_for_new_number_reports_unregistered(harness):
    credentials = get_otp_credentials(harness, harness.generate_phone())
    assert check_code(harness, credentials).json()["is_registered"] is False


def test_wrong_checks_consume_the_guesses_of_login(harness, ben):
    credentials = get_otp_credentials(harness, ben.phone)
    for _ in range(WRONG_GUESSES_MAX):
        response = check_code(harness, credentials, code=build_wrong_code(credentials))
        assert get_outcome(response) == "code_invalid"
    assert get_outcome(log_in(harness, ben.phone, code=credentials["code"])) == "code_invalid"


def test_code_for_another_purpose_is_invalid(harness, ben):
    credentials = get_otp_credentials(harness, ben.phone)
    assert get_outcome(check_code(harness, credentials, purpose="pin_reset")) == "code_invalid"


def test_reset_code_returns_the_pending_reset(harness, ben):
    reset = begin_reset(harness, ben)
    credentials = get_otp_credentials(harness, ben.phone, "pin_reset")
    assert check_code(harness, credentials, purpose="pin_reset").json()["pin_reset"] == reset
