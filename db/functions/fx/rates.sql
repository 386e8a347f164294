-- Exchange rates. All are kept against the euro, so every cross rate agrees with every other.

INSERT INTO rates VALUES ('EUR', 1, 'definition', '1999-01-01Z', '9999-01-01Z') ON CONFLICT DO NOTHING;

-- Whether a source publishes one fixing a day.
CREATE FUNCTION core.is_daily_source(p_source text) RETURNS boolean LANGUAGE sql IMMUTABLE
RETURN p_source IN ('exchange-api', 'ecb');

-- Updates everything that is derived from `rates`: operator rates' per_euro, the values that limits
-- use, and open quotes. The caller holds the lock on `rates`.
CREATE FUNCTION core.propagate_rates() RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    WITH RECURSIVE derived AS (
        SELECT currency, per_euro FROM rates WHERE anchor_currency IS NULL
        UNION ALL
        SELECT stored.currency, stored.anchor_rate * anchor.per_euro
        FROM rates stored JOIN derived anchor ON anchor.currency = stored.anchor_currency
    )
    UPDATE rates stored SET per_euro = derived.per_euro FROM derived
    WHERE stored.currency = derived.currency AND stored.per_euro <> derived.per_euro;

    UPDATE currencies unit SET base_value = valuation.base_value
    FROM (
        SELECT stored.currency,
            round(base.per_euro * 10::numeric ^ (base_unit.exponent - unit.exponent) / stored.per_euro, 18) AS base_value
        FROM rates stored JOIN currencies unit ON unit.code = stored.currency,
            platform config JOIN rates base ON base.currency = config.base_currency
            JOIN currencies base_unit ON base_unit.code = config.base_currency
        WHERE stored.currency <> config.base_currency
    ) valuation
    WHERE unit.code = valuation.currency AND unit.base_value IS DISTINCT FROM valuation.base_value;

    PERFORM core.expire_outdated_quotes();
END $$;

-- Stores one reading. If its `fault` is NULL it becomes its currency's rate; otherwise quoting
-- stops, and limits keep the last valid rate. The caller holds the lock on `rates`.
CREATE FUNCTION core.store_reading(p_reading rates) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO rate_history (currency, per_euro, source, as_of, fault)
    SELECT p_reading.currency, p_reading.per_euro, p_reading.source, p_reading.as_of, p_reading.fault
    EXCEPT (
        SELECT currency, per_euro, source, as_of, fault FROM rate_history
        WHERE currency = p_reading.currency ORDER BY id DESC LIMIT 1
    );
    IF p_reading.fault IS NOT NULL THEN
        UPDATE rates SET fault = p_reading.fault WHERE currency = p_reading.currency;
        RETURN;
    END IF;
    DELETE FROM rates WHERE currency = p_reading.currency;
    INSERT INTO rates SELECT p_reading.*;
    IF p_reading.source <> 'operator' THEN
        INSERT INTO rate_closes (currency, day, per_euro)
        VALUES (p_reading.currency, (p_reading.as_of AT TIME ZONE 'UTC')::date, p_reading.per_euro)
        ON CONFLICT (currency, day) DO UPDATE SET per_euro = excluded.per_euro;
    END IF;
END $$;

-- Stores an array of feed readings and returns the currencies of those that it stored. It skips a
-- reading that is older than the rate in use, and a currency whose operator rate is valid for longer
-- than p_refresh_interval, which is the time until the next readings.
-- Locks: the table `rates`, against other writers.
CREATE FUNCTION core.store_feed_readings(p_readings json, p_refresh_interval interval)
RETURNS SETOF text LANGUAGE plpgsql AS $$
DECLARE
    reading rates;
BEGIN
    LOCK rates IN SHARE ROW EXCLUSIVE MODE;
    FOR reading IN
        SELECT new.currency, new.per_euro, new.source, new.as_of, new.stale_at, new.fault, NULL, NULL
        FROM json_populate_recordset(NULL::rates, p_readings) new LEFT JOIN rates old USING (currency)
        WHERE new.currency <> 'EUR' AND new.source <> 'operator' AND CASE
            WHEN old.source = 'operator'
                THEN old.stale_at <= now() + p_refresh_interval AND new.stale_at > now()
            WHEN core.is_daily_source(old.source)
                THEN (new.as_of AT TIME ZONE 'UTC')::date >= (old.as_of AT TIME ZONE 'UTC')::date
            ELSE new.as_of >= old.as_of
        END IS NOT FALSE
    LOOP
        PERFORM core.store_reading(reading);
        RETURN NEXT reading.currency;
    END LOOP;
    PERFORM core.propagate_rates();
END $$;

