-- The ledger's hash chain, and the state of the incremental audit. The worker seals existing
-- transactions in the background.

CREATE TABLE ledger_blocks (
    number bigint PRIMARY KEY CHECK (number > 0),
    transaction_count bigint NOT NULL,
    sealed_at timestamptz NOT NULL,
    complete_before timestamptz NOT NULL,
    previous_hash bytea NOT NULL,
    content_hash bytea NOT NULL,
    public_key bytea NOT NULL,
    signature bytea NOT NULL,
    open_ranges int8multirange NOT NULL
);

-- The chain covers a note by a digest, salted with its author's note_salt. Erasure stores the
-- digests and deletes the salt, so that they cannot confirm a guess of the text.
ALTER TABLE users ADD note_salt uuid DEFAULT gen_random_uuid();

CREATE TABLE erased_notes (
    transaction_number bigint PRIMARY KEY,
    note_digest bytea NOT NULL
);

-- The last block that passed the timed audit. There is no row after an audit that failed.
CREATE TABLE audit_baseline (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    block_number bigint NOT NULL,
    block_hash bytea NOT NULL,
    full_audit_at timestamptz NOT NULL
);

-- The totals of each card's and house account's entries, up to the baseline.
CREATE TABLE audit_totals (
    user_number integer,
    card_number integer,
    house house_account,
    currency text COLLATE "C" NOT NULL,
    total_minor numeric NOT NULL,
    credited_minor numeric NOT NULL,
    entry_count bigint NOT NULL,
    first_sequence bigint,
    last_sequence bigint,
    UNIQUE NULLS NOT DISTINCT (user_number, card_number, house, currency)
);

GRANT SELECT, INSERT ON ledger_blocks TO payzer_api;
GRANT SELECT ON ledger_blocks TO payzer_office;
GRANT SELECT ON erased_notes TO payzer_api, payzer_office;
