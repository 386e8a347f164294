-- The ledger audit. A rule is named core.audit_<name>, has one text column and returns one row per
-- violation. Its comment states the rule.
--   * A function of p_after runs in every audit. With NULL it checks the whole ledger, and otherwise
--     at least whatever the transactions numbered above p_after affect. It must be inlinable SQL,
--     so that the planner removes the unused side of `p_after IS NULL OR ...`.
--   * A view runs only in a full audit.

CREATE FUNCTION core.list_audited_transactions(p_after bigint) RETURNS SETOF transactions
LANGUAGE sql STABLE AS $$
    SELECT * FROM transactions WHERE p_after IS NULL OR number BETWEEN p_after + 1 AND 9223372036854775807
$$;

-- The upper bound makes the planner assume a narrow range when it has no statistics.
CREATE FUNCTION core.list_audited_entries(p_after bigint) RETURNS SETOF ledger_entries
LANGUAGE sql STABLE AS $$
    SELECT * FROM ledger_entries
    WHERE p_after IS NULL OR transaction_number BETWEEN p_after + 1 AND 9223372036854775807
$$;

-- Returns one transaction's entries. OFFSET 0 keeps a join on it an index lookup, whatever the statistics.
CREATE FUNCTION core.list_numbered_entries(p_transaction_number bigint) RETURNS SETOF ledger_entries
LANGUAGE sql STABLE AS $$
    SELECT * FROM ledger_entries WHERE transaction_number = p_transaction_number OFFSET 0
$$;

-- Returns the users who have an audited entry.
CREATE FUNCTION core.list_audited_users(p_after bigint) RETURNS SETOF users LANGUAGE sql STABLE AS $$
    SELECT * FROM users
    WHERE p_after IS NULL OR number = ANY (ARRAY(SELECT user_number FROM core.list_audited_entries(p_after)))
$$;

-- Sums the entries numbered above p_after and up to p_until, by card or house account.
CREATE FUNCTION core.sum_entries(p_after bigint, p_until bigint DEFAULT NULL) RETURNS SETOF audit_totals
LANGUAGE sql STABLE AS $$
    SELECT user_number, card_number, house, currency, sum(amount_minor),
        sum(greatest(amount_minor, 0)), count(*), min(sequence), max(sequence)
    FROM core.list_audited_entries(p_after) WHERE p_until IS NULL OR transaction_number <= p_until
    GROUP BY user_number, card_number, house, currency
$$;

-- Returns the audited users' totals up to p_after. A full audit uses no stored total.
CREATE FUNCTION core.list_opening_totals(p_after bigint) RETURNS SETOF audit_totals LANGUAGE sql STABLE AS $$
    SELECT * FROM audit_totals WHERE p_after IS NOT NULL
        AND user_number = ANY (ARRAY(SELECT user_number FROM core.list_audited_entries(p_after)))
$$;

-- Returns rows that add up to all the entries of each audited user's cards.
CREATE FUNCTION core.list_card_totals(p_after bigint) RETURNS SETOF audit_totals LANGUAGE sql STABLE AS $$
    SELECT * FROM core.list_opening_totals(p_after)
    UNION ALL
    SELECT * FROM core.sum_entries(p_after) WHERE house IS NULL
$$;

-- Returns rows that add up to all the entries of each house account.
CREATE FUNCTION core.list_house_totals(p_after bigint) RETURNS SETOF audit_totals LANGUAGE sql STABLE AS $$
    SELECT * FROM audit_totals WHERE p_after IS NOT NULL AND user_number IS NULL
    UNION ALL
    SELECT * FROM core.sum_entries(p_after) WHERE house IS NOT NULL
$$;

CREATE FUNCTION core.audit_transactions(p_after bigint) RETURNS SETOF text LANGUAGE sql STABLE AS $$
    SELECT CASE
        WHEN t.number IS NULL THEN format('transaction number %s has entries but no row', e.transaction_number)
        WHEN e.transaction_number IS NULL THEN format('transaction %s lacks its entries', t.id)
        ELSE format('transaction %s is off by %s %s', t.id, e.total_minor, e.currency)
    END
    FROM core.list_audited_transactions(p_after) t FULL JOIN (
        SELECT transaction_number, currency, sum(amount_minor) AS total_minor
        FROM core.list_audited_entries(p_after) GROUP BY 1, 2
    ) e ON e.transaction_number = t.number
    WHERE t.number IS NULL OR e.total_minor IS DISTINCT FROM 0