-- The worker's entry point to core.store_feed_readings. It rejects the back office's role, which
-- could pass arbitrary readings: staff propose `set_rate` or `import_rates` instead.
CREATE FUNCTION api.record_rates(p_readings json, p_refresh_interval interval)
RETURNS TABLE (currency text) LANGUAGE plpgsql AS $$
BEGIN
    IF session_user <> current_user AND pg_has_role(session_user, 'payzer_office', 'MEMBER') THEN
        RAISE insufficient_privilege USING MESSAGE = 'payzer_office may not record feed readings';
    END IF;
    RETURN QUERY SELECT core.store_feed_readings(p_readings, p_refresh_interval);
END $$;

COMMENT ON FUNCTION api.record_rates IS 'bulk';

-- A currency's rate. An operator's rate also inherits the `fault` and expiry of its anchor, from which
-- its value against every other currency is derived.
CREATE FUNCTION core.get_rate(p_currency text) RETURNS rates LANGUAGE plpgsql STABLE AS $$
DECLARE
    rate rates;
    anchor rates;
BEGIN
    SELECT * INTO rate FROM rates WHERE currency = p_currency;
    IF rate.anchor_currency IS NOT NULL THEN
        anchor := core.get_rate(rate.anchor_currency);
        rate.fault := coalesce(rate.fault, anchor.fault);
        rate.stale_at := least(rate.stale_at, anchor.stale_at);
    END IF;
    RETURN rate;
END $$;

-- Returns why a rate cannot be quoted, or NULL.
CREATE FUNCTION core.get_rate_error(p_rate rates) RETURNS text LANGUAGE sql STABLE
RETURN CASE
    WHEN (p_rate).currency IS NULL THEN 'missing'
    WHEN (p_rate).fault IS NOT NULL THEN (p_rate).fault
    WHEN (p_rate).stale_at <= now() THEN 'stale'
END;

-- Units of p_to for one of p_from, less a margin, truncated to eight significant
-- digits. `div` is exact where `/` would round.
CREATE FUNCTION core.compute_cross_rate(p_from rates, p_to rates, p_margin_bps integer) RETURNS numeric
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    whole_digits integer := length(
        div(p_to.per_euro * (10000 - p_margin_bps) * 1e20, p_from.per_euro)::text
    ) - 24;
    decimals integer := greatest(8 - whole_digits, 0);
BEGIN
    RETURN trim_scale(
        div(p_to.per_euro * (10000 - p_margin_bps) * ('1e' || decimals)::numeric, p_from.per_euro * 10000)
        * ('1e-' || decimals)::numeric
    );
END $$;

-- The mid-market rate of each listed currency against one currency. Errors: rate_unavailable.
CREATE FUNCTION api.list_rates(p_base text) RETURNS TABLE (
    base text, currency text, rate text, source text, as_of timestamptz, unavailable text
) LANGUAGE plpgsql STABLE AS $$
DECLARE
    base_rate rates := core.get_rate(coalesce(p_base, core.get_base_currency()));
BEGIN
    IF base_rate.currency IS NULL THEN
        PERFORM core.raise_error('rate_unavailable');
    END IF;
    RETURN QUERY
    SELECT base_rate.currency::text, stored.currency::text, core.compute_cross_rate(base_rate, stored, 0)::text,
        (CASE WHEN stored.currency = 'EUR' THEN base_rate ELSE stored END).source,
        (CASE WHEN stored.currency = 'EUR' THEN base_rate ELSE stored END).as_of,
        coalesce(
            core.get_rate_error(CASE WHEN stored.anchor_rate IS NULL THEN stored ELSE core.get_rate(stored.currency) END),
            core.get_rate_error(base_rate)
        )
    FROM rates stored JOIN core.listed_currencies listed ON listed.code = stored.currency
    ORDER BY stored.currency;
END $$;

-- For each currency: what customers are balances, what the FX account is long (or, if negative, short),
-- that position's value in the base currency, and the fees earned.
CREATE FUNCTION api.list_positions() RETURNS TABLE (
    currency text, customers_minor numeric, fx_minor numeric, fx_base_minor numeric, fees_minor numeric
) LANGUAGE sql STABLE AS $$
    SELECT unit.code, coalesce(balances.total_minor, 0), coalesce(house.fx_minor, 0),
        round(coalesce(house.fx_minor, 0) * unit.base_value), coalesce(house.fees_minor, 0)
    FROM currencies unit
    LEFT JOIN (SELECT currency, sum(balance_minor) AS total_minor FROM cards GROUP BY 1) balances
        ON balances.currency = unit.code
    LEFT JOIN (
        SELECT currency, sum(amount_minor) FILTER (WHERE house = 'fx') AS fx_minor,
            sum(amount_minor) FILTER (WHERE house = 'fees') AS fees_minor
        FROM entries WHERE house IN ('fx', 'fees') GROUP BY 1
    ) house ON house.currency = unit.code
    WHERE balances.total_minor > 0 OR house.currency IS NOT NULL
    ORDER BY 1
$$;

COMMENT ON FUNCTION api.list_positions IS 'bulk';
