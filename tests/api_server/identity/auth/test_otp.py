from collections import Counter

import pytest

from tests.support.accounts import (
    WRONG_PIN,
    get_otp_credentials,
    log_in,
)
from tests.support.harness import PIN, get_outcome, run_concurrently


def build_signup(phone, code):
    return {"phone": phone, "code": code, "name": "New Person", "pin": PIN}


def build_wrong_code(code, offset=1):
    return f"{(int(code) + offset) % 10**6:06}"


def test_signup_creates_profile_and_empty_card_in_local_currency(harness):
    user = harness.create_user(country="KW", name="  Noor   Example ")
    profile = user.request_json("GET", "/v1/users/me")
    assert (profile["phone"], profile["name"], profile["picture_url"]) == (
        user.phone,
        "Noor Example",
        None,
    )
    (card,) = user.list_cards()
    assert (card["currency"], card["balance_minor"], card["is_primary"]) == ("KWD", 0, True)


@pytest.fixture(params=["signup", "login"])
def auth_request(request, harness):
    """The path, the body without its OTP, and the success status of a sign-up or login."""
    if request.param == "signup":
        return (
            "/v1/auth/signup",
            {"phone": harness.generate_phone(), "name": "New User", "pin": PIN},
            201,
        )
    return "/v1/auth/login", {"phone": harness.create_user().phone, "pin": PIN}, 200


def test_other_numbers_otp_returns_code_invalid(harness, auth_request):
    path, body, _ = auth_request
    code = get_otp_credentials(harness, harness.generate_phone())["code"]
    assert get_outcome(harness.create_client().post(path, body | {"code": code})) == "code_invalid"


def test_missing_otp_returns_invalid_request(harness, auth_request):
    path, body, _ = auth_request
    assert get_outcome(harness.create_client().post(path, body)) == "invalid_request"


def test_otp_for_other_purpose_is_rejected_at_login(harness, ada):
    code = ada.get_code(harness.sandbox, ada.phone, "pin_reset")
    credentials = {"phone": ada.phone, "code": code, "pin": PIN}
    assert (
        get_outcome(harness.create_client().post("/v1/auth/login", credentials)) == "code_invalid"
    )


def test_concurrent_uses_of_otp_succeed_once(harness, auth_request):
    path, body, status = auth_request
    client, body = harness.create_client(), body | get_otp_credentials(harness, body["phone"])
    responses = run_concurrently([lambda: client.post(path, body)] * 6)
    assert Counter(map(get_outcome, responses)) == {status: 1, "code_invalid": 5}


def test_concurrent_wrong_otps_count_five_guesses_and_invalidate_otp(harness):
    client, phone = harness.create_client(), harness.generate_phone()
    code = client.get_code(harness.sandbox, phone)
    run_concurrently(
        lambda offset=offset: client.post(
            "/v1/auth/signup", build_signup(phone, build_wrong_code(code, offset))
        )
        for offset in range(1, 21)
    )
    assert harness.run_sql("SELECT wrong_guesses FROM codes WHERE phone = %s", phone) == [(5,)]
    assert get_outcome(client.post("/v1/auth/signup", build_signup(phone, code))) == "code_invalid"


def test_correct_fifth_guess_succeeds(harness):
    client, phone = harness.create_client(), harness.generate_phone()
    code = client.get_code(harness.sandbox, phone)
    for _ in range(4):
        client.post("/v1/auth/signup", build_signup(phone, build_wrong_code(code)))
    spaced_code = f"{code[:3]} {code[3:]}"
    assert get_outcome(client.post("/v1/auth/signup", build_signup(phone, spaced_code))) == 201


def test_expired_otp_is_rejected(harness):
    client, phone = harness.create_client(), harness.generate_phone()
    code = client.get_code(harness.sandbox, phone)
    harness.run_sql("UPDATE codes SET expires_at = now() WHERE phone = %s", phone)
    assert get_outcome(client.post("/v1/auth/signup", build_signup(phone, code))) == "code_invalid"


