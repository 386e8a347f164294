import pytest

from api_server.ledger.audit import CHAIN_RULE, run_timed_audit
from tests.support.ledger_copy import create_checkpoint, get_violations

EDIT_OLD_NOTE = "UPDATE transactions SET note = 'Gift' WHERE number = :transfer"
LAST_NUMBER = "(SELECT max(number) FROM transactions)"


@pytest.fixture
def audited_ledger(ledger):
    """The ledger after a full audit, and one more credit to the payee."""
    ledger.tamper("DELETE FROM audit_baseline")
    create_checkpoint()
    assert get_violations(run_timed_audit()) == {}
    ledger.post_credit(ledger.payee)
    return ledger


def get_full_audit_time(ledger):
    return ledger.run_sql("SELECT full_audit_at FROM audit_baseline")[0][0]


def test_incremental_audits_carry_totals_forward(audited_ledger):
    full_audit_time = get_full_audit_time(audited_ledger)
    for _ in range(3):
        create_checkpoint()
        audited_ledger.post_credit(audited_ledger.payee)
        assert get_violations(run_timed_audit()) == {}
    create_checkpoint()
    run_timed_audit()
    assert get_full_audit_time(audited_ledger) == full_audit_time
    differences = "SELECT * FROM core.sum_entries(NULL) EXCEPT SELECT * FROM audit_totals"
    assert audited_ledger.run_sql(differences) == []


def count_entries_read(ledger, after_sql):
    with ledger.connect_as_owner() as owner:
        owner.execute("SET max_parallel_workers_per_gather = 0")
        owner.execute(f"SELECT FROM api.run_audit({after_sql})")
        ((row_count,),) = owner.execute(
            "SELECT sum(seq_tup_read + idx_tup_fetch) FROM pg_stat_xact_user_tables"
            " WHERE relname IN ('transactions', 'ledger_entries')"
        )
    return row_count


@pytest.mark.parametrize("has_statistics", [False, True])
def test_incremental_audit_reads_no_old_entries(ledger, has_statistics):
    ledger.run_sql(
        """SELECT core.post_transactions(array_agg(ROW(
            new_id(), 'faucet',
            ARRAY[core.build_card_leg(c, 1), core.build_house_leg('faucet', -1, 'USD')],
            NULL, NULL, NULL, NULL, NULL, NULL
        )::core.draft)) FROM cards c, generate_series(1, 5000) WHERE user_id = %s""",
        ledger.payee.id,
    )
    create_checkpoint()
    run_timed_audit()
    ledger.post_credit(ledger.payee)
    if has_statistics:
        ledger.run_sql("ANALYZE")
    assert count_entries_read(ledger, f"{LAST_NUMBER} - 1") < 2000
    assert count_entries_read(ledger, "NULL") > 10_000


def test_edit_of_audited_history_is_found_by_the_next_full_audit(audited_ledger):
    audited_ledger.tamper(EDIT_OLD_NOTE)
    assert get_violations(run_timed_audit()) == {}
    audited_ledger.tamper("UPDATE audit_baseline SET full_audit_at = now() - interval '25 hours'")
    assert list(get_violations(run_timed_audit())) == [CHAIN_RULE]


def test_violation_stays_reported_by_later_audits(audited_ledger):
    audited_ledger.tamper(EDIT_OLD_NOTE)
    with audited_ledger.use_settings(full_audit_hours="0"):
        run_timed_audit()
    assert list(get_violations(run_timed_audit())) == [CHAIN_RULE]


def test_corrupt_stored_totals_are_rebuilt_without_a_violation(audited_ledger):
    audited_ledger.tamper("UPDATE audit_totals SET total_minor = total_minor + 1")
    assert get_violations(run_timed_audit()) == {}


def test_edit_in_a_new_block_is_found_at_once(audited_ledger):
    create_checkpoint()
    audited_ledger.tamper(f"UPDATE transactions SET note = 'Gift' WHERE number = {LAST_NUMBER}")
    assert list(get_violations(run_timed_audit())) == [CHAIN_RULE]


@pytest.mark.parametrize(
    "table, change, rule",
    [
        ("ledger_entries", "amount_minor = 7", "balances in each"),
        ("ledger_entries", "balance_after_minor = balance_after_minor + 1", "at every step"),
        ("ledger_entries", "sequence = sequence + 1", "no gaps"),
        ("ledger_entries", "type = 'adjustment'", "two staff approved"),
        *(
            ("ledger_entries", f"house = CASE WHEN house = 'faucet' THEN {house} END", rule)
            for house, rule in [
                ("'escrow'::house_account", "escrow equals"),
                ("'holds'::house_account", "open holds"),
                ("'write_offs'::house_account", "written off"),
            ]
        ),
        ("transactions", "conversion = '{}'", "own rate and fee"),
        ("transactions", "request_id = gen_random_uuid()", "paid request"),
    ],
)
def test_incremental_rule_finds_a_violation_in_a_new_transaction(
    audited_ledger, table, change, rule
):
    key = "number" if table == "transactions" else "transaction_number"
    audited_ledger.tamper(f"UPDATE {table} SET {change} WHERE {key} = {LAST_NUMBER}")
    violated_rules = audited_ledger.run_sql(
        f"SELECT rule FROM api.run_audit({LAST_NUMBER} - 1) WHERE fault_count > 0"
    )
    assert rule in str(violated_rules)
