-- Reports a user's limits and their usage.

-- Each array is {maximum, usage} in minor units of the base currency. A NULL maximum is unlimited.
CREATE TYPE api.user_limits AS (
    tier text, currency text, payment bigint[], day bigint[], month bigint[], balance bigint[],
    conversion_day bigint[], conversion_month bigint[], without_pin bigint[],
    outgoing_frozen boolean, incoming_frozen boolean, in_debt boolean
);

-- Returns the user's limits and current usage.
CREATE FUNCTION api.get_limits(p_user_id uuid) RETURNS api.user_limits LANGUAGE plpgsql STABLE AS $$
DECLARE
    limits api.user_limits;
BEGIN
    SELECT u.tier, core.get_base_currency(),
        ARRAY[caps.payment_minor, 0],
        ARRAY[caps.day_minor, core.get_sent_amount_since(u, now() - interval '24 hours')],
        ARRAY[caps.month_minor, core.get_sent_amount_since(u, now() - interval '30 days')],
        ARRAY[caps.balance_minor, core.get_total_balance(u.id)],
        ARRAY[
            tiers.conversion_day_max * core.get_base_scale(),
            core.get_converted_base_minor(u, now() - interval '24 hours')
        ],
        ARRAY[
            tiers.conversion_month_max * core.get_base_scale(),
            core.get_converted_base_minor(u, now() - interval '30 days')
        ],
        ARRAY[caps.pin_after_minor, greatest(u.sent_base_minor - u.pin_mark_base_minor, 0)],
        u.outgoing_frozen, u.incoming_frozen, u.in_debt
    INTO limits
    FROM users u JOIN core.tier_limits caps USING (tier) JOIN tiers ON tiers.name = u.tier
    WHERE u.id = p_user_id;
    RETURN limits;
END $$;
