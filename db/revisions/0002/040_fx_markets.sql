-- The currencies and payout countries that the operator serves. Without a row, a sandbox serves
-- the code and a live database does not. The base currency is always served.
CREATE TABLE markets (
    kind text COLLATE "C" NOT NULL CHECK (kind IN ('currency', 'country')),
    code text COLLATE "C" NOT NULL,
    is_served boolean NOT NULL,
    PRIMARY KEY (kind, code)
);

-- An existing live database continues to serve its customers' primary currencies and countries, the
-- currencies in which a card has held money, and the countries to which a payout has settled.
-- Customers could choose those freely, so widely sanctioned ones need an explicit decision.
INSERT INTO markets (kind, code, is_served)
SELECT kind, code, true FROM (
    SELECT 'currency', currency FROM cards WHERE is_primary OR credited_minor > 0
    UNION SELECT 'country', country FROM users
    UNION SELECT 'country', left(route ->> 'iban', 2)
    FROM fundings WHERE status = 'settled' AND direction = 'withdrawal'
) used (kind, code)
WHERE (SELECT mode FROM platform) = 'live'
    AND code NOT IN ('BY', 'BYN', 'CU', 'CUP', 'IR', 'IRR', 'KP', 'KPW', 'RU', 'RUB', 'SY', 'SYP');

-- Clients still need the exponent of every other currency in which a card was opened.
INSERT INTO markets (kind, code, is_served)
SELECT DISTINCT 'currency', currency, false FROM cards WHERE (SELECT mode FROM platform) = 'live'
ON CONFLICT DO NOTHING;

GRANT SELECT ON markets TO payzer_api;
