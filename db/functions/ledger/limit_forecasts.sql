-- When a rolling limit frees up, and which tier comes next.

-- Returns the usage since p_since of the user's conversion limits, or else of their sending limits.
CREATE FUNCTION core.get_window_usage(p_user users, p_is_conversion boolean, p_since timestamptz) RETURNS bigint
LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF p_is_conversion THEN
        RETURN core.get_converted_base_minor(p_user, p_since);
    END IF;
    RETURN core.get_sent_amount_since(p_user, p_since);
END $$;

-- Returns the first whole second at which the usage of p_window is at most p_usage_max, if nothing more is
-- sent. It is NULL if that holds already, or never will. Usage falls as the window's start advances, so this
-- is a binary search.
CREATE FUNCTION core.find_release_time(p_user users, p_is_conversion boolean, p_window interval, p_usage_max bigint)
RETURNS timestamptz LANGUAGE plpgsql STABLE AS $$
DECLARE
    low_epoch bigint := floor(extract(epoch FROM now() - p_window));
    high_epoch bigint := ceil(extract(epoch FROM clock_timestamp())) + 1;
    middle_epoch bigint;
BEGIN
    IF (p_usage_max >= 0 AND core.get_window_usage(p_user, p_is_conversion, now() - p_window) > p_usage_max) IS NOT TRUE THEN
        RETURN NULL;
    END IF;
    WHILE high_epoch - low_epoch > 1 LOOP
        middle_epoch := (low_epoch + high_epoch) / 2;
        IF core.get_window_usage(p_user, p_is_conversion, to_timestamp(middle_epoch)) > p_usage_max THEN
            low_epoch := middle_epoch;
        ELSE
            high_epoch := middle_epoch;
        END IF;
    END LOOP;
    RETURN to_timestamp(high_epoch) + p_window;
END $$;

CREATE TYPE api.limit_forecast AS (name text, frees_at timestamptz, frees_minor bigint, fits_at timestamptz);

-- Returns, for each capped rolling window, when and by how much its remainder next grows, and when
-- p_amount_minor fits in it.
CREATE FUNCTION api.list_limit_forecasts(p_user_id uuid, p_amount_minor bigint, p_currency text)
RETURNS SETOF api.limit_forecast LANGUAGE plpgsql STABLE AS $$
DECLARE
    account users;
    limits api.user_limits := api.get_limits(p_user_id);
    base_minor bigint := core.convert_to_base(p_amount_minor, coalesce(p_currency, core.get_base_currency()));
BEGIN
    SELECT * INTO account FROM users WHERE id = p_user_id;
    RETURN QUERY SELECT name, frees_at,
        CASE WHEN frees_at IS NULL THEN 0 ELSE counted_minor - core.get_window_usage(account, is_conversion, frees_at - duration) END,
        core.find_release_time(account, is_conversion, duration, usage[1] - base_minor)
    FROM (VALUES
        ('day', false, interval '24 hours', limits.day), ('month', false, '30 days', limits.month),
        ('conversion_day', true, '24 hours', limits.conversion_day), ('conversion_month', true, '30 days', limits.conversion_month)
    ) windows (name, is_conversion, duration, usage), least(usage[1], usage[2]) counted_minor,
        core.find_release_time(account, is_conversion, duration, counted_minor - 1) frees_at
    WHERE usage[1] IS NOT NULL;
END $$;

-- Returns p_tier's caps, most significant first. No cap is infinity.
CREATE FUNCTION core.list_tier_caps(p_tier tiers) RETURNS numeric[] LANGUAGE sql IMMUTABLE
RETURN array_replace(ARRAY[
    (p_tier).month_max, (p_tier).day_max, (p_tier).payment_max, (p_tier).balance_max,
    (p_tier).conversion_month_max, (p_tier).conversion_day_max
]::numeric[], NULL, 'Infinity');

CREATE TYPE api.tier_caps AS (
    name text, payment_max_minor bigint, day_max_minor bigint, month_max_minor bigint, balance_max_minor bigint,
    conversion_day_max_minor bigint, conversion_month_max_minor bigint
);

-- Returns the lowest tier that raises a cap of p_tier and lowers none, if there is one.
CREATE FUNCTION api.find_next_tier(p_tier text) RETURNS SETOF api.tier_caps LANGUAGE plpgsql STABLE AS $$
DECLARE
    current_caps numeric[] := (SELECT core.list_tier_caps(tier) FROM tiers tier WHERE name = p_tier);
    scale bigint := core.get_base_scale();
BEGIN
    RETURN QUERY SELECT name::text, payment_max * scale, day_max * scale, month_max * scale, balance_max * scale,
        conversion_day_max * scale, conversion_month_max * scale
    FROM tiers tier, core.list_tier_caps(tier) caps
    WHERE caps > current_caps
        AND NOT EXISTS (SELECT FROM unnest(caps, current_caps) pair (cap, current_cap) WHERE cap < current_cap)
    ORDER BY caps, name LIMIT 1;
END $$;
