import pytest

from tests.support.backoffice import create_staff_member, get_page_text
from tests.support.services import get_gauge

OUTBOX_AGE_SERIES = 'payzer_outbox_age_seconds{channel="picture"}'


@pytest.fixture
def corrupt_card_id(harness, ada):
    """A card whose stored balance exceeds its entries by 1, as of the last audit."""

    def change_balance_and_audit(delta_minor):
        with harness.stack.connect_as_owner() as owner:
            owner.execute("SET session_replication_role = replica")
            statement = "UPDATE cards SET balance_minor = balance_minor + %s WHERE id = %s"
            owner.execute(statement, (delta_minor, ada.card_id))
        harness.run_job("audit_books")

    try:
        change_balance_and_audit(1)
        yield ada.card_id
    finally:
        change_balance_and_audit(-1)
    assert get_gauge(harness, "payzer_audit_faults") == 0


def test_corrupt_balance_raises_the_audit_gauge(harness, corrupt_card_id):
    assert get_gauge(harness, "payzer_audit_faults") >= 2


def test_corrupt_balance_is_shown_on_the_overview(harness, corrupt_card_id):
    page_text = get_page_text(create_staff_member(harness, "support").get("/"))
    assert "Last ledger audit Failed" in page_text
    assert f"card {corrupt_card_id} holds 40001" in page_text


@pytest.fixture
def old_outbox_id(harness):
    (row,) = harness.run_sql(
        "INSERT INTO outbox (channel, payload, created_at, due_at) "
        "VALUES ('picture', '{}', now() - interval '1 day', 'infinity') RETURNING id"
    )
    yield row.id
    harness.run_sql("DELETE FROM outbox WHERE id = %s", row.id)


def test_outbox_age_is_that_of_the_oldest_undelivered_row(harness, old_outbox_id):
    assert 86_400 <= get_gauge(harness, OUTBOX_AGE_SERIES) < 90_000


def test_failed_outbox_row_counts_as_failed_and_not_as_waiting(harness, old_outbox_id):
    harness.run_sql("UPDATE outbox SET failed_at = now() WHERE id = %s", old_outbox_id)
    assert get_gauge(harness, OUTBOX_AGE_SERIES) < 86_400
    assert get_gauge(harness, 'payzer_outbox_failed{channel="picture"}') >= 1


def test_job_without_recent_success_is_overdue(harness):
    series = 'payzer_task_overdue_seconds{task="prune_failed_outbox_rows"}'
    harness.run_job("prune_failed_outbox_rows")
    assert get_gauge(harness, series) == 0
    statement = "UPDATE job_runs SET succeeded_at = now() - interval '3 hours' WHERE name = %s"
    harness.run_sql(statement, "prune_failed_outbox_rows")
    assert 7_200 <= get_gauge(harness, series) < 7_800
