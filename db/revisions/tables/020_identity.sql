-- Caps for a level of verification, in whole units of the base currency. NULL is no cap.
CREATE TABLE tiers (
    name text COLLATE "C" PRIMARY KEY,
    payment_max bigint CHECK (payment_max >= 0),
    day_max bigint CHECK (day_max >= 0),
    month_max bigint CHECK (month_max >= 0),
    balance_max bigint CHECK (balance_max >= 0),
    pin_after bigint CHECK (pin_after >= 0)
);

INSERT INTO tiers VALUES
    ('unverified', 1000, 1000, 5000, 10000, 500),
    ('verified', 10000, 10000, 50000, 100000, 500),
    ('business', 100000, 250000, 2500000, NULL, 10000);

-- A user's row is also the lock on all their money. Payments rewrite it, so pages keep room.
CREATE TABLE users (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    created_at timestamptz NOT NULL DEFAULT now(),
    closed_at timestamptz,
    -- Kept by the ledger's trigger.
    last_sequence bigint NOT NULL DEFAULT 0,
    last_entry_at timestamptz,
    sent_base_minor bigint NOT NULL DEFAULT 0,
    -- What sent_base_minor was when the PIN was last entered.
    pin_mark_base_minor bigint NOT NULL DEFAULT 0,
    outgoing_frozen boolean NOT NULL DEFAULT false,
    incoming_frozen boolean NOT NULL DEFAULT false,
    in_debt boolean NOT NULL DEFAULT false,
    sms_receipts boolean NOT NULL DEFAULT true,
    discoverable boolean NOT NULL DEFAULT false,
    tier text COLLATE "C" NOT NULL DEFAULT 'unverified' REFERENCES tiers,
    -- Closing and signing up again must not reset the caps. So a closed account keeps a keyed hash
    -- of its number while its payments still count, and a new one with that number carries on.
    closed_number_digest bytea,
    predecessor_id uuid,
    -- Personal data, erased when the account closes. The phone is E.164.
    phone text COLLATE "C" UNIQUE,
    country text,
    name text,
    time_zone text NOT NULL DEFAULT 'UTC',
    picture_id text,
    picture_url text
) WITH (fillfactor = 70);

CREATE INDEX users_lately_closed ON users (closed_number_digest)
    WHERE closed_number_digest IS NOT NULL;

CREATE TABLE pins (
    user_id uuid PRIMARY KEY REFERENCES users,
    hash text NOT NULL,
    -- Since the last right PIN: attempts begun, and how many of them proved wrong.
    attempts integer NOT NULL DEFAULT 0,
    failures integer NOT NULL DEFAULT 0,
    attempted_at timestamptz NOT NULL DEFAULT now(),
    -- Moves each time the right PIN is entered.
    passed_at timestamptz NOT NULL DEFAULT now()
);

-- The newest SMS code for a number and purpose, as a keyed hash.
CREATE TABLE codes (
    phone text NOT NULL,
    purpose text NOT NULL,
    digest bytea NOT NULL,
    wrong_guesses integer NOT NULL DEFAULT 0,
    expires_at timestamptz NOT NULL,
    PRIMARY KEY (phone, purpose)
);

-- A refresh token is a fixed half, which finds its session, and a half that rotates.
CREATE TABLE sessions (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    user_id uuid NOT NULL REFERENCES users CONSTRAINT one_device UNIQUE,
    family_digest bytea NOT NULL UNIQUE,
    token_digest bytea NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    expires_at timestamptz NOT NULL
);

GRANT SELECT ON users TO payzer_api;
GRANT UPDATE (
    phone, country, name, time_zone, sms_receipts, discoverable, picture_id, picture_url,
    tier, outgoing_frozen, incoming_frozen, closed_number_digest
) ON users TO payzer_api;
GRANT SELECT, INSERT, UPDATE, DELETE ON tiers, pins, codes, sessions TO payzer_api;
