import pytest

from payzer.mock_providers.rails.sample_numbers import derive_account_number
from tests.support.funding import US_BANK, add_method
from tests.support.harness import get_outcome, wait_until


@pytest.fixture
def details(ben):
    return US_BANK | {"account_number": derive_account_number(ben.id)}


@pytest.fixture
def path(ben, details):
    return f"/v1/payment-methods/{add_method(ben, **details)['id']}"


def verify_amounts(person, path, *amounts_minor):
    return get_outcome(person.post(f"{path}/verify", {"amounts_minor": amounts_minor}))


def exhaust_attempts(person, path):
    for cents in range(3):
        verify_amounts(person, path, 1, cents)


def test_new_micro_deposits_after_three_wrong_attempts_verify_account(ben, path):
    exhaust_attempts(ben, path)
    assert ben.request_json("POST", f"{path}/micro-deposits")["status"] == "unverified"
    assert verify_amounts(ben, path, 0, 0) == 200


def test_new_micro_deposits_after_expiry_verify_account(harness, ben, path):
    harness.sandbox.request_json("POST", f"/moov/expire-micro-deposits/{ben.id}")
    wait_until(lambda: ben.request_json("GET", path)["status"] == "unusable")
    ben.request_json("POST", f"{path}/micro-deposits")
    assert verify_amounts(ben, path, 0, 0) == 200


def test_request_while_micro_deposits_are_pending_does_not_reset_attempts(ben, path):
    for cents in range(2):
        verify_amounts(ben, path, 1, cents)
    ben.request_json("POST", f"{path}/micro-deposits")
    assert verify_amounts(ben, path, 1, 2) == "payment_method_not_ready"


def test_account_that_moov_locked_gets_no_new_micro_deposits(ben, path):
    for _ in range(3):
        ben.request_json("POST", f"{path}/micro-deposits")
        exhaust_attempts(ben, path)
    assert get_outcome(ben.post(f"{path}/micro-deposits")) == "payment_method_not_ready"


def test_removing_and_adding_account_does_not_bypass_micro_deposit_limit(harness, ben, details):
    with harness.start_api(rate_limit_factor=1) as url:
        client = ben.clone_for_url(url)
        for _ in range(3):
            client.request_json(
                "DELETE", f"/v1/payment-methods/{add_method(client, **details)['id']}"
            )
        assert get_outcome(client.post("/v1/payment-methods", details)) == "rate_limited"
