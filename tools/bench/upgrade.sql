-- Seeds revision 0001 with bench.entries entries: test funds for one user per 100 entries, then
-- transfers, each with its idempotency key and stored receipt.
SET work_mem = '256MB';
SET timezone = 'UTC';

INSERT INTO currencies VALUES ('USD', 2, 'US Dollar', 1);
INSERT INTO platform (mode, base_currency) VALUES ('sandbox', 'USD');

CREATE TEMP TABLE seeded_users AS
SELECT user_index, gen_random_uuid() AS user_id, gen_random_uuid() AS card_id
FROM generate_series(0, current_setting('bench.entries')::integer / 100 - 1) user_index;

CREATE TEMP TABLE seeded_transactions AS
SELECT ordinal, new_id() AS id, now() - (transaction_count - ordinal) * interval '1 second' AS created_at,
    CASE WHEN ordinal < user_count THEN 'faucet' ELSE 'transfer' END::transaction_type AS type,
    CASE WHEN ordinal < user_count THEN 100000 ELSE ordinal % 9 + 1 END AS amount_minor,
    CASE WHEN ordinal >= user_count THEN ordinal % user_count END AS payer_index,
    CASE WHEN ordinal < user_count THEN ordinal ELSE (ordinal + ordinal / user_count) % user_count END AS payee_index
FROM (SELECT count(*) AS user_count, 50 * count(*) AS transaction_count FROM seeded_users) counts,
    generate_series(0, transaction_count - 1) ordinal;

INSERT INTO transactions (id, created_at, type, note) SELECT id, created_at, type, 'Lunch' FROM seeded_transactions;

INSERT INTO entries (
    transaction_id, line, type, created_at, currency, amount_minor, house, user_id, card_id, counterparty_id,
    balance_after_minor, sequence, sent_base_minor
)
SELECT seeded.id, leg.line, seeded.type, seeded.created_at, 'USD', leg.amount_minor,
    CASE WHEN owner.user_id IS NULL THEN 'faucet'::house_account END, owner.user_id, owner.card_id,
    CASE WHEN owner.user_id IS NOT NULL THEN counterparty.user_id END,
    CASE WHEN owner.user_id IS NOT NULL THEN sum(leg.amount_minor) OVER by_user END,
    CASE WHEN owner.user_id IS NOT NULL THEN row_number() OVER by_user END,
    CASE WHEN owner.user_id IS NOT NULL THEN sum(greatest(-leg.amount_minor, 0)) OVER by_user END
FROM seeded_transactions seeded
CROSS JOIN LATERAL (
    VALUES (1, payer_index, payee_index, -amount_minor), (2, payee_index, payer_index, amount_minor)
) leg (line, owner_index, counterparty_index, amount_minor)
LEFT JOIN seeded_users owner ON owner.user_index = leg.owner_index
LEFT JOIN seeded_users counterparty ON counterparty.user_index = leg.counterparty_index
WINDOW by_user AS (PARTITION BY leg.owner_index ORDER BY seeded.ordinal ROWS UNBOUNDED PRECEDING)
ORDER BY seeded.ordinal, leg.line;

CREATE TEMP TABLE totals AS
SELECT user_id, sum(amount_minor) AS balance_minor, sum(greatest(amount_minor, 0)) AS credited_minor,
    max(sequence) AS last_sequence, max(created_at) AS last_entry_at, max(sent_base_minor) AS sent_base_minor
FROM entries GROUP BY user_id;

INSERT INTO users (id, phone, country, name, last_sequence, last_entry_at, sent_base_minor)
SELECT user_id, '+1213' || (2000000 + user_index), 'US', 'Ada Example', last_sequence, last_entry_at, sent_base_minor
FROM seeded_users JOIN totals USING (user_id);

INSERT INTO cards (id, user_id, balance_minor, credited_minor, slot, is_primary, currency, name)
SELECT card_id, user_id, balance_minor, credited_minor, 1, true, 'USD', 'Main' FROM seeded_users JOIN totals USING (user_id);

INSERT INTO idempotency_keys (user_id, key, fingerprint, reply)
SELECT e.user_id, gen_random_uuid(), gen_random_uuid(), to_json(receipt)
FROM entries e, LATERAL (
    SELECT e.transaction_id AS id, e.type, e.sequence, e.card_id, e.amount_minor, e.currency, e.balance_after_minor,
        'Lunch' AS note, e.counterparty_id, NULL AS conversion, NULL AS original_id, NULL AS request_id,
        NULL AS funding_id, e.created_at
) receipt
WHERE e.line = 1 AND e.type = 'transfer';

ANALYZE;
