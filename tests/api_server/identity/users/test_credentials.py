from collections import Counter

import pytest

from tests.support.accounts import (
    NEW_PIN,
    PROFILE_PATH,
    WRONG_PIN,
    build_phone_change,
    check_pin,
    log_in,
    wait_for_sms,
)
from tests.support.harness import PIN, get_outcome, run_concurrently, wait_until


def test_pin_change_replaces_pin(harness, ben):
    assert (
        get_outcome(ben.request("PUT", f"{PROFILE_PATH}/pin", {"pin": PIN, "new_pin": NEW_PIN}))
        == 204
    )
    assert get_outcome(check_pin(ben)) == "pin_incorrect"
    assert get_outcome(log_in(harness, ben.phone, NEW_PIN)) == 200


def test_wrong_pins_in_pin_change_cause_lockout(ben):
    guess = {"pin": WRONG_PIN, "new_pin": NEW_PIN}
    responses = [get_outcome(ben.request("PUT", f"{PROFILE_PATH}/pin", guess)) for _ in range(6)]
    assert responses == ["pin_incorrect"] * 5 + ["pin_locked"]


def test_phone_change_moves_account_and_releases_old_number(harness, ada, ben):
    old_phone, new_phone = ben.phone, harness.generate_phone("GB")
    profile = ben.request_json(
        "PUT", f"{PROFILE_PATH}/phone", build_phone_change(harness, new_phone)
    )
    assert (profile["id"], profile["phone"], profile["country"]) == (ben.id, new_phone, "GB")
    assert get_outcome(ada.pay(ben, 100)) == "recipient_not_found"
    ben.phone = new_phone
    assert get_outcome(ada.pay(ben, 100)) == 201
    assert ben.get_balance() == 100
    wait_for_sms(harness, ben, "now uses this number")
    assert get_outcome(log_in(harness, old_phone, PIN)) == "not_registered"
    assert log_in(harness, new_phone, PIN).json()["user"]["id"] == ben.id


def test_phone_change_requires_new_numbers_otp_and_pin(harness, ben):
    new_phone = harness.generate_phone()
    body = build_phone_change(harness, new_phone)
    for override, error_code in [
        ({"code": ben.get_code(harness.sandbox, new_phone)}, "code_invalid"),
        ({"code": ben.get_code(harness.sandbox, ben.phone, "phone_change")}, "code_invalid"),
        ({"pin": WRONG_PIN}, "pin_incorrect"),
    ]:
        assert (
            get_outcome(ben.request("PUT", f"{PROFILE_PATH}/phone", body | override)) == error_code
        )
    assert ben.request_json("GET", PROFILE_PATH)["phone"] == ben.phone
    assert ben.request_json("PUT", f"{PROFILE_PATH}/phone", body)["phone"] == new_phone


def test_phone_change_reveals_registration_only_with_otp(harness, ada, ben):
    errors = [
        ben.request(
            "PUT", f"{PROFILE_PATH}/phone", {"phone": phone, "code": "000000", "pin": PIN}
        ).json()
        for phone in (ada.phone, harness.generate_phone())
    ]
    assert errors[0] == errors[1]
    response = ben.request("PUT", f"{PROFILE_PATH}/phone", build_phone_change(harness, ada.phone))
    assert get_outcome(response) == "already_registered"


def test_concurrent_changes_to_same_number_succeed_once(harness, ada, ben):
    body = build_phone_change(harness, harness.generate_phone())
    responses = run_concurrently(
        lambda user=user: user.request("PUT", f"{PROFILE_PATH}/phone", body) for user in (ada, ben)
    )
    assert Counter(map(get_outcome, responses)) == {200: 1, "code_invalid": 1}


@pytest.mark.parametrize("freeze", ["outgoing_frozen", "incoming_frozen"])
def test_frozen_account_cannot_change_phone_or_close(harness, ben, freeze):
    harness.run_sql(f"UPDATE users SET {freeze} = true WHERE id = %s", ben.id)
    change_response = ben.request(
        "PUT", f"{PROFILE_PATH}/phone", build_phone_change(harness, harness.generate_phone())
    )
    close_response = ben.post(f"{PROFILE_PATH}/close", {"pin": PIN})
    assert get_outcome(change_response) == get_outcome(close_response) == "account_frozen"
    assert ben.request_json("GET", PROFILE_PATH)["phone"] == ben.phone


def test_phone_change_warns_old_number_without_revealing_new_one(harness, ben):
    new_phone = harness.generate_phone()
    ben.request_json("PUT", f"{PROFILE_PATH}/phone", build_phone_change(harness, new_phone))
    (warning,) = wait_until(lambda: harness.list_sms(ben))
    assert "moved from this number" in warning
    assert new_phone[2:] not in warning
