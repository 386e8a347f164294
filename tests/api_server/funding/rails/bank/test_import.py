from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from api_server.funding.rails.bank import balances, importer
from api_server.funding.rails.bank.operator_accounts import is_same_account, resolve_account
from api_server.funding.rails.bank.parsing import read_statements
from api_server.funding.rails.bank.settings import BankSettings
from api_server.funding.rails.bank.statements import InvalidStatementError, Statement
from api_server.infrastructure import database
from api_server.infrastructure.currencies import get_exponents
from payzer.mock_providers.bank.formats import write_mt940
from shared.context import get_settings
from tests.support.backoffice import approve_pending
from tests.support.funding import DAY, create_deposit
from tests.support.harness import run_concurrently, wait_until


def test_overlapping_files_credit_each_identical_payment_once(account, ben):
    deposit = create_deposit(ben, 1000)
    for _ in range(3):
        account.book_movement(1000, deposit.reference)
    assert account.import_statement(0, 2) == {"deposit": 2}
    assert account.import_statement(0, 2) == account.import_statement(0, 2, write=write_mt940) == {}
    assert account.import_statement(1, 3, write=write_mt940) == {"deposit": 1}
    assert account.import_movement(1000, deposit.reference) == {"deposit": 1}
    assert account.import_statement() == {}
    assert ben.get_balance() == 4000
    assert [item["status"] for item in ben.request_json("GET", "/v1/deposits")["data"]] == [
        "settled"
    ] * 4


def test_concurrent_imports_credit_once(account, ben):
    account.book_movement(1000, create_deposit(ben, 1000).reference)
    assert sorted(run_concurrently([account.import_statement] * 4), key=len) == [
        {},
        {},
        {},
        {"deposit": 1},
    ]
    assert ben.get_balance() == 1000


def test_unmatched_and_ambiguous_lines_go_to_suspense(account, ben):
    first, second = create_deposit(ben, 1000), create_deposit(ben, 1000)
    rupee_card = ben.request_json("POST", "/v1/cards", {"currency": "INR"})
    rupees = create_deposit(ben, 1000, currency="INR")
    for text in ("No reference", rupees.reference, f"{first.reference} {second.reference}"):
        account.book_movement(1000, text)
    account.book_movement(-300, f"Fee for {first.reference}")
    assert account.import_statement() == {"suspense": 4}
    assert ben.get_balance() == ben.get_balance(rupee_card["id"]) == 0


def test_interrupted_import_is_completed_by_worker(harness, account, ben):
    account.book_movement(1000, create_deposit(ben, 1000).reference)
    importer.record_statements(
        read_statements(account.build_statement(), get_exponents()), new_account=True
    )
    harness.run_job("book_bank_lines")
    assert (ben.get_balance(), account.import_statement()) == (1000, {})


@pytest.mark.parametrize(
    ("spelling", "is_known"),
    [
        ("{}", True),
        ("{}EUR", True),
        ("00000000/1234567890", True),
        ("00000000/1234567890888", True),
        ("00000000/12345", False),
    ],
)
def test_account_spelling_resolves_only_to_configured_account(harness, spelling, is_known):
    iban = get_settings(BankSettings).accounts["EUR"].number
    statement = Statement(spelling.format(iban), "EUR", DAY, 0, DAY, 0)
    with database.connect() as connection:
        if is_known:
            assert resolve_account(connection, statement, False) == iban
        else:
            with pytest.raises(InvalidStatementError, match="not in PAYZER_BANK_ACCOUNTS"):
                resolve_account(connection, statement, False)


@pytest.mark.parametrize(
    ("number", "expected"),
    [("1177301611111018", True), ("117730161111101800000000", True), ("1177301611111025", False)],
)
def test_hungarian_iban_matches_its_local_number(number, expected):
    assert is_same_account("HU42117730161111101800000000", number, "OTPVHUHB") is expected


def test_missing_statement_is_reported_until_imported(harness, account):
    for days in range(3):
        account.book_movement(1000 + days, "Interest", DAY + timedelta(days))
    account.import_statement(2, 3)
    account.import_statement(0, 1)
    result = harness.run_cli("reconcile")
    assert result.returncode == 1
    assert f"{account.number} closed at USD 30.03, but its lines lead to USD 20.02" in result.stdout
    account.import_statement(1, 2)
    assert not [message for message in balances.find_balance_breaks() if account.number in message]


@pytest.fixture
def statement_path(account, ben, tmp_path):
    account.book_movement(1000, create_deposit(ben, 1000).reference)
    account.book_movement(77, f"Unknown payer {account.number}")
    path = tmp_path / "statement.sta"
    path.write_bytes(account.build_statement(write=write_mt940).read())
    return path


def test_import_command_rejects_entire_file_with_invalid_statement(harness, ben, statement_path):
    content = statement_path.read_bytes()
    statement_path.write_bytes(content + content.replace(b"USD10,77", b"USD10,78"))
    result = harness.run_cli("bank", "import", "--new-account", statement_path)
    assert (result.returncode, ben.get_balance()) == (1, 0)
    assert "statement.sta was refused, and none of it imported: line 19" in result.stderr


def test_import_command_reports_line_outcomes(harness, statement_path):
    result = harness.run_cli("bank", "import", "--new-account", statement_path)
    assert "2 lines: 2 new, 0 known." in result.stdout
    assert "deposits credited: 1" in result.stdout


def test_assigned_suspense_line_credits_user(harness, account, ben, statement_path):
    account.import_statement()
    rows = harness.run_cli("review", "suspense").stdout.splitlines()
    line_id = next(row.split()[0] for row in rows if f"Unknown payer {account.number}" in row)
    proposal = harness.run_cli("review", "assign", line_id, "--user", ben.phone)
    approve_pending(harness, proposal.stdout)
    assert ben.get_balance() == 1077


def test_locked_user_does_not_block_other_users_in_import(harness, account, ada, ben):
    for user in (ada, ben):
        account.book_movement(1000, create_deposit(user, 1000).reference)
    other_user, locked_user = sorted((ada, ben), key=lambda user: user.id)
    lock_wait_query = "SELECT 1 FROM pg_stat_activity WHERE wait_event = 'transactionid'"
    with ThreadPoolExecutor() as pool, harness.stack.connect_as_owner() as connection:
        with connection.transaction():
            connection.execute(
                "SELECT FROM users WHERE id = %s FOR NO KEY UPDATE", (locked_user.id,)
            )
            importing = pool.submit(account.import_statement)
            wait_until(lambda: harness.run_sql(lock_wait_query))
            assert create_deposit(other_user, 500).status == "pending"
        assert importing.result() == {"deposit": 2}
