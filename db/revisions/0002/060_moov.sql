-- A customer's standing authorization to debit one US bank account. Nacha requires proof of it
-- for two years after it ends, so a row outlives its payment method and its account.
CREATE TABLE ach_authorizations (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    user_id uuid NOT NULL REFERENCES users,
    payment_method_id uuid NOT NULL,
    session_id uuid NOT NULL,
    accepted_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    revoked_at timestamptz,
    ip_address text NOT NULL,
    terms text NOT NULL
);

CREATE UNIQUE INDEX one_active_ach_authorization ON ach_authorizations (payment_method_id)
    WHERE revoked_at IS NULL;
CREATE INDEX ach_authorizations_by_user ON ach_authorizations (user_id);
CREATE INDEX ach_authorizations_revoked ON ach_authorizations (revoked_at) WHERE revoked_at IS NOT NULL;

-- The authorization behind each ACH deposit. Deposits older than this table have none.
CREATE TABLE ach_debits (
    funding_id uuid PRIMARY KEY REFERENCES fundings,
    authorization_id uuid NOT NULL REFERENCES ach_authorizations ON DELETE CASCADE
);

CREATE INDEX ach_debits_by_authorization ON ach_debits (authorization_id);

-- One row: the earliest time at which any process may send its next request to Moov.
CREATE UNLOGGED TABLE moov_rate_limit (
    is_singleton boolean PRIMARY KEY DEFAULT true CHECK (is_singleton),
    next_request_at timestamptz NOT NULL
);

GRANT SELECT ON ach_authorizations, ach_debits TO payzer_api;
