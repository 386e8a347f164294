"""What the API's role and the back office's role may do, asked of PostgreSQL as each role.

The inventories fail when a grant or a writing function is added, so that it gets reviewed.
"""

from pathlib import Path

import psycopg
import pytest
from psycopg.errors import InsufficientPrivilege

import db.roles

ZERO_ID = "'00000000-0000-0000-0000-000000000000'"
# Neither role may do these directly: each takes an approved proposal, or would forge one.
TWO_PERSON_STATEMENTS = [
    "INSERT INTO staff (name, role, totp_salt) VALUES ('mallory', 'admin', '')",
    "UPDATE staff SET role = 'admin' WHERE false",
    "UPDATE staff SET password_hash = '' WHERE false",
    "UPDATE staff SET is_recovery_invitation = true WHERE false",
    "SELECT password_hash FROM staff",
    "SELECT invitation_digest FROM staff",
    "SELECT digest FROM staff_sessions",
    "SELECT verification_code FROM staff_enrollments",
    "INSERT INTO staff_sessions (digest, name) SELECT '', '' WHERE false",
    "UPDATE proposals SET status = 'approved' WHERE false",
    "UPDATE corrections SET status = 'approved' WHERE false",
    "UPDATE users SET tier = 'verified' WHERE false",
    "UPDATE users SET outgoing_frozen = false WHERE false",
    "UPDATE users SET incoming_frozen = false WHERE false",
    "UPDATE rename_requests SET name = '' WHERE false",
    "INSERT INTO pin_resets (approved_at) SELECT now() WHERE false",
    "DELETE FROM name_history WHERE false",
    "UPDATE users SET name = '' WHERE false",
    "UPDATE pin_resets SET approved_at = now() WHERE false",
    "UPDATE tiers SET day_max = NULL WHERE false",
    "UPDATE pricing SET margin_bps = 0 WHERE false",
    "UPDATE rates SET per_euro = 1 WHERE false",
    "UPDATE markets SET is_served = true WHERE false",
    "DELETE FROM stop_switches WHERE false",
    "UPDATE fundings SET status = 'failed' WHERE false",
    "UPDATE holds SET release_at = now() WHERE false",
    "UPDATE bank_imports SET approved_at = now() WHERE false",
    "DELETE FROM debts WHERE false",
    "DELETE FROM account_links WHERE false",
    "SELECT core.apply_resolve_payout(NULL)",
    "SELECT core.create_invitation('mallory', 'admin', '', NULL, true)",
]
# PostgreSQL checks EXECUTE on a function even if no row calls it.
STAFF_STATEMENTS = [
    f"SELECT office.approve_proposal({ZERO_ID}, '') WHERE random() < 0",
    f"SELECT office.create_proposal({ZERO_ID}, 'correction', '{{}}', '') WHERE random() < 0",
    f"SELECT office.freeze_user({ZERO_ID}, 'outgoing') WHERE random() < 0",
    "SELECT office.get_password_salt('admin')",
    "INSERT INTO stop_switches (name, reason) SELECT '', '' WHERE false",
    "INSERT INTO staff_log (actor, action, details) SELECT '', '', '{}' WHERE false",
    "SELECT name FROM staff",
    "SELECT payload FROM proposals",
    "SELECT FROM name_history",
]
# Each would let the back office's role report a provider's payment, or act as a customer.
API_ONLY_STATEMENTS = [
    "SELECT FROM pins",
    "SELECT FROM codes",
    "SELECT FROM devices",
    "SELECT id FROM sessions",
    "UPDATE sessions SET user_id = user_id WHERE false",
    "UPDATE users SET phone = NULL WHERE false",
    "UPDATE payment_methods SET user_id = user_id WHERE false",
    "UPDATE outbox SET payload = '{}' WHERE false",
    "UPDATE job_runs SET due_at = 'infinity' WHERE false",
]
# Each table that a role may write, with its columns if the grant is limited to some.
API_WRITE_GRANTS = {
    **dict.fromkeys(("blocks", "codes", "devices", "pins", "sessions", "payment_methods")),
    **dict.fromkeys(("crypto_payments", "moov_accounts", "unsaved_pictures")),
    **dict.fromkeys(("job_runs", "ledger_blocks", "outbox", "reports")),
    "bank_batches": {"written_at"},
    "fundings": {"check_at"},
    "pin_resets": {"user_id", "ready_at", "expires_at"},
    "quotes": set(),
    "users": {
        *("phone", "country", "time_zone", "sms_receipts", "discoverable"),
        *("picture_id", "picture_url", "closed_number_digest"),
    },
}
OFFICE_WRITE_GRANTS = {
    **dict.fromkeys(("staff_attempts", "staff_confirmations")),
    "bank_imports": {"allows_new_account", "file_name", "statements"},
    "staff_log": {"actor", "action", "user_id", "transaction_id", "details", "refusal_of"},
    "stop_switches": {"name", "reason"},
    "bank_batches": {"written_at"},
    "outbox": {"failed_at", "due_at"},
}
API_WRITING_FUNCTIONS = {
    "a customer's own request": {
        *("accept_ach_authorization", "block_user", "cancel_funding", "cancel_idempotency_key"),
        *("cancel_pin_reset", "change_card", "close_account", "close_card", "complete_pin_reset"),
        *("create_deposit", "create_quote", "create_request", "create_user", "create_withdrawal"),
        *(
            "end_request",
            "lock_principal",
            "mark_pin_entered",
            "open_card",
            "execute_payments",
            "execute_transfer_batch",
            "rename_user",
        ),
        "forfeit_balance",
        *("repay_debt", "request_account_review", "revoke_ach_authorization"),
    },
    "a provider's report, or a hand-over to one": {
        *("book_bank_lines", "claim_fundings", "open_bank_batch", "record_bank_lines"),
        *("record_rates", "record_sms_status", "report_funding", "start_funding"),
        *("pause_moov_requests", "reserve_moov_request"),
    },
    "the worker's import of an approved statement": {
        *("save_bank_statement", "merge_bank_account", "lock_bank_suspense", "revise_bank_lines"),
        *("complete_bank_import", "discard_unapproved_bank_imports"),
        *("begin_inbox_import", "complete_inbox_import"),
    },
    "a timed job": {
        *("count_volume", "discard_unsaved_pictures", "expire_request", "prune_conversion_usage"),
        *("prune_sms_deliveries", "purge_ach_authorizations", "purge_closed_accounts"),
        *("refresh_account_links", "release_due_hold", "save_audit_baseline"),
    },
    "the outbox": {
        *("enqueue_event", "claim_outbox", "enqueue_security_notice", "enqueue_security_sms"),
        "settle_outbox",
    },
    "a health check": {"check_clock", "check_writable", "is_clock_confirmed"},
    "sandbox only": {"credit_test_funds"},
}
# The API's writing functions that the back office's role may also call.
SHARED_WRITING_FUNCTIONS = {
    *("check_clock", "is_clock_confirmed", "cancel_pin_reset", "open_bank_batch"),
}
SANDBOX_SHARED_WRITING_FUNCTIONS = {
    *("save_bank_statement", "record_bank_lines", "revise_bank_lines"),
    *("merge_bank_account", "lock_bank_suspense", "book_bank_lines"),
}
OFFICE_WRITING_FUNCTIONS = {
    "authentication": {"start_session", "refresh_session", "end_session"},
    "two-person approval": {
        *("preview_proposal", "create_proposal", "approve_proposal", "reject_proposal"),
        *("propose_correction", "invite_staff", "accept_invitation"),
    },
    "only restricts or declines": {
        *("freeze_user", "lower_tier_caps", "raise_price", "reject_rename", "retire_markets"),
        *("dismiss_duplicate_line", "suspend_staff"),
    },
    "makes one job due": {"schedule_rate_refresh"},
    "sandbox only": {"start_demo_session"},
}


