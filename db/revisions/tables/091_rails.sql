-- Each statement that has been imported. Its balances let reconciliation find a missing one.
CREATE TABLE bank_statements (
    number bigint GENERATED ALWAYS AS IDENTITY,
    account text COLLATE "C" NOT NULL,
    currency text COLLATE "C" NOT NULL REFERENCES currencies,
    opened_on date NOT NULL,
    closed_on date NOT NULL,
    opening_minor bigint NOT NULL,
    closing_minor bigint NOT NULL,
    PRIMARY KEY (account, currency, closed_on, opened_on, opening_minor, closing_minor)
);

-- Each movement on the operator's accounts, once. A file's lines are recorded together, and then
-- booked a few at a time; `outcome` is NULL until then.
CREATE TABLE bank_lines (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    amount_minor bigint NOT NULL CHECK (amount_minor <> 0),
    balance_before_minor bigint NOT NULL,
    booked_on date NOT NULL,
    value_on date NOT NULL,
    account text COLLATE "C" NOT NULL,
    currency text COLLATE "C" NOT NULL,
    -- The references of ours that it quotes, and the bank's own unique one.
    quoted text[] COLLATE "C" NOT NULL,
    bank_id text,
    outcome text,
    description text
);

CREATE INDEX bank_lines_by_booking ON bank_lines (account, currency, booked_on);
CREATE INDEX bank_lines_by_value ON bank_lines (account, currency, value_on, amount_minor);
CREATE INDEX bank_lines_to_book ON bank_lines (id) WHERE outcome IS NULL;

-- Withdrawals that go to the bank in one file.
CREATE TABLE bank_batches (
    id uuid PRIMARY KEY DEFAULT new_id(),
    created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    written_at timestamptz,
    is_sepa boolean NOT NULL,
    currency text COLLATE "C" NOT NULL REFERENCES currencies,
    reference text COLLATE "C" NOT NULL UNIQUE
);

ALTER TABLE fundings ADD FOREIGN KEY (batch_id) REFERENCES bank_batches;

-- A user's account at Moov. Once they close theirs with us, a job disconnects and deletes it.
CREATE TABLE moov_accounts (
    user_id uuid PRIMARY KEY REFERENCES users,
    is_leaving boolean NOT NULL DEFAULT false,
    account_id text NOT NULL
);

CREATE INDEX moov_accounts_leaving ON moov_accounts (user_id) WHERE is_leaving;

-- What each confirmed payment of coins was worth, in the deposit's currency. It is valued once.
CREATE TABLE crypto_payments (
    funding_id uuid NOT NULL REFERENCES fundings,
    payment_id text NOT NULL,
    worth numeric NOT NULL CHECK (worth >= 0),
    PRIMARY KEY (funding_id, payment_id)
);

GRANT SELECT, INSERT ON bank_statements, crypto_payments TO payzer_api;
GRANT SELECT ON bank_lines TO payzer_api;
GRANT SELECT, UPDATE (written_at) ON bank_batches TO payzer_api;
GRANT SELECT, INSERT, DELETE ON moov_accounts TO payzer_api;
