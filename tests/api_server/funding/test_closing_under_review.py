"""Closing an account does not let money leave it while it is under review."""

import pytest

from tests.support.accounts import close_account
from tests.support.funding import create_debt
from tests.support.harness import get_outcome


@pytest.fixture
def reviewed_user(harness, ada, ben):
    """Ben, once he holds a debtor's previous number."""
    debtor = harness.create_user()
    create_debt(debtor, ada, 3000)
    for user_id, phone in ((debtor.id, harness.generate_phone()), (ben.id, debtor.phone)):
        harness.run_sql("UPDATE users SET phone = %s WHERE id = %s", phone, user_id)
    ben.phone = debtor.phone
    assert ben.request_json("GET", "/v1/account-review")["is_under_review"]
    return ben


def test_account_under_review_cannot_return_a_large_transfer_by_closing(ada, reviewed_user):
    assert ada.pay(reviewed_user, 5000).ok
    response = close_account(reviewed_user, return_payments=True)
    assert get_outcome(response) == "account_not_empty"
    assert response.json()["can_return_payments"] is False


def test_strangers_cent_does_not_keep_an_account_under_review_open(ada, reviewed_user):
    assert ada.pay(reviewed_user, 1).ok
    assert get_outcome(close_account(reviewed_user)) == 204
