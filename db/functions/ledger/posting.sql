-- Posts transactions to the ledger. No other code changes a balance.

-- One side of a transaction: a card (with its user) or a house account. sent_base_minor is the
-- amount that counts towards the user's sending limits.
CREATE TYPE core.leg AS (
    user_id uuid, card_id uuid, house house_account, amount_minor bigint, currency text,
    counterparty_id uuid, sent_base_minor bigint
);

CREATE TYPE core.draft AS (
    id uuid, type transaction_type, legs core.leg[], note text,
    original_id uuid, request_id uuid, quote_id uuid, funding_id uuid, conversion json
);

-- Returns a leg that adds p_amount_minor to p_card.
CREATE FUNCTION core.build_card_leg(
    p_card cards, p_amount_minor bigint,
    p_counterparty_id uuid DEFAULT NULL, p_sent_base_minor bigint DEFAULT 0
) RETURNS core.leg LANGUAGE sql IMMUTABLE
RETURN ROW(
    (p_card).user_id, (p_card).id, NULL, p_amount_minor, (p_card).currency,
    p_counterparty_id, p_sent_base_minor
)::core.leg;

-- Returns a leg that adds p_amount_minor to a house account.
CREATE FUNCTION core.build_house_leg(p_house house_account, p_amount_minor bigint, p_currency text)
RETURNS core.leg LANGUAGE sql IMMUTABLE
RETURN ROW(NULL, NULL, p_house, p_amount_minor, p_currency, NULL, 0)::core.leg;

-- Locks users in id order, which prevents deadlock. Every writer calls this first, once, with all
-- the users involved.
CREATE FUNCTION core.lock_users(VARIADIC p_user_ids uuid[]) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM FROM users WHERE id = ANY (p_user_ids) ORDER BY id FOR NO KEY UPDATE;
END $$;

-- The idempotent call that a payment belongs to. See the columns of `transactions`.
CREATE TYPE core.payment_origin AS (
    key_digest uuid, fingerprint uuid, is_request_response boolean, is_batch_item boolean
);

-- Inserts transactions and their entries in array order, omitting legs of zero. For payments,
-- p_origins has one element per draft, and the result is each draft's entry of line 1.
-- Locks: none that conflicts; the caller holds the lock of every user in the legs. The table lock
-- shows in pg_locks that this transaction may have read the clock and drawn transaction numbers.
-- Raises: PZ001 or a constraint violation if a draft breaks a ledger invariant, which callers check
-- first; clock_unconfirmed, because an entry dated in the future would misdate its user's later
-- entries.
CREATE FUNCTION core.post_transactions(p_drafts core.draft[], p_origins core.payment_origin[] DEFAULT NULL)
RETURNS ledger_entries[] LANGUAGE plpgsql AS $$
DECLARE
    posted_at timestamptz;
    payer_entries ledger_entries[];
BEGIN
    LOCK TABLE transactions IN ROW EXCLUSIVE MODE;
    posted_at := core.get_confirmed_time();
    WITH drafts AS (
        SELECT nextval('transactions_number_seq') AS number, * FROM unnest(p_drafts, p_origins)
    ), inserted_transactions AS (
        INSERT INTO transactions (
            number, id, created_at, type, note, original_id, request_id, quote_id, funding_id, conversion,
            key_digest, fingerprint, is_request_response, is_batch_item
        )
        SELECT number, id, posted_at, type, note, original_id, request_id, quote_id, funding_id, conversion,
            key_digest, truncate_fingerprint(fingerprint), is_request_response IS TRUE, is_batch_item IS TRUE
        FROM drafts
    ), inserted_entries AS (
        INSERT INTO ledger_entries AS e (
            transaction_number, line, type, user_number, card_number, house, counterparty_number, amount_minor,
            currency, balance_after_minor, sequence, sent_base_minor, created_at, starts_run
        )
        SELECT
            draft.number, leg.ordinality, draft.type, u.number, c.number, leg.house,
            (SELECT number FROM users WHERE id = leg.counterparty_id), leg.amount_minor, leg.currency,
            c.balance_minor + sum(leg.amount_minor) OVER by_card,
            u.last_sequence + row_number() OVER by_user,
            u.sent_base_minor + sum(leg.sent_base_minor) OVER by_user,
            greatest(posted_at, u.last_entry_at),
            CASE WHEN leg.house IS NULL THEN
                c.number IS DISTINCT FROM lag(c.number, 1, u.last_card_number) OVER by_user
                OR draft.type <> lag(draft.type, 1, u.last_entry_type) OVER by_user
            END
        FROM drafts draft
        CROSS JOIN unnest(draft.legs) WITH ORDINALITY leg
        LEFT JOIN LATERAL (SELECT number, balance_minor FROM cards WHERE id = leg.card_id OFFSET 0) c ON true
        LEFT JOIN LATERAL (
            SELECT number, last_sequence, sent_base_minor, last_entry_at, last_card_number, last_entry_type
            FROM users WHERE id = leg.user_id OFFSET 0
        ) u ON true
        WHERE leg.amount_minor IS DISTINCT FROM 0
        WINDOW by_card AS (PARTITION BY c.number ORDER BY draft.number, leg.ordinality ROWS UNBOUNDED PRECEDING),
            by_user AS (PARTITION BY u.number ORDER BY draft.number, leg.ordinality ROWS UNBOUNDED PRECEDING)
        ORDER BY draft.number, leg.ordinality
        RETURNING CASE WHEN line = 1 AND p_origins IS NOT NULL THEN e END AS entry
    )
    SELECT array_agg(entry) INTO payer_entries FROM inserted_entries WHERE entry IS DISTINCT FROM NULL;
    RETURN payer_entries;
END $$;

-- Posts one transaction and returns its id. Locks and errors: as core.post_transactions.
CREATE FUNCTION core.post_transaction(
    p_type transaction_type, p_legs core.leg[], p_note text DEFAULT NULL,
    p_original_id uuid DEFAULT NULL, p_funding_id uuid DEFAULT NULL
) RETURNS uuid LANGUAGE plpgsql AS $$
DECLARE
    id uuid := new_id();
BEGIN
    PERFORM core.post_transactions(ARRAY[
        ROW(id, p_type, p_legs, p_note, p_original_id, NULL, NULL, p_funding_id, NULL)::core.draft
    ]);
    RETURN id;
END $$;
