"""Jumps of PostgreSQL's clock. libfaketime shifts it for this module's own server only."""

import os
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path

import psycopg
import pytest

from payzer.devstack import ports
from payzer.devstack.programs import require_programs
from payzer.devstack.settings import StackSettings
from payzer.devstack.stack import Stack
from tests.conftest import TEST_SETTINGS
from tests.support.databases import LIBFAKETIME
from tests.support.harness import SandboxHarness, get_outcome, wait_until
from tests.support.services import get_gauge, run_services

DAY_SECONDS = 86_400
JUMP_SECONDS = 40 * DAY_SECONDS


class FakeClock:
    def __init__(self, stack):
        # The socket directory is readable by PostgreSQL's user.
        self._offset_file = Path((stack.data_dir / "sockets").readlink(), "clock-offset")
        self._stack = stack
        self.set_offset(0)
        stack.postgres.process.stop()
        stack.postgres.process.options = stack.postgres.run_options | {
            "env": os.environ
            | {
                "LD_PRELOAD": str(require_programs(LIBFAKETIME)[0]),
                "FAKETIME_TIMESTAMP_FILE": str(self._offset_file),
                "FAKETIME_NO_CACHE": "1",
                "FAKETIME_DONT_FAKE_MONOTONIC": "1",
            }
        }
        stack.postgres.start()

    def set_offset(self, seconds):
        temporary_file = self._offset_file.with_suffix(".new")
        temporary_file.write_text(f"{seconds:+}")
        temporary_file.chmod(0o644)
        temporary_file.replace(self._offset_file)

    @contextmanager
    def apply_offset(self, seconds):
        self.set_offset(seconds)
        try:
            yield
        finally:
            self.set_offset(0)
            with self._stack.connect_as_owner() as owner:
                query = "SELECT is_jumped FROM clock_state"
                wait_until(lambda: owner.execute(query).fetchone() == (False,))


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    settings = StackSettings(ports.find_free_port(4), str(tmp_path_factory.mktemp("clock")))
    with Stack(settings, TEST_SETTINGS).start_stores_only() as stack:
        yield stack


@pytest.fixture(scope="module")
def clock(stack):
    return FakeClock(stack)


@pytest.fixture(scope="module")
def running_harness(stack, clock):
    """Overrides the session's sandbox, for `harness`, `ada` and `ben`."""
    with run_services(stack, "media", "sandbox", "api"), run_services(stack, "worker"):
        yield SandboxHarness(stack)


def wait_for_detection(harness):
    wait_until(lambda: harness.run_sql("SELECT is_jumped FROM clock_state")[0].is_jumped)


@pytest.mark.parametrize("seconds", [JUMP_SECONDS, -JUMP_SECONDS, 3600])
def test_posting_during_a_jump_raises_before_any_service_detects_it(harness, clock, ada, seconds):
    with clock.apply_offset(seconds), pytest.raises(psycopg.Error, match="clock is not confirmed"):
        harness.run_sql("SELECT api.credit_test_funds(%s, 1)", ada.phone)


def test_payment_retried_after_a_jump_has_the_correct_date(harness, clock, ada, ben):
    with clock.apply_offset(JUMP_SECONDS):
        assert get_outcome(ada.pay(ben, 1, key="retried")) == "clock_unconfirmed"
    assert get_outcome(ada.pay(ben, 1, key="retried")) == 201
    (entry,) = ben.list_transactions()
    assert abs(datetime.fromisoformat(entry["created_at"]) - datetime.now(UTC)) < timedelta(hours=1)


def test_refresh_during_a_jump_returns_503_and_keeps_the_session(harness, clock, ada):
    body = {"refresh_token": ada.tokens["refresh_token"]}
    with clock.apply_offset(100 * DAY_SECONDS):
        wait_until(lambda: get_outcome(ada.get("/v1/currencies")) == "clock_unconfirmed")
        assert get_outcome(ada.post("/v1/auth/refresh", body)) == "clock_unconfirmed"
    assert get_outcome(ada.post("/v1/auth/refresh", body)) == 200


def test_readiness_during_a_jump_names_the_clock(harness, clock):
    with clock.apply_offset(JUMP_SECONDS):
        assert (
            "clock has jumped" in harness.create_client().get("/validation/ready").json()["detail"]
        )


def test_no_job_starts_by_a_jumped_clock(harness, clock):
    harness.run_job("prune_codes_and_sessions")
    query = "SELECT due_at FROM job_runs WHERE name = 'prune_codes_and_sessions'"
    due_before = harness.run_sql(query)
    with clock.apply_offset(JUMP_SECONDS):
        wait_for_detection(harness)
        # The scheduler polls twice for each clock check, so it has seen the jump by the second.
        harness.run_sql("UPDATE clock_state SET is_jumped = false")
        wait_for_detection(harness)
    assert harness.run_sql(query) == due_before


def test_jump_that_has_ended_is_counted_in_the_metrics(harness, clock):
    jump_count = get_gauge(harness, "payzer_clock_jumps")
    with clock.apply_offset(JUMP_SECONDS):
        wait_for_detection(harness)
    assert get_gauge(harness, "payzer_clock_jumps") == jump_count + 1


def test_skew_gauge_is_the_difference_between_the_clocks(harness, clock):
    with clock.apply_offset(120):
        assert get_gauge(harness, "payzer_clock_skew_seconds") == pytest.approx(120, abs=30)


def test_clock_accept_command_resumes_payments_after_a_permanent_jump(
    harness, clock, ada, ben, monkeypatch
):
    # Otherwise the command would use the session's sandbox.
    for name in ("PAYZER_DATABASE_URL", "PAYZER_OFFICE_DATABASE_URL"):
        monkeypatch.setenv(name, harness.stack.environment[name])
    # Backwards, so that no job expires the other tests' data.
    clock.set_offset(-2 * DAY_SECONDS)
    try:
        wait_for_detection(harness)
        accepted = harness.run_cli("clock", "accept")
        assert accepted.returncode == 0, accepted.stderr
        assert get_outcome(ada.pay(ben, 1)) == 201
    finally:
        clock.set_offset(0)
        harness.run_sql("SELECT api.check_clock(clock_timestamp())")


@pytest.mark.parametrize(
    ("gap", "expected_offset", "is_jumped", "unconfirmed_for", "is_confirmed"),
    [
        pytest.param("9 days", "0", False, "0", True, id="database-outage"),
        pytest.param("3 hours", None, False, "0", True, id="start-after-short-downtime"),
        pytest.param("40 days", None, False, "1 hour", False, id="start-with-wrong-clock"),
        pytest.param("3 hours", None, True, "0", False, id="start-during-detected-jump"),
        pytest.param("3 hours", "3 hours", True, "1 minute", False, id="recent-small-jump"),
        pytest.param("3 hours", "3 hours", True, "5 minutes", True, id="lasting-small-jump"),
        pytest.param("40 days", "40 days", True, "1 hour", False, id="lasting-large-jump"),
    ],
)
def test_check_clock_accepts_only_explained_or_small_lasting_gaps(
    harness, gap, expected_offset, is_jumped, unconfirmed_for, is_confirmed
):
    with harness.stack.connect_as_owner() as owner, owner.transaction(force_rollback=True):
        owner.execute(
            "UPDATE clock_state SET confirmed_at = now() - %s::interval, is_jumped = %s",
            (gap, is_jumped),
        )
        owner.execute(
            "SELECT api.check_clock(now() - %s::interval, %s::interval)",
            (expected_offset, unconfirmed_for),
        )
        assert owner.execute("SELECT api.is_clock_confirmed()").fetchone() == (is_confirmed,)
