-- The ISO 3166-1 alpha-2 country of the bank account in p_route, or NULL if it cannot be determined.
-- A route stored without `country` gets it from its IBAN, BIC or IFSC, else from p_currency.
CREATE FUNCTION core.get_bank_account_country(p_route jsonb, p_currency text) RETURNS text
LANGUAGE sql IMMUTABLE
RETURN coalesce(
    p_route ->> 'country',
    left(p_route ->> 'iban', 2),
    substring(p_route ->> 'account_number' FROM '^([A-Z]{2})[0-9]{2}[A-Z0-9]{11,}$'),
    substring(p_route ->> 'bank_code' FROM '^[A-Z0-9]{4}([A-Z]{2})[A-Z0-9]{2}(?:[A-Z0-9]{3})?$'),
    CASE
        WHEN p_route ->> 'bank_code' ~ '^[A-Z]{4}0[A-Z0-9]{6}$' THEN 'IN'
        WHEN p_currency !~ '^(EUR|X)' THEN left(p_currency, 2)
    END
);
