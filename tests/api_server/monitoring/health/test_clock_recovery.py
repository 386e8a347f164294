"""Work that was scheduled by a clock that has since been set back."""

import math

import pytest

from api_server.infrastructure.scheduler import Job
from tests.support.harness import wait_until
from tests.support.services import get_gauge

JOB_NAME = "prune_failed_outbox_rows"


def test_job_scheduled_40_days_ahead_runs_now(harness):
    harness.run_job(JOB_NAME)
    future = "now() + interval '40 days'"
    harness.run_sql(
        f"UPDATE job_runs SET due_at = {future}, succeeded_at = {future} WHERE name = %s", JOB_NAME
    )
    query = "SELECT 1 FROM job_runs WHERE name = %s AND succeeded_at <= now()"
    wait_until(lambda: harness.run_sql(query, JOB_NAME))


@pytest.mark.parametrize(
    ("delay_seconds", "expected"),
    [(-1, True), (1, False), (3600, False), (7200, True), (math.inf, False)],
)
def test_hourly_job_is_due_unless_its_delay_is_plausible_or_infinite(delay_seconds, expected):
    assert Job(print, 3600).is_due(delay_seconds) is expected


@pytest.mark.parametrize(("created_in", "attempts"), [("40 days", 0), ("0", 1)])
def test_outbox_row_created_or_leased_40_days_ahead_is_delivered(harness, created_in, attempts):
    (row,) = harness.run_sql(
        "INSERT INTO outbox (channel, topic, payload, created_at, due_at, attempts) VALUES "
        "('sms', 'receipt', '{}', now() + %s::interval, now() + interval '40 days', %s) "
        "RETURNING id",
        *(created_in, attempts),
    )
    harness.run_job("reschedule_after_clock_jump")
    wait_until(lambda: not harness.run_sql("SELECT 1 FROM outbox WHERE id = %s", row.id))


def test_ledger_ahead_gauge_is_zero_after_a_payment(harness, ada):
    assert get_gauge(harness, "payzer_ledger_ahead_seconds") == 0