$$;
COMMENT ON FUNCTION core.audit_transactions IS 'each transaction balances in each currency';

CREATE FUNCTION core.audit_balances(p_after bigint) RETURNS SETOF text LANGUAGE sql STABLE AS $$
    SELECT format(
        'card %s holds %s but its entries sum to %s',
        coalesce(c.id::text, 'number ' || e.card_number), c.balance_minor, coalesce(e.total_minor, 0)
    )
    FROM (
        SELECT cards.*, u.number AS user_number FROM core.list_audited_users(p_after) u JOIN cards ON cards.user_id = u.id
    ) c FULL JOIN (
        SELECT card_number, user_number, currency, sum(total_minor) AS total_minor, sum(credited_minor) AS credited_minor
        FROM core.list_card_totals(p_after) GROUP BY 1, 2, 3
    ) e ON (e.card_number, e.user_number, e.currency) = (c.number, c.user_number, c.currency)
    WHERE (c.balance_minor, c.credited_minor)
        IS DISTINCT FROM (coalesce(e.total_minor, 0), coalesce(e.credited_minor, 0))
    UNION ALL
    SELECT format(
        'card %s has the wrong balance after entry %s', (SELECT id FROM cards WHERE number = card_number), sequence
    )
    FROM (
        SELECT *, lag(balance_after_minor, 1, 0::bigint) OVER (PARTITION BY card_number ORDER BY sequence) AS previous_minor
        FROM (
            SELECT card_number, sequence, balance_after_minor, balance_after_minor - amount_minor AS opening_minor
            FROM core.list_audited_entries(p_after) WHERE card_number IS NOT NULL
            UNION ALL
            SELECT card_number, last_sequence, total_minor::bigint, 0 FROM core.list_opening_totals(p_after)
        ) steps
    ) e WHERE opening_minor <> previous_minor
$$;
COMMENT ON FUNCTION core.audit_balances IS 'each card''s balance equals its entries, at every step';

-- Sequence numbers are unique per user, so n of them from 1 to n have no gap.
CREATE FUNCTION core.audit_sequences(p_after bigint) RETURNS SETOF text LANGUAGE sql STABLE AS $$
    SELECT format(
        'user %s is at number %s but has %s entries, numbered %s to %s',
        coalesce(u.id::text, 'number ' || e.user_number), u.last_sequence, coalesce(e.entry_count, 0),
        e.first_sequence, e.last_sequence
    )
    FROM core.list_audited_users(p_after) u FULL JOIN (
        SELECT user_number, sum(entry_count) AS entry_count, min(first_sequence) AS first_sequence,
            max(last_sequence) AS last_sequence
        FROM core.list_card_totals(p_after) GROUP BY user_number
    ) e ON e.user_number = u.number
    WHERE (coalesce(e.entry_count, 0), coalesce(e.first_sequence, 1), coalesce(e.last_sequence, 0))
        IS DISTINCT FROM (u.last_sequence, 1, u.last_sequence)
$$;
COMMENT ON FUNCTION core.audit_sequences IS 'each user''s sequence has no gaps';

-- The hash chain omits starts_run, which is derived. A wrong value hides entries from history filters.
CREATE VIEW core.audit_runs AS
SELECT format('entry %s of user %s has the wrong starts_run', sequence, (SELECT id FROM users WHERE number = user_number))
FROM (
    SELECT user_number, sequence, starts_run,
        (card_number, type) IS DISTINCT FROM (lag(card_number) OVER by_user, lag(type) OVER by_user) AS is_first
    FROM ledger_entries WHERE user_number IS NOT NULL
    WINDOW by_user AS (PARTITION BY user_number ORDER BY sequence)
) e WHERE starts_run <> is_first;
COMMENT ON VIEW core.audit_runs IS 'each run of entries with one card and one type is indexed';

