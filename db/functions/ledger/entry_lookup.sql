-- Finds entries by transaction, time, card, type and counterparty, each in a bounded number of
-- index lookups. platform/privileges.sql explains the forms of these queries.

CREATE FUNCTION core.get_user_number(p_user_id uuid) RETURNS integer LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (SELECT number FROM users WHERE id = p_user_id);
END $$;

CREATE VIEW core.joined_entries AS
SELECT t.id AS transaction_id, u.id AS user_id, c.id AS card_id, counterparty.id AS counterparty_id, e.*
FROM ledger_entries e
LEFT JOIN transactions t ON t.number = e.transaction_number
LEFT JOIN users u ON u.number = e.user_number
LEFT JOIN cards c ON c.number = e.card_number
LEFT JOIN users counterparty ON counterparty.number = e.counterparty_number;

-- The entries with public ids, for reports and staff. To read a user's entries in sequence order
-- without a sort, filter by user_number. It depends on `core`, and so is dropped with that schema.
CREATE VIEW public.entries AS SELECT * FROM core.joined_entries;
GRANT SELECT ON entries TO payzer_api, payzer_office;

-- The rows of `entries` without joins, for cached plans. Filter it by the columns of ledger_entries only.
CREATE VIEW core.identified_entries AS
SELECT (SELECT id FROM transactions WHERE number = e.transaction_number) AS transaction_id,
    (SELECT id FROM users WHERE number = e.user_number) AS user_id,
    (SELECT id FROM cards WHERE number = e.card_number) AS card_id,
    (SELECT id FROM users WHERE number = e.counterparty_number) AS counterparty_id, e.*
FROM ledger_entries e;

-- Returns the entries of a transaction.
CREATE FUNCTION core.select_entries(p_transaction_id uuid) RETURNS SETOF entries LANGUAGE sql STABLE AS $$
    SELECT * FROM core.identified_entries
    WHERE transaction_number = (SELECT number FROM transactions WHERE id = p_transaction_id) OFFSET 0
$$;

-- Returns the sequence number and running sent total of p_user's last entry before p_time, or zeros.
-- It is a binary search whose first steps are short, because p_time is usually recent.
CREATE FUNCTION core.get_position_before(
    p_user users, p_time timestamptz, OUT last_sequence bigint, OUT sent_base_minor bigint
) LANGUAGE plpgsql STABLE AS $$
DECLARE
    later_sequence bigint := p_user.last_sequence + 1;
    step bigint := 1;
    entry record;
BEGIN
    last_sequence := 0;
    sent_base_minor := 0;
    WHILE later_sequence - last_sequence > 1 LOOP
        SELECT e.sequence, e.created_at, e.sent_base_minor INTO STRICT entry FROM ledger_entries e
        WHERE e.user_number = p_user.number
            AND e.sequence = greatest(later_sequence - step, (last_sequence + later_sequence) / 2);
        IF entry.created_at < p_time THEN
            last_sequence := entry.sequence;
            sent_base_minor := entry.sent_base_minor;
        ELSE
            later_sequence := entry.sequence;
        END IF;
        step := least(step * 8, later_sequence);
    END LOOP;
END $$;

-- Returns the sequence number of the user's last entry before p_time, or 0.
CREATE FUNCTION core.get_sequence_before(p_user_id uuid, p_time timestamptz) RETURNS bigint
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN coalesce((SELECT (core.get_position_before(u, p_time)).last_sequence FROM users u WHERE id = p_user_id), 0);
END $$;

-- Returns the last sequence number of the run that contains p_sequence, or p_max_sequence if lower.
CREATE FUNCTION core.get_run_end(p_user_number integer, p_sequence bigint, p_max_sequence bigint) RETURNS bigint
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN least(p_max_sequence, (
        SELECT sequence - 1 FROM ledger_entries
        WHERE starts_run AND user_number = p_user_number AND sequence > p_sequence ORDER BY sequence LIMIT 1
    ));
END $$;

-- Returns the first sequence number of the card's last run that starts by p_max_sequence, or NULL.
CREATE FUNCTION core.find_card_run(p_card_number integer, p_max_sequence bigint) RETURNS bigint
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (
        SELECT sequence FROM ledger_entries
        WHERE starts_run AND card_number = p_card_number AND sequence <= p_max_sequence
        ORDER BY sequence DESC LIMIT 1
    );
END $$;

-- Returns the first sequence number of the user's last run of p_type that starts by p_max_sequence,
-- or NULL.
CREATE FUNCTION core.find_type_run(p_user_number integer, p_type transaction_type, p_max_sequence bigint)
RETURNS bigint LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (
        SELECT sequence FROM ledger_entries
        WHERE starts_run AND user_number = p_user_number AND type >= p_type AND (type, sequence) <= (p_type, p_max_sequence)
        ORDER BY type DESC, sequence DESC LIMIT 1
    );
END $$;

-- Returns the sequence number of the card's last entry up to p_max_sequence, or NULL.
CREATE FUNCTION core.find_card_sequence(p_user_number integer, p_card_number integer, p_max_sequence bigint)
RETURNS bigint LANGUAGE plpgsql STABLE AS $$
DECLARE
    run_start bigint := core.find_card_run(p_card_number, p_max_sequence);
BEGIN
    RETURN CASE WHEN run_start IS NOT NULL THEN core.get_run_end(p_user_number, run_start, p_max_sequence) END;
END $$;

-- Returns the sequence number of the user's last entry with a counterparty up to p_max_sequence, or
-- NULL.
CREATE FUNCTION core.find_counterparty_sequence(
    p_user_number integer, p_counterparty_number integer, p_max_sequence bigint
) RETURNS bigint LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN greatest((
        SELECT sequence FROM ledger_entries
        WHERE is_sent_payment(amount_minor, type) AND user_number = p_user_number
            AND counterparty_number >= p_counterparty_number
            AND (counterparty_number, sequence) <= (p_counterparty_number, p_max_sequence)
        ORDER BY counterparty_number DESC, sequence DESC LIMIT 1
    ), (
        SELECT sequence FROM ledger_entries
        WHERE NOT is_sent_payment(amount_minor, type) AND user_number = p_user_number
            AND counterparty_number >= p_counterparty_number
            AND (counterparty_number, sequence) <= (p_counterparty_number, p_max_sequence)
        ORDER BY counterparty_number DESC, sequence DESC LIMIT 1
    ));
END $$;

-- Returns one row: the lowest number from p_min_number on among the user's counterparties, or NULL.
CREATE FUNCTION core.select_next_counterparty(p_user_number integer, p_min_number integer) RETURNS SETOF integer
LANGUAGE sql STABLE AS $$
    SELECT least((
        SELECT counterparty_number FROM ledger_entries
        WHERE is_sent_payment(amount_minor, type) AND user_number = p_user_number AND counterparty_number >= p_min_number
        ORDER BY counterparty_number LIMIT 1
    ), (
        SELECT counterparty_number FROM ledger_entries
        WHERE NOT is_sent_payment(amount_minor, type) AND user_number = p_user_number
            AND counterparty_number >= p_min_number
        ORDER BY counterparty_number LIMIT 1
    )) OFFSET 0
$$;
