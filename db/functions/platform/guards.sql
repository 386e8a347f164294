-- Triggers that enforce the ledger invariants for every role, including the owner.

-- Raises the trigger's argument. SQLSTATE PZ001 means a broken ledger rule, and so always a bug.
CREATE FUNCTION core.raise_ledger_violation() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE EXCEPTION '%', TG_ARGV[0] USING ERRCODE = 'PZ001';
END $$;

CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON ledger_entries
EXECUTE FUNCTION core.raise_ledger_violation('entries are append-only');

-- identity/erasure.sql guards UPDATE, and allows one: erasing a closed account's note and key.
CREATE TRIGGER append_only BEFORE DELETE OR TRUNCATE ON transactions
EXECUTE FUNCTION core.raise_ledger_violation('transactions are append-only');

CREATE TRIGGER forbid_delete BEFORE DELETE OR TRUNCATE ON cards
EXECUTE FUNCTION core.raise_ledger_violation('a card is closed, never deleted');

CREATE TRIGGER forbid_delete BEFORE DELETE OR TRUNCATE ON users
EXECUTE FUNCTION core.raise_ledger_violation('a user is closed, never deleted');

CREATE TRIGGER require_zero_balance BEFORE INSERT ON cards
FOR EACH ROW WHEN (NEW.balance_minor <> 0 OR NEW.credited_minor <> 0)
EXECUTE FUNCTION core.raise_ledger_violation('a card starts empty');

CREATE TRIGGER forbid_identity_update BEFORE UPDATE OF id, number, user_id, currency ON cards
EXECUTE FUNCTION core.raise_ledger_violation('a card keeps its id, user and currency');

-- The entries' own trigger is the one writer of these columns, and it runs at depth 1.
CREATE TRIGGER forbid_balance_update BEFORE UPDATE OF balance_minor, credited_minor ON cards
WHEN (pg_trigger_depth() = 0)
EXECUTE FUNCTION core.raise_ledger_violation('only entries change a balance');

CREATE TRIGGER forbid_sequence_update
BEFORE UPDATE OF id, number, last_sequence, last_entry_at, last_card_number, last_entry_type, sent_base_minor ON users
WHEN (pg_trigger_depth() = 0)
EXECUTE FUNCTION core.raise_ledger_violation('only entries change a sequence');

CREATE TRIGGER forbid_exponent_update BEFORE UPDATE OF code, exponent OR DELETE ON currencies
EXECUTE FUNCTION core.raise_ledger_violation('a currency keeps its exponent');

CREATE TRIGGER forbid_mode_update BEFORE UPDATE OF mode, base_currency OR DELETE OR TRUNCATE ON platform
EXECUTE FUNCTION core.raise_ledger_violation('a database keeps its mode and base currency');
