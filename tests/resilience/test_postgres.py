"""Failover, PgBouncer and backup, each under a load of payments, on a separate cluster."""

import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import psutil
import pytest

from db.migrate import migrate
from payzer.devstack import ports
from payzer.devstack.settings import StackSettings
from payzer.devstack.stack import API_ROLE, Stack
from tests.conftest import TEST_SETTINGS
from tests.support import databases
from tests.support.databases import run_sql, start_synchronous_standby
from tests.support.harness import PIN, SandboxHarness, get_outcome, run_concurrently, wait_until
from tests.support.payment_load import PAYERS, TEST_FUNDS_MINOR, PaymentLoad
from tests.support.services import run_services
from tools.scenarios.registry import run_scenarios
from tools.scenarios.runner import ScenarioRunner

AUDIT_VIOLATIONS = "SELECT rule, examples FROM api.run_audit() WHERE fault_count > 0"
# Payments that the primary has committed, and that wait for the standby's acknowledgement.
UNREPLICATED_PAYMENTS = (
    "FROM pg_stat_activity WHERE wait_event = 'SyncRep' AND query LIKE '%api.execute_payments(%'"
)


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    """All but the API and its worker, which each test starts with its own database URL."""
    settings = StackSettings(ports.find_free_port(4), str(tmp_path_factory.mktemp("cluster")))
    with (
        Stack(settings, TEST_SETTINGS).start_stores_only() as stack,
        run_services(stack, "media", "sandbox"),
    ):
        yield stack


# Shared by the tests, so that phone numbers are unique. Creating it needs a running API.
get_harness = cache(SandboxHarness)


def wait_for_live_events(server):
    wait_until(lambda: not run_sql(server, "SELECT 1 FROM outbox WHERE channel = 'live' LIMIT 1"))


@pytest.fixture
def replicated(stack):
    """Yields the standby, and the services, whose database URL lists both servers."""
    with start_synchronous_standby(stack) as standby:
        # The standby is listed first, so the services must skip it until it is promoted.
        url = databases.build_multi_host_url(
            stack.environment["PAYZER_DATABASE_URL"], standby, stack.postgres
        )
        with run_services(stack, "api", "worker", database_url=url) as services:
            yield standby, services


def list_process_ids(service):
    return {service.pid, *(child.pid for child in psutil.Process(service.pid).children())}


def run_cli(stack, server, *arguments, **options):
    """Run a command on `server` with the API's role, and return its output."""
    url = server.build_url(API_ROLE, stack.derive_secret("database"))
    environment = os.environ | stack.environment | {"PAYZER_DATABASE_URL": url}
    del environment["PAYZER_OFFICE_DATABASE_URL"]
    command = [sys.executable, "-m", "payzer", *arguments]
    result = subprocess.run(command, env=environment, capture_output=True, text=True, **options)
    assert result.returncode == 0, result
    return result.stdout


def export_checkpoint(stack):
    return run_cli(stack, stack.postgres, "ledger", "checkpoint")


def assert_checkpoint_holds(stack, server, checkpoint):
    """Extend the hash chain on `server`, and audit it against the earlier `checkpoint`."""
    run_cli(stack, server, "ledger", "checkpoint")
    output = run_cli(stack, server, "audit", "--checkpoint", "-", input=checkpoint)
    assert "The books are sound" in output


def test_failover_keeps_acknowledged_payments_and_resumes_service(stack, replicated):
    standby, services = replicated
    harness, processes = get_harness(stack), list(map(list_process_ids, services))
    payments = PaymentLoad(harness)
    with payments.load:
        payments.wait_for_payments(300)
        checkpoint = export_checkpoint(stack)
        # Kill the primary while payments are committed there but not yet replicated.
        receiver = psutil.Process(run_sql(standby, "SELECT pid FROM pg_stat_wal_receiver")[0][0])
        receiver.suspend()
        wait_until(lambda: run_sql(stack.postgres, f"SELECT pid {UNREPLICATED_PAYMENTS}"))
        stack.postgres.process.kill()
        receiver.resume()
        wait_until(lambda: payments.load.outcomes["dependency_down"])
        before = dict(payments.acknowledged)
        assert get_outcome(harness.create_client().get("/validation/ready")) == "dependency_down"
        started = time.monotonic()
        assert run_sql(standby, "SELECT pg_promote()") == [(True,)]
        payments.wait_for_payments(1)
        print(f"Payments resumed {time.monotonic() - started:.2f} s after the order to promote.")
        payments.wait_for_payments(300)
    payments.retry_pending_payments()
    print(f"{len(before)} were acknowledged before the kill. In all: {payments.load.outcomes}")

    assert payments.list_posted_payments(standby) == sorted(payments.acknowledged.items())
    assert set(payments.load.outcomes) == {201, "outcome_unknown", "dependency_down"}
    assert harness.create_client().get("/validation/ready").ok
    assert sum(user.get_balance() for user in payments.users) == PAYERS * TEST_FUNDS_MINOR
    wait_for_live_events(standby)
    assert run_sql(standby, AUDIT_VIOLATIONS) == []
    assert list(map(list_process_ids, services)) == processes
    assert_checkpoint_holds(stack, standby, checkpoint)


