from tests.support.accounts import NEW_PIN, PROFILE_PATH
from tests.support.harness import PIN, wait_until


def test_new_profile_has_default_preferences_and_regional_settings(harness):
    profile = harness.create_user(country="JP").request_json("GET", PROFILE_PATH)
    assert (profile["sms_receipts"], profile["discoverable"], profile["pin_reset"]) == (
        True,
        False,
        None,
    )
    assert (profile["country"], profile["time_zone"]) == ("JP", "Asia/Tokyo")


def test_patch_updates_only_sent_fields(ben):
    initial_profile = ben.request_json("GET", PROFILE_PATH)
    assert ben.request_json("PATCH", PROFILE_PATH, {}) == initial_profile
    updated_profile = ben.request_json(
        "PATCH", PROFILE_PATH, {"name": "  Zoe\u0308 \n <b>100%</b> ", "discoverable": True}
    )
    assert updated_profile == initial_profile | {"name": "Zoë <b>100%</b>", "discoverable": True}
    assert ben.request_json("GET", PROFILE_PATH) == updated_profile


def test_time_zone_ignores_case_and_spacing(ben):
    for text in ("America/New_York", " america / new york ", "AMERICA/NEW_YORK"):
        assert (
            ben.request_json("PATCH", PROFILE_PATH, {"time_zone": text})["time_zone"]
            == "America/New_York"
        )


def test_invalid_field_is_reported_and_nothing_changes(ben):
    initial_profile = ben.request_json("GET", PROFILE_PATH)
    for field, value in [
        *(("name", name) for name in ("Ben\0", "", " \u200b ", "...", "x" * 81, None, 7)),
        *(("time_zone", zone) for zone in ("Mars/Olympus", "../etc/passwd", "+02:00", "UTC\0")),
        ("discoverable", "perhaps"),
        ("tier", "business"),
        ("phone", "+12025550199"),
        ("picture_url", "/mine.png"),
    ]:
        response = ben.request("PATCH", PROFILE_PATH, {"sms_receipts": False, field: value})
        assert (response.status_code, list(response.json()["errors"])) == (422, [field]), value
    assert ben.request_json("GET", PROFILE_PATH) == initial_profile


def test_disabled_receipts_do_not_suppress_security_notices(harness, ada, ben):
    ben.request_json("PATCH", PROFILE_PATH, {"sms_receipts": False})
    ada.pay(ben, 100)
    ben.request_json("PUT", f"{PROFILE_PATH}/pin", {"pin": PIN, "new_pin": NEW_PIN})
    wait_until(lambda: harness.list_sms(ada) and harness.list_sms(ben))
    (text,) = harness.list_sms(ben)
    assert "Your PIN was changed" in text
