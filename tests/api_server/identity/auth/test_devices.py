"""Known devices cannot be locked out. Tested at the real rate limits, behind a trusted proxy."""

import itertools
from collections import Counter

import pytest

from api_server.identity.auth.devices import MAX_DEVICES_PER_USER
from tests.support.accounts import (
    WRONG_PIN,
)
from tests.support.harness import PIN, CheckedClient, get_outcome

ADDRESSES = (f"10.77.{index // 250}.{index % 250 + 1}" for index in itertools.count())
RANGES = (f"+4474005{index:02}" for index in itertools.count())


class DeviceClient(CheckedClient):
    """A client with its own address, which sends the device token of its last sign-in."""

    def __init__(self, harness, url, phone):
        super().__init__(url, harness.contract)
        self.sandbox, self.phone, self.device_token = harness.sandbox, phone, None
        self.change_address()

    def change_address(self):
        self._session.headers["X-Forwarded-For"] = next(ADDRESSES)

    def post_auth(self, path, **body):
        body = {"phone": self.phone, "device_token": self.device_token} | body
        response = self.post(f"/v1/auth/{path}", body)
        if response.ok and "device_token" in response.json():
            self.tokens, self.device_token = response.json(), response.json()["device_token"]
        return get_outcome(response)

    def request_code(self):
        assert self.post_auth("otp") == 202
        messages = self.sandbox.request_json("GET", "/sms", params={"to": self.phone})["data"]
        return messages[0]["body"][:6]

    def log_in(self, pin=PIN):
        return self.post_auth("login", code=self.request_code(), pin=pin)

    def send_wrong_codes(self, code, guess_count):
        wrong_code = f"{(int(code) + 1) % 10**6:06}"
        for _ in range(guess_count):
            assert self.post_auth("login", code=wrong_code, pin=PIN) == "code_invalid"


@pytest.fixture(scope="module")
def api_url(running_harness):
    with running_harness.start_api(rate_limit_factor=1, trusted_proxies=1) as url:
        yield url


@pytest.fixture
def owner(harness, api_url):
    device = DeviceClient(harness, api_url, f"{next(RANGES)}000")
    assert device.post_auth("signup", code=device.request_code(), pin=PIN, name="Owner") == 201
    return device


@pytest.fixture
def create_unknown_device(harness, api_url, owner):
    return lambda: DeviceClient(harness, api_url, owner.phone)


def test_wrong_codes_from_many_addresses_do_not_reach_known_devices_code(
    owner, create_unknown_device
):
    code = owner.request_code()
    for _ in range(3):
        create_unknown_device().send_wrong_codes(code, 6)
    assert owner.post_auth("login", code=code, pin=PIN) == 200


def test_known_devices_code_is_rejected_without_its_token(owner, create_unknown_device):
    code = owner.request_code()
    assert create_unknown_device().post_auth("login", code=code, pin=PIN) == "code_invalid"


def test_known_devices_code_expires_after_five_wrong_guesses(owner):
    code = owner.request_code()
    owner.send_wrong_codes(code, 5)
    assert owner.post_auth("login", code=code, pin=PIN) == "code_invalid"


def test_other_addresses_neither_replace_nor_exhaust_new_devices_code(create_unknown_device):
    new_device, stranger = create_unknown_device(), create_unknown_device()
    code = new_device.request_code()
    stranger.request_code()
    stranger.send_wrong_codes(code, 12)
    assert new_device.post_auth("login", code=code, pin=PIN) == 200


@pytest.mark.parametrize(("guess_count", "expected"), [(4, 200), (5, "code_invalid")])
def test_other_addresses_share_five_guesses(create_unknown_device, guess_count, expected):
    device = create_unknown_device()
    code = device.request_code()
    for _ in range(guess_count):
        create_unknown_device().send_wrong_codes(code, 1)
    device.change_address()
    assert device.post_auth("login", code=code, pin=PIN) == expected


def test_exhausted_number_limit_does_not_block_known_device(owner, create_unknown_device):
    outcomes = [create_unknown_device().post_auth("otp") for _ in range(5)]
    assert (outcomes[-1], owner.log_in()) == ("rate_limited", 200)


def test_exhausted_range_limit_does_not_block_known_device(owner, create_unknown_device):
    phones = [f"{owner.phone[:-3]}{index:03}" for index in range(1, 31)]
    outcomes = [create_unknown_device().post_auth("otp", phone=phone) for phone in phones]
    assert (outcomes[-1], owner.log_in()) == ("rate_limited", 200)


def test_one_address_cannot_exhaust_range_limit(owner, create_unknown_device):
    stranger = create_unknown_device()
    phones = [f"{owner.phone[:-3]}{index:03}" for index in range(1, 31)]
    outcomes = Counter(stranger.post_auth("otp", phone=phone) for phone in phones)
    assert outcomes == {202: 10, "rate_limited": 20}
    assert create_unknown_device().log_in() == 200


def test_verified_codes_do_not_consume_address_and_range_limit(owner):
    for index in range(1, 13):
        owner.phone = f"{owner.phone[:-3]}{index:03}"
        assert owner.post_auth("signup", code=owner.request_code(), pin=PIN, name="Kin") == 201


