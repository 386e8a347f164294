-- The margin that covers the market's movement since a rate was published.

-- The standard deviation of a currency pair's daily log return, in basis points, from the closes up to
-- p_at. Weights decay by 5% a day. While they sum to less than `weight_min`, the remainder goes to
-- `prior_bps`, so that a pair with little history is treated as volatile.
CREATE FUNCTION core.estimate_volatility_bps(p_from_currency text, p_to_currency text, p_at timestamptz)
RETURNS float8 LANGUAGE plpgsql STABLE AS $$
DECLARE
    history_days CONSTANT integer := 60;
    daily_decay CONSTANT float8 := 0.95;
    prior_bps CONSTANT float8 := 70;
    weight_min CONSTANT float8 := 8;
    -- Bounds the effect of a devaluation, which does not repeat daily.
    return_bps_max CONSTANT float8 := 1000;
    last_day date := (p_at AT TIME ZONE 'UTC')::date;
    weight_sum float8;
    weighted_variance_sum float8;
BEGIN
    WITH pair_closes AS (
        -- The euro has no rows: its log rate is 0.
        SELECT day, sum(ln(per_euro::float8) * CASE currency WHEN p_to_currency THEN 1 ELSE -1 END) AS log_rate
        FROM rate_closes
        WHERE currency IN (p_from_currency, p_to_currency)
            AND day BETWEEN last_day - history_days AND last_day
        GROUP BY day
        HAVING count(*) = CASE WHEN 'EUR' IN (p_from_currency, p_to_currency) THEN 1 ELSE 2 END
    ), pair_returns AS (
        -- A gap between closes usually includes a weekend, when the market is closed.
        SELECT daily_decay ^ (last_day - day) AS weight,
            greatest(day - lag(day) OVER by_day - 2, 1) AS day_count,
            10000 * abs(log_rate - lag(log_rate) OVER by_day) AS return_bps
        FROM pair_closes WINDOW by_day AS (ORDER BY day)
    )
    SELECT coalesce(sum(weight), 0),
        coalesce(sum(weight * least(return_bps, return_bps_max) ^ 2 / day_count), 0)
    INTO weight_sum, weighted_variance_sum FROM pair_returns WHERE return_bps IS NOT NULL;
    RETURN sqrt(
        (weighted_variance_sum + greatest(weight_min - weight_sum, 0) * prior_bps ^ 2)
        / greatest(weight_sum, weight_min)
    );
END $$;

-- For how long the market may have moved since p_currency was priced against p_other_currency.
-- A daily fixing counts as at least one day old: it is not replaced sooner, and is published late.
CREATE FUNCTION core.get_rate_age(p_currency text, p_other_currency text, p_at timestamptz)
RETURNS interval LANGUAGE plpgsql STABLE AS $$
DECLARE
    rate rates;
BEGIN
    -- The other currency is entered against this one, so this one's own rate cancels out.
    PERFORM FROM rates WHERE currency = p_other_currency AND anchor_currency = p_currency;
    IF FOUND OR p_currency IN ('EUR', p_other_currency) THEN
        RETURN '0';
    END IF;
    SELECT * INTO rate FROM rates WHERE currency = p_currency;
    RETURN greatest(p_at - rate.as_of, CASE
        WHEN core.is_daily_source(rate.source) THEN '1 day'
        WHEN rate.anchor_currency IS NOT NULL
            THEN core.get_rate_age(rate.anchor_currency, p_other_currency, p_at)
    END, '0');
END $$;

-- The margin of a quote at p_at: the configured margin, or 3.5 standard deviations of the movement
-- over the rate's age if that is more. A configured margin below `standard_margin_bps` is a discount,
-- which is also taken off the widened margin.
CREATE FUNCTION core.compute_margin_bps(
    p_from_currency text, p_to_currency text, p_configured_bps integer, p_at timestamptz
) RETURNS integer LANGUAGE plpgsql STABLE AS $$
DECLARE
    standard_deviations CONSTANT float8 := 3.5;
    standard_margin_bps CONSTANT integer := 50;
    margin_bps_max CONSTANT integer := 2000;
    -- No feed's rate is quoted for longer. An operator's rate that is, such as a peg, stops widening.
    age_max CONSTANT interval := '5 days';
    age_days float8 := date_part('epoch', least(age_max, greatest(
        core.get_rate_age(p_from_currency, p_to_currency, p_at),
        core.get_rate_age(p_to_currency, p_from_currency, p_at)
    ))) / 86400;
    risk_bps float8 := standard_deviations * sqrt(age_days)
        * core.estimate_volatility_bps(p_from_currency, p_to_currency, p_at);
BEGIN
    RETURN least(margin_bps_max, greatest(
        p_configured_bps, ceil(risk_bps) - greatest(standard_margin_bps - p_configured_bps, 0)
    ));
END $$;
