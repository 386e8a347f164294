-- The other side of money that enters, leaves, converts or waits. A house account is a name and
-- a currency: it has entries, but no row, stored balance or lock.
CREATE TYPE house_account AS ENUM (
    'faucet', 'fx', 'fees', 'escrow', 'suspense', 'debts', 'adjustments',
    'clearing_bank', 'clearing_moov', 'clearing_crypto'
);

CREATE TYPE transaction_type AS ENUM (
    'transfer', 'request', 'refund', 'move', 'faucet',
    'deposit', 'deposit_return', 'withdrawal', 'withdrawal_return', 'debt_repayment',
    'adjustment', 'reversal', 'internal'
);

CREATE TABLE cards (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    user_id uuid NOT NULL REFERENCES users,
    balance_minor bigint NOT NULL DEFAULT 0 CONSTRAINT never_overdrawn CHECK (balance_minor >= 0),
    credited_minor bigint NOT NULL DEFAULT 0,
    created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    closed_at timestamptz,
    -- An open card holds one of its user's three slots; a closed one holds none.
    slot smallint,
    is_primary boolean NOT NULL DEFAULT false,
    currency text COLLATE "C" NOT NULL REFERENCES currencies,
    name text NOT NULL,
    CONSTRAINT one_card_a_slot UNIQUE (user_id, slot),
    CONSTRAINT open_in_a_slot_or_closed_empty CHECK (
        CASE WHEN closed_at IS NULL THEN slot IS NOT NULL AND slot BETWEEN 1 AND 3
        ELSE slot IS NULL AND balance_minor = 0 AND NOT is_primary END
    )
) WITH (fillfactor = 70);

CREATE UNIQUE INDEX one_primary_card ON cards (user_id) WHERE is_primary;

-- Transactions and entries have no foreign keys: one trigger checks a whole statement's
-- references at once, and nothing that they refer to can be deleted.
CREATE TABLE transactions (
    id uuid PRIMARY KEY,
    created_at timestamptz NOT NULL,
    type transaction_type NOT NULL,
    note text,
    -- What it answers: a refund's or reversal's original, a request, a quote, or a deposit or
    -- withdrawal.
    original_id uuid,
    request_id uuid,
    quote_id uuid,
    funding_id uuid,
    -- A conversion's own copy of its terms: send, fee, receive, rate and mid_rate.
    conversion json
);

CREATE UNIQUE INDEX a_request_is_paid_once ON transactions (request_id) WHERE request_id IS NOT NULL;
CREATE UNIQUE INDEX a_quote_is_used_once ON transactions (quote_id) WHERE quote_id IS NOT NULL;
CREATE INDEX transactions_by_original ON transactions (original_id) WHERE original_id IS NOT NULL;
CREATE INDEX transactions_by_funding ON transactions (funding_id) WHERE funding_id IS NOT NULL;

-- A positive amount credits the card or house account. The nullable columns are for cards only.
CREATE TABLE entries (
    transaction_id uuid NOT NULL,
    user_id uuid,
    card_id uuid,
    counterparty_id uuid,
    amount_minor bigint NOT NULL,
    balance_after_minor bigint,
    sequence bigint,
    -- All that the user has sent up to here, in the base currency. What they sent in any window
    -- is the difference of two of these, however long their history.
    sent_base_minor bigint,
    -- Never runs backwards along a user's sequence.
    created_at timestamptz NOT NULL,
    type transaction_type NOT NULL,
    house house_account,
    line smallint NOT NULL,
    currency text COLLATE "C" NOT NULL,
    PRIMARY KEY (transaction_id, line),
    CONSTRAINT moves_money_on_a_card_or_the_house CHECK (
        amount_minor <> 0 AND balance_after_minor >= 0 IS NOT FALSE
        AND num_nonnulls(user_id, card_id, balance_after_minor, sequence, sent_base_minor)
            = CASE WHEN house IS NULL THEN 5 ELSE 0 END
    )
);

CREATE UNIQUE INDEX entries_by_user ON entries (user_id, sequence) WHERE user_id IS NOT NULL;
CREATE INDEX entries_by_card ON entries (card_id, sequence) WHERE card_id IS NOT NULL;
CREATE INDEX entries_by_type ON entries (user_id, type, sequence) WHERE user_id IS NOT NULL;
CREATE INDEX entries_by_counterparty ON entries (user_id, counterparty_id, sequence)
    WHERE counterparty_id IS NOT NULL;
CREATE INDEX entries_by_time ON entries (user_id, created_at, sequence) WHERE user_id IS NOT NULL;
CREATE INDEX entries_by_house ON entries (house, currency) INCLUDE (amount_minor)
    WHERE house IS NOT NULL;

-- The first reply under each key. It holds ids and amounts, never another person's details.
CREATE TABLE idempotency_keys (
    user_id uuid NOT NULL,
    fingerprint uuid NOT NULL,
    key text COLLATE "C" NOT NULL,
    reply text NOT NULL,
    CONSTRAINT a_key_is_used_once PRIMARY KEY (user_id, key)
);

GRANT SELECT ON cards, transactions, entries TO payzer_api;
