import subprocess
import sys

import pytest

from tests.support.funding import (
    US_BANK,
    add_card,
    add_method,
    fetch_from_moov,
    request_deposit,
    request_withdrawal,
    store_card_at_moov,
)
from tests.support.harness import PIN, get_outcome

METHODS = "/v1/payment-methods"


def verify_method(person, method, *amounts_minor):
    return person.post(f"{METHODS}/{method['id']}/verify", {"amounts_minor": amounts_minor})


def is_stored(harness, pattern):
    return bool(harness.run_sql("SELECT 1 FROM payment_methods m WHERE m::text ~ %s", pattern))


@pytest.fixture
def us_bank(ben):
    return add_method(ben, **US_BANK)


def test_unverified_bank_account_rejects_deposit(ben, us_bank):
    assert us_bank["status"] == "unverified"
    assert get_outcome(request_deposit(ben, 1000, "moov")) == "payment_method_not_ready"


def test_duplicate_bank_account_is_rejected(ben, us_bank):
    assert get_outcome(ben.post(METHODS, US_BANK)) == "payment_method_exists"


def test_verification_after_wrong_attempt_succeeds_idempotently(ben, us_bank):
    assert get_outcome(verify_method(ben, us_bank, 12, 34)) == "verification_failed"
    assert [verify_method(ben, us_bank, 0, 0).json()["status"] for _ in range(2)] == ["ready"] * 2


def test_only_last_digits_of_account_number_are_stored(harness, ben, us_bank):
    verify_method(ben, us_bank, 0, 0)
    assert us_bank["last_digits"] == "7891"
    assert not is_stored(harness, US_BANK["account_number"])


def test_three_wrong_attempts_disable_method_until_added_again(ben, us_bank):
    outcomes = [get_outcome(verify_method(ben, us_bank, 1, cents)) for cents in range(3)]
    assert outcomes == ["verification_failed", "verification_failed", "payment_method_not_ready"]
    assert get_outcome(verify_method(ben, us_bank, 0, 0)) == "payment_method_not_ready"
    ben.request_json("DELETE", f"{METHODS}/{us_bank['id']}")
    assert get_outcome(verify_method(ben, add_method(ben, **US_BANK), 0, 0)) == 200


@pytest.mark.parametrize(
    ("number", "expected"),
    [
        ("4111 1111 1111 1111", ("Visa", "1111", True)),
        ("5555555555554444", ("Mastercard", "4444", False)),
    ],
)
def test_card_is_stored_without_its_number(harness, ada, number, expected):
    card = add_card(ada, number)
    assert (card["label"], card["last_digits"], card["can_withdraw"]) == expected
    assert not is_stored(harness, "41111111|55555555")


def test_withdrawal_to_credit_card_is_rejected(ada):
    card = add_card(ada, "5555555555554444")
    response = request_withdrawal(ada, 100, payment_method_id=card["id"])
    assert get_outcome(response) == "payment_method_unfit"


def test_card_of_other_user_is_rejected(ada, ben):
    details = {"kind": "card", "provider_card_id": store_card_at_moov(ada)}
    assert get_outcome(ben.post(METHODS, details)) == "provider_refused"


def test_closing_account_disconnects_moov_account(harness, ben):
    add_card(ben)
    ben.request_json("POST", "/v1/users/me/close", {"pin": PIN})
    harness.run_job("disconnect_moov_accounts")
    assert fetch_from_moov(harness, "/accounts", foreignID=ben.id) == []


def test_importing_rail_does_not_load_sdk():
    script = (
        "import sys; from api_server.funding.rails.moov import jobs, rail, routes; "
        "print(*sys.modules)"
    )
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout
    assert "api_server.funding.rails.moov.transfers" in loaded
    assert "moovio_sdk" not in loaded
