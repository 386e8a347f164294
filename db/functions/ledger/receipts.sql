-- The JSON of card entries: receipts, and activity items, which add the counterparty's profile.

-- Returns a payment's response, with p_counterparty as one more member unless it is NULL. A replay
-- rebuilds it, so it may hold only immutable values, and the note until it is erased. A new member
-- needs a new transactions.response_version. concat() is about twice as fast as to_json() of a row.
CREATE FUNCTION core.serialize_receipt(
    p_entry ledger_entries, p_id uuid, p_card_id uuid, p_note text, p_counterparty_id uuid, p_conversion json,
    p_original_id uuid, p_request_id uuid, p_funding_id uuid, p_counterparty text DEFAULT NULL
) RETURNS text LANGUAGE sql STABLE
RETURN concat(
    '{"id":"', p_id, '","type":"', (p_entry).type, '","sequence":', (p_entry).sequence, ',"card_id":"', p_card_id,
    '","amount_minor":', (p_entry).amount_minor, ',"currency":"', (p_entry).currency,
    '","balance_after_minor":', (p_entry).balance_after_minor, ',"note":', core.serialize_value(p_note),
    ',"counterparty_id":', coalesce('"' || p_counterparty_id || '"', 'null'), ',"conversion":', coalesce(p_conversion, 'null'),
    ',"original_id":', core.serialize_value(p_original_id), ',"request_id":', core.serialize_value(p_request_id),
    ',"funding_id":', core.serialize_value(p_funding_id), ',"created_at":', to_json((p_entry).created_at),
    ',"reference":', coalesce('"' || core.get_reference(coalesce(p_request_id, p_id), p_funding_id) || '"', 'null'),
    ',"counterparty":' || p_counterparty, '}'
);

-- Filter it by the columns of ledger_entries only.
CREATE VIEW core.receipts AS
SELECT e.transaction_number, e.line, e.user_number, e.sequence, (
    SELECT core.serialize_receipt(
        e, t.id, (SELECT id FROM cards WHERE number = e.card_number), t.note,
        (SELECT id FROM users WHERE number = e.counterparty_number), t.conversion, t.original_id, t.request_id, t.funding_id
    )::json FROM transactions t WHERE t.number = e.transaction_number
) AS receipt
FROM ledger_entries e;

-- Returns the receipt of a transaction's line 1, which is its payer's.
CREATE FUNCTION core.get_receipt(p_transaction_id uuid) RETURNS json LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (
        SELECT receipt FROM core.receipts
        WHERE transaction_number = (SELECT number FROM transactions WHERE id = p_transaction_id) AND line = 1
    );
END $$;

-- Returns the receipt of the user's entry p_sequence.
CREATE FUNCTION core.get_entry_receipt(p_user_id uuid, p_sequence bigint) RETURNS json LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (
        SELECT receipt FROM core.receipts
        WHERE user_number = (SELECT number FROM users WHERE id = p_user_id) AND sequence = p_sequence
    );
END $$;

-- Returns the user's activity items after p_after_sequence, up to p_last_sequence. An item is the
-- receipt and the counterparty's profile, with their name at that time. The subqueries that do not
-- refer to an entry run once, which saves a lookup for each entry of the most recently used card.
CREATE FUNCTION core.select_activity(p_user_id uuid, p_after_sequence bigint, p_last_sequence bigint)
RETURNS TABLE (sequence bigint, item text) LANGUAGE sql STABLE AS $$
    SELECT e.sequence, core.serialize_receipt(
        e, t.id,
        CASE WHEN e.card_number = (SELECT last_card_number FROM users WHERE id = p_user_id)
            THEN (SELECT id FROM cards WHERE number = (SELECT last_card_number FROM users WHERE id = p_user_id))
            ELSE (SELECT id FROM cards WHERE number = e.card_number)
        END,
        t.note, counterparty.id, t.conversion, t.original_id, t.request_id, t.funding_id, coalesce(counterparty.profile, 'null')
    )
    FROM ledger_entries e
    CROSS JOIN LATERAL (
        SELECT id, note, conversion, original_id, request_id, funding_id FROM transactions
        WHERE number = e.transaction_number OFFSET 0
    ) t
    LEFT JOIN LATERAL core.select_profile(
        p_user_id, e.user_number, e.counterparty_number, e.created_at,
        CASE WHEN is_sent_payment(-e.amount_minor, e.type) THEN e.created_at END
    ) counterparty ON true
    WHERE e.user_number = (SELECT number FROM users WHERE id = p_user_id)
        AND e.sequence > p_after_sequence AND e.sequence <= p_last_sequence
$$;

-- Returns a successful result whose body is the JSON array of p_items.
CREATE FUNCTION core.build_list_result(p_items text[], p_next_position text DEFAULT NULL)
RETURNS api.result LANGUAGE sql STABLE
RETURN ROW(NULL, '[' || array_to_string(p_items, ',') || ']', false, p_next_position)::api.result;
