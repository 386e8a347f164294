-- Checks on outgoing money. The caller holds the sender's lock.

-- The base currency never changes, so it and its minor units per minor_unit_value are compiled in as constants.
DO $$
DECLARE
    base currencies;
BEGIN
    UPDATE currencies SET base_value = 1 WHERE code = (SELECT base_currency FROM platform)
    RETURNING * INTO base;
    EXECUTE format('CREATE FUNCTION core.get_base_currency() RETURNS text IMMUTABLE RETURN %L', base.code);
    EXECUTE format('CREATE FUNCTION core.get_base_scale() RETURNS bigint IMMUTABLE RETURN %s', 10 ^ base.exponent);
END $$;

-- Each tier's caps in minor units of the base currency.
CREATE VIEW core.tier_limits AS
SELECT name AS tier, payment_max * core.get_base_scale() AS payment_minor,
    day_max * core.get_base_scale() AS day_minor, month_max * core.get_base_scale() AS month_minor,
    balance_max * core.get_base_scale() AS balance_minor, pin_after * core.get_base_scale() AS pin_after_minor
FROM tiers;

-- Returns whether the kill switch p_switch is set.
CREATE FUNCTION core.is_kill_switch_set(p_switch text) RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
    PERFORM FROM stop_switches WHERE name = p_switch;
    RETURN FOUND;
END $$;

CREATE FUNCTION core.get_minor_unit_value(p_currency text) RETURNS numeric LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (SELECT base_value FROM currencies WHERE code = p_currency);
END $$;

-- Returns p_amount_minor in minor units of the base currency, rounded up, or NULL if p_currency has
-- never had a rate.
CREATE FUNCTION core.convert_to_base(p_amount_minor bigint, p_currency text) RETURNS bigint LANGUAGE sql STABLE
RETURN CASE
    WHEN p_currency = core.get_base_currency() THEN p_amount_minor
    ELSE ceil(p_amount_minor * core.get_minor_unit_value(p_currency))::bigint
END;

-- Returns the base value that one account sent from p_since until p_until (default: now), minus
-- that period's failed and returned withdrawals. Each is subtracted at the value that it was
-- counted at, only while its debit is in the period, and counts again if its rail later pays it.
CREATE FUNCTION core.get_own_sent_amount(p_user users, p_since timestamptz, p_until timestamptz DEFAULT NULL)
RETURNS bigint LANGUAGE plpgsql STABLE AS $$
DECLARE
    period_start record := core.get_position_before(p_user, p_since);
BEGIN
    IF p_until IS NOT NULL THEN
        SELECT * INTO p_user.last_sequence, p_user.sent_base_minor
        FROM core.get_position_before(p_user, greatest(p_since, p_until));
    END IF;
    RETURN p_user.sent_base_minor - period_start.sent_base_minor - (
        SELECT coalesce(sum(base_minor), 0) FROM fundings
        WHERE user_id = p_user.id AND status IN ('failed', 'returned')
            AND debit_sequence > period_start.last_sequence AND debit_sequence <= p_user.last_sequence
    );
END $$;

-- Returns the accounts whose usage before linked_at counts towards the user's limits.
CREATE FUNCTION core.list_inherited_accounts(p_user_id uuid)
RETURNS TABLE (source_user_id uuid, linked_at timestamptz) LANGUAGE sql STABLE AS $$
    SELECT source_user_id, max(created_at) FROM account_links
    WHERE user_id = p_user_id AND reason = 'sending' AND cleared_at IS NULL GROUP BY source_user_id
$$;

-- Returns the usage of the user's sending limits since p_since: their own, plus that of each linked
-- account before the link was created.
CREATE FUNCTION core.get_sent_amount_since(p_user users, p_since timestamptz) RETURNS bigint
LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF NOT p_user.inherits_limits THEN
        RETURN core.get_own_sent_amount(p_user, p_since);
    END IF;
    RETURN core.get_own_sent_amount(p_user, p_since) + (
        SELECT coalesce(sum(core.get_own_sent_amount(source, p_since, link.linked_at)), 0)
        FROM core.list_inherited_accounts(p_user.id) link,
            LATERAL (SELECT u AS source FROM users u WHERE id = link.source_user_id OFFSET 0) account
    );
