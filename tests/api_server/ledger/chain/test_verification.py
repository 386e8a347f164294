"""The database's owner forges history with triggers off, so that every SQL rule still holds."""

from dataclasses import replace

import pytest

from api_server.ledger.audit import CHAIN_RULE, CHECKPOINT_RULE, SIGNATURE_RULE
from api_server.ledger.chain.keys import derive_signing_key
from api_server.ledger.chain.sealing import seal_ledger
from tests.support.ledger_copy import create_checkpoint, find_violations

RECOMPUTE_BALANCES = """
    UPDATE cards c SET (balance_minor, credited_minor) = (
        SELECT coalesce(sum(amount_minor), 0), coalesce(sum(greatest(amount_minor, 0)), 0)
        FROM ledger_entries WHERE card_number = c.number
    ) WHERE user_id IN (:payer, :payee);
    UPDATE users u
    SET last_sequence = (SELECT count(*) FROM ledger_entries WHERE user_number = u.number)
    WHERE id IN (:payer, :payee);
"""
DOUBLE_TRANSFER = f"""
    UPDATE ledger_entries SET amount_minor = 2 * amount_minor,
        balance_after_minor = balance_after_minor + amount_minor
    WHERE transaction_number = :transfer; {RECOMPUTE_BALANCES}
"""
DELETE_TRANSFER = f"""
    DELETE FROM ledger_entries WHERE transaction_number = :transfer;
    DELETE FROM transactions WHERE number = :transfer; {RECOMPUTE_BALANCES}
"""
DELETE_TRANSFER_BLOCKS = "DELETE FROM ledger_blocks WHERE NOT open_ranges @> :transfer::bigint;"
OTHER_KEY = derive_signing_key("not the worker's secret")


def backdate_last_transaction(ledger, time_sql):
    ledger.tamper(f"""
        UPDATE ledger_entries SET created_at = {time_sql}
        WHERE transaction_number = (SELECT max(number) FROM transactions);
        UPDATE transactions SET created_at = {time_sql}
        WHERE number = (SELECT max(number) FROM transactions)
    """)


def test_restored_ledger_with_later_transactions_matches_its_checkpoint(ledger):
    checkpoint = create_checkpoint()
    ledger.post_credit(ledger.payer)
    create_checkpoint()
    ledger.post_credit(ledger.payee)
    assert find_violations(checkpoint) == {}


@pytest.mark.parametrize(
    "script",
    [
        pytest.param(DOUBLE_TRANSFER, id="balanced edit"),
        pytest.param(DELETE_TRANSFER, id="deletion"),
        pytest.param(
            "UPDATE transactions SET created_at = created_at + '1 us' WHERE number = :transfer",
            id="date",
        ),
        pytest.param("UPDATE transactions SET note = 'Gift' WHERE number = :transfer", id="note"),
        pytest.param("UPDATE transactions SET note = NULL WHERE number = :transfer", id="no note"),
        pytest.param(
            "UPDATE ledger_entries SET counterparty_number = user_number"
            " WHERE transaction_number = :transfer",
            id="counterparty",
        ),
        pytest.param(
            "UPDATE users SET number = DEFAULT WHERE id = :payee;"
            " UPDATE ledger_entries SET user_number = (SELECT number FROM users WHERE id = :payee)"
            " WHERE transaction_number = :transfer AND line = 2",
            id="user number",
        ),
        pytest.param(
            "UPDATE cards SET id = gen_random_uuid() WHERE user_id = :payee", id="card id"
        ),
    ],
)
def test_forged_history_violates_only_the_chain_rule(ledger, script):
    checkpoint = create_checkpoint()
    ledger.tamper(script)
    violations = find_violations(checkpoint)
    assert list(violations) == [CHAIN_RULE]
    assert "was altered" in violations[CHAIN_RULE][0]


def test_wrong_run_marker_violates_a_rule(ledger):
    ledger.tamper(
        "UPDATE ledger_entries SET starts_run = false WHERE transaction_number = :transfer"
    )
    assert list(find_violations()) == ["each run of entries with one card and one type is indexed"]


def test_truncated_ledger_and_chain_violate_the_checkpoint(ledger):
    checkpoint = create_checkpoint()
    ledger.tamper(DELETE_TRANSFER_BLOCKS + DELETE_TRANSFER)
    assert find_violations(checkpoint) == {
        CHECKPOINT_RULE: [f"block {checkpoint.number} is missing: the chain was truncated"]
    }


