from tests.support.accounts import WRONG_PIN, log_in
from tests.support.harness import PIN, get_outcome, run_concurrently


def test_wrong_pins_cause_exponential_lockout(harness, ada):
    code = ada.get_code(harness.sandbox, ada.phone)
    for _ in range(5):
        assert get_outcome(log_in(harness, ada.phone, WRONG_PIN, code)) == "pin_incorrect"
    backdate_attempt = "UPDATE pins SET attempted_at = now() - interval '1 day' WHERE user_id = %s"
    for minutes in (1, 5, 25):
        response = log_in(harness, ada.phone, PIN, code)
        assert get_outcome(response) == "pin_locked"
        assert minutes * 60 - 30 < int(response.headers["Retry-After"]) <= minutes * 60
        harness.run_sql(backdate_attempt, ada.id)
        assert get_outcome(log_in(harness, ada.phone, WRONG_PIN, code)) == "pin_incorrect"
    harness.run_sql(backdate_attempt, ada.id)
    assert get_outcome(log_in(harness, ada.phone, PIN, code)) == 200
    assert harness.run_sql("SELECT attempts FROM pins WHERE user_id = %s", ada.id) == [(0,)]


def test_concurrent_wrong_pins_get_five_attempts(harness, ada):
    code = ada.get_code(harness.sandbox, ada.phone)
    responses = run_concurrently(
        lambda guess=guess: log_in(harness, ada.phone, f"{guess:06}", code) for guess in range(20)
    )
    assert sorted(map(get_outcome, responses)) == ["pin_incorrect"] * 5 + ["pin_locked"] * 15


def test_wrong_otp_consumes_no_pin_attempt(harness, ada):
    assert get_outcome(log_in(harness, ada.phone, WRONG_PIN, "000000")) == "code_invalid"
    assert harness.run_sql("SELECT attempts FROM pins WHERE user_id = %s", ada.id) == [(0,)]