END $$;

-- Returns p_user's usage of p_cap_minor in the last p_period. That cannot exceed their lifetime
-- total, so it returns NULL without a query if that total plus p_base_minor is within the cap.
CREATE FUNCTION core.get_usage_near_cap(p_user users, p_period interval, p_cap_minor bigint, p_base_minor bigint)
RETURNS bigint LANGUAGE sql STABLE
RETURN CASE WHEN (p_user).inherits_limits OR (p_user).sent_base_minor + p_base_minor > p_cap_minor
    THEN core.get_sent_amount_since(p_user, now() - p_period)
END;

-- Returns the error code for debiting p_amount_minor from a card with p_balance_minor, or NULL.
-- p_base_minor counts towards the caps: the base value, or 0 for a move between the user's own
-- cards. If p_is_capped is false, it counts only towards the PIN threshold. p_pin_usage_minor is
-- NULL if the PIN was entered, and the other usages are from core.get_usage_near_cap.
-- Error codes: account_frozen, debt_outstanding, account_under_review, insufficient_funds,
-- limits_unavailable, payment_limit_exceeded, daily_limit_exceeded, monthly_limit_exceeded,
-- pin_required.
CREATE FUNCTION core.apply_sending_rules(
    p_sender users, p_caps core.tier_limits, p_balance_minor bigint, p_amount_minor bigint, p_base_minor bigint,
    p_is_capped boolean, p_day_usage_minor bigint, p_month_usage_minor bigint, p_pin_usage_minor bigint
) RETURNS text LANGUAGE sql IMMUTABLE
RETURN CASE
    WHEN (p_sender).outgoing_frozen THEN 'account_frozen'
    WHEN (p_sender).in_debt AND p_base_minor IS DISTINCT FROM 0 THEN 'debt_outstanding'
    WHEN (p_sender).has_link_review AND p_base_minor IS DISTINCT FROM 0 THEN 'account_under_review'
    WHEN p_balance_minor < p_amount_minor THEN 'insufficient_funds'
    WHEN p_base_minor IS NULL THEN 'limits_unavailable'
    WHEN p_base_minor = 0 THEN NULL
    WHEN p_is_capped AND p_base_minor > (p_caps).payment_minor THEN 'payment_limit_exceeded'
    WHEN p_is_capped AND p_day_usage_minor + p_base_minor > (p_caps).day_minor THEN 'daily_limit_exceeded'
    WHEN p_is_capped AND p_month_usage_minor + p_base_minor > (p_caps).month_minor THEN 'monthly_limit_exceeded'
    WHEN p_pin_usage_minor + p_base_minor > (p_caps).pin_after_minor THEN 'pin_required'
END;

-- Returns the result of core.apply_sending_rules for one debit of p_card, from the stored state.
CREATE FUNCTION core.get_sending_error(p_card cards, p_amount_minor bigint, p_base_minor bigint, p_pin_passed boolean)
RETURNS text LANGUAGE plpgsql STABLE AS $$
DECLARE
    sender users;
    caps core.tier_limits;
BEGIN
    SELECT * INTO sender FROM users WHERE id = p_card.user_id;
    SELECT * INTO caps FROM core.tier_limits WHERE tier = sender.tier;
    RETURN core.apply_sending_rules(
        sender, caps, p_card.balance_minor, p_amount_minor, p_base_minor, true,
        core.get_usage_near_cap(sender, '24 hours', caps.day_minor, p_base_minor),
        core.get_usage_near_cap(sender, '30 days', caps.month_minor, p_base_minor),
        CASE WHEN NOT p_pin_passed THEN sender.sent_base_minor - sender.pin_mark_base_minor END
    );
END $$;

-- Resets the usage of the PIN threshold after a correct PIN. p_covered_base_minor is a payment
-- about to be posted, which does not count towards the next prompt.
-- Locks: the user.
CREATE FUNCTION api.mark_pin_entered(p_user_id uuid, p_covered_base_minor bigint DEFAULT 0)
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    UPDATE users SET pin_mark_base_minor = sent_base_minor + p_covered_base_minor
    WHERE id = p_user_id;
END $$;
