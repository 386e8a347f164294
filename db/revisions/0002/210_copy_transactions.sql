-- Copies the transactions, and moves each payment's idempotency key to its transaction.

SET LOCAL work_mem = '256MB';

-- Returns the transaction of a stored response that is a receipt or a paid request, or else NULL.
-- A receipt is recognized by its prefix, which is much faster than parsing it.
CREATE FUNCTION pg_temp.get_response_transaction_id(p_reply text) RETURNS uuid LANGUAGE sql IMMUTABLE
RETURN CASE
    WHEN p_reply LIKE '{"id":"____________________________________","type":"%","sequence":%'
        THEN substring(p_reply FROM 8 FOR 36)::uuid
    WHEN p_reply::json ->> 'status' = 'paid' AND p_reply::json ->> 'direction' = 'incoming'
        THEN (p_reply::json ->> 'transaction_id')::uuid
END;

ALTER TABLE idempotency_keys RENAME TO old_idempotency_keys;
ALTER TABLE old_idempotency_keys DROP CONSTRAINT a_key_is_used_once;

CREATE TEMPORARY TABLE classified_keys AS
SELECT transaction_id, user_id, fingerprint, key, compute_key_digest(user_id, key) AS key_digest,
    reply NOT LIKE '{"id":"%' AS is_request_response, CASE WHEN transaction_id IS NULL THEN reply END AS reply
FROM (SELECT *, pg_temp.get_response_transaction_id(reply) AS transaction_id FROM old_idempotency_keys OFFSET 0) keys;
ANALYZE classified_keys;

-- The first response under each key that is not a single payment's, and the cancelled keys. It
-- holds ids and amounts, never another person's details.
CREATE TABLE idempotency_keys (
    LIKE old_idempotency_keys,
    CONSTRAINT a_key_is_used_once PRIMARY KEY (user_id, key)
);
INSERT INTO idempotency_keys (user_id, fingerprint, key, reply)
SELECT user_id, fingerprint, key, reply FROM classified_keys WHERE transaction_id IS NULL;

-- The transactions of one batch share created_at, and were inserted in posting order.
INSERT INTO transactions (
    created_at, id, key_digest, fingerprint, type, response_version, is_request_response, note, original_id,
    request_id, quote_id, funding_id, conversion
)
SELECT t.created_at, t.id, k.key_digest, truncate_fingerprint(k.fingerprint), t.type, 1,
    coalesce(k.is_request_response, false), t.note, t.original_id, t.request_id, t.quote_id, t.funding_id, t.conversion
FROM old_transactions t LEFT JOIN classified_keys k ON k.transaction_id = t.id
ORDER BY t.created_at, t.ctid;

DO $$
BEGIN
    IF (SELECT count(transaction_id) FROM classified_keys) <> (SELECT count(key_digest) FROM transactions) THEN
        RAISE 'an idempotency key refers to a transaction that does not exist';
    END IF;
END $$;

DROP TABLE classified_keys, old_idempotency_keys, old_transactions;
DROP FUNCTION pg_temp.get_response_transaction_id;
ANALYZE transactions (id, number);
