-- The live events and SMS receipts of new entries, which the trigger core.apply_entries enqueues.

-- Returns the JSON of a card entry's live event. None of its values needs escaping.
CREATE FUNCTION core.serialize_entry_event(
    p_transaction_id uuid, p_line smallint, p_user_id uuid, p_session_id uuid, p_type transaction_type,
    p_sequence bigint, p_card_id uuid, p_amount_minor bigint, p_currency text, p_balance_after_minor bigint
) RETURNS text LANGUAGE sql STABLE
RETURN concat(
    '{"id":"', p_transaction_id, '.', p_line, '","user_id":"', p_user_id,
    '","session_id":', coalesce('"' || p_session_id || '"', 'null'),
    CASE WHEN p_amount_minor > 0 THEN ',"type":"money.in"' ELSE ',"type":"money.out"' END,
    ',"data":{"transaction_id":"', p_transaction_id, '","type":"', p_type, '","sequence":', p_sequence,
    ',"card_id":"', p_card_id, '","amount_minor":', p_amount_minor, ',"currency":"', p_currency,
    '","balance_after_minor":', p_balance_after_minor, '}}'
);

-- Deposits, withdrawals and a transfer batch's payer have their own SMS.
CREATE FUNCTION core.has_sms_receipt(p_type transaction_type, p_amount_minor bigint, p_is_batch_item boolean)
RETURNS boolean LANGUAGE sql IMMUTABLE
RETURN p_type IN ('transfer', 'request', 'refund', 'adjustment', 'reversal') AND NOT (p_is_batch_item AND p_amount_minor < 0);

-- Enqueues one row for the comma-separated p_events, and an SMS receipt for each user and sequence number.
CREATE FUNCTION core.enqueue_entry_events(p_events text, p_sms_user_ids uuid[], p_sms_sequences bigint[])
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF p_events IS NOT NULL THEN
        INSERT INTO outbox (channel, payload) VALUES ('live', ('[' || p_events || ']')::json);
    END IF;
    IF p_sms_user_ids IS NOT NULL THEN
        INSERT INTO outbox (channel, user_id, topic, payload)
        SELECT 'sms', user_id, 'receipt', ('{"sequence":' || sequence || '}')::json
        FROM unnest(p_sms_user_ids, p_sms_sequences) sms (user_id, sequence);
    END IF;
END $$;
