"""One admin's emergency suspension of a member, and the sign-in lockout after a reset."""

import pytest

from tests.api_server.backoffice.test_staff_administration import (
    approve_activation,
    enroll_by_reset,
    sign_in,
)
from tests.support.backoffice import BackOfficeClient, create_staff_member, get_flash_message


@pytest.fixture
def suspender(harness):
    return create_staff_member(harness, "admin")


@pytest.fixture
def member(harness):
    return create_staff_member(harness, "finance")


def suspend_member(suspender, member):
    return suspender.submit_action("/staff", "suspend_staff", name=member.name, reason="Phished")


def get_suspension_id(harness, member):
    return harness.run_sql("SELECT id FROM staff_suspensions WHERE name = %s", member.name)[0].id


def expire_suspension(harness, member):
    harness.run_sql("UPDATE staff_suspensions SET ends_at = now() WHERE name = %s", member.name)


def test_suspension_ends_sessions_and_blocks_sign_in(suspender, member):
    assert suspend_member(suspender, member).ok
    assert not member.is_signed_in()
    assert not sign_in(member).is_signed_in()


def test_expired_suspension_allows_sign_in(harness, suspender, member):
    suspend_member(suspender, member)
    expire_suspension(harness, member)
    assert sign_in(member).is_signed_in()


def test_rejected_proposal_lifts_suspension(harness, suspender, member, finance):
    suspend_member(suspender, member)
    finance.reject_proposal(get_suspension_id(harness, member))
    assert sign_in(member).is_signed_in()


def test_approved_proposal_outlasts_suspension(harness, suspender, member, finance):
    suspend_member(suspender, member)
    finance.approve_proposal(get_suspension_id(harness, member))
    expire_suspension(harness, member)
    assert not sign_in(member).is_signed_in()


def test_repeated_suspension_within_24_hours_is_rejected(harness, suspender, member):
    suspend_member(suspender, member)
    expire_suspension(harness, member)
    assert "last 24 hours" in get_flash_message(suspend_member(suspender, member))


def test_second_concurrent_approver_suspension_is_rejected(suspender, member, finance):
    suspend_member(suspender, member)
    assert "at a time" in get_flash_message(suspend_member(suspender, finance))
    assert finance.is_signed_in()


def test_own_suspension_is_rejected(suspender):
    assert "your own access" in get_flash_message(suspend_member(suspender, suspender))


def test_suspended_members_proposal_cannot_be_approved(suspender, member, finance, ben):
    proposal_id = member.propose_adjustment(ben, "5")[1]
    suspend_member(suspender, member)
    assert "is suspended" in get_flash_message(finance.approve_proposal(proposal_id))
    assert ben.get_balance() == 0


def test_approved_reset_lifts_suspension(harness, suspender, member, finance):
    suspend_member(suspender, member)
    enrolled = enroll_by_reset(harness, suspender, member.name)
    approve_activation(harness, finance, enrolled)
    assert sign_in(enrolled).is_signed_in()


@pytest.mark.parametrize("is_approved", [True, False])
def test_reset_lifts_lockout_only_when_approved(harness, admin, member, finance, is_approved):
    visitor = BackOfficeClient(member.url)
    for _ in range(6):
        response = visitor.post("/sign-in", name=member.name, password="wrong", code="000000")
    assert response.status_code == 429
    enrolled = enroll_by_reset(harness, admin, member.name)
    if is_approved:
        approve_activation(harness, finance, enrolled)
    assert sign_in(enrolled if is_approved else member).is_signed_in() is is_approved
