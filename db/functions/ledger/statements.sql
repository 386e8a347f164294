-- Card statements. Entries are immutable, so once the sequence range is fixed, its batches are
-- consistent without a shared snapshot.

-- Returns the card's balance after its user's entry p_sequence.
CREATE FUNCTION core.get_balance_at(p_card_id uuid, p_sequence bigint) RETURNS bigint
LANGUAGE plpgsql STABLE AS $$
DECLARE
    card cards := (SELECT cards FROM cards WHERE id = p_card_id);
    owner users := (SELECT users FROM users WHERE id = card.user_id);
    entry_sequence bigint := core.find_card_sequence(owner.number, card.number, least(p_sequence, owner.last_sequence));
BEGIN
    RETURN coalesce((
        SELECT balance_after_minor FROM ledger_entries WHERE user_number = owner.number AND sequence = entry_sequence
    ), 0);
END $$;

-- The statement's lines have sequence numbers above after_sequence, up to last_sequence.
CREATE TYPE api.statement_summary AS (
    card_name text, currency text, after_sequence bigint, last_sequence bigint,
    opening_balance_minor bigint, closing_balance_minor bigint
);

-- Returns the balances and sequence range of an open or closed card's statement.
-- Error codes: not_found.
CREATE FUNCTION api.open_statement(
    p_user_id uuid, p_card_id uuid, p_starts_at timestamptz, p_ends_at timestamptz
) RETURNS api.statement_summary LANGUAGE plpgsql STABLE AS $$
DECLARE
    card cards;
    after_sequence bigint := core.get_sequence_before(p_user_id, p_starts_at);
    last_sequence bigint := core.get_sequence_before(p_user_id, p_ends_at);
BEGIN
    SELECT * INTO card FROM cards WHERE id = p_card_id AND user_id = p_user_id;
    IF NOT FOUND THEN
        PERFORM core.raise_error('not_found');
    END IF;
    RETURN ROW(
        card.name, card.currency, after_sequence, last_sequence,
        core.get_balance_at(p_card_id, after_sequence), core.get_balance_at(p_card_id, last_sequence)
    )::api.statement_summary;
END $$;

-- Returns up to p_limit activity items, oldest first. The caller has checked ownership of p_card_id
-- with api.open_statement.
CREATE FUNCTION api.list_statement_lines(p_card_id uuid, p_after bigint, p_through bigint, p_limit integer)
RETURNS api.result LANGUAGE plpgsql STABLE AS $$
DECLARE
    card cards := (SELECT cards FROM cards WHERE id = p_card_id);
    owner_number integer := core.get_user_number(card.user_id);
    first_sequence bigint;
    last_sequence bigint := p_after;
    items text[] := '{}';
BEGIN
    WHILE cardinality(items) < p_limit LOOP
        -- The next entry, if it continues a run of this card, or else the start of the card's next run.
        first_sequence := coalesce((
            SELECT sequence FROM ledger_entries
            WHERE user_number = owner_number AND sequence = last_sequence + 1 AND card_number = card.number
        ), (
            SELECT sequence FROM ledger_entries
            WHERE starts_run AND card_number = card.number AND sequence > last_sequence ORDER BY sequence LIMIT 1
        ));
        EXIT WHEN (first_sequence <= p_through) IS NOT TRUE;
        last_sequence := core.get_run_end(
            owner_number, first_sequence, least(p_through, first_sequence + p_limit - cardinality(items) - 1)
        );
        items := items || ARRAY(
            SELECT item FROM core.select_activity(card.user_id, first_sequence - 1, last_sequence) ORDER BY sequence
        );
    END LOOP;
    RETURN core.build_list_result(items);
END $$;
