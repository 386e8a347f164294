-- Payments per day. Transaction ids are in time order, so the entries' primary key finds those of
-- any period, and no payment writes a counter or a further index.

-- Returns the lowest id that new_id() can generate at p_time.
CREATE FUNCTION core.get_first_id_at(p_time timestamptz) RETURNS uuid LANGUAGE sql STABLE
RETURN rpad(lpad(to_hex((date_part('epoch', p_time) * 1000)::bigint), 12, '0'), 32, '0')::uuid;

-- Sums the payments in [p_since, p_until) by day and currency.
CREATE FUNCTION core.compute_volume(p_since timestamptz, p_until timestamptz) RETURNS SETOF volume
LANGUAGE plpgsql STABLE SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    first_id uuid := core.get_first_id_at(p_since);
    next_id uuid := core.get_first_id_at(p_until);
BEGIN
    RETURN QUERY SELECT created_at::date, currency, count(*), -sum(amount_minor) FROM entries
    WHERE transaction_id >= first_id AND transaction_id < next_id
        AND line = 1 AND type IN ('transfer', 'request')
    GROUP BY 1, 2;
END $$;

-- Adds the payments since the last call to `volume`. It lags by two minutes, far longer than the time
-- from generating a payment's id to its commit. Locks: volume_counted, or does nothing if it is locked.
CREATE FUNCTION api.count_volume() RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    since timestamptz;
    cutoff timestamptz := now() - interval '2 minutes';
BEGIN
    SELECT until INTO since FROM volume_counted FOR UPDATE SKIP LOCKED;
    IF cutoff > since THEN
        INSERT INTO volume SELECT * FROM core.compute_volume(since, cutoff)
        ON CONFLICT (day, currency) DO UPDATE SET
            payments = volume.payments + excluded.payments,
            amount_minor = volume.amount_minor + excluded.amount_minor;
        UPDATE volume_counted SET until = cutoff;
    END IF;
END $$;

COMMENT ON FUNCTION api.count_volume IS 'bulk';

-- Returns the volume of the last p_days days, including today, in the base currency at current rates.
CREATE FUNCTION api.list_daily_volume(p_days integer)
RETURNS TABLE (day date, payment_count numeric, base_minor numeric) LANGUAGE sql STABLE AS $$
    SELECT current_date - days_ago, coalesce(sum(v.payments), 0),
        coalesce(round(sum(v.amount_minor * c.base_value)), 0)
    FROM generate_series(0, p_days - 1) days_ago
    LEFT JOIN (
        SELECT * FROM volume WHERE volume.day > current_date - p_days
        UNION ALL
        SELECT * FROM core.compute_volume((SELECT until FROM volume_counted), now() + interval '1 minute')
    ) v ON v.day = current_date - days_ago
    LEFT JOIN currencies c ON c.code = v.currency
    GROUP BY 1 ORDER BY 1
$$;

COMMENT ON FUNCTION api.list_daily_volume IS 'bulk';
