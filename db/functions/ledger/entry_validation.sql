-- Validates each statement's new entries, applies them to cards and users, and enqueues their events.
-- The trigger is not deferred, so an invalid transaction fails at its INSERT and not at commit.

-- Raises: PZ001.
CREATE FUNCTION core.apply_entries() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    violation text;
    events text;
    sms_user_ids uuid[];
    sms_sequences bigint[];
BEGIN
    SELECT * INTO violation FROM (
        SELECT CASE
            WHEN NOT bool_and(total_minor = 0) THEN 'entries must sum to zero in each currency'
            WHEN sum(entry_count) <> (SELECT count(*) FROM ledger_entries WHERE transaction_number = totals.transaction_number)
                THEN 'a transaction gets all its entries at once'
        END AS message
        FROM (
            SELECT transaction_number, sum(amount_minor) AS total_minor, count(*)::integer AS entry_count
            FROM new_entries GROUP BY transaction_number, currency
        ) totals
        GROUP BY transaction_number OFFSET 0
    ) checked WHERE message IS NOT NULL;
    IF FOUND THEN
        RAISE '%', violation USING ERRCODE = 'PZ001';
    END IF;

    -- One statement does the rest, because each step needs an entry's transaction, user and card.
    -- Each card entry must continue from the previous one, or else from the stored card and user. If a
    -- concurrent transaction changes those, one of the two violates the unique index entries_by_user.
    WITH checked AS (
        SELECT user_number, card_number, sequence, e.type, created_at, balance_after_minor, e.sent_base_minor,
            u.id AS user_id,
            c.credited_minor + sum(greatest(amount_minor, 0)) OVER by_card AS credited_minor,
            lead(sequence) OVER by_card IS NULL AS is_last_of_card,
            lead(sequence) OVER by_user IS NULL AS is_last_of_user,
            CASE
                WHEN t.type IS DISTINCT FROM e.type THEN 'a transaction gets all its entries at once'
                WHEN house IS NOT NULL THEN core.get_house_entry_violation(house, e.currency)
                WHEN (
                    c.user_id = u.id AND c.currency = e.currency
                    AND balance_after_minor = lag(balance_after_minor, 1, c.balance_minor) OVER by_card + amount_minor
                    AND sequence = u.last_sequence + row_number() OVER by_user
                    AND created_at >= lag(created_at, 1, coalesce(u.last_entry_at, '-infinity')) OVER by_user
                    AND starts_run = (
                        card_number IS DISTINCT FROM lag(card_number, 1, u.last_card_number) OVER by_user
                        OR e.type <> lag(e.type, 1, u.last_entry_type) OVER by_user
                    )
                ) IS NOT TRUE THEN 'an entry must follow from an open card''s balance and its user''s sequence'
            END AS message,
            u.sms_receipts AND core.has_sms_receipt(e.type, amount_minor, t.is_batch_item) AS has_sms,
            CASE WHEN house IS NULL THEN core.serialize_entry_event(
                t.id, line, u.id, (SELECT id FROM sessions WHERE user_id = u.id), e.type, sequence, c.id,
                amount_minor, e.currency, balance_after_minor
            ) END AS event
        FROM new_entries e
        LEFT JOIN LATERAL (
            SELECT id, type, is_batch_item FROM transactions WHERE number = e.transaction_number OFFSET 0
        ) t ON true
        LEFT JOIN LATERAL (
            SELECT id, sms_receipts, last_sequence, last_entry_at, last_card_number, last_entry_type
            FROM users WHERE number = e.user_number OFFSET 0
        ) u ON true
        LEFT JOIN LATERAL (
            SELECT id, user_id, currency, balance_minor, credited_minor FROM cards
            WHERE number = e.card_number AND closed_at IS NULL OFFSET 0
        ) c ON true
        WINDOW by_card AS (PARTITION BY card_number ORDER BY sequence ROWS UNBOUNDED PRECEDING),
            by_user AS (PARTITION BY user_number ORDER BY sequence ROWS UNBOUNDED PRECEDING)
    ), updated_cards AS (
        UPDATE cards c SET balance_minor = e.balance_after_minor, credited_minor = e.credited_minor
        FROM checked e
        WHERE e.is_last_of_card AND e.message IS NULL AND c.number BETWEEN e.card_number AND e.card_number
    ), updated_users AS (
        UPDATE users u SET
            last_sequence = e.sequence, last_entry_at = e.created_at, sent_base_minor = e.sent_base_minor,
            last_card_number = e.card_number, last_entry_type = e.type
        FROM checked e
        WHERE e.is_last_of_user AND e.message IS NULL AND u.number BETWEEN e.user_number AND e.user_number
    )
    SELECT min(message), string_agg(event, ',' ORDER BY sequence),
        array_agg(user_id) FILTER (WHERE has_sms), array_agg(sequence) FILTER (WHERE has_sms)
    INTO violation, events, sms_user_ids, sms_sequences FROM checked;
    IF violation IS NOT NULL THEN
        RAISE '%', violation USING ERRCODE = 'PZ001';
    END IF;
    PERFORM core.enqueue_entry_events(events, sms_user_ids, sms_sequences);
    RETURN NULL;
END $$;

-- Returns the rule that an entry of p_house in p_currency breaks, or NULL.
CREATE FUNCTION core.get_house_entry_violation(p_house house_account, p_currency text) RETURNS text
LANGUAGE plpgsql STABLE AS $$
BEGIN
    PERFORM FROM currencies WHERE code = p_currency;
    IF FOUND AND p_house = 'faucet' THEN
        PERFORM FROM platform WHERE only_row AND mode = 'sandbox';
    END IF;
    RETURN CASE WHEN NOT FOUND THEN 'unknown currency, or test funds in a live database' END;
END $$;

CREATE TRIGGER apply_entries AFTER INSERT ON ledger_entries REFERENCING NEW TABLE AS new_entries
EXECUTE FUNCTION core.apply_entries();
