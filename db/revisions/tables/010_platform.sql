-- A time-ordered UUID (version 7), so that new rows land at the end of their indexes.
CREATE FUNCTION new_id() RETURNS uuid LANGUAGE sql VOLATILE
RETURN encode(
    set_bit(set_bit(
        overlay(uuid_send(gen_random_uuid())
            PLACING substring(int8send((date_part('epoch', clock_timestamp()) * 1000)::bigint) FROM 3)
            FROM 1 FOR 6),
    52, 1), 53, 1), 'hex')::uuid;

CREATE TABLE currencies (
    code text COLLATE "C" PRIMARY KEY,
    exponent smallint NOT NULL CHECK (exponent BETWEEN 0 AND 4),
    name text NOT NULL,
    -- What one minor unit is worth in minor units of the base currency, at the last good rate.
    -- Limits use it; conversions never do.
    base_value numeric CHECK (base_value > 0)
);

-- One row: what this database is.
CREATE TABLE platform (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    mode text NOT NULL CHECK (mode IN ('sandbox', 'live')),
    base_currency text COLLATE "C" NOT NULL REFERENCES currencies,
    functions_digest text
);

-- A row stops something: 'payments', 'corridor:USD:INR' or 'rail:bank'.
CREATE TABLE stop_switches (
    name text COLLATE "C" PRIMARY KEY,
    reason text NOT NULL,
    stopped_at timestamptz NOT NULL DEFAULT now()
);

-- When each timed job is next due. Claiming a run moves the time on, so one instance makes it.
CREATE TABLE job_runs (
    name text PRIMARY KEY,
    due_at timestamptz NOT NULL,
    succeeded_at timestamptz
);

GRANT SELECT ON currencies, platform TO payzer_api;
GRANT SELECT, INSERT, UPDATE, DELETE ON stop_switches, job_runs TO payzer_api;
