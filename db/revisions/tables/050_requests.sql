-- One user asks another for money. A pending request past expires_at reads as expired.
CREATE TABLE requests (
    id uuid PRIMARY KEY DEFAULT new_id(),
    number bigint GENERATED ALWAYS AS IDENTITY,
    requester_id uuid NOT NULL REFERENCES users,
    payer_id uuid NOT NULL REFERENCES users CHECK (payer_id <> requester_id),
    amount_minor bigint NOT NULL CHECK (amount_minor > 0),
    currency text COLLATE "C" NOT NULL REFERENCES currencies,
    note text,
    status text NOT NULL DEFAULT 'pending'
        CHECK (status IN ('pending', 'paid', 'declined', 'cancelled', 'expired')),
    transaction_id uuid CHECK ((transaction_id IS NOT NULL) = (status = 'paid')),
    created_at timestamptz NOT NULL DEFAULT now(),
    expires_at timestamptz NOT NULL
);

CREATE INDEX requests_by_requester ON requests (requester_id, status, number);
CREATE INDEX requests_by_payer ON requests (payer_id, status, number);
CREATE INDEX requests_pending_by_pair ON requests (requester_id, payer_id) WHERE status = 'pending';
CREATE INDEX requests_expiring ON requests (expires_at) WHERE status = 'pending';

-- user_id takes no requests from blocked_id.
CREATE TABLE blocks (
    user_id uuid NOT NULL REFERENCES users,
    blocked_id uuid NOT NULL REFERENCES users CHECK (blocked_id <> user_id),
    created_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (user_id, blocked_id)
);

GRANT SELECT ON requests TO payzer_api;
GRANT SELECT, INSERT, DELETE ON blocks TO payzer_api;