def connect(harness, variable):
    return psycopg.connect(harness.stack.environment[variable], autocommit=True)


@pytest.fixture(scope="module")
def api_connection(running_harness):
    with connect(running_harness, "PAYZER_DATABASE_URL") as connection:
        yield connection


@pytest.fixture(scope="module")
def office_connection(running_harness):
    with connect(running_harness, "PAYZER_OFFICE_DATABASE_URL") as connection:
        yield connection


def get_write_grants(connection):
    """Map each writable table to its insertable or updatable columns, or to None for all."""
    rows = connection.execute(
        """SELECT relname, has_table_privilege(c.oid, 'INSERT, UPDATE'), ARRAY(
            SELECT attname::text FROM pg_attribute
            WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped
                AND has_column_privilege(c.oid, attnum, 'INSERT, UPDATE')
        ) FROM pg_class c
        WHERE relnamespace::regnamespace::text IN ('public', 'api', 'office', 'core')
            AND relkind IN ('r', 'p', 'v') AND (
                has_any_column_privilege(c.oid, 'INSERT, UPDATE')
                OR has_table_privilege(c.oid, 'DELETE, TRUNCATE, TRIGGER')
            )"""
    )
    return {name: None if is_whole else set(columns) for name, is_whole, columns in rows}


def get_writing_functions(connection):
    """The volatile functions that the connection may call with the owner's privileges."""
    rows = connection.execute(
        "SELECT proname FROM pg_proc WHERE prosecdef AND provolatile = 'v' "
        "AND has_function_privilege(oid, 'EXECUTE')"
    )
    return {name for (name,) in rows}


