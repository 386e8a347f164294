"""A number's new holder gets nothing of the previous holder's account."""

import pytest

from tests.support import funding
from tests.support.accounts import (
    WRONG_PIN,
    backdate_reset,
    begin_reset,
    complete_reset,
    get_otp_credentials,
)
from tests.support.harness import PIN, get_outcome


def complete_unapproved_reset(harness, user, **body):
    begin_reset(harness, user)
    backdate_reset(harness, user, days=8)
    return complete_reset(harness, user, **body)


@pytest.fixture
def new_holder(harness, ada, ben):
    ada.pay(ben, 500)
    ben.pay(ada, 500)
    funding.add_bank_account(ben)
    client = harness.create_client()
    client.tokens = complete_unapproved_reset(harness, ben, name="New Holder").json()
    return client


def test_unapproved_reset_opens_account_with_no_previous_data(new_holder, ben):
    profile = new_holder.request_json("GET", "/v1/users/me")
    assert (profile["name"], profile["phone"]) == ("New Holder", ben.phone)
    for path in ("transactions", "people/recent", "payment-methods"):
        assert new_holder.request_json("GET", f"/v1/{path}")["data"] == []
    export = new_holder.get("/v1/users/me/export").text
    assert ben.id not in export and ben.name not in export


def test_payment_to_previous_holders_id_is_rejected(new_holder, ada, ben):
    assert get_outcome(ada.pay(ben, 5, to=ben.id)) == "recipient_not_found"


def test_unapproved_reset_without_name_does_not_reuse_previous_name(harness, ben):
    assert complete_unapproved_reset(harness, ben).json()["user"]["name"] == "New customer"


def test_keep_account_rejects_unapproved_reset_and_changes_nothing(harness, ben):
    error = complete_unapproved_reset(harness, ben, keep_account=True).json()
    assert (error["code"], error["can_open_new_account"]) == ("pin_reset_unapproved", True)
    assert ben.request_json("GET", "/v1/users/me")["pin_reset"]["is_approved"] is False


@pytest.mark.parametrize("flag", ["outgoing_frozen", "incoming_frozen", "in_debt"])
def test_unapproved_reset_cannot_escape_freeze_or_debt(harness, ben, flag):
    harness.run_sql(f"UPDATE users SET {flag} = true WHERE id = %s", ben.id)
    error = complete_unapproved_reset(harness, ben).json()
    assert (error["code"], error["can_open_new_account"]) == ("pin_reset_unapproved", False)


def test_new_holders_wrong_pins_do_not_block_owners_cancellation(harness, ben):
    begin_reset(harness, ben)
    guess = get_otp_credentials(harness, ben.phone, "sign_in") | {"pin": WRONG_PIN}
    outcomes = [
        get_outcome(harness.create_client().post("/v1/auth/login", guess)) for _ in range(6)
    ]
    assert outcomes[-1] == "pin_locked"
    ben.request_json("POST", "/v1/users/me/pin/check", {"pin": PIN})
    assert ben.request_json("GET", "/v1/users/me")["pin_reset"] is None
