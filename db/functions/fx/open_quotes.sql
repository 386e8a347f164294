-- An open quote is a free option on the rate. These rules bound its value and how many a user holds.

-- Whether the mid rate has moved, in either direction, by more than a converting quote's margin, or can
-- no longer be trusted.
CREATE FUNCTION core.is_quote_outdated(p_quote quotes) RETURNS boolean LANGUAGE plpgsql STABLE AS $$
DECLARE
    from_rate rates := core.get_rate(p_quote.send_currency);
    to_rate rates := core.get_rate(p_quote.receive_currency);
BEGIN
    IF coalesce(core.get_rate_error(from_rate), core.get_rate_error(to_rate)) IS NOT NULL THEN
        RETURN true;
    END IF;
    RETURN abs(core.compute_cross_rate(from_rate, to_rate, 0) - p_quote.mid_rate) > p_quote.mid_rate - p_quote.rate;
END $$;

-- Expires outdated quotes, so they stay expired if the rate moves back. A payment checks the rate
-- itself, which covers a quote that is locked or uncommitted here.
-- Locks: those quotes, skipping locked rows.
CREATE FUNCTION core.expire_outdated_quotes() RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    UPDATE quotes SET expires_at = now() WHERE id IN (
        SELECT id FROM quotes quote
        WHERE expires_at > now() AND send_currency <> receive_currency AND core.is_quote_outdated(quote)
        FOR UPDATE SKIP LOCKED
    );
END $$;

-- Expires all but a user's p_keep_count newest unpaid converting quotes. The oldest expire because
-- an app requests a quote for each amount that is typed.
-- Locks: an advisory lock per user, until commit, so that concurrent quotes respect the limit.
CREATE FUNCTION core.expire_oldest_quotes(p_user_id uuid, p_keep_count integer) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pg_advisory_xact_lock(hashtext('open quotes'), hashtext(p_user_id::text));
    UPDATE quotes SET expires_at = now() WHERE id = ANY (ARRAY(
        SELECT id FROM quotes quote
        WHERE user_id = p_user_id AND send_currency <> receive_currency AND expires_at > clock_timestamp()
            AND NOT EXISTS (SELECT FROM transactions WHERE quote_id = quote.id)
        ORDER BY expires_at DESC OFFSET p_keep_count
    ));
END $$;
