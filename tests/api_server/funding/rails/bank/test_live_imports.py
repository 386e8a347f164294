"""In a live database, a statement needs two people and cannot come from the mock bank."""

import os
import subprocess
import sys

import psycopg
import pytest
from psycopg.conninfo import make_conninfo

from api_server.funding.rails.bank.approved_imports import stage_import
from api_server.funding.rails.bank.parsing import read_statements
from api_server.identity.staff.proposals import Proposal, preview_proposal
from api_server.infrastructure.currencies import get_exponents
from db.migrate import migrate
from shared.errors import ApiError
from tests.support.backoffice import apply_proposal
from tests.support.funding import create_deposit
from tests.support.harness import wait_until

LIVE_DATABASE = "live_bank_imports"
IMPORT_COMMAND = ("-m", "payzer", "bank", "import", "--new-account")
SIMULATOR_SCRIPT = """
from payzer.mock_providers.bank.simulator import run_iteration
from shared.context import AppContext

AppContext.from_environment().call(run_iteration)
"""


@pytest.fixture(scope="module")
def live_urls(running_harness):
    """The settings that point both roles at a new live database."""
    harness = running_harness
    environment = harness.stack.environment
    harness.stack.postgres.create_database(LIVE_DATABASE)
    owner_url = harness.stack.postgres.build_url(database=LIVE_DATABASE)
    migrate(owner_url, environment["PAYZER_DATABASE_URL"], "live")
    names = ("PAYZER_DATABASE_URL", "PAYZER_OFFICE_DATABASE_URL")
    yield {name: make_conninfo(environment[name], dbname=LIVE_DATABASE) for name in names}
    harness.run_sql(f"DROP DATABASE {LIVE_DATABASE} WITH (FORCE)")


def run_python(live_urls, *arguments):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, env=os.environ | live_urls, capture_output=True, text=True)


def connect_as_staff(live_urls):
    return psycopg.connect(live_urls["PAYZER_OFFICE_DATABASE_URL"], autocommit=True)


def test_mock_bank_rejects_a_live_database(live_urls):
    result = run_python(live_urls, "-c", SIMULATOR_SCRIPT)
    assert "does not run against a live database" in result.stderr.splitlines()[-1]


def count_lines(live_urls, account_number):
    with connect_as_staff(live_urls) as connection:
        query = "SELECT count(*) FROM bank_lines WHERE account = %s AND outcome IS NOT NULL"
        return connection.execute(query, [account_number]).fetchone()[0]


@pytest.fixture
def statement_path(account, tmp_path):
    account.book_movement(1000, "RF52482913570264")
    (path := tmp_path / "statement.xml").write_bytes(account.build_statement().read())
    return path


def test_import_command_in_live_database_only_proposes(live_urls, account, statement_path):
    result = run_python(live_urls, *IMPORT_COMMAND, statement_path)
    summary = "1 lines, credits 10.00, debits 0.00, closing balance 10.00"
    assert summary in result.stdout, result.stderr
    assert count_lines(live_urls, account.number) == 0


def test_import_command_with_api_role_books_nothing(live_urls, account, statement_path):
    settings = live_urls | {"PAYZER_OFFICE_DATABASE_URL": ""}
    result = run_python(settings, *IMPORT_COMMAND, statement_path)
    assert "needs PAYZER_OFFICE_DATABASE_URL" in result.stderr
    assert (result.returncode, count_lines(live_urls, account.number)) == (1, 0)


def test_live_worker_imports_and_logs_inbox_file(harness, live_urls, account, statement_path):
    statement_path.chmod(0o644)
    with harness.start_service(
        "worker",
        database_url=live_urls["PAYZER_DATABASE_URL"],
        bank_accounts=f"USD:{account.number}:SNDBDEFF:Bank",
        bank_inbox_dir=statement_path.parent,
    ):
        wait_until(lambda: count_lines(live_urls, account.number))
    with connect_as_staff(live_urls) as connection:
        query = "SELECT action, details ->> 'file' FROM staff_log WHERE actor = 'bank feed'"
        assert connection.execute(query).fetchall() == [("import_statement", "statement.xml")]


@pytest.mark.parametrize(
    "query",
    [
        "SELECT api.record_bank_lines('1', 'USD', '[]')",
        "SELECT api.save_bank_statement('{}', '[]', '')",
        "SELECT api.revise_bank_lines('{1}', '{}')",
        "SELECT api.merge_bank_account('USD', '1', '2')",
        "SELECT api.begin_inbox_import('statement.xml', '')",
        "SELECT api.complete_inbox_import(1, '', false)",
        "UPDATE bank_imports SET approved_at = now()",
        "UPDATE bank_imports SET statements = '[]'",
        "INSERT INTO bank_imports (approved_at) VALUES (now())",
    ],
)
def test_staff_role_cannot_bypass_approval(live_urls, query):
    with (
        connect_as_staff(live_urls) as connection,
        pytest.raises(psycopg.errors.InsufficientPrivilege),
    ):
        connection.execute(query)


@pytest.fixture
def import_id(account, ben):
    account.book_movement(1000, create_deposit(ben, 1000).reference)
    statements = read_statements(account.build_statement(), get_exponents())
    return stage_import("statement.xml", statements, new_account=True)


def test_unapproved_file_credits_nothing(harness, ben, import_id):
    harness.run_job("book_bank_lines")
    assert ben.get_balance() == 0


def test_approved_file_is_imported_by_the_worker_and_erased(harness, ben, import_id):
    apply_proposal(harness, "import_statement", import_id=import_id)
    harness.run_job("book_bank_lines")
    assert ben.get_balance() == 1000
    assert harness.run_sql("SELECT statements FROM bank_imports WHERE id = %s", import_id) == [
        (None,)
    ]
    assert "deposits credited: 1" in harness.run_cli("bank", "imports").stdout


def test_file_without_a_pending_proposal_is_discarded(harness, import_id):
    harness.run_sql(
        "UPDATE bank_imports SET created_at = now() - '2 h'::interval WHERE id = %s", import_id
    )
    harness.run_job("book_bank_lines")
    with pytest.raises(ApiError, match="waiting for approval"):
        preview_proposal(Proposal("import_statement", {"import_id": import_id}, "Test"))
