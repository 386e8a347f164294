-- The last result of each piece of work that reads whole tables, and how long it took.
CREATE TABLE reports (
    name text PRIMARY KEY,
    taken_at timestamptz NOT NULL,
    seconds double precision NOT NULL,
    body json NOT NULL
);

-- Payments between people, by UTC day and the payer's currency, up to volume_counted.until.
CREATE TABLE volume (
    day date NOT NULL,
    currency text COLLATE "C" NOT NULL,
    payments bigint NOT NULL,
    amount_minor numeric NOT NULL,
    PRIMARY KEY (day, currency)
);

CREATE TABLE volume_counted (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    until timestamptz NOT NULL
);

INSERT INTO volume_counted (until) VALUES ('epoch');

GRANT SELECT, INSERT, UPDATE ON reports TO payzer_api;
