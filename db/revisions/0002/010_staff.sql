-- A staff action that takes effect only when a second member of staff approves it. The summary,
-- customer and amount are computed by the kind's describe function, never supplied by the caller.
CREATE TABLE proposals (
    id uuid PRIMARY KEY,
    kind text COLLATE "C" NOT NULL,
    payload jsonb NOT NULL,
    summary text NOT NULL,
    user_id uuid REFERENCES users,
    amount_minor bigint,
    currency text COLLATE "C" REFERENCES currencies,
    -- The member whose access it changes, who may neither propose nor approve it.
    staff_name text COLLATE "C" REFERENCES staff,
    needs_verification_code boolean NOT NULL DEFAULT false,
    reason text NOT NULL,
    -- A command-line actor is not authenticated. Its proposal has no proposed_by until a member
    -- of staff gives the first of two approvals.
    command_line_actor text,
    proposed_by text COLLATE "C" REFERENCES staff,
    proposed_at timestamptz NOT NULL DEFAULT now(),
    expires_at timestamptz NOT NULL DEFAULT now() + interval '7 days',
    status text NOT NULL DEFAULT 'pending' CHECK (status IN ('pending', 'approved', 'rejected')),
    decided_by text COLLATE "C" REFERENCES staff,
    decided_at timestamptz CHECK ((decided_at IS NULL) = (status = 'pending')),
    CONSTRAINT proposal_approved_by_a_second_person
        CHECK (status <> 'approved' OR coalesce(decided_by <> proposed_by, false)),
    CONSTRAINT proposal_not_approved_by_its_subject
        CHECK (status <> 'approved' OR staff_name NOT IN (proposed_by, decided_by))
);

CREATE UNIQUE INDEX proposals_pending_once ON proposals (kind, md5(payload::text)) WHERE status = 'pending';
CREATE INDEX proposals_by_status ON proposals (status, proposed_at);
CREATE INDEX proposals_by_user ON proposals (user_id, proposed_at) WHERE user_id IS NOT NULL;

-- A correction shares its id with its proposal.
INSERT INTO proposals (
    id, kind, payload, summary, user_id, amount_minor, currency, reason,
    proposed_by, proposed_at, status, decided_by, decided_at
)
SELECT id, 'correction', jsonb_build_object('correction_id', id),
    CASE
        WHEN original_id IS NOT NULL THEN 'Reverse payment ' || upper(right(original_id::text, 8))
        WHEN amount_minor > 0 THEN 'Credit a card by adjustment'
        ELSE 'Debit a card by adjustment'
    END,
    user_id, abs(amount_minor), currency, reason, proposed_by, proposed_at, status, decided_by,
    CASE WHEN status <> 'pending' THEN coalesce(decided_at, proposed_at) END
FROM corrections;

ALTER TABLE staff
    ADD COLUMN has_password boolean GENERATED ALWAYS AS (password_hash IS NOT NULL) STORED,
    -- The admin who received the invitation link. NULL if it was printed on the command line.
    ADD COLUMN invited_by text COLLATE "C" REFERENCES staff,
    -- Set only by the schema's owner. Such an invitation needs no approval.
    ADD COLUMN is_recovery_invitation boolean NOT NULL DEFAULT false;

-- Credentials chosen through an invitation link. They are unusable until the proposal with the
-- same id is approved by someone who got verification_code from the invitee.
CREATE TABLE staff_enrollments (
    id uuid PRIMARY KEY,
    name text COLLATE "C" NOT NULL UNIQUE REFERENCES staff,
    password_hash text NOT NULL,
    totp_salt text NOT NULL,
    totp_step bigint NOT NULL,
    verification_code text NOT NULL
);

-- Nonces of the confirmation forms that have been submitted. Each is accepted once.
CREATE TABLE staff_confirmations (
    nonce text COLLATE "C" PRIMARY KEY,
    used_at timestamptz NOT NULL DEFAULT now()
);

REVOKE ALL ON staff, staff_sessions, staff_attempts, staff_log, corrections FROM payzer_api;
-- The worker exports the queue lengths as metrics.
GRANT SELECT (status) ON corrections, proposals TO payzer_api;

-- Password hashes, session digests and invitation digests authenticate their holder to the
-- functions of schema `office`, so that role can neither read nor write them.
GRANT SELECT (name, role, created_at, disabled_at, has_password, totp_salt) ON staff TO payzer_office;
GRANT SELECT (name) ON staff_enrollments TO payzer_office;
GRANT SELECT ON corrections, proposals TO payzer_office;
GRANT SELECT, INSERT, UPDATE, DELETE ON staff_attempts TO payzer_office;
GRANT SELECT, INSERT, DELETE ON staff_confirmations TO payzer_office;
GRANT SELECT, INSERT (actor, action, user_id, transaction_id, details, refusal_of)
    ON staff_log TO payzer_office;
