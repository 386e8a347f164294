"""Staff authentication and sessions."""

import re

import pytest

from api_server.identity.staff import credentials, members
from tests.support.backoffice import (
    PASSWORD,
    BackOfficeClient,
    create_staff_member,
    generate_staff_name,
    get_flash_message,
    list_pages,
)
from tests.support.harness import run_concurrently


def sign_in(member, **overrides):
    client = BackOfficeClient(member.url)
    form = {"name": member.name, "password": PASSWORD, "code": member.get_next_code()} | overrides
    return client, client.post("/sign-in", **form)


def test_staff_demo_command_prints_valid_credentials(harness):
    output = harness.run_cli("staff", "demo").stdout
    name, password, code = re.search(r"(demo-finance) +(\w+) +(\d{6})", output).groups()
    client = BackOfficeClient(re.search(r"http\S+", output)[0])
    client.post("/sign-in", name=name, password=password, code=code)
    assert client.is_signed_in()


@pytest.fixture
def invitee_name(harness):
    return generate_staff_name("support")


@pytest.fixture
def invitation_path(harness, invitee_name):
    return members.create_invitation(invitee_name, "support").removeprefix(harness.stack.office_url)


@pytest.mark.parametrize(
    ("password", "repeated_password", "expected"),
    [
        ("too short", "too short", "12 or more"),
        ("a" * 20, "a" * 20, "different"),
        (PASSWORD, PASSWORD + "x", "differ"),
        (PASSWORD, PASSWORD, "not the code"),
    ],
)
def test_invalid_enrollment_names_the_cause(
    harness, invitation_path, password, repeated_password, expected
):
    client = BackOfficeClient(harness.stack.office_url)
    response = client.post(
        invitation_path, password=password, again=repeated_password, code="12345"
    )
    assert expected in get_flash_message(response)
    assert not client.is_signed_in()


def test_expired_invitation_returns_404(harness, invitee_name, invitation_path):
    harness.run_sql("UPDATE staff SET invitation_expires_at = now() WHERE name = %s", invitee_name)
    assert BackOfficeClient(harness.stack.office_url).get(invitation_path).status_code == 404


def test_every_wrong_credential_returns_the_same_error(harness):
    member = create_staff_member(harness, "support")
    cases = [{"password": "x" * 20}, {"code": "٠"}, {"name": "nobody"}, {"name": "\0"}]
    attempts = [sign_in(member, **overrides) for overrides in cases]
    assert len({get_flash_message(response) for _, response in attempts}) == 1
    assert not any(client.is_signed_in() for client, _ in attempts)


def test_sign_in_normalizes_name_and_code(harness):
    member = create_staff_member(harness, "support")
    code = member.get_next_code()
    client, _ = sign_in(member, name=f" {member.name.upper()} ", code=f"{code[:3]} {code[3:]}")
    assert client.is_signed_in()


def test_used_totp_code_is_rejected(harness):
    member = create_staff_member(harness, "support")
    assert sign_in(member, code=member.first_code)[1].status_code == 422


def test_concurrent_sign_ins_with_one_totp_code_start_one_session(harness):
    member = create_staff_member(harness, "support")
    code = member.get_next_code()
    results = run_concurrently([lambda: sign_in(member, code=code)] * 4)
    assert sum(client.is_signed_in() for client, _ in results) == 1


def test_five_failed_attempts_lock_the_name_for_15_minutes(harness):
    member = create_staff_member(harness, "support")
    results = run_concurrently([lambda: sign_in(member, password="wrong")[1].status_code] * 8)
    assert sorted(results) == [422] * 5 + [429] * 3
    assert "Try again in 15 min" in get_flash_message(sign_in(member)[1])
    harness.run_sql("UPDATE staff_attempts SET since = since - interval '15 minutes'")
    assert sign_in(member)[0].is_signed_in()


def test_attempts_over_the_address_limit_return_429(harness):
    client, max_attempts = (
        BackOfficeClient(harness.stack.office_url),
        credentials.ATTEMPTS_PER_ADDRESS,
    )
    results = [
        client.post("/sign-in", name=f"name{index}").status_code
        for index in range(max_attempts + 1)
    ]
    assert results == [422] * max_attempts + [429]


@pytest.mark.parametrize(
    "assignment", ["used_at = now() - '31 min'", "created_at = now() - '13 h'"]
)
def test_idle_or_old_session_is_invalid(harness, assignment):
    member = create_staff_member(harness, "support")
    harness.run_sql(
        f"UPDATE staff_sessions SET {assignment}::interval WHERE name = %s", member.name
    )
    assert not member.is_signed_in()


def test_sign_out_invalidates_a_copied_cookie(harness):
    member, copy = (
        create_staff_member(harness, "support"),
        BackOfficeClient(harness.stack.office_url),
    )
    copy.browser.cookies.update(member.browser.cookies)
    assert copy.is_signed_in()
    member.post("/sign-out")
    assert not copy.is_signed_in()


def test_page_without_session_redirects_to_sign_in(harness):
    client = BackOfficeClient(harness.stack.office_url)
    assert {client.get(path).url for _, path in list_pages()} == {f"{client.url}/sign-in"}


def test_action_without_session_is_not_applied(harness):
    client = BackOfficeClient(harness.stack.office_url)
    for page, path in list_pages():
        for action in list(page.actions)[:1]:
            assert "nothing was done" in get_flash_message(client.submit_action(path, action))


def test_public_api_serves_no_back_office_page(harness):
    client = BackOfficeClient(harness.stack.api_url)
    assert [path for _, path in list_pages() if "back office" in client.get(path).text] == []
