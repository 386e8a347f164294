-- A statement's totals, without its lines.

CREATE TYPE api.statement_totals AS (money_in_minor bigint, money_out_minor bigint, line_count bigint);

-- Sums the card's entries in the sequence range that api.open_statement returned.
CREATE FUNCTION api.sum_statement_lines(p_user_id uuid, p_card_id uuid, p_after bigint, p_through bigint)
RETURNS api.statement_totals LANGUAGE plpgsql STABLE AS $$
DECLARE
    owner_number integer := core.get_user_number(p_user_id);
    statement_card_number integer := (SELECT number FROM cards WHERE id = p_card_id);
BEGIN
    RETURN (
        SELECT ROW(
            coalesce(sum(amount_minor) FILTER (WHERE amount_minor > 0), 0),
            coalesce(-sum(amount_minor) FILTER (WHERE amount_minor < 0), 0), count(*)
        )::api.statement_totals
        FROM ledger_entries
        WHERE user_number = owner_number AND sequence > p_after AND sequence <= p_through AND card_number = statement_card_number
    );
END $$;
