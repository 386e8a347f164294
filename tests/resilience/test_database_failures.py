"""A PostgreSQL that cannot commit, or is migrated under load, on a separate cluster."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from db.migrate import HERE, migrate
from payzer.client import Client
from payzer.devstack import ports
from payzer.devstack.settings import StackSettings
from payzer.devstack.stack import Stack
from tests.conftest import TEST_SETTINGS
from tests.support.harness import SandboxHarness, get_outcome, wait_until
from tests.support.load_generator import LoadGenerator, build_bearer_header, build_request
from tests.support.payment_load import PaymentLoad
from tests.support.services import get_gauge, run_services

READY = "/validation/ready"
BLOCKED_COMMITS = "SELECT pid FROM pg_stat_activity WHERE wait_event = 'SyncRep'"


@pytest.fixture(scope="module")
def running_harness(tmp_path_factory):
    """Overrides the session's sandbox, for `harness`, `ada` and `ben`."""
    settings = StackSettings(ports.find_free_port(4), str(tmp_path_factory.mktemp("failures")))
    with (
        Stack(settings, TEST_SETTINGS).start_stores_only() as stack,
        run_services(stack, "media", "sandbox", "api"),
        run_services(stack, "worker"),
    ):
        yield SandboxHarness(stack)


@pytest.fixture(scope="module")
def short_timeout_url(running_harness):
    with running_harness.start_api(database_timeout_seconds=2) as url:
        yield url


@contextmanager
def override_server_setting(harness, name, value):
    def apply_setting(statement, expected):
        harness.run_sql(statement)
        harness.run_sql("SELECT pg_reload_conf()")
        wait_until(lambda: harness.run_sql("SELECT current_setting(%s)", name) == [(expected,)])

    ((original,),) = harness.run_sql("SELECT current_setting(%s)", name)
    apply_setting(f"ALTER SYSTEM SET {name} = '{value}'", value)
    try:
        yield
    finally:
        apply_setting(f"ALTER SYSTEM RESET {name}", original)
        wait_until(
            lambda: harness.create_client().get(READY).ok and not harness.run_sql(BLOCKED_COMMITS)
        )


@contextmanager
def lose_standby(harness):
    """To the primary, a lost synchronous standby is one that it names and that is not connected."""
    with override_server_setting(harness, "synchronous_standby_names", "lost_standby"):
        wait_until(lambda: not harness.create_client().get(READY).ok)
        yield


def test_readiness_without_the_synchronous_standby_names_it(harness):
    with lose_standby(harness):
        assert "synchronous standby" in harness.create_client().get(READY).json()["detail"]
        assert harness.create_client().get("/validation/db").ok
        assert get_gauge(harness, "payzer_database_writable") == 0
    wait_until(lambda: get_gauge(harness, "payzer_database_writable") == 1)


def test_payments_without_the_standby_time_out_and_are_paid_once_on_retry(
    harness, short_timeout_url, ada, ben
):
    ada = ada.clone_for_url(short_timeout_url)
    with lose_standby(harness):
        assert get_outcome(ada.pay(ben, 5, key="blocked")) == "outcome_unknown"
        assert [get_outcome(ada.pay(ben, 1)) for _ in range(3)] == ["dependency_down"] * 3
        assert (
            len(harness.run_sql(f"{BLOCKED_COMMITS} AND query LIKE '%api.execute_payments(%'")) == 1
        )
    wait_until(lambda: ada.pay(ben, 5, key="blocked").ok)
    assert ben.get_balance() == 5


@pytest.mark.parametrize(
    ("path", "function"),
    [("/v1/transfers", "api.execute_payments("), ("/v1/cards", "api.open_card(")],
)
def test_commit_whose_wait_for_the_standby_is_cancelled_is_not_acknowledged(
    harness, ada, ben, path, function
):
    body = {"currency": "USD"} | ({"to": ben.id, "amount_minor": 1} if "pay" in function else {})
    cancel = f"SELECT pg_cancel_backend(pid) FROM ({BLOCKED_COMMITS} AND strpos(query, %s) > 0) c"
    with ThreadPoolExecutor(1) as executor, lose_standby(harness):
        response = executor.submit(ada.post, path, body)
        wait_until(lambda: harness.run_sql(cancel, function))
        assert get_outcome(response.result()) == "outcome_unknown"


