"""Direct SQL cannot unbalance, edit or overdraw the ledger, and the audit detects corruption."""

# ruff: noqa: E501 - a statement reads best on one line
import psycopg
import pytest

INSERT_TRANSACTION = (
    "INSERT INTO transactions (number, id, created_at, type) VALUES (0, :new, now(), 'faucet');"
)
INSERT_ENTRIES = """INSERT INTO ledger_entries (transaction_number, line, type, created_at, currency, amount_minor, house,
    user_number, card_number, balance_after_minor, sequence, sent_base_minor, starts_run) VALUES """
PAID_NUMBER = "(SELECT number FROM transactions WHERE id = :paid)"


def build_house_entry(amount, line=2, currency="USD", transaction="0", kind="faucet"):
    return f"({transaction}, {line}, '{kind}', now(), '{currency}', {amount}, 'fees', NULL, NULL, NULL, NULL, NULL, NULL)"


def build_card_entry(
    amount, after, sequence=3, user=":ada", currency="USD", starts_run=True, time="now()"
):
    return f"(0, 1, 'faucet', {time}, '{currency}', {amount}, NULL, core.get_user_number({user}), (SELECT number FROM cards WHERE id = :card), {after}, {sequence}, 100, {starts_run})"


@pytest.fixture
def bind_ids(ada, ben):
    """Substitutes ids for a statement's placeholders. Ada has 39,900 after two entries."""
    ids = {
        ":new": "0" * 32,
        ":ada": ada.id,
        ":ben": ben.id,
        ":card": ada.card_id,
        ":paid": ada.pay(ben, 100).json()["id"],
    }

    def substitute_ids(statement):
        for name, value in ids.items():
            statement = statement.replace(name, f"'{value}'")
        return statement

    return substitute_ids


def test_owner_statement_that_breaks_an_invariant_raises(harness, bind_ids):
    statements_by_error = {
        "sum to zero": [
            f"{INSERT_TRANSACTION}{INSERT_ENTRIES}{build_card_entry(5, 39_905)}",
            f"{INSERT_TRANSACTION}{INSERT_ENTRIES}{build_card_entry(5, 39_905)}, {build_house_entry(-5, currency='EUR')}",
        ],
        "all its entries at once": [
            f"{INSERT_ENTRIES}{build_card_entry(5, 39_905)}, {build_house_entry(-5)}",
            f"{INSERT_ENTRIES}{build_house_entry(5, 3, transaction=PAID_NUMBER, kind='transfer')}, {build_house_entry(-5, 4, transaction=PAID_NUMBER, kind='transfer')}",
        ],
        "must follow": [
            f"{INSERT_TRANSACTION}{INSERT_ENTRIES}{build_card_entry(5, 39_905, starts_run=False)}, {build_house_entry(-5)}",
            f"{INSERT_TRANSACTION}{INSERT_ENTRIES}{build_card_entry(5, 39_905, time="'2020-01-01'")}, {build_house_entry(-5)}",
            f"{INSERT_TRANSACTION}{INSERT_ENTRIES}{build_card_entry(5, 99_999)}, {build_house_entry(-5)}",
            f"{INSERT_TRANSACTION}{INSERT_ENTRIES}{build_card_entry(-50_000, 0)}, {build_house_entry(50_000)}",
            f"{INSERT_TRANSACTION}{INSERT_ENTRIES}{build_card_entry(5, 39_905, sequence=4)}, {build_house_entry(-5)}",
            f"{INSERT_TRANSACTION}{INSERT_ENTRIES}{build_card_entry(5, 39_905, sequence=2, user=':ben')}, {build_house_entry(-5)}",
            f"{INSERT_TRANSACTION}{INSERT_ENTRIES}{build_card_entry(5, 39_905, currency='EUR')}, {build_house_entry(-5, currency='EUR')}",
        ],
        "violates check": [
            f"{INSERT_TRANSACTION}{INSERT_ENTRIES}{build_card_entry(-39_901, -1)}, {build_house_entry(39_901)}",
            "INSERT INTO cards (user_id, slot, currency, name) VALUES (:ada, 4, 'USD', '')",
            "INSERT INTO cards (user_id, currency, name) VALUES (:ada, 'USD', '')",
            "UPDATE cards SET closed_at = now(), slot = NULL, is_primary = false WHERE id = :card",
        ],
        "unknown currency": [
            f"{INSERT_TRANSACTION}{INSERT_ENTRIES}{build_house_entry(5, 1, 'ZZZ')}, {build_house_entry(-5, 2, 'ZZZ')}"
        ],
        "append-only": [
            f"UPDATE ledger_entries SET amount_minor = 1 WHERE transaction_number = {PAID_NUMBER}",
            f"DELETE FROM ledger_entries WHERE transaction_number = {PAID_NUMBER}",
            "UPDATE transactions SET note = 'x' WHERE id = :paid",
            "UPDATE transactions SET key_digest = NULL, fingerprint = NULL WHERE id = :paid",
            "TRUNCATE ledger_entries",
        ],
        "only entries": [
            "UPDATE cards SET balance_minor = 1000000 WHERE id = :card",
            "UPDATE users SET last_sequence = 9 WHERE id = :ada",
            "UPDATE users SET number = DEFAULT WHERE id = :ada",
        ],
        "starts empty": [
            "INSERT INTO cards (user_id, slot, currency, name, balance_minor) VALUES (:ada, 2, 'USD', '', 5)"
        ],
        "keeps its": [
            "UPDATE cards SET currency = 'KWD' WHERE id = :card",
            "UPDATE cards SET number = DEFAULT WHERE id = :card",
            "UPDATE currencies SET exponent = 0",
            "UPDATE platform SET mode = 'live'",
        ],
        "never deleted": ["DELETE FROM cards WHERE id = :card"],
    }
    with harness.stack.connect_as_owner() as owner:
        # Control: each failing statement differs from this valid one in one respect.
        with owner.transaction(force_rollback=True):
            owner.execute(
                bind_ids(
                    f"{INSERT_TRANSACTION}{INSERT_ENTRIES}{build_card_entry(5, 39_905)}, {build_house_entry(-5)}"
                )
            )
        for message, statements in statements_by_error.items():
            for statement in statements:
                with pytest.raises(psycopg.Error, match=message):
                    owner.execute(bind_ids(statement))


