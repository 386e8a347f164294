-- Immutability of staff records, and the back office's lookups.

CREATE TRIGGER forbid_log_change BEFORE UPDATE OR DELETE OR TRUNCATE ON staff_log
EXECUTE FUNCTION core.raise_ledger_violation('the staff log is append-only');

CREATE TRIGGER forbid_staff_deletion BEFORE UPDATE OF name OR DELETE OR TRUNCATE ON staff
EXECUTE FUNCTION core.raise_ledger_violation('staff are disabled, never renamed or deleted');

-- Returns the users, discoverable or not, with a name in which each word of p_text starts a word.
CREATE FUNCTION office.find_users_by_name(p_text text, p_limit integer)
RETURNS TABLE (id uuid, name text, phone text, country text, tier text, created_at timestamptz)
LANGUAGE plpgsql STABLE AS $$
#variable_conflict use_column
DECLARE
    name_search core.search := core.build_name_search(p_text);
BEGIN
    -- A user has one search key for each matching word, so more than p_limit keys are read.
    RETURN QUERY SELECT id, name::text, phone::text, country::text, tier::text, created_at
    FROM users WHERE id = ANY (ARRAY(
        SELECT user_id FROM search_keys
        WHERE key >= name_search.low AND key < name_search.high AND words LIKE ALL (name_search.patterns)
        ORDER BY key, user_id LIMIT 4 * p_limit
    )) ORDER BY users.name, users.phone LIMIT p_limit;
END $$;

-- Returns the balance of the card that a reversal of p_transaction_id would debit; 0 if there is none.
CREATE FUNCTION office.get_payee_balance(p_transaction_id uuid) RETURNS bigint LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN coalesce((core.find_replacement_card(core.get_payee_entry(p_transaction_id))).balance_minor, 0);
END $$;
