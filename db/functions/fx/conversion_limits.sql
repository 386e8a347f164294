-- Tier limits on conversion. Every conversion counts for its payer, at the base value of the amount
-- sent: transfers, paid requests, refunds and moves between the user's own cards.

-- The user's newest usage row before p_until, or NULL.
CREATE FUNCTION core.get_last_conversion_usage(p_user_id uuid, p_until timestamptz DEFAULT 'infinity')
RETURNS conversion_usage LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (
        SELECT usage_row FROM conversion_usage usage_row WHERE user_id = p_user_id AND created_at < p_until
        ORDER BY created_at DESC, total_base_minor DESC LIMIT 1
    );
END $$;

-- What one account converted from p_since until p_until.
CREATE FUNCTION core.get_own_converted_base_minor(
    p_user_id uuid, p_since timestamptz, p_until timestamptz DEFAULT 'infinity'
) RETURNS bigint LANGUAGE plpgsql STABLE AS $$
DECLARE
    total_before_minor bigint;
BEGIN
    SELECT total_base_minor - base_minor INTO total_before_minor FROM conversion_usage
    WHERE user_id = p_user_id AND created_at >= p_since AND created_at < p_until
    ORDER BY created_at, total_base_minor LIMIT 1;
    IF NOT FOUND THEN
        RETURN 0;
    END IF;
    RETURN (core.get_last_conversion_usage(p_user_id, p_until)).total_base_minor - total_before_minor;
END $$;

-- What counts towards a user's limits since p_since: their own conversions, plus what each linked
-- account had converted before the link was created.
CREATE FUNCTION core.get_converted_base_minor(p_user users, p_since timestamptz) RETURNS bigint
LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF NOT p_user.inherits_limits THEN
        RETURN core.get_own_converted_base_minor(p_user.id, p_since);
    END IF;
    RETURN core.get_own_converted_base_minor(p_user.id, p_since) + (
        SELECT coalesce(sum(core.get_own_converted_base_minor(source_user_id, p_since, linked_at)), 0)
        FROM core.list_inherited_accounts(p_user.id)
    );
END $$;

-- Returns why a quote's user may not convert its amount now, or NULL. The caller holds the user's lock.
-- Error codes: limits_unavailable, conversion_limit_exceeded.
CREATE FUNCTION core.get_conversion_limit_error(p_quote quotes) RETURNS text
LANGUAGE plpgsql STABLE AS $$
DECLARE
    base_minor bigint := core.convert_to_base(p_quote.send_minor, p_quote.send_currency);
    payer users;
    limits tiers;
    month_total_minor bigint;
BEGIN
    SELECT * INTO payer FROM users WHERE id = p_quote.user_id;
    SELECT * INTO limits FROM tiers WHERE name = payer.tier;
    month_total_minor := base_minor + core.get_converted_base_minor(payer, now() - interval '30 days');
    -- The daily window is inside the monthly one, so a low monthly total needs no second query.
    RETURN CASE
        WHEN base_minor IS NULL THEN 'limits_unavailable'
        WHEN month_total_minor > limits.conversion_month_max * core.get_base_scale()
            THEN 'conversion_limit_exceeded'
        WHEN month_total_minor <= limits.conversion_day_max * core.get_base_scale()
            OR limits.conversion_day_max IS NULL THEN NULL
        WHEN base_minor + core.get_converted_base_minor(payer, now() - interval '24 hours')
            > limits.conversion_day_max * core.get_base_scale() THEN 'conversion_limit_exceeded'
    END;
END $$;

-- Appends a conversion to its payer's running total. The caller holds the payer's lock.
CREATE FUNCTION core.record_conversion_usage() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO conversion_usage (user_id, created_at, total_base_minor, base_minor)
    SELECT quote.user_id, greatest(NEW.created_at, previous.created_at),
        coalesce(previous.total_base_minor, 0) + converted_minor, converted_minor
    FROM quotes quote, core.get_last_conversion_usage(quote.user_id) previous,
        core.convert_to_base(quote.send_minor, quote.send_currency) converted_minor
    WHERE quote.id = NEW.quote_id;
    RETURN NULL;
END $$;

CREATE TRIGGER record_conversion_usage AFTER INSERT ON transactions FOR EACH ROW
WHEN (NEW.quote_id IS NOT NULL AND NEW.conversion IS NOT NULL)
EXECUTE FUNCTION core.record_conversion_usage();

-- Deletes the usage that is outside the longest window.
CREATE FUNCTION api.prune_conversion_usage() RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM conversion_usage WHERE created_at < now() - interval '31 days';
END $$;

COMMENT ON FUNCTION api.prune_conversion_usage IS 'bulk';