def test_chain_resealed_with_the_real_key_violates_the_checkpoint(ledger):
    checkpoint = create_checkpoint()
    ledger.tamper(DELETE_TRANSFER_BLOCKS + DOUBLE_TRANSFER)
    while create_checkpoint().number < checkpoint.number:
        pass
    assert find_violations(checkpoint) == {
        CHECKPOINT_RULE: [
            f"block {checkpoint.number} differs from its checkpoint: the chain was rewritten"
        ]
    }


def test_chain_resealed_with_another_key_fails_without_a_checkpoint(ledger):
    ledger.tamper(DELETE_TRANSFER_BLOCKS + DOUBLE_TRANSFER)
    seal_ledger(OTHER_KEY)
    assert list(find_violations()) == [SIGNATURE_RULE]


@pytest.mark.parametrize("offset, rule", [(0, SIGNATURE_RULE), (1, CHAIN_RULE)])
def test_edited_block_header_is_detected(ledger, offset, rule):
    create_checkpoint()
    number = create_checkpoint().number - offset
    ledger.tamper(f"UPDATE ledger_blocks SET transaction_count = 0 WHERE number = {number}")
    assert list(find_violations()) == [rule]


def test_deleted_empty_block_breaks_the_chain(ledger):
    previous, deleted, last = (create_checkpoint().number for _ in range(3))
    ledger.tamper(f"DELETE FROM ledger_blocks WHERE number = {deleted}")
    assert find_violations() == {CHAIN_RULE: [f"block {last} does not follow block {previous}"]}


def test_insertion_into_a_sealed_gap_is_detected(ledger):
    ((gap_number,),) = ledger.run_sql("SELECT nextval('transactions_number_seq')")
    ledger.post_credit(ledger.payer)
    checkpoint = create_checkpoint()
    ledger.run_sql("SELECT setval('transactions_number_seq', %s, false)", gap_number)
    ledger.post_credit(ledger.payee)
    assert list(find_violations(checkpoint)) == [CHAIN_RULE]


@pytest.mark.parametrize("is_sealed", [False, True])
def test_insertion_dated_just_before_the_checkpoint_is_detected(ledger, is_sealed):
    checkpoint = create_checkpoint()
    ledger.post_credit(ledger.payee)
    backdate_last_transaction(ledger, f"'{checkpoint.sealed_at}'::timestamptz - interval '1 us'")
    if is_sealed:
        create_checkpoint()
    (example,) = find_violations(checkpoint)[CHAIN_RULE]
    assert "is back-dated" in example


@pytest.mark.parametrize("age, expected_rules", [("4 minutes", []), ("1 hour", [CHAIN_RULE])])
def test_backdating_without_a_checkpoint_is_detected_beyond_the_clock_tolerance(
    ledger, age, expected_rules
):
    create_checkpoint()
    ledger.post_credit(ledger.payee)
    backdate_last_transaction(ledger, f"now() - interval '{age}'")
    create_checkpoint()
    assert list(find_violations()) == expected_rules


def test_edited_checkpoint_has_an_invalid_signature(ledger):
    checkpoint = replace(create_checkpoint(), transaction_count=0)
    assert find_violations(checkpoint) == {
        CHECKPOINT_RULE: [f"the checkpoint of block {checkpoint.number} has an invalid signature"]
    }


def test_replaced_audit_function_cannot_hide_an_edit(ledger):
    ledger.tamper(f"""{DOUBLE_TRANSFER}
        CREATE OR REPLACE FUNCTION api.run_audit(p_after bigint DEFAULT NULL)
        RETURNS TABLE (rule text, fault_count bigint, examples text[])
        LANGUAGE sql AS $$ SELECT 'forged', 0::bigint, '{{}}'::text[] $$
    """)
    assert list(find_violations()) == [CHAIN_RULE]


def test_note_erased_with_its_digest_violates_a_rule_if_its_author_is_open(ledger):
    ledger.tamper("""
        INSERT INTO erased_notes
        SELECT t.number, sha256(uuid_send(u.note_salt) || uuid_send(t.id) || 'Rent')
        FROM transactions t, users u WHERE t.number = :transfer AND u.id = :payer;
        UPDATE transactions SET note = NULL WHERE number = :transfer
    """)
    assert list(find_violations()) == ["only a closed account's notes are erased"]
