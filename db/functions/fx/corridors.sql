-- The price and the kill switches of a conversion, by its currencies and its recipient's country.

-- Whether p_rule applies to every conversion to which p_other applies.
CREATE FUNCTION core.covers_price_rule(p_rule pricing, p_other pricing) RETURNS boolean
LANGUAGE sql IMMUTABLE
RETURN (p_rule).from_currency IN ('*', (p_other).from_currency)
    AND (p_rule).to_currency IN ('*', (p_other).to_currency)
    AND (p_rule).to_country IN ('*', (p_other).to_country);

-- The price of a conversion, with its fixed fee in minor units of p_from_currency. A matching rule is
-- overridden only by one that names everything it names, and more. Of the rules that remain the most
-- expensive applies, so a cheap source currency does not undercut an expensive destination.
CREATE FUNCTION core.find_price(p_from_currency text, p_to_currency text, p_to_country text)
RETURNS pricing LANGUAGE plpgsql STABLE AS $$
DECLARE
    matching_rules pricing[] := ARRAY(
        SELECT candidate FROM pricing candidate
        WHERE from_currency IN ('*', p_from_currency) AND to_currency IN ('*', p_to_currency)
            AND to_country IN ('*', p_to_country)
    );
    price pricing;
BEGIN
    SELECT from_currency, to_currency, margin_bps, fee_bps, CASE
        WHEN from_currency <> '*' OR fee_fixed_minor = 0 THEN fee_fixed_minor
        ELSE ceil(fee_fixed_minor / (SELECT base_value FROM currencies WHERE code = p_from_currency))
    END AS sender_fee_minor, to_country
    INTO price FROM unnest(matching_rules) candidate
    WHERE NOT EXISTS (
        SELECT FROM unnest(matching_rules) narrower
        WHERE narrower <> candidate AND core.covers_price_rule(candidate, narrower)
    )
    ORDER BY margin_bps + fee_bps DESC, sender_fee_minor DESC, margin_bps DESC LIMIT 1;
    RETURN price;
END $$;

-- Returns why a conversion for p_recipient_id is not offered, or NULL. A currency that is no longer served can
-- still be converted from. Error codes: currency_not_served, corridor_closed.
CREATE FUNCTION core.get_corridor_error(p_from_currency text, p_to_currency text, p_recipient_id uuid)
RETURNS text LANGUAGE plpgsql STABLE AS $$
DECLARE
    switch_names text[] := ARRAY[
        'corridor:' || p_from_currency || ':' || p_to_currency, 'corridor:*:' || p_to_currency,
        'corridor:' || p_from_currency || ':*', 'corridor:*:*',
        'country:' || (SELECT country FROM users WHERE id = p_recipient_id)
    ];
BEGIN
    RETURN CASE
        WHEN NOT core.is_market_served('currency', p_to_currency) THEN 'currency_not_served'
        WHEN EXISTS (SELECT FROM stop_switches WHERE name = ANY (switch_names)) THEN 'corridor_closed'
    END;
END $$;
