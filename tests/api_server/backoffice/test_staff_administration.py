"""Every change of who may sign in or approve needs an independent second person."""

import os
import re

import psycopg
import pytest

from tests.support.backoffice import (
    PASSWORD,
    BackOfficeClient,
    create_staff_member,
    generate_staff_name,
    get_flash_message,
    get_page_text,
    get_proposal_id,
)
from tests.support.harness import run_concurrently


def enroll_member(harness, link, name):
    member = BackOfficeClient(harness.stack.office_url)
    member.name = name
    member.join(link)
    return member


def enroll_new_member(harness, admin, role="finance"):
    name = generate_staff_name(role)
    link = get_flash_message(
        admin.submit_action("/staff", "add_staff", name=name, role=role)
    ).split()[-1]
    return enroll_member(harness, link, name)


def enroll_by_reset(harness, admin, name):
    return enroll_member(
        harness,
        get_flash_message(admin.submit_action("/staff", "reset_staff", name=name)).split()[-1],
        name,
    )


def get_activation_id(harness, member):
    return harness.run_sql("SELECT id FROM staff_enrollments WHERE name = %s", member.name)[0].id


def approve_activation(harness, approver, member):
    code = member.get_verification_code()
    return approver.approve_proposal(get_activation_id(harness, member), verification_code=code)


def sign_in(member):
    """Return a new client that has submitted the member's credentials."""
    client = BackOfficeClient(member.url)
    client.post("/sign-in", name=member.name, password=PASSWORD, code=member.get_next_code())
    return client


def test_invitee_cannot_sign_in_before_approval(harness, admin):
    member = enroll_new_member(harness, admin)
    assert not member.is_signed_in()
    assert not sign_in(member).is_signed_in()
    assert f"{member.name} awaiting approval" in get_page_text(admin.get("/staff"))


def test_invitee_signs_in_after_a_second_person_approves(harness, admin, finance):
    member = enroll_new_member(harness, admin)
    assert approve_activation(harness, finance, member).ok
    assert f"{member.name} finance" in get_page_text(sign_in(member).get("/"))


def test_admin_cannot_activate_an_account_that_they_invited(harness, admin):
    member = enroll_new_member(harness, admin)
    assert "someone else must approve" in get_flash_message(
        approve_activation(harness, admin, member)
    )
    assert not sign_in(member).is_signed_in()


def test_support_cannot_activate_an_account(harness, admin, support):
    member = enroll_new_member(harness, admin)
    assert "Only finance or admin" in get_flash_message(
        approve_activation(harness, support, member)
    )


@pytest.mark.parametrize("code", ["", "0000 0000"])
def test_activation_without_the_invitees_verification_code_is_rejected(
    harness, admin, finance, code
):
    member = enroll_new_member(harness, admin)
    response = finance.approve_proposal(get_activation_id(harness, member), verification_code=code)
    assert "verification code is wrong" in get_flash_message(response)


def test_verification_code_is_not_shown_to_other_staff(harness, admin):
    code = enroll_new_member(harness, admin).get_verification_code()
    pages = "".join(admin.get(path).text for path in ("/approvals", "/staff", "/log"))
    assert code not in pages
    assert code.replace(" ", "") not in pages


def test_admin_who_uses_a_colleagues_reset_link_cannot_act_as_the_colleague(harness, admin):
    colleague = create_staff_member(harness, "finance")
    impersonator = enroll_by_reset(harness, admin, colleague.name)
    assert not approve_activation(harness, admin, impersonator).ok
    assert not impersonator.is_signed_in()
    assert not sign_in(impersonator).is_signed_in()
    assert colleague.is_signed_in()


def test_approved_reset_replaces_the_credentials_and_ends_the_sessions(harness, admin, finance):
    old_member = create_staff_member(harness, "finance")
    new_member = enroll_by_reset(harness, admin, old_member.name)
    assert approve_activation(harness, finance, new_member).ok
    assert not old_member.is_signed_in()
    assert not sign_in(old_member).is_signed_in()
    assert sign_in(new_member).is_signed_in()


def test_member_cannot_approve_their_own_reset(harness, admin):
    old_member = create_staff_member(harness, "finance")
    new_member = enroll_by_reset(harness, admin, old_member.name)
    assert "your own access" in get_flash_message(
        approve_activation(harness, old_member, new_member)
    )


def test_new_invitation_cancels_the_pending_activation(harness, admin, finance):
    member = enroll_new_member(harness, admin)
    proposal_id, code = get_activation_id(harness, member), member.get_verification_code()
    enroll_by_reset(harness, admin, member.name)
    assert "already rejected" in get_flash_message(
        finance.approve_proposal(proposal_id, verification_code=code)
    )


def test_two_browsers_get_different_authenticator_keys_from_one_link(harness, admin):
    response = admin.submit_action(
        "/staff", "add_staff", name=generate_staff_name("support"), role="support"
    )
    path = get_flash_message(response).split()[-1].removeprefix(admin.url)
    keys = {
        re.search(r'id="key">(\w+)', BackOfficeClient(admin.url).get(path).text)[1]
        for _ in range(2)
    }
    assert len(keys) == 2


def test_used_invitation_link_returns_404(harness, admin):
    name = generate_staff_name("support")
    link = get_flash_message(
        admin.submit_action("/staff", "add_staff", name=name, role="support")
    ).split()[-1]
    assert enroll_member(harness, link, name).browser.get(link).status_code == 404


def test_inviting_an_existing_name_is_rejected(admin, support):
    assert "already" in get_flash_message(
        admin.submit_action("/staff", "add_staff", name=support.name, role="admin")
    )