@pytest.mark.parametrize("statement", TWO_PERSON_STATEMENTS + STAFF_STATEMENTS)
def test_api_role_cannot_take_a_staff_action(api_connection, statement):
    with pytest.raises(InsufficientPrivilege):
        api_connection.execute(statement)


@pytest.mark.parametrize("statement", TWO_PERSON_STATEMENTS)
def test_office_role_cannot_bypass_approval(office_connection, statement):
    with pytest.raises(InsufficientPrivilege):
        office_connection.execute(statement)


@pytest.mark.parametrize("statement", STAFF_STATEMENTS)
def test_office_role_may_run_staff_statements(office_connection, statement):
    assert office_connection.execute(statement).statusmessage


@pytest.mark.parametrize("statement", API_ONLY_STATEMENTS)
def test_only_api_role_accesses_customer_credentials(api_connection, office_connection, statement):
    api_connection.execute(statement)
    with pytest.raises(InsufficientPrivilege):
        office_connection.execute(statement)


@pytest.mark.parametrize("function", ["report_funding", "create_withdrawal", "create_user"])
def test_office_role_cannot_call_provider_or_customer_function(office_connection, function):
    ((argument_count,),) = office_connection.execute(
        "SELECT pronargs FROM pg_proc WHERE oid = %s::regproc", [f"api.{function}"]
    )
    with pytest.raises(InsufficientPrivilege, match=f"function {function}"):
        office_connection.execute(f"SELECT api.{function}({', '.join(['NULL'] * argument_count)})")


def test_office_role_cannot_switch_to_the_api_role(office_connection):
    with pytest.raises(InsufficientPrivilege):
        office_connection.execute("SET ROLE payzer_api")


def test_office_role_shares_only_the_listed_writing_functions(api_connection, office_connection):
    shared = get_writing_functions(office_connection) & get_writing_functions(api_connection)
    assert shared == SHARED_WRITING_FUNCTIONS | SANDBOX_SHARED_WRITING_FUNCTIONS


def test_live_database_omits_the_sandbox_grants(harness):
    script = (Path(db.roles.__file__).parent / "functions/staff/office_privileges.sql").read_text()
    with harness.stack.connect_as_owner() as owner, owner.transaction(force_rollback=True):
        owner.execute("SET LOCAL session_replication_role = replica")
        owner.execute("UPDATE platform SET mode = 'live'")
        owner.execute("REVOKE ALL ON ALL FUNCTIONS IN SCHEMA api, office FROM payzer_office")
        owner.execute(script)
        owner.execute("SET LOCAL ROLE payzer_office")
        assert get_writing_functions(owner) == SHARED_WRITING_FUNCTIONS


def test_api_role_cannot_switch_to_the_office_role(api_connection):
    with pytest.raises(InsufficientPrivilege):
        api_connection.execute("SET ROLE payzer_office")


def test_api_role_has_only_the_listed_write_grants(api_connection):
    assert get_write_grants(api_connection) == API_WRITE_GRANTS


def test_office_role_has_only_the_listed_write_grants(office_connection):
    assert get_write_grants(office_connection) == OFFICE_WRITE_GRANTS


def test_every_writing_function_of_the_api_role_is_classified(api_connection):
    assert get_writing_functions(api_connection) == set().union(*API_WRITING_FUNCTIONS.values())


def test_every_writing_function_of_the_office_role_is_classified(api_connection, office_connection):
    office_only = get_writing_functions(office_connection) - get_writing_functions(api_connection)
    assert office_only == set().union(*OFFICE_WRITING_FUNCTIONS.values())


def test_no_function_calls_an_apply_function_by_name(harness):
    """`office.approve_proposal`, which builds the name, is then their only caller."""
    callers = harness.run_sql(
        """SELECT caller.proname FROM pg_proc caller, core.proposal_kinds
        WHERE caller.pronamespace::regnamespace::text IN ('api', 'office', 'core')
            AND caller.proname <> 'apply_' || kind AND caller.prokind <> 'a'
            AND pg_get_functiondef(caller.oid) LIKE '%apply_' || kind || '(%'"""
    )
    assert callers == []


def test_only_the_back_office_process_gets_its_credentials(harness):
    holders = {
        name
        for name in ("api", "worker", "media", "office", "sandbox")
        if "PAYZER_OFFICE_DATABASE_URL" in harness.stack.processes[name].options["env"]
    }
    assert holders == {"office"}
