"""The two-person approval mechanism, exercised through adjustments and staff changes."""

import uuid

import psycopg
import pytest

from api_server.identity.staff import proposals
from api_server.identity.staff.proposals import Proposal
from shared.errors import ApiError
from tests.support.backoffice import (
    PASSWORD,
    apply_proposal,
    create_staff_member,
    create_staff_session,
    get_flash_message,
    get_page_text,
    get_proposal_id,
)


def propose_adjustment(member, user, change="add"):
    return member.propose_adjustment(user, "900", change)[1]


def get_status(harness, proposal_id):
    return harness.run_sql("SELECT status FROM proposals WHERE id = %s", proposal_id)[0].status


def test_queue_names_the_customer_amount_and_proposer(support, finance, ben):
    propose_adjustment(support, ben)
    expected = f"adjustment USD card Main Ben Example USD 900.00 Case 7 by {support.name}"
    assert expected in get_page_text(finance.get("/approvals"))


def test_failed_effect_leaves_the_proposal_pending(harness, support, finance, ada, ben):
    proposal_id = support.propose_adjustment(ada, "400", "take off")[1]
    ada.pay(ben, 1)
    assert "holds less" in get_flash_message(finance.approve_proposal(proposal_id))
    assert get_status(harness, proposal_id) == "pending"


def test_expired_proposal_cannot_be_approved(harness, support, finance, ben):
    proposal_id = propose_adjustment(support, ben)
    harness.run_sql("UPDATE proposals SET expires_at = now() WHERE id = %s", proposal_id)
    assert "expired" in get_flash_message(finance.approve_proposal(proposal_id))


def test_proposal_of_a_disabled_member_cannot_be_approved(harness, finance, ben):
    proposer = create_staff_member(harness, "support")
    proposal_id = propose_adjustment(proposer, ben)
    apply_proposal(harness, "disable_staff", name=proposer.name)
    assert "may no longer propose" in get_flash_message(finance.approve_proposal(proposal_id))


def test_rejecting_a_correction_also_rejects_its_record(harness, support, finance, ben):
    proposal_id = propose_adjustment(support, ben)
    finance.reject_proposal(proposal_id)
    query = "SELECT status, decided_by FROM corrections WHERE id = %s"
    assert harness.run_sql(query, proposal_id) == [("rejected", finance.name)]


def test_identical_pending_proposal_is_rejected(harness, admin):
    name = create_staff_member(harness, "support").name
    admin.submit_action("/staff", "disable_staff", name=name)
    assert "already proposed" in get_flash_message(
        admin.submit_action("/staff", "disable_staff", name=name)
    )


def test_command_line_proposal_needs_two_different_members(harness, admin, finance):
    member = create_staff_member(harness, "support")
    proposal_id = get_proposal_id(harness.run_cli("staff", "disable", member.name))
    assert "needs one more" in get_flash_message(admin.approve_proposal(proposal_id))
    assert "someone else must approve" in get_flash_message(admin.approve_proposal(proposal_id))
    assert member.is_signed_in()
    assert finance.approve_proposal(proposal_id).ok
    assert not member.is_signed_in()


@pytest.mark.parametrize(("password", "expected_balance"), [(PASSWORD, 90_000), ("wrong", 0)])
def test_command_line_approval_needs_the_members_credentials(
    harness, support, ben, password, expected_balance
):
    approver, proposal_id = (
        create_staff_member(harness, "finance"),
        propose_adjustment(support, ben),
    )
    stdin_text = f"{approver.name}\n{password}\n{approver.get_next_code()}\n"
    # A new session has no terminal, so the password prompt reads standard input.
    harness.run_cli("approvals", "approve", proposal_id, input=stdin_text, start_new_session=True)
    assert ben.get_balance() == expected_balance


def test_demo_staff_approve_a_command_line_proposal_in_the_sandbox(harness):
    member = create_staff_member(harness, "support")
    proposal = Proposal("disable_staff", {"name": member.name})
    proposal_id = proposals.create_proposal(proposal, command_line_actor="test")
    assert f"Disable {member.name}" in harness.run_cli("approvals", "list").stdout
    assert "applied" in harness.run_cli("approvals", "approve", proposal_id, "--demo").stdout
    assert not member.is_signed_in()


def test_database_rejects_an_approval_with_an_unknown_session(support, ben):
    with pytest.raises(ApiError, match="session has ended"):
        proposals.approve_proposal(propose_adjustment(support, ben), b"unknown")


def test_database_rejects_a_proposer_without_the_kinds_role(harness, admin):
    session = create_staff_session(harness, "finance")
    with pytest.raises(ApiError, match="Only admin staff"):
        proposals.create_proposal(Proposal("disable_staff", {"name": admin.name}), session=session)


@pytest.mark.parametrize(
    ("proposal", "expected"),
    [
        (Proposal("mint", {}), "Unknown proposal kind"),
        (Proposal("correction", {"correction_id": "text"}), "Invalid payload"),
        (Proposal("correction", {"correction_id": uuid.UUID(int=0)}), "no such pending"),
    ],
)
def test_invalid_proposal_names_the_cause(harness, proposal, expected):
    with pytest.raises(ApiError, match=expected):
        proposals.create_proposal(proposal, command_line_actor="test")


def test_every_kind_rejects_an_empty_payload(harness):
    kinds = harness.run_sql("SELECT kind FROM office.proposal_kinds")
    assert kinds
    for (kind,) in kinds:
        with pytest.raises(ApiError):
            proposals.preview_proposal(Proposal(kind, {}))


@pytest.mark.parametrize(
    ("assignment", "expected"),
    [
        ("status = 'approved', decided_by = proposed_by, decided_at = now()", "second_person"),
        ("payload = '{}'", "as it was proposed"),
        ("amount_minor = 1", "as it was proposed"),
    ],
)
def test_owner_cannot_alter_or_self_approve_a_proposal(harness, support, ben, assignment, expected):
    proposal_id = propose_adjustment(support, ben)
    with pytest.raises(psycopg.Error, match=expected):
        harness.run_sql(f"UPDATE proposals SET {assignment} WHERE id = %s", proposal_id)
