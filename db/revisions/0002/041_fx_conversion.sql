-- An operator's rate as entered: one unit of anchor_currency buys anchor_rate of the currency.
-- per_euro is derived from it whenever the anchor's own rate changes.
ALTER TABLE rates
    ADD anchor_currency text COLLATE "C" REFERENCES currencies,
    ADD anchor_rate numeric CHECK (anchor_rate > 0),
    ADD CHECK ((anchor_currency IS NULL) = (anchor_rate IS NULL));

-- The last good feed reading of each UTC day, from which volatility is estimated.
CREATE TABLE rate_closes (
    currency text COLLATE "C" NOT NULL REFERENCES currencies,
    day date NOT NULL,
    per_euro numeric NOT NULL CHECK (per_euro > 0),
    PRIMARY KEY (currency, day)
);

INSERT INTO rate_closes (currency, day, per_euro)
SELECT DISTINCT ON (1, 2) currency, (as_of AT TIME ZONE 'UTC')::date, per_euro
FROM rate_history WHERE fault IS NULL AND source <> 'operator' ORDER BY 1, 2, id DESC;

-- Any of the three keys may be '*'. to_country is the recipient's. A fixed fee is in minor units of
-- from_currency, or of the base currency if that is '*'.
ALTER TABLE pricing
    ADD to_country text COLLATE "C" NOT NULL DEFAULT '*',
    DROP CONSTRAINT pricing_check,
    DROP CONSTRAINT pricing_pkey,
    ADD PRIMARY KEY (from_currency, to_currency, to_country);

CREATE INDEX open_quotes_by_user ON quotes (user_id, expires_at)
    WHERE send_currency <> receive_currency;

-- What a user may convert in 24 hours and in 30 days, in whole units of the base currency.
ALTER TABLE tiers
    ADD conversion_day_max bigint CHECK (conversion_day_max >= 0),
    ADD conversion_month_max bigint CHECK (conversion_month_max >= 0);

UPDATE tiers SET conversion_day_max = 2 * day_max, conversion_month_max = 2 * month_max;

-- One row for each conversion of the last 30 days. total_base_minor is a running total, so the usage
-- in any window takes two index probes.
CREATE TABLE conversion_usage (
    user_id uuid NOT NULL,
    created_at timestamptz NOT NULL,
    total_base_minor bigint NOT NULL,
    base_minor bigint NOT NULL CHECK (base_minor > 0),
    PRIMARY KEY (user_id, created_at, total_base_minor)
);

INSERT INTO conversion_usage (user_id, created_at, total_base_minor, base_minor)
SELECT user_id, created_at, sum(base_minor) OVER (PARTITION BY user_id ORDER BY sequence), base_minor
FROM (
    SELECT e.user_id, e.created_at, e.sequence, ceil(-e.amount_minor * c.base_value) AS base_minor
    FROM transactions t
    JOIN entries e ON e.transaction_id = t.id AND e.line = 1
    JOIN currencies c ON c.code = e.currency
    WHERE t.quote_id IS NOT NULL AND t.conversion IS NOT NULL
        AND t.created_at > now() - interval '30 days'
) conversions WHERE base_minor > 0;

-- Prices, tiers and resuming change only through the functions that check who may do so alone.
REVOKE INSERT, UPDATE, DELETE ON pricing, tiers, stop_switches FROM payzer_api;
GRANT INSERT (name, reason), UPDATE (reason) ON stop_switches TO payzer_office;
