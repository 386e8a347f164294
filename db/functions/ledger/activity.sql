-- A user's view of the ledger.

-- `since` is inclusive; `until`, `after` and `before` are exclusive.
CREATE TYPE api.activity_query AS (
    user_id uuid, session_id uuid, "limit" integer, before bigint, after bigint,
    card_id uuid, with_id uuid, with_phone text, type transaction_type,
    since timestamptz, until timestamptz
);

-- An api.activity_query with the ledger's keys, and its bounds as sequence numbers.
CREATE TYPE core.activity_filter AS (
    error_code text, user_number integer, card_number integer, counterparty_number integer, type transaction_type,
    after bigint, max_sequence bigint
);

-- Sequence numbers have no gaps and follow time, so a date range maps to a sequence range.
-- Error codes: session_ended, card_not_found.
CREATE FUNCTION core.resolve_activity_query(p_query api.activity_query) RETURNS core.activity_filter
LANGUAGE plpgsql STABLE AS $$
DECLARE
    filter core.activity_filter;
BEGIN
    SELECT NULL, number, NULL, NULL, p_query.type, coalesce(p_query.after, 0), least(last_sequence, p_query.before - 1)
    INTO filter FROM users
    WHERE id = p_query.user_id AND EXISTS (SELECT FROM core.select_valid_session(p_query.user_id, p_query.session_id));
    IF NOT FOUND THEN
        filter.error_code := 'session_ended';
        RETURN filter;
    END IF;
    IF p_query.card_id IS NOT NULL THEN
        SELECT number INTO filter.card_number FROM cards WHERE id = p_query.card_id AND user_id = p_query.user_id;
        filter.error_code := CASE WHEN NOT FOUND THEN 'card_not_found' END;
    END IF;
    IF p_query.since IS NOT NULL THEN
        filter.after := greatest(filter.after, core.get_sequence_before(p_query.user_id, p_query.since));
    END IF;
    IF p_query.until IS NOT NULL THEN
        filter.max_sequence := least(filter.max_sequence, core.get_sequence_before(p_query.user_id, p_query.until));
    END IF;
    IF num_nonnulls(p_query.with_id, p_query.with_phone) > 0 THEN
        -- An unregistered number matches nothing, so registration is not disclosed.
        filter.counterparty_number := coalesce(core.get_user_number(
            CASE WHEN p_query.with_phone IS NULL THEN p_query.with_id ELSE core.find_user(NULL, p_query.with_phone) END
        ), 0);
    END IF;
    RETURN filter;
END $$;

-- Returns the last range of sequence numbers up to p_max_sequence whose entries all match p_filter,
-- or NULLs. This is a leapfrog join over one index per filter, so a selective filter never scans
-- the matches of an unselective one.
CREATE FUNCTION core.find_matching_range(
    p_filter core.activity_filter, p_max_sequence bigint, OUT first_sequence bigint, OUT last_sequence bigint
) LANGUAGE plpgsql STABLE AS $$
DECLARE
    card_run_start bigint;
    type_run_start bigint;
BEGIN
    WHILE p_max_sequence > p_filter.after LOOP
        IF p_filter.counterparty_number IS NOT NULL THEN
            p_max_sequence := core.find_counterparty_sequence(
                p_filter.user_number, p_filter.counterparty_number, p_max_sequence
            );
            EXIT WHEN (p_max_sequence > p_filter.after) IS NOT TRUE;
        END IF;
        IF p_filter.card_number IS NOT NULL THEN
            card_run_start := core.find_card_run(p_filter.card_number, p_max_sequence);
            EXIT WHEN card_run_start IS NULL;
        END IF;
        IF p_filter.type IS NOT NULL THEN
            type_run_start := core.find_type_run(p_filter.user_number, p_filter.type, p_max_sequence);
            EXIT WHEN type_run_start IS NULL;
        END IF;
        first_sequence := least(card_run_start, type_run_start);
        last_sequence := CASE
            WHEN first_sequence IS NULL THEN p_max_sequence
            ELSE core.get_run_end(p_filter.user_number, first_sequence, p_max_sequence)
        END;
        IF (card_run_start = type_run_start) IS NOT FALSE AND last_sequence > p_filter.after THEN
            IF p_filter.counterparty_number IS NULL THEN
                first_sequence := greatest(first_sequence, p_filter.after + 1);
                RETURN;
            ELSIF last_sequence = p_max_sequence THEN
                first_sequence := last_sequence;
                RETURN;
            END IF;
        END IF;
        p_max_sequence := last_sequence;
    END LOOP;
    first_sequence := NULL;
    last_sequence := NULL;
