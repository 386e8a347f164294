-- Someone who may use the back office. Until they accept an invitation they have no password.
CREATE TABLE staff (
    name text COLLATE "C" PRIMARY KEY,
    role text NOT NULL CHECK (role IN ('support', 'finance', 'admin')),
    created_at timestamptz NOT NULL DEFAULT now(),
    disabled_at timestamptz,
    password_hash text,
    -- The TOTP key is derived from this and the back office's secret, so it is stored nowhere.
    totp_salt text NOT NULL,
    -- The last 30-second step whose code was used. Only a later one is accepted.
    totp_step bigint NOT NULL DEFAULT 0,
    invitation_digest bytea UNIQUE,
    invitation_expires_at timestamptz
);

CREATE TABLE staff_sessions (
    digest bytea PRIMARY KEY,
    name text COLLATE "C" NOT NULL REFERENCES staff,
    created_at timestamptz NOT NULL DEFAULT now(),
    used_at timestamptz NOT NULL DEFAULT now()
);

-- Recent sign-in attempts, by a keyed hash of the name or the address. They are counted here and
-- not in Redis, since the back office is needed most when something is down.
CREATE TABLE staff_attempts (
    digest bytea PRIMARY KEY,
    attempts integer NOT NULL DEFAULT 1,
    since timestamptz NOT NULL DEFAULT now()
);

-- A row is written before its action is taken. If the action is then refused, a second row
-- says so: its refusal_of is the first.
CREATE TABLE staff_log (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    actor text COLLATE "C" NOT NULL,
    action text NOT NULL,
    user_id uuid,
    transaction_id uuid,
    details jsonb NOT NULL,
    refusal_of bigint REFERENCES staff_log
);

CREATE INDEX staff_log_by_actor ON staff_log (actor, id);
CREATE INDEX staff_log_by_user ON staff_log (user_id, id) WHERE user_id IS NOT NULL;
CREATE INDEX staff_log_by_transaction ON staff_log (transaction_id, id) WHERE transaction_id IS NOT NULL;
CREATE UNIQUE INDEX staff_log_refusals ON staff_log (refusal_of) WHERE refusal_of IS NOT NULL;

-- Money that one member of staff proposes to move and another approves. An adjustment adds
-- amount_minor to the card, or takes it off. A reversal, which has an original_id, takes it off
-- the card that received that payment and returns it to the payer.
CREATE TABLE corrections (
    id uuid PRIMARY KEY,
    user_id uuid NOT NULL REFERENCES users,
    card_id uuid NOT NULL REFERENCES cards,
    amount_minor bigint NOT NULL CHECK (amount_minor <> 0),
    currency text COLLATE "C" NOT NULL REFERENCES currencies,
    original_id uuid CHECK (original_id IS NULL OR amount_minor < 0),
    reason text NOT NULL,
    proposed_by text COLLATE "C" NOT NULL REFERENCES staff,
    proposed_at timestamptz NOT NULL DEFAULT now(),
    status text NOT NULL DEFAULT 'pending' CHECK (status IN ('pending', 'approved', 'rejected')),
    decided_by text COLLATE "C" REFERENCES staff CHECK ((decided_by IS NULL) = (status = 'pending')),
    decided_at timestamptz,
    transaction_id uuid UNIQUE CHECK ((transaction_id IS NOT NULL) = (status = 'approved')),
    CONSTRAINT approved_by_a_second_person CHECK (status <> 'approved' OR decided_by <> proposed_by)
);

CREATE UNIQUE INDEX a_payment_is_reversed_once ON corrections (original_id) WHERE status <> 'rejected';
CREATE INDEX corrections_by_status ON corrections (status, proposed_at);

GRANT SELECT, INSERT, UPDATE ON staff TO payzer_api;
GRANT SELECT, INSERT, UPDATE, DELETE ON staff_sessions, staff_attempts TO payzer_api;
GRANT SELECT, INSERT (actor, action, user_id, transaction_id, details, refusal_of)
    ON staff_log TO payzer_api;
GRANT SELECT ON corrections TO payzer_api;
