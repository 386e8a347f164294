import pytest

from tests.support.accounts import (
    PROFILE_PATH,
    update_profile,
)


def rename_user(user, name):
    profile = update_profile(user, name=name)
    return profile["name"], profile["pending_name"]


def test_each_payment_keeps_payers_name_at_payment_time(ada, ben):
    for name in ("Ada Second", "Ada Third"):
        ada.pay(ben, 1)
        assert rename_user(ada, name) == (name, None)
    ada.pay(ben, 1)
    names = [row["counterparty"]["name"] for row in ben.list_transactions()]
    assert names == ["Ada Third", "Ada Second", "Ada Example"]


def test_export_lists_name_and_phone_history(ben):
    rename_user(ben, "Ben Second")
    export = ben.request_json("GET", f"{PROFILE_PATH}/export")
    assert [row["name"] for row in export["names"]] == ["Ben Example", "Ben Second"]
    assert [row["phone"] for row in export["phone_numbers"]] == [ben.phone]


@pytest.mark.parametrize(
    "assignment", ["tier = 'verified'", "outgoing_frozen = true", "incoming_frozen = true"]
)
def test_verified_or_frozen_users_rename_awaits_review(harness, ben, assignment):
    harness.run_sql(f"UPDATE users SET {assignment} WHERE id = %s", ben.id)
    assert rename_user(ben, "Other Name") == ("Ben Example", "Other Name")


def test_current_name_withdraws_rename_request(harness, ben):
    harness.run_sql("UPDATE users SET tier = 'verified' WHERE id = %s", ben.id)
    rename_user(ben, "Other Name")
    assert rename_user(ben, "Ben Example") == ("Ben Example", None)