END $$;

-- The entries of a page, as ranges of sequence numbers, newest first.
CREATE TYPE core.activity_page AS (
    error_code text, after_sequences bigint[], last_sequences bigint[], next_position text
);

-- Error codes: as core.resolve_activity_query.
CREATE FUNCTION core.find_activity_page(p_query api.activity_query) RETURNS core.activity_page
LANGUAGE plpgsql STABLE AS $$
DECLARE
    filter core.activity_filter := core.resolve_activity_query(p_query);
    max_sequence bigint := filter.max_sequence;
    remaining_count integer := p_query."limit";
    matches record;
    page core.activity_page;
BEGIN
    IF filter.error_code IS NOT NULL OR num_nonnulls(filter.card_number, filter.counterparty_number, filter.type) = 0 THEN
        RETURN ROW(
            filter.error_code, ARRAY[greatest(filter.after, max_sequence - remaining_count)], ARRAY[max_sequence],
            CASE WHEN max_sequence - remaining_count > filter.after THEN max_sequence - remaining_count + 1 END
        )::core.activity_page;
    END IF;
    LOOP
        matches := core.find_matching_range(filter, max_sequence);
        EXIT WHEN matches.last_sequence IS NULL;
        max_sequence := greatest(matches.first_sequence - 1, matches.last_sequence - remaining_count);
        page.after_sequences := page.after_sequences || max_sequence;
        page.last_sequences := page.last_sequences || matches.last_sequence;
        remaining_count := remaining_count - (matches.last_sequence - max_sequence);
        -- A match that does not fit starts the next page.
        IF max_sequence >= matches.first_sequence THEN
            page.next_position := max_sequence + 1;
            EXIT;
        END IF;
    END LOOP;
    RETURN page;
END $$;

-- Returns one page of entries per query in p_queries, newest first. One statement reads all pages.
-- Error codes: as core.resolve_activity_query.
CREATE FUNCTION api.list_activity(p_queries json) RETURNS SETOF api.result LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN QUERY
    SELECT (page).error_code, CASE WHEN (page).error_code IS NULL THEN '[' || array_to_string(ARRAY(
        SELECT activity.item
        FROM unnest((page).after_sequences, (page).last_sequences) bounds (after_sequence, last_sequence), LATERAL (
            SELECT item FROM core.select_activity(user_id, after_sequence, last_sequence) ORDER BY sequence DESC OFFSET 0
        ) activity
    ), ',') || ']' END, false, (page).next_position
    FROM (
        SELECT core.find_activity_page(query) AS page, query.user_id
        FROM json_populate_recordset(NULL::api.activity_query, p_queries) query OFFSET 0
    ) pages;
END $$;

-- Returns the user's activity item for transaction p_id (for a move, the debit), with its refunds.
-- Error codes: not_found.
CREATE FUNCTION api.get_transaction(p_user_id uuid, p_id uuid) RETURNS api.result
LANGUAGE plpgsql STABLE AS $$
DECLARE
    entry entries;
    refunds record;
BEGIN
    SELECT * INTO entry FROM core.select_entries(p_id) WHERE user_id = p_user_id ORDER BY line LIMIT 1;
    IF NOT FOUND THEN
        RETURN core.build_error('not_found');
    END IF;
    SELECT coalesce(abs(sum(amount_minor)), 0) AS total_minor,
        coalesce(array_agg(transaction_id ORDER BY sequence), '{}') AS ids INTO refunds
    FROM core.select_refund_entries(entry);
    RETURN core.build_result((
        (SELECT item::jsonb FROM core.select_activity(p_user_id, entry.sequence - 1, entry.sequence))
        || jsonb_build_object(
            'refunded_minor', refunds.total_minor,
            'refundable_minor', core.get_refundable_amount(core.get_received_entry(p_user_id, p_id)),
            'refund_ids', refunds.ids,
            'to_card_id', (SELECT card_id FROM core.select_entries(p_id) WHERE line = 2 AND type = 'move')
        )
    )::json);
END $$;
