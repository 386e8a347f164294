-- The currencies and payout countries that the operator serves.

-- Whether a currency or country is served. The base currency always is. Without a `markets` row,
-- the result is true only in the sandbox.
CREATE FUNCTION core.is_market_served(p_kind text, p_code text) RETURNS boolean
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (
        SELECT p_code IS NOT NULL AND (
            (p_kind, p_code) = ('currency', base_currency) OR coalesce(
                (SELECT is_served FROM markets WHERE kind = p_kind AND code = p_code),
                mode = 'sandbox'
            )
        ) FROM platform WHERE only_row
    );
END $$;

-- Whether new cards, payment methods, deposits and conversions may use p_currency.
CREATE FUNCTION api.is_currency_served(p_currency text) RETURNS boolean LANGUAGE sql STABLE
RETURN core.is_market_served('currency', p_currency);

-- Whether a payout account may be in p_country, an ISO 3166-1 alpha-2 code.
CREATE FUNCTION api.is_payout_country_served(p_country text) RETURNS boolean LANGUAGE sql STABLE
RETURN core.is_market_served('country', p_country);

-- The served currencies, and those that are no longer served but may still appear in a history.
CREATE VIEW core.listed_currencies AS
SELECT currencies.code, currencies.name, currencies.exponent,
    currencies.code = base_currency OR coalesce(markets.is_served, mode = 'sandbox') AS is_served
FROM platform, currencies LEFT JOIN markets ON markets.kind = 'currency' AND markets.code = currencies.code
WHERE only_row AND (mode = 'sandbox' OR currencies.code = base_currency OR markets.code IS NOT NULL);

-- Returns the rows of core.listed_currencies, by code.
CREATE FUNCTION api.list_currencies()
RETURNS TABLE (code text, name text, exponent integer, is_served boolean) LANGUAGE sql STABLE AS $$
    SELECT code, name, exponent, is_served FROM core.listed_currencies ORDER BY code
$$;

-- The currency of a new customer's first card.
CREATE FUNCTION core.choose_first_currency(p_home_currency text) RETURNS text LANGUAGE sql STABLE
RETURN CASE
    WHEN core.is_market_served('currency', p_home_currency) THEN p_home_currency
    ELSE (SELECT base_currency FROM platform WHERE only_row)
END;

-- The error code of a payout to an account in p_country, or NULL if it may be sent. The currency is
-- not checked, so that a balance in a currency that is no longer served can be withdrawn.
-- Error codes: payout_country_not_served, corridor_closed.
CREATE FUNCTION core.get_payout_error(p_country text) RETURNS text LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN CASE
        WHEN NOT core.is_market_served('country', p_country) THEN 'payout_country_not_served'
        WHEN core.is_kill_switch_set('country:' || p_country) THEN 'corridor_closed'
    END;
END $$;

-- Whether any `country:XX` kill switch is set. A batch reads this once, and calls
-- core.is_destination_stopped only if it is true.
CREATE FUNCTION core.has_stopped_country() RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
    PERFORM FROM stop_switches WHERE name > 'country:' AND name < 'country;';
    RETURN FOUND;
END $$;

-- Whether a same-currency payment would enter a stopped country. Domestic payments continue.
CREATE FUNCTION core.is_destination_stopped(p_payer_id uuid, p_payee_id uuid) RETURNS boolean
LANGUAGE plpgsql STABLE AS $$
BEGIN
    PERFORM FROM users payer, users payee
    WHERE payer.id = p_payer_id AND payee.id = p_payee_id
        AND payer.country IS DISTINCT FROM payee.country
        AND core.is_kill_switch_set('country:' || payee.country);
    RETURN FOUND;
END $$;