def test_daily_limit_reserves_codes_for_known_devices(harness, owner):
    redis_url = f"{harness.stack.environment['PAYZER_REDIS_URL']}?db=2"
    with harness.start_api(
        rate_limit_factor=1, trusted_proxies=1, codes_per_day=4, redis_url=redis_url
    ) as url:
        strangers = [DeviceClient(harness, url, harness.generate_phone()) for _ in range(5)]
        assert Counter(stranger.post_auth("otp") for stranger in strangers) == {
            202: 3,
            "rate_limited": 2,
        }
        owner.url = url
        assert [owner.post_auth("otp") for _ in range(2)] == [202, "rate_limited"]


def test_known_device_has_own_code_limit(owner):
    assert [owner.post_auth("otp") for _ in range(6)] == [202] * 5 + ["rate_limited"]


@pytest.mark.parametrize("token_kind", ["unsigned", "other_account", "malformed"])
def test_invalid_device_token_is_treated_as_unknown_device(owner, ada, token_kind):
    code = owner.request_code()
    owner.device_token = {
        "unsigned": f"{owner.device_token[:36]}.{'0' * 64}",
        "other_account": ada.tokens["device_token"],
        "malformed": "é\0.",
    }[token_kind]
    assert owner.post_auth("login", code=code, pin=PIN) == "code_invalid"


def lock_pin(device):
    code = device.request_code()
    outcomes = [device.post_auth("login", code=code, pin=WRONG_PIN) for _ in range(6)]
    assert outcomes == ["pin_incorrect"] * 5 + ["pin_locked"]


def test_number_holders_wrong_pins_do_not_lock_known_device(owner, create_unknown_device):
    lock_pin(create_unknown_device())
    assert owner.log_in() == 200


def test_owners_correct_pin_does_not_unlock_unknown_devices(owner, create_unknown_device):
    lock_pin(create_unknown_device())
    owner.request_json("POST", "/v1/users/me/pin/check", {"pin": PIN})
    assert create_unknown_device().log_in() == "pin_locked"


def test_number_holder_cannot_exhaust_owners_pin_rate_limit(owner, create_unknown_device):
    stranger = create_unknown_device()
    code = stranger.request_code()
    outcomes = [stranger.post_auth("login", code=code, pin=WRONG_PIN) for _ in range(61)]
    assert outcomes[-1] == "rate_limited"
    assert get_outcome(owner.post("/v1/users/me/pin/check", {"pin": PIN})) == 204


def test_log_in_and_session_share_known_devices_pin_counter(owner):
    lock_pin(owner)
    assert get_outcome(owner.post("/v1/users/me/pin/check", {"pin": PIN})) == "pin_locked"


def test_pin_change_deletes_other_devices(owner, create_unknown_device):
    new_device = create_unknown_device()
    assert new_device.log_in() == 200
    code = owner.request_code()
    new_device.request_json("PUT", "/v1/users/me/pin", {"pin": PIN, "new_pin": "864209"})
    assert owner.post_auth("login", code=code, pin="864209") == "code_invalid"


def test_refresh_returns_same_device_token(harness, ada):
    body = {"refresh_token": ada.tokens["refresh_token"]}
    assert (
        ada.request_json("POST", "/v1/auth/refresh", body)["device_token"]
        == ada.tokens["device_token"]
    )


def test_device_count_per_user_is_bounded(harness, ada):
    for _ in range(MAX_DEVICES_PER_USER + 1):
        body = {"phone": ada.phone, "code": ada.get_code(harness.sandbox, ada.phone), "pin": PIN}
        ada.request_json("POST", "/v1/auth/login", body)
    device_count = harness.run_sql("SELECT count(*) FROM devices WHERE user_id = %s", ada.id)
    assert device_count == [(MAX_DEVICES_PER_USER,)]


def test_job_deletes_idle_devices_without_session(harness, ada, ben):
    ada.request_json("POST", "/v1/auth/logout")
    user_ids = [ada.id, ben.id]
    harness.run_sql(
        "UPDATE devices SET last_used_at = '2020-01-01' WHERE user_id = ANY (%s)", user_ids
    )
    harness.run_job("prune_idle_devices")
    assert harness.run_sql("SELECT user_id FROM devices WHERE user_id = ANY (%s)", user_ids) == [
        (ben.id,)
    ]


def test_browser_stays_known_to_each_of_its_users_by_cookie(harness, api_url, owner):
    browser = DeviceClient(harness, api_url, owner.phone)
    assert browser.post_auth("browser/login", code=browser.request_code(), pin=PIN) == 200
    other_user = {"phone": f"{next(RANGES)}000", "pin": PIN, "name": "Kin"}
    other_code = browser.get_code(harness.sandbox, other_user["phone"])
    assert browser.post_auth("browser/signup", code=other_code, **other_user) == 201
    lock_pin(DeviceClient(harness, api_url, owner.phone))
    assert browser.post_auth("browser/login", code=browser.request_code(), pin=PIN) == 200
