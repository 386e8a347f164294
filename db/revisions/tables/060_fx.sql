-- Every rate ever read or set, in units per euro, with what was made of it.
CREATE TABLE rate_history (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    currency text COLLATE "C" NOT NULL REFERENCES currencies,
    per_euro numeric NOT NULL,
    source text NOT NULL,
    as_of timestamptz NOT NULL,
    recorded_at timestamptz NOT NULL DEFAULT now(),
    fault text
);

CREATE INDEX rate_history_by_currency ON rate_history (currency, id);

-- Each currency's last good rate. `fault` says why the newest reading was not taken, and stops
-- quoting until a good one comes.
CREATE TABLE rates (
    currency text COLLATE "C" PRIMARY KEY REFERENCES currencies,
    per_euro numeric NOT NULL CHECK (per_euro > 0 AND per_euro < 'Infinity'),
    source text NOT NULL,
    as_of timestamptz NOT NULL,
    stale_at timestamptz NOT NULL,
    fault text
);

-- '*' to '*' is the default. A fixed fee is in minor units of the sending currency, so only a
-- corridor can have one.
CREATE TABLE pricing (
    from_currency text COLLATE "C" NOT NULL,
    to_currency text COLLATE "C" NOT NULL,
    margin_bps integer NOT NULL CHECK (margin_bps BETWEEN 0 AND 2000),
    fee_bps integer NOT NULL CHECK (fee_bps BETWEEN 0 AND 2000),
    fee_fixed_minor bigint NOT NULL CHECK (fee_fixed_minor >= 0),
    PRIMARY KEY (from_currency, to_currency),
    CHECK (from_currency <> '*' OR fee_fixed_minor = 0)
);

INSERT INTO pricing VALUES ('*', '*', 50, 0, 0);

-- A promise of exact amounts. It is used once a transaction names it.
CREATE TABLE quotes (
    id uuid PRIMARY KEY DEFAULT new_id(),
    user_id uuid NOT NULL,
    card_id uuid NOT NULL,
    recipient_id uuid NOT NULL,
    recipient_card_id uuid NOT NULL,
    -- Set where the quote pays a request or refunds a payment.
    request_id uuid,
    original_id uuid,
    expires_at timestamptz NOT NULL,
    send_minor bigint NOT NULL,
    fee_minor bigint NOT NULL CHECK (fee_minor >= 0 AND fee_minor < send_minor),
    receive_minor bigint NOT NULL CHECK (receive_minor > 0),
    send_currency text COLLATE "C" NOT NULL,
    receive_currency text COLLATE "C" NOT NULL,
    rate numeric NOT NULL,
    mid_rate numeric NOT NULL CHECK (mid_rate >= rate)
);

CREATE INDEX quotes_expiring ON quotes (expires_at);

GRANT SELECT ON rate_history, rates TO payzer_api;
GRANT SELECT, INSERT, UPDATE, DELETE ON pricing TO payzer_api;
GRANT SELECT, DELETE ON quotes TO payzer_api;