def test_role_changes_only_after_approval(harness, admin, finance):
    member = create_staff_member(harness, "support")
    proposal_id = get_proposal_id(
        admin.submit_action("/staff", "set_role", name=member.name, role="finance")
    )
    assert member.get("/payouts").status_code == 403
    assert finance.approve_proposal(proposal_id).ok
    assert not member.is_signed_in()
    assert f"{member.name} finance" in get_page_text(sign_in(member).get("/"))


def test_member_cannot_approve_their_own_promotion(harness, admin):
    member = create_staff_member(harness, "finance")
    proposal_id = get_proposal_id(
        admin.submit_action("/staff", "set_role", name=member.name, role="admin")
    )
    assert "your own access" in get_flash_message(member.approve_proposal(proposal_id))


def test_member_is_disabled_only_after_approval(harness, admin, finance):
    member = create_staff_member(harness, "finance")
    proposal_id = get_proposal_id(admin.submit_action("/staff", "disable_staff", name=member.name))
    assert member.is_signed_in()
    assert finance.approve_proposal(proposal_id).ok
    assert not member.is_signed_in()
    assert not sign_in(member).is_signed_in()


def test_member_cannot_reject_their_own_disabling(harness, admin):
    member = create_staff_member(harness, "admin")
    proposal_id = get_proposal_id(admin.submit_action("/staff", "disable_staff", name=member.name))
    assert "your own access" in get_flash_message(member.reject_proposal(proposal_id))


def test_disabled_member_is_enabled_only_after_approval(harness, admin, finance):
    name = create_staff_member(harness, "finance").name
    finance.approve_proposal(
        get_proposal_id(admin.submit_action("/staff", "disable_staff", name=name))
    )
    member = enroll_by_reset(harness, admin, name)
    assert not sign_in(member).is_signed_in()
    assert approve_activation(harness, finance, member).ok
    assert sign_in(member).is_signed_in()


def test_concurrent_approvals_cannot_disable_each_others_approver(harness, admin):
    first, second = create_staff_member(harness, "finance"), create_staff_member(harness, "finance")
    first_id, second_id = (
        get_proposal_id(admin.submit_action("/staff", "disable_staff", name=member.name))
        for member in (first, second)
    )
    run_concurrently(
        [lambda: first.approve_proposal(second_id), lambda: second.approve_proposal(first_id)]
    )
    assert [first.is_signed_in(), second.is_signed_in()].count(True) == 1


@pytest.mark.parametrize("action", ["disable_staff", "reset_staff", "set_role"])
def test_admin_cannot_change_their_own_access(admin, action):
    assert "another admin" in get_flash_message(
        admin.submit_action("/staff", action, name=admin.name, role="finance")
    )


def test_command_line_invitee_needs_two_approvals(harness, admin, finance):
    name = generate_staff_name("admin")
    link = harness.run_cli("staff", "add", f" {name.upper()} ", "--role", "Admin").stdout.split()[
        -1
    ]
    member = enroll_member(harness, link, name)
    assert "needs one more" in get_flash_message(approve_activation(harness, admin, member))
    assert not sign_in(member).is_signed_in()
    assert approve_activation(harness, finance, member).ok
    assert sign_in(member).is_signed_in()


@pytest.fixture
def owner(harness):
    """The owner's connection, in a transaction that is rolled back and has no active staff."""
    with (
        harness.stack.connect_as_owner() as connection,
        connection.transaction(force_rollback=True),
    ):
        connection.execute("UPDATE staff SET disabled_at = now()")
        yield connection


def invite_and_enroll(owner, name, role):
    """Invite as the command line, enroll, and return whether the member became active."""
    digest = os.urandom(32)
    owner.execute("SELECT office.invite_staff(%s, %s, %s, NULL)", (name, role, digest))
    query = "SELECT office.accept_invitation(%s, 'hash', 'salt', 1, '1', %s, '{}')"
    return owner.execute(query, (digest, name.encode())).fetchone()[0]


def test_only_the_first_two_approvers_are_activated_without_approval(owner):
    roles = ["support", "admin", "finance", "admin"]
    results = [invite_and_enroll(owner, generate_staff_name(role), role) for role in roles]
    assert results == [False, True, True, False]


def test_command_line_cannot_replace_the_first_members_credentials(owner):
    invite_and_enroll(owner, "first", "admin")
    assert not invite_and_enroll(owner, "first", None)


def test_first_admin_cannot_invite_the_second_approver(owner):
    invite_and_enroll(owner, "first", "admin")
    with pytest.raises(psycopg.Error, match="payzer staff add"):
        owner.execute("SELECT office.invite_staff('second', 'admin', 'digest', 'first')")


def test_recovery_with_the_owners_url_needs_no_approval(harness, monkeypatch):
    name = create_staff_member(harness, "admin").name
    monkeypatch.setenv("PAYZER_OWNER_DATABASE_URL", harness.stack.postgres.build_url())
    link = harness.run_cli("staff", "recover", name).stdout.split()[-1]
    assert enroll_member(harness, link, name).is_signed_in()


def test_recovery_with_the_back_offices_url_is_rejected(harness, admin, monkeypatch):
    office_url = harness.stack.environment["PAYZER_OFFICE_DATABASE_URL"]
    monkeypatch.setenv("PAYZER_OWNER_DATABASE_URL", office_url)
    result = harness.run_cli("staff", "recover", admin.name)
    assert (result.returncode, result.stdout) == (1, "")
    assert "permission denied" in result.stderr
