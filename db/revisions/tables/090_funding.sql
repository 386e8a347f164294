-- Where a user's money comes from or goes to. `route` is what the rail needs: an account's
-- details for a bank transfer, or the provider's tokens. It never holds a card number.
CREATE TABLE payment_methods (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    user_id uuid NOT NULL REFERENCES users,
    created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    is_default boolean NOT NULL DEFAULT false,
    can_deposit boolean NOT NULL,
    can_withdraw boolean NOT NULL,
    rail text NOT NULL,
    kind text NOT NULL,
    status text NOT NULL CHECK (status IN ('unverified', 'ready', 'unusable')),
    currency text COLLATE "C" NOT NULL REFERENCES currencies,
    label text NOT NULL,
    last_digits text NOT NULL,
    -- The account's number, or the provider's id for it.
    identity text NOT NULL,
    route jsonb NOT NULL,
    CONSTRAINT a_method_is_added_once UNIQUE (user_id, currency, identity)
);

CREATE UNIQUE INDEX one_default_method ON payment_methods (user_id, currency) WHERE is_default;
CREATE INDEX payment_methods_by_identity ON payment_methods (identity);

CREATE TYPE funding_status AS ENUM ('pending', 'unknown', 'settled', 'failed', 'returned');

-- A deposit or a withdrawal, on any rail.
CREATE TABLE fundings (
    id uuid PRIMARY KEY,
    number bigint GENERATED ALWAYS AS IDENTITY,
    user_id uuid NOT NULL REFERENCES users,
    card_id uuid NOT NULL REFERENCES cards,
    amount_minor bigint NOT NULL CHECK (amount_minor > 0),
    -- All that the rail has paid, and all that it has taken back. Both only ever grow, so a
    -- repeated or stale report changes nothing.
    paid_minor bigint NOT NULL DEFAULT 0,
    returned_minor bigint NOT NULL DEFAULT 0 CHECK (returned_minor BETWEEN 0 AND paid_minor),
    created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    updated_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    expires_at timestamptz,
    -- From here on the rail may be moving the money, so the user can no longer cancel.
    started_at timestamptz,
    -- When to ask the rail next. Claiming a check moves it on by a lease.
    check_at timestamptz,
    batch_id uuid,
    status funding_status NOT NULL DEFAULT 'pending',
    is_open boolean GENERATED ALWAYS AS (status IN ('pending', 'unknown')) STORED,
    -- Money that came with no request of its own: a reference used again, or out of suspense.
    unasked boolean NOT NULL DEFAULT false,
    direction text NOT NULL CHECK (direction IN ('deposit', 'withdrawal')),
    rail text NOT NULL CHECK (rail IN ('bank', 'moov', 'crypto')),
    currency text COLLATE "C" NOT NULL REFERENCES currencies,
    reference text COLLATE "C" NOT NULL,
    provider_id text COLLATE "C",
    reason text,
    -- What the rail wants an operator to look at, and the last such thing that one dealt with.
    oddity text,
    reviewed_oddity text,
    -- Personal data, erased when the account closes. The first two are copied from the method.
    payment_method jsonb,
    route jsonb,
    instructions jsonb
) WITH (fillfactor = 80);

CREATE INDEX fundings_by_user ON fundings (user_id, direction, number);
CREATE INDEX fundings_open ON fundings (user_id) WHERE is_open;
CREATE UNIQUE INDEX a_reference_is_given_once ON fundings (reference) WHERE NOT unasked;
CREATE INDEX fundings_unasked ON fundings (reference, paid_minor) WHERE unasked;
CREATE UNIQUE INDEX fundings_by_provider ON fundings (rail, provider_id) WHERE provider_id IS NOT NULL;
CREATE INDEX fundings_to_check ON fundings (rail, check_at) WHERE check_at IS NOT NULL;
CREATE INDEX fundings_by_batch ON fundings (batch_id) WHERE batch_id IS NOT NULL;
CREATE INDEX fundings_to_batch ON fundings (number)
    WHERE is_open AND direction = 'withdrawal' AND rail = 'bank' AND batch_id IS NULL;
CREATE INDEX fundings_odd ON fundings (number) WHERE oddity <> coalesce(reviewed_oddity, '');

-- What a rail took back after the user had spent it.
CREATE TABLE debts (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    number bigint GENERATED ALWAYS AS IDENTITY,
    user_id uuid NOT NULL REFERENCES users,
    funding_id uuid NOT NULL REFERENCES fundings,
    amount_minor bigint NOT NULL,
    outstanding_minor bigint NOT NULL CHECK (outstanding_minor BETWEEN 0 AND amount_minor),
    created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    currency text COLLATE "C" NOT NULL REFERENCES currencies
);

CREATE INDEX debts_by_user ON debts (user_id, number);

-- Money that moved on a rail and has no card to go to. A negative amount left the bank account.
CREATE TABLE suspense (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    amount_minor bigint NOT NULL,
    open_minor bigint NOT NULL,
    created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    resolved_at timestamptz,
    funding_id uuid REFERENCES fundings,
    booked_on date NOT NULL DEFAULT current_date,
    rail text NOT NULL,
    currency text COLLATE "C" NOT NULL REFERENCES currencies,
    cause text NOT NULL,
    resolution text,
    -- The bank's words, which name people. They are kept only until the line is resolved.
    description text
);

CREATE INDEX suspense_open ON suspense (id) WHERE open_minor <> 0;
CREATE INDEX suspense_by_funding ON suspense (funding_id) WHERE funding_id IS NOT NULL;

GRANT SELECT, INSERT, UPDATE, DELETE ON payment_methods TO payzer_api;
GRANT SELECT ON fundings, debts, suspense TO payzer_api;
GRANT UPDATE (check_at, reviewed_oddity) ON fundings TO payzer_api;
