ALTER TYPE house_account ADD VALUE 'holds';
ALTER TYPE house_account ADD VALUE 'write_offs';

-- Money that its owner cannot spend yet. The house account `holds` equals the sum of held_minor.
-- A row changes only under its owner's lock.
CREATE TABLE holds (
    id uuid PRIMARY KEY DEFAULT new_id(),
    number bigint GENERATED ALWAYS AS IDENTITY,
    user_id uuid NOT NULL REFERENCES users,
    funding_id uuid REFERENCES fundings,
    amount_minor bigint NOT NULL CHECK (amount_minor > 0),
    held_minor bigint NOT NULL CHECK (held_minor BETWEEN 0 AND amount_minor),
    created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    -- NULL: held until a decision ends it.
    release_at timestamptz,
    ended_at timestamptz,
    reason text NOT NULL,
    currency text COLLATE "C" NOT NULL REFERENCES currencies,
    CONSTRAINT ended_hold_is_empty CHECK ((ended_at IS NULL) = (held_minor > 0)),
    CONSTRAINT hold_reason_has_subject CHECK (reason = 'deposit' AND funding_id IS NOT NULL)
);

CREATE INDEX holds_open_by_user ON holds (user_id, number) WHERE held_minor > 0;
CREATE INDEX holds_open_by_release ON holds (release_at) WHERE held_minor > 0;
CREATE INDEX holds_by_funding ON holds (funding_id) WHERE funding_id IS NOT NULL;

ALTER TABLE fundings
    -- Fixed when a deposit is opened, so that the customer knows it before paying.
    ADD hold_seconds integer NOT NULL DEFAULT 0 CHECK (hold_seconds >= 0),
    -- No foreign key: it outlives the method, as payment_fingerprints does.
    ADD payment_method_id uuid,
    ADD disputed_at timestamptz,
    -- Its value in the base currency when it was opened.
    ADD base_minor bigint,
    -- The user's sequence number of a withdrawal's debit, which locates it in a limit window.
    ADD debit_sequence bigint;

UPDATE fundings f SET
    payment_method_id = (payment_method ->> 'id')::uuid,
    disputed_at = CASE
        WHEN direction = 'deposit' AND reason ~ '^(disputed|ach_return_R(05|07|08|10|11|29))$' THEN updated_at
    END,
    base_minor = (SELECT ceil(f.amount_minor * base_value) FROM currencies WHERE code = f.currency)
WHERE direction = 'withdrawal' OR rail = 'moov';

UPDATE fundings f SET
    debit_sequence = debit.sequence,
    base_minor = debit.sent_base_minor - coalesce((
        SELECT sent_base_minor FROM entries WHERE user_id = f.user_id AND sequence = debit.sequence - 1
    ), 0)
FROM (
    SELECT DISTINCT ON (t.funding_id) t.funding_id, e.sequence, e.sent_base_minor
    FROM transactions t JOIN entries e ON e.transaction_id = t.id
    WHERE t.funding_id IS NOT NULL AND t.type = 'withdrawal' AND e.user_id IS NOT NULL
    ORDER BY t.funding_id, e.sequence
) debit WHERE debit.funding_id = f.id AND f.direction = 'withdrawal';

CREATE INDEX fundings_by_method ON fundings (payment_method_id, created_at) WHERE payment_method_id IS NOT NULL;
CREATE INDEX fundings_disputed ON fundings (payment_method_id) WHERE disputed_at IS NOT NULL;
CREATE INDEX fundings_restored ON fundings (user_id, debit_sequence)
    WHERE debit_sequence IS NOT NULL AND status IN ('failed', 'returned');

-- Each identifies the card or bank account across users: the provider's fingerprint, and a keyed
-- hash of the bank code and account number. Jobs compute them for existing methods.
ALTER TABLE payment_methods ADD provider_fingerprint text, ADD account_fingerprint text;

CREATE INDEX payment_methods_without_fingerprint ON payment_methods (id)
    WHERE rail = 'bank' AND account_fingerprint IS NULL;

-- The fingerprints of every method that an account has had, kept for the retention period.
CREATE TABLE payment_fingerprints (
    payment_method_id uuid NOT NULL,
    user_id uuid NOT NULL REFERENCES users,
    added_at timestamptz NOT NULL,
    kind text NOT NULL CHECK (kind IN ('card', 'bank_account')),
    fingerprint text COLLATE "C" NOT NULL,
    PRIMARY KEY (payment_method_id, fingerprint)
);

CREATE INDEX payment_fingerprints_by_value ON payment_fingerprints (fingerprint);
CREATE INDEX payment_fingerprints_by_user ON payment_fingerprints (user_id);

-- user_id shares an identifier with source_user_id, and is restricted for one of three reasons:
--   debt           the source has an unpaid debt: user_id is under review
--   shared_payout  their withdrawals to one account exceed user_id's limits: likewise
--   sending        what the source sent before created_at counts towards user_id's limits
CREATE TABLE account_links (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    user_id uuid NOT NULL REFERENCES users,
    source_user_id uuid NOT NULL REFERENCES users CHECK (source_user_id <> user_id),
    created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    review_requested_at timestamptz,
    cleared_at timestamptz,
    identifier_kind text NOT NULL CHECK (identifier_kind IN ('phone', 'card', 'bank_account')),
    reason text NOT NULL CHECK (reason IN ('debt', 'shared_payout', 'sending')),
    UNIQUE (user_id, source_user_id, identifier_kind, reason)
);

CREATE INDEX account_links_open ON account_links (reason, created_at) WHERE cleared_at IS NULL;
CREATE INDEX account_links_by_source ON account_links (source_user_id);

-- Derived from the user's open links by a trigger, so that a payment reads no further table.
ALTER TABLE users
    ADD inherits_limits boolean NOT NULL DEFAULT false,
    ADD has_link_review boolean NOT NULL DEFAULT false;

WITH RECURSIVE chain AS (
    SELECT id AS user_id, predecessor_id AS source_user_id, created_at FROM users
    WHERE predecessor_id IS NOT NULL AND closed_at IS NULL
    UNION ALL
    SELECT chain.user_id, u.predecessor_id, chain.created_at
    FROM chain JOIN users u ON u.id = chain.source_user_id WHERE u.predecessor_id IS NOT NULL
)
INSERT INTO account_links (user_id, source_user_id, created_at, identifier_kind, reason)
SELECT user_id, source_user_id, created_at, 'phone', 'sending' FROM chain;

UPDATE users SET inherits_limits = true WHERE id IN (SELECT user_id FROM account_links);

-- written_off_minor is net of any amount that the rail later paid back.
ALTER TABLE debts
    ADD written_off_minor bigint NOT NULL DEFAULT 0,
    ADD CONSTRAINT write_off_within_debt CHECK (written_off_minor BETWEEN 0 AND amount_minor - outstanding_minor);

CREATE INDEX debts_unpaid ON debts (user_id) WHERE outstanding_minor > 0 OR written_off_minor > 0;

GRANT SELECT ON holds, account_links TO payzer_api;
REVOKE UPDATE (reviewed_oddity) ON fundings FROM payzer_api;