CREATE FUNCTION core.audit_currencies(p_after bigint) RETURNS SETOF text LANGUAGE sql STABLE AS $$
    SELECT format('%s sums to %s', currency, sum(total_minor))
    FROM (
        SELECT currency, sum(balance_minor) AS total_minor FROM cards GROUP BY currency
        UNION ALL
        SELECT currency, total_minor FROM core.list_house_totals(p_after)
    ) holdings GROUP BY currency HAVING sum(total_minor) <> 0
$$;
COMMENT ON FUNCTION core.audit_currencies IS 'cards and house accounts sum to zero in each currency';

-- Runs the rules on one snapshot, and returns each one's violation count and up to 10 examples.
-- p_after: NULL for a full audit, or the p_until of the last api.save_audit_baseline. Locks: none.
CREATE FUNCTION api.run_audit(p_after bigint DEFAULT NULL)
RETURNS TABLE (rule text, fault_count bigint, examples text[])
LANGUAGE plpgsql STABLE SET work_mem = '128MB' AS $$
DECLARE
    rule_source text;
BEGIN
    FOR rule_source, rule IN
        SELECT format('core.%I(%L)', proname, p_after), obj_description(oid, 'pg_proc') FROM pg_proc
        WHERE pronamespace = 'core'::regnamespace AND proname LIKE 'audit\_%'
        UNION ALL
        SELECT format('core.%I', relname), obj_description(oid, 'pg_class') FROM pg_class
        WHERE relnamespace = 'core'::regnamespace AND relname LIKE 'audit\_%' AND p_after IS NULL
        ORDER BY 1
    LOOP
        EXECUTE format(
            'SELECT count(*), coalesce(array_agg(violation) FILTER (WHERE ordinal <= 10), ''{}'')
            FROM (SELECT *, row_number() OVER () FROM %s) violations (violation, ordinal)', rule_source
        ) INTO fault_count, examples;
        RETURN NEXT;
    END LOOP;
END $$;

COMMENT ON FUNCTION api.run_audit IS 'bulk';

-- Returns the last block that passed the timed audit, or no row if a full audit is due.
CREATE FUNCTION api.get_audit_baseline(p_max_age interval)
RETURNS TABLE (block_number bigint, block_hash bytea) LANGUAGE sql STABLE AS $$
    SELECT block_number, block_hash FROM audit_baseline WHERE core.is_time_near(full_audit_at, now(), p_max_age)
$$;

-- Records that the audit from p_after passed, and carries the totals forward to p_until. With a NULL
-- p_until it deletes the baseline instead. Call it on the audit's snapshot. Locks: audit_baseline's row.
CREATE FUNCTION api.save_audit_baseline(p_after bigint, p_until bigint, p_block_number bigint, p_block_hash bytea)
RETURNS void LANGUAGE plpgsql SET work_mem = '128MB' SET plan_cache_mode = force_custom_plan AS $$
BEGIN
    IF p_after IS NULL OR p_until IS NULL THEN
        DELETE FROM audit_baseline;
        DELETE FROM audit_totals;
    END IF;
    IF p_until IS NULL THEN
        RETURN;
    END IF;
    INSERT INTO audit_baseline (block_number, block_hash, full_audit_at) VALUES (p_block_number, p_block_hash, now())
    ON CONFLICT (only_row) DO UPDATE SET block_number = excluded.block_number, block_hash = excluded.block_hash;
    INSERT INTO audit_totals AS stored SELECT * FROM core.sum_entries(p_after, p_until)
    ON CONFLICT (user_number, card_number, house, currency) DO UPDATE SET
        total_minor = stored.total_minor + excluded.total_minor,
        credited_minor = stored.credited_minor + excluded.credited_minor,
        entry_count = stored.entry_count + excluded.entry_count,
        first_sequence = least(stored.first_sequence, excluded.first_sequence),
        last_sequence = greatest(stored.last_sequence, excluded.last_sequence);
END $$;

COMMENT ON FUNCTION api.save_audit_baseline IS 'bulk';