def test_pooled_write_without_the_standby_returns_outcome_unknown(harness, short_timeout_url, ada):
    with lose_standby(harness):
        response = ada.clone_for_url(short_timeout_url).post(
            "/v1/cards", {"currency": "USD", "name": "Two"}
        )
        assert get_outcome(response) == "outcome_unknown"


def test_readiness_fails_when_postgres_cannot_allocate_disk_space(harness):
    with override_server_setting(harness, "temp_file_limit", "512kB"):
        assert "resource limit" in harness.create_client().get(READY).json()["detail"]


def test_payment_to_a_read_only_database_returns_503(harness, ada, ben):
    with override_server_setting(harness, "default_transaction_read_only", "on"):
        assert "read-only" in ada.pay(ben, 1).json()["detail"]
        assert "read-only" in harness.create_client().get(READY).json()["detail"]


@contextmanager
def fail_entry_inserts(harness, condition):
    harness.run_sql(
        "CREATE FUNCTION raise_condition() RETURNS trigger LANGUAGE plpgsql AS "
        f"'BEGIN RAISE {condition}; END'; "
        "CREATE TRIGGER raise_condition BEFORE INSERT ON ledger_entries "
        "EXECUTE FUNCTION raise_condition()"
    )
    try:
        yield
    finally:
        harness.run_sql("DROP FUNCTION raise_condition CASCADE")


def test_payment_on_a_full_disk_returns_503_and_leaves_its_key_unused(harness, ada, ben):
    with fail_entry_inserts(harness, "disk_full"):
        response = ada.pay(ben, 1, key="full")
    assert (response.status_code, response.json()["detail"]) == (
        503,
        "The database's disk is full. Nothing was done.",
    )
    assert get_outcome(ada.pay(ben, 2, key="full")) == 201


def test_schema_error_without_a_migration_returns_500(harness, ada, ben):
    with harness.start_api() as url, fail_entry_inserts(harness, "undefined_function"):
        client = Client(url)
        client.tokens = ada.tokens
        order = {"to": ben.phone, "amount_minor": 1, "currency": "USD"}
        assert get_outcome(client.request("POST", "/v1/transfers", order)) == "internal_error"


def generate_reads(user, path):
    while True:
        yield build_request(f"GET {path}", build_bearer_header(user.tokens["access_token"]))


def test_migrating_under_load_causes_no_500_and_loses_no_payment(harness, tmp_path):
    source = shutil.copytree(HERE, tmp_path / "db")
    with (source / "functions" / "manifest.txt").open("a") as manifest:
        manifest.write("version.sql")
    stack, payments = harness.stack, PaymentLoad(harness)
    paths = ("/v1/transactions", "/v1/cards", "/v1/users/me", "/v1/limits", "/v1/requests")
    readers = LoadGenerator(stack.port, [generate_reads(payments.users[0], path) for path in paths])
    with payments.load, readers:
        for version in range(3):
            payments.wait_for_payments(50)
            (source / "functions" / "version.sql").write_text(f"SELECT {version}")
            api_url = stack.environment["PAYZER_DATABASE_URL"]
            assert migrate(stack.postgres.build_url(), api_url, "sandbox", source=source)
        payments.wait_for_payments(50)
    payments.retry_pending_payments()
    print(f"Payments: {payments.load.outcomes}. Reads: {readers.outcomes}.")
    outcomes = {*payments.load.outcomes, *readers.outcomes}
    assert outcomes <= {200, 201, "account_busy", "dependency_down", "overloaded"}
    assert payments.list_posted_payments(stack.postgres) == sorted(payments.acknowledged.items())