def test_unreplicated_payment_is_not_acknowledged_on_retry(stack, replicated):
    """A commit that is cut off while it waits for the standby is visible on the primary alone.
    A replay that only read it would acknowledge what a failover could then lose."""
    standby, _ = replicated
    harness = get_harness(stack)
    ada, ben = harness.create_user(100), harness.create_user()
    with ThreadPoolExecutor(1) as executor:
        standby.process.kill()
        first = executor.submit(ada.pay, ben, 9, key="k")
        wait_until(
            lambda: run_sql(
                stack.postgres, f"SELECT pg_terminate_backend(pid) {UNREPLICATED_PAYMENTS}"
            )
        )
        assert get_outcome(first.result()) == "outcome_unknown"
        wait_until(lambda: ben.get_balance() == 9)

        retry = executor.submit(ada.pay, ben, 9, key="k")
        wait_until(
            lambda: retry.done() or run_sql(stack.postgres, f"SELECT pid {UNREPLICATED_PAYMENTS}")
        )
        assert not retry.done()
        standby.start()
        assert retry.result().headers["Idempotent-Replayed"] == "true"
    paid = "SELECT 1 FROM transactions WHERE id = %s"
    assert wait_until(lambda: run_sql(standby, paid, retry.result().json()["id"]))


def test_api_works_behind_pgbouncer_in_transaction_mode(stack):
    direct = stack.environment["PAYZER_DATABASE_URL"]
    with (
        databases.start_pgbouncer(stack, server_connections=4) as pooled,
        run_services(stack, "api", "worker", database_url=pooled, direct_database_url=direct),
    ):
        harness = get_harness(stack)
        payments = PaymentLoad(harness)
        with payments.load:
            payments.wait_for_payments(300)
        payments.retry_pending_payments()
        assert set(payments.load.outcomes) == {201}
        assert payments.list_posted_payments(stack.postgres) == sorted(
            payments.acknowledged.items()
        )

        ada, ben = harness.create_user(100), harness.create_user()
        orders = [lambda: ada.clone_for_url(ada.url).pay(ben, 30, pin=PIN)] * 5
        assert (
            sorted(map(str, map(get_outcome, run_concurrently(orders))))
            == ["201"] * 3 + ["insufficient_funds"] * 2
        )
        runner = ScenarioRunner(stack)
        wait_until(lambda: run_sql(stack.postgres, "SELECT 1 FROM rate_history LIMIT 1"))
        run_scenarios(runner)
        assert runner.list_uncovered_routes() == []
        wait_for_live_events(stack.postgres)
        assert run_sql(stack.postgres, AUDIT_VIOLATIONS) == []


def test_backup_under_load_restores_and_passes_the_audit(stack):
    """The commands are those of docs/operations.md."""
    with run_services(stack, "api", "worker"):
        payments = PaymentLoad(get_harness(stack))
        with payments.load:
            payments.wait_for_payments(300)
            checkpoint = export_checkpoint(stack)
            before = dict(payments.acknowledged)
            dump = databases.run_postgres_program(
                stack.postgres, "pg_dump", "--format=custom", stack.postgres.build_url()
            )
            during = len(payments.acknowledged) - len(before)
            payments.wait_for_payments(50)
        payments.retry_pending_payments()
    assert during > 0 and set(payments.load.outcomes) == {201}

    with databases.start_server(stack, "restored") as restored:
        restored.start()
        run_sql(restored, "CREATE ROLE payzer_api NOLOGIN; CREATE ROLE payzer_office NOLOGIN")
        into = ("--dbname", restored.build_url(), "--single-transaction")
        databases.run_postgres_program(restored, "pg_restore", *into, input=dump)
        url = restored.build_url(API_ROLE, stack.derive_secret("database"))
        assert not migrate(restored.build_url(), url, "sandbox")
        assert_checkpoint_holds(stack, restored, checkpoint)
        restored_payments = set(payments.list_posted_payments(restored))
    print(f"Before the dump: {len(before)}. During it: {during}. In it: {len(restored_payments)}.")
    assert before.items() <= restored_payments < payments.acknowledged.items()
