"""A live wallet, started as docs/operations.md says, with mock providers."""

import re
import secrets
import shutil
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path
from types import SimpleNamespace

import psycopg
import pytest
import yaml

from payzer.client import Client
from payzer.devstack.postgres import Postgres
from tests.support.backoffice import BackOfficeClient
from tests.support.compose import EXAMPLE, Compose
from tests.support.harness import PIN, wait_until
from tools.reference import ROOT

OPERATIONS = (ROOT / "docs/operations.md").read_text()
ALERT_RULES = yaml.safe_load((ROOT / "deploy/alerts.yml").read_text())["groups"][0]["rules"]
# Their defaults are the real providers.
MOCKED_SETTING_PREFIXES = ("PAYZER_TWILIO_", "PAYZER_EXCHANGE_API_URL", "PAYZER_ECB_URL")


@contextmanager
def start_host(dotenv, directory):
    """The compose file with an empty PostgreSQL, made as its image would from those settings."""
    with ExitStack() as cleanup:
        socket_dir = Path(tempfile.mkdtemp(prefix="payzer-"))
        cleanup.callback(shutil.rmtree, socket_dir)
        compose = Compose(dotenv, directory, socket_dir)
        image = compose.build_environment("postgres")
        postgres = compose.postgres = Postgres(directory, socket_dir, image["POSTGRES_PASSWORD"])
        postgres.process.command += compose.build_command("postgres")[1:]
        cleanup.callback(postgres.process.stop)
        cleanup.callback(compose.stop_services)
        postgres.start()
        assert compose.is_healthy("postgres", postgres.programs)
        psycopg.connect(
            postgres.build_url(image["POSTGRES_USER"], database=image["POSTGRES_DB"])
        ).close()
        yield compose


def run_documented_command(compose, program, **options):
    """Run each command that the docs give for a PostgreSQL program. Returns the last output."""
    password = compose.dotenv["POSTGRES_OWNER_PASSWORD"]
    options |= {"env": {"PGHOST": str(compose.socket_dir), "PGPASSWORD": password}, "text": False}
    for arguments in re.findall(rf"exec -T postgres {program} ([^<>\n]+)", OPERATIONS):
        command = [compose.postgres.programs / program, *arguments.split()]
        result = compose.run_command("postgres", *command, **options)
        assert result.returncode == 0, result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def live(running_harness, tmp_path_factory):
    """Two admins have put USD 50.00 on Ada's card, and she has paid Ben 12.50 of it."""
    sandbox = running_harness.stack.environment
    dotenv = {name: value or secrets.token_hex(32) for name, value in EXAMPLE.items()}
    dotenv |= {"PAYZER_COUNTRIES": "US", "PAYZER_MEDIA_PUBLIC_URL": "http://127.0.0.1"}
    dotenv |= {
        name: value for name, value in sandbox.items() if name.startswith(MOCKED_SETTING_PREFIXES)
    }
    dotenv |= {"PAYZER_API_WORKERS": "2", "PAYZER_PIN_HASH_COST": "4"}
    with start_host(dotenv, tmp_path_factory.mktemp("live")) as compose:
        compose.start_services("redis")
        assert "is migrated" in compose.run_command("migrate").stdout
        compose.start_services("media", "api", "worker", "office")

        ada, ben = Client(compose.get_url(8000)), Client(compose.get_url(8000))
        for user in (ada, ben):
            user.phone = running_harness.generate_phone()
            user.sign_up(running_harness.sandbox, user.phone, "Live Person", PIN)
        first, second = (
            BackOfficeClient(compose.get_url(8003)),
            BackOfficeClient(compose.get_url(8003)),
        )
        add = re.search(r"exec office (payzer staff add .*)", OPERATIONS)[1].split()
        first.join(compose.run_command("office", *add).stdout.split()[-1])
        add_second = ("payzer", "staff", "add", "second", "--role", "finance")
        second.join(compose.run_command("office", *add_second).stdout.split()[-1])
        card_id = ada.request_json("GET", "/v1/cards")["data"][0]["id"]
        path, form = f"/users/{ada.tokens['user']['id']}", {"change": "add", "amount": "50"}
        second.approve_proposal(
            first.submit_proposal(path, "propose_adjustment", card_id=card_id, **form)[1]
        )
        order = {"to": ben.phone, "amount_minor": 1_250, "currency": "USD"}
        ada.request_json("POST", "/v1/transfers", order)
        yield SimpleNamespace(compose=compose, ada=ada, ben=ben)


def fetch_metrics(compose, service):
    return Client(f"http://127.0.0.1:{compose.metrics_ports[service]}").request("GET", "/metrics")


def sum_series(metrics, series):
    return sum(map(float, re.findall(rf"^{series}\S* (\S+)$", metrics.text, re.MULTILINE)))