def test_job_deletes_expired_otp(harness):
    phone = get_otp_credentials(harness, harness.generate_phone())["phone"]
    harness.run_sql("UPDATE codes SET expires_at = now() WHERE phone = %s", phone)
    harness.run_job("prune_codes_and_sessions")
    assert harness.run_sql("SELECT 1 FROM codes WHERE phone = %s", phone) == []


def test_responses_without_otp_do_not_reveal_registration(harness, ada):
    client = harness.create_client()

    def collect_responses(phone):
        otp_response = client.post("/v1/auth/otp", {"phone": phone})
        wrong_code = build_wrong_code(client.get_code(harness.sandbox, phone))
        login_response = log_in(harness, phone, WRONG_PIN, wrong_code)
        signup_response = client.post("/v1/auth/signup", build_signup(phone, wrong_code))
        return [
            (response.status_code, response.text)
            for response in (otp_response, login_response, signup_response)
        ]

    assert collect_responses(ada.phone) == collect_responses(harness.generate_phone())


def test_otp_stays_valid_for_signup_after_not_registered(harness):
    phone = harness.generate_phone()
    code = get_otp_credentials(harness, phone)["code"]
    assert get_outcome(log_in(harness, phone, code=code)) == "not_registered"
    assert (
        get_outcome(harness.create_client().post("/v1/auth/signup", build_signup(phone, code)))
        == 201
    )


def test_otp_stays_valid_for_login_after_already_registered(harness, ada):
    code = get_otp_credentials(harness, ada.phone)["code"]
    response = harness.create_client().post("/v1/auth/signup", build_signup(ada.phone, code))
    assert get_outcome(response) == "already_registered"
    assert get_outcome(log_in(harness, ada.phone, code=code)) == 200


def test_credentials_are_not_stored_or_logged_in_plaintext(harness):
    client, phone = harness.create_client(), harness.generate_phone()
    code = client.get_code(harness.sandbox, phone)
    stored_text = str(harness.run_sql("SELECT c::text FROM codes c WHERE phone = %s", phone))
    assert f",{code}," not in stored_text and code.encode().hex() not in stored_text
    tokens = client.request_json("POST", "/v1/auth/signup", build_signup(phone, code))
    stored_text = str(
        harness.run_sql("SELECT p::text, s::text FROM pins p JOIN sessions s USING (user_id)")
    )
    logs = "".join(path.read_text() for path in harness.stack.logs.glob("*.log"))
    for secret in (f"{code} is your", f'"{code}"', f'"{PIN}"', *tokens["refresh_token"].split(".")):
        assert secret not in stored_text + logs
    assert tokens["access_token"] not in logs


@pytest.mark.parametrize(
    ("phone", "error_code"),
    [
        ("+442079460958", "phone_not_mobile"),
        ("+19002345678", "phone_not_mobile"),
        ("+989123456789", "country_not_served"),
        ("+80012345678", "country_not_served"),
        ("2025550123", "invalid_request"),
        ("+1202555012", "invalid_request"),
        ("+1202555O123", "invalid_request"),
        ("+12025550123\0", "invalid_request"),
        (12025550123, "invalid_request"),
    ],
)
def test_otp_request_for_unusable_number_is_rejected(harness, phone, error_code):
    assert get_outcome(harness.create_client().post("/v1/auth/otp", {"phone": phone})) == error_code


@pytest.mark.parametrize(
    "phone_format",
    [
        "0044 7400 12{}",
        "+44 (0)7400-12{}",
        " +44 7400 12 {}\n",
        "\u202a＋44 7400 12{}\u202c",
        "(0044) 7400.12{}",
    ],
)
def test_any_phone_format_logs_in_same_user(harness, phone_format):
    user, client = harness.create_user(country="GB"), harness.create_client()
    formatted_phone = phone_format.format(user.phone[-4:])
    credentials = {
        "phone": formatted_phone,
        "code": client.get_code(harness.sandbox, formatted_phone),
        "pin": PIN,
    }
    assert client.request_json("POST", "/v1/auth/login", credentials)["user"]["id"] == user.id
