-- Every phone number and name that an account has had. The current one has no ended_at. Triggers
-- write both tables, the API's role cannot read them, and the retention job purges them.
CREATE TABLE phone_number_history (
    user_id uuid NOT NULL REFERENCES users,
    phone text COLLATE "C" NOT NULL,
    started_at timestamptz NOT NULL,
    ended_at timestamptz
);

CREATE INDEX phone_number_history_by_user ON phone_number_history (user_id, ended_at);
CREATE INDEX phone_number_history_by_phone ON phone_number_history (phone);

CREATE TABLE name_history (
    user_id uuid NOT NULL REFERENCES users,
    name text NOT NULL,
    started_at timestamptz NOT NULL,
    ended_at timestamptz
);

CREATE INDEX name_history_by_user ON name_history (user_id, ended_at);

-- NULL until the first rename, so that reading a past name usually needs no index probe.
ALTER TABLE users ADD renamed_at timestamptz;

INSERT INTO phone_number_history (user_id, phone, started_at)
SELECT id, phone, created_at FROM users WHERE phone IS NOT NULL;

INSERT INTO name_history (user_id, name, started_at)
SELECT id, name, created_at FROM users WHERE name IS NOT NULL;

-- A device on which the user has proved both their number and their PIN. It has its own SMS codes,
-- rate limits and PIN attempt counters, so requests from elsewhere cannot lock it out. The counters
-- of `pins` now apply only to unknown devices.
CREATE TABLE devices (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    user_id uuid NOT NULL REFERENCES users,
    last_used_at timestamptz NOT NULL DEFAULT now(),
    attempts integer NOT NULL DEFAULT 0,
    failures integer NOT NULL DEFAULT 0,
    attempted_at timestamptz NOT NULL DEFAULT now()
);

CREATE INDEX devices_by_user ON devices (user_id);

-- Each existing session becomes a known device, and gets its token at its next refresh.
INSERT INTO devices (id, user_id, attempts, failures, attempted_at)
SELECT s.id, s.user_id, coalesce(p.attempts, 0), coalesce(p.failures, 0), coalesce(p.attempted_at, now())
FROM sessions s LEFT JOIN pins p USING (user_id);

ALTER TABLE sessions ADD device_id uuid REFERENCES devices;
UPDATE sessions SET device_id = id;
ALTER TABLE sessions ALTER device_id SET NOT NULL;
CREATE INDEX sessions_by_device ON sessions (device_id);

GRANT SELECT, INSERT, UPDATE, DELETE ON devices TO payzer_api;

-- A code belongs to whoever requested it: 'device:<id>' or 'address:<keyed hash>'. wrong_guesses
-- counts the requester's guesses, and foreign_wrong_guesses everyone else's.
ALTER TABLE codes
    ADD requester text COLLATE "C" NOT NULL DEFAULT 'address:',
    ADD foreign_wrong_guesses integer NOT NULL DEFAULT 0,
    ADD right_guesses integer NOT NULL DEFAULT 0,
    DROP CONSTRAINT codes_pkey,
    ADD PRIMARY KEY (phone, purpose, requester);
ALTER TABLE codes ALTER requester DROP DEFAULT;
UPDATE codes SET foreign_wrong_guesses = wrong_guesses;

-- A verified or frozen user's requested name, until staff decide on it. Each request has a new id.
CREATE TABLE rename_requests (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    user_id uuid NOT NULL UNIQUE REFERENCES users,
    name text NOT NULL,
    requested_at timestamptz NOT NULL DEFAULT now()
);

GRANT SELECT ON rename_requests TO payzer_api;
REVOKE UPDATE (name) ON users FROM payzer_api;

-- A closed account's bank accounts and card tokens, until its retention period ends. A row with a
-- funding_id is the route of that deposit or withdrawal; one without is a saved payment method.
CREATE TABLE retained_payout_details (
    user_id uuid NOT NULL REFERENCES users,
    funding_id uuid REFERENCES fundings,
    created_at timestamptz NOT NULL,
    kind text,
    currency text COLLATE "C" NOT NULL,
    last_digits text,
    route jsonb NOT NULL
);

CREATE INDEX retained_payout_details_by_user ON retained_payout_details (user_id, created_at);

-- When a closed account's retained records were deleted. Other features purge theirs by triggers.
ALTER TABLE users ADD purged_at timestamptz;
CREATE INDEX users_to_purge ON users (closed_at) WHERE closed_at IS NOT NULL AND purged_at IS NULL;

GRANT SELECT ON phone_number_history, name_history, retained_payout_details TO payzer_office;
CREATE INDEX name_history_by_name ON name_history (lower(name)) WHERE ended_at IS NOT NULL;

-- Only the functions of 530_customer_controls.sql change these.
REVOKE UPDATE (tier, outgoing_frozen, incoming_frozen) ON users FROM payzer_api;
REVOKE INSERT, UPDATE ON pin_resets FROM payzer_api;
GRANT INSERT (user_id, ready_at, expires_at) ON pin_resets TO payzer_api;