def test_service_role_cannot_write_ledger_tables(harness, bind_ids):
    with psycopg.connect(
        harness.stack.environment["PAYZER_DATABASE_URL"], autocommit=True
    ) as service:
        for statement in (
            INSERT_TRANSACTION,
            f"{INSERT_ENTRIES}{build_house_entry(5)}",
            "UPDATE cards SET balance_minor = 5",
            "UPDATE users SET pin_mark_base_minor = 5",
            "DELETE FROM idempotency_keys",
            "UPDATE quotes SET receive_minor = 5",
            "UPDATE requests SET status = 'paid'",
            "SELECT core.post_transactions('{}')",
            "ALTER TABLE ledger_entries DISABLE TRIGGER ALL",
        ):
            with pytest.raises(psycopg.errors.InsufficientPrivilege):
                service.execute(bind_ids(statement))


def test_functions_deny_public_and_pin_search_path(harness):
    exposed_functions = harness.run_sql(
        """SELECT proname FROM pg_proc WHERE pronamespace::regnamespace::text IN ('api', 'core') AND (
            has_function_privilege('public', oid, 'EXECUTE')
            OR prosecdef AND proconfig::text NOT LIKE '%search_path=%')"""
    )
    assert exposed_functions == []


def test_durability_settings_are_on(harness):
    durability = "SELECT setting FROM pg_settings WHERE name IN ('fsync', 'synchronous_commit')"
    assert harness.run_sql(durability) == [("on",), ("on",)]


def test_audit_reports_each_kind_of_corruption(harness, bind_ids):
    rules_by_statement = {
        f"UPDATE ledger_entries SET amount_minor = 7 WHERE transaction_number = {PAID_NUMBER} AND line = 2": "balances in each",
        "DELETE FROM transactions WHERE id = :paid": "balances in each",
        f"UPDATE ledger_entries SET balance_after_minor = 7 WHERE transaction_number = {PAID_NUMBER}": "at every step",
        f"UPDATE ledger_entries SET sequence = 9 WHERE transaction_number = {PAID_NUMBER}": "no gaps",
        "UPDATE cards SET balance_minor = 7 WHERE id = :card": "sum to zero",
        "UPDATE transactions SET conversion = '{}' WHERE id = :paid": "own rate and fee",
        "UPDATE transactions SET type = 'refund', original_id = :new WHERE id = :paid": "refunded more",
        "UPDATE transactions SET request_id = :new WHERE id = :paid": "paid request",
    }
    with harness.stack.connect_as_owner() as owner:
        owner.execute("SET session_replication_role = replica")
        for statement, rule in rules_by_statement.items():
            with owner.transaction(force_rollback=True):
                owner.execute(bind_ids(statement))
                failed = owner.execute(
                    "SELECT rule FROM api.run_audit() WHERE fault_count > 0"
                ).fetchall()
            assert rule in str(failed), statement


def test_audit_command_exits_nonzero_only_on_violation(harness, bind_ids):
    assert "The books are sound." in harness.run_cli("audit", check=True).stdout
    with harness.stack.connect_as_owner() as owner:
        owner.execute("SET session_replication_role = replica")
        owner.execute(
            bind_ids("UPDATE cards SET balance_minor = balance_minor + 1 WHERE id = :card")
        )
        try:
            failed = harness.run_cli("audit")
        finally:
            owner.execute(
                bind_ids("UPDATE cards SET balance_minor = balance_minor - 1 WHERE id = :card")
            )
    assert failed.returncode == 1 and bind_ids(":card").strip("'") in failed.stdout
