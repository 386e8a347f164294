import psycopg
import pytest

from tests.support.backoffice import PASSWORD, create_staff_member, get_page_text


@pytest.fixture
def member(harness):
    return create_staff_member(harness, "support")


def test_action_is_logged_with_its_fields(admin, member, ada):
    member.submit_action(f"/users/{ada.id}", "freeze", direction="outgoing", reason="Reported")
    log_text = get_page_text(admin.get("/log", actor=member.name))
    assert "Freeze Ada Example Reason: Reported · Direction: outgoing" in log_text


def test_rejected_action_is_logged_with_its_error(admin, member, ada):
    member.approve_proposal(member.propose_adjustment(ada, "1")[1])
    log_text = get_page_text(admin.get("/log", actor=member.name))
    assert "Approve proposal failed Ada Example USD 1.00 Only finance or admin" in log_text


def test_page_views_are_listed_only_on_request(admin, member, ada):
    member.get(f"/users/{ada.id}")
    assert f"{member.name} View" not in get_page_text(admin.get("/log", actor=member.name))
    assert f"{member.name} View" in get_page_text(admin.get("/log", actor=member.name, views="on"))


def test_password_and_totp_key_are_not_stored_or_logged(harness, member):
    rows = harness.run_sql("SELECT s::text FROM staff s UNION SELECT l::text FROM staff_log l")
    stored_text = str(rows) + harness.stack.processes["office"].log.read_text()
    assert PASSWORD not in stored_text
    assert member.authenticator.secret not in stored_text


@pytest.mark.parametrize(
    "statement", ["UPDATE staff_log SET actor = 'x'", "DELETE FROM staff_log", "TRUNCATE staff_log"]
)
def test_owner_cannot_modify_the_log(harness, statement):
    with pytest.raises(psycopg.Error, match="append-only"):
        harness.run_sql(statement)