def test_live_mode_starts_from_the_documented_settings_and_pays(running_harness, live):
    assert live.ben.request_json("GET", "/v1/cards")["data"][0]["balance_minor"] == 1_250
    assert "You received USD 12.50" in wait_until(lambda: running_harness.list_sms(live.ben))[0]


def test_live_mode_has_no_faucet_and_no_demo_staff(live):
    for port in (8000, 8001):
        assert Client(live.compose.get_url(port)).request("POST", "/faucet", {}).status_code == 404
    with psycopg.connect(live.compose.postgres.build_url()) as owner:
        credit = owner.execute(
            "SELECT error_code FROM api.credit_test_funds(%s, 1)", (live.ada.phone,)
        )
        assert credit.fetchone() == ("no_play_money",)
    assert "no demo staff" in live.compose.run_command("office", "payzer", "staff", "demo").stderr


def test_third_member_added_on_the_command_line_needs_approval(live):
    link = live.compose.run_command(
        "office", "payzer", "staff", "add", "third", "--role", "admin"
    ).stdout
    third = BackOfficeClient(live.compose.get_url(8003))
    third.join(link.split()[-1])
    assert third.get_verification_code()
    assert not third.is_signed_in()


def test_staff_command_in_the_api_service_names_the_missing_setting(live):
    result = live.compose.run_command("api", "payzer", "switches", "stop", "payments")
    assert result.returncode == 1
    assert "needs PAYZER_OFFICE_DATABASE_URL" in result.stderr


def test_migration_rejects_one_login_for_both_roles(live):
    environment = live.compose.build_environment("migrate")
    environment["PAYZER_OFFICE_DATABASE_URL"] = environment["PAYZER_DATABASE_URL"]
    assert (
        "must name different roles" in live.compose.run_command("migrate", env=environment).stderr
    )


def test_missing_or_weak_secret_fails_startup_with_its_name(live):
    invalid_secrets = {"PAYZER_HASH_SECRET": "", "PAYZER_TOKEN_KEYS": "hunter2"}
    result = live.compose.run_command(
        "api", env=live.compose.build_environment("api") | invalid_secrets, timeout=30
    )
    assert result.returncode == 1
    assert "PAYZER_HASH_SECRET is not set" in result.stderr
    assert "PAYZER_TOKEN_KEYS is too weak" in result.stderr
    assert "hunter2" not in result.stderr


def test_metrics_are_summed_over_workers(live):
    series = 'payzer_refusals_total{code="unauthenticated"'
    before = sum_series(fetch_metrics(live.compose, "api"), series)
    for _ in range(40):
        Client(live.compose.get_url(8000)).request("GET", "/v1/cards")
    assert sum_series(fetch_metrics(live.compose, "api"), series) == before + 40


def test_public_ports_do_not_serve_metrics(live):
    for port in (8000, 8001):
        assert Client(live.compose.get_url(port)).request("GET", "/metrics").status_code == 404


def test_metrics_in_alerts_and_docs_are_exported(live):
    def list_exported_metrics():
        texts = [
            fetch_metrics(live.compose, service).text for service in ("api", "worker", "media")
        ]
        return set(re.findall(r"^(?:# TYPE )?(payzer_\w+)", "\n".join(texts), re.MULTILINE))

    live.ada.request("GET", "/nowhere")
    referenced = {name for rule in ALERT_RULES for name in re.findall(r"payzer_\w+", rule["expr"])}
    referenced |= set(re.findall(r"^\| `(payzer_\w+)", OPERATIONS, re.MULTILINE))
    with psycopg.connect(live.compose.postgres.build_url()) as owner:
        owner.execute("UPDATE job_runs SET due_at = now()")
    wait_until(lambda: "payzer_rate_unusable{" in fetch_metrics(live.compose, "worker").text)
    assert referenced - list_exported_metrics() == set()


def test_every_alert_is_documented():
    assert {rule["alert"] for rule in ALERT_RULES} == set(
        re.findall(r"^\| `([A-Z][a-z]\w+)` \|", OPERATIONS, re.MULTILINE)
    )


def test_restored_backup_keeps_sessions_and_passes_audit(live, tmp_path):
    backup = run_documented_command(live.compose, "pg_dump")
    with start_host(live.compose.dotenv, tmp_path) as restored:
        run_documented_command(restored, "createuser")
        run_documented_command(restored, "pg_restore", input=backup)
        assert "up to date" in restored.run_command("migrate").stdout
        restored.start_services("api")
        ada = Client(restored.get_url(8000))
        ada.tokens = live.ada.tokens
        order = {"to": live.ben.phone, "amount_minor": 750, "currency": "USD", "pin": PIN}
        assert ada.request_json("POST", "/v1/transfers", order)["balance_after_minor"] == 3_000
        with psycopg.connect(restored.build_environment("api")["PAYZER_DATABASE_URL"]) as service:
            assert service.execute("SELECT sum(fault_count) FROM api.run_audit()").fetchone() == (
                0,
            )
