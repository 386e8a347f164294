import pytest

from shared.errors import ApiError
from tests.support.backoffice import apply_proposal, approve_pending
from tests.support.funding import (
    MockBankAccount,
    add_card,
    create_debt,
    create_deposit,
    find_audit_violations,
    update_moov_transfer,
)
from tests.support.harness import wait_until


def get_debt(person):
    (debt,) = person.request_json("GET", "/v1/debts")["data"]
    return debt


@pytest.fixture
def debt_id(ada, ben):
    create_debt(ben, ada, 3000)
    return get_debt(ben)["id"]


def test_write_off_ends_debt_and_allows_sending(harness, ada, ben, debt_id):
    MockBankAccount().import_movement(1000, create_deposit(ben, 1000).reference)
    approve_pending(harness, harness.run_cli("review", "write-off", debt_id))
    debt = get_debt(ben)
    assert (debt["outstanding_minor"], debt["written_off_minor"], ben.get_balance()) == (0, 2000, 0)
    ada.pay(ben, 100)
    assert ben.pay(ada, 100).ok


def test_write_off_sends_sms(harness, ben, debt_id):
    apply_proposal(harness, "write_off_debt", debt_id=debt_id)
    assert wait_until(lambda: any("has been written off" in text for text in harness.list_sms(ben)))


def test_second_write_off_is_rejected(harness, debt_id):
    apply_proposal(harness, "write_off_debt", debt_id=debt_id)
    with pytest.raises(ApiError) as error:
        apply_proposal(harness, "write_off_debt", debt_id=debt_id)
    assert "not an outstanding debt" in error.value.detail


def test_dispute_won_after_write_off_does_not_pay_customer_twice(harness, ada, ben):
    add_card(ben)
    created = create_deposit(ben, 5000, "moov")
    created.wait_for_status("settled", held_minor=0)
    ben.pay(ada, 3000)
    update_moov_transfer(harness, created, dispute="response-needed")
    created.wait_for_status("returned")
    apply_proposal(harness, "write_off_debt", debt_id=get_debt(ben)["id"])
    update_moov_transfer(harness, created, dispute="won")
    created.wait_for_status("settled", held_minor=0)
    assert (ben.get_balance(), get_debt(ben)["written_off_minor"]) == (2000, 0)


def test_audit_detects_unapproved_write_off(harness, debt_id):
    tampering = "UPDATE debts SET outstanding_minor = 0, written_off_minor = 3000 WHERE id = %s"
    violations = find_audit_violations(harness, tampering, debt_id)
    assert "each write-off was approved" in violations
    assert "the write-offs account equals" in violations
