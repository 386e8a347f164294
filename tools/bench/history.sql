-- Seeds bench.users users with ten entries each over the last 300 days: test funds, then transfers.
-- User 0 is a party to 10% of all transactions. The ledger is bulk-loaded with triggers disabled, so
-- the audit at the end of the run also verifies this script.
SET work_mem = '512MB';
SET maintenance_work_mem = '1GB';

-- Postpone the jobs that scan whole tables, so that they do not distort the measurements.
UPDATE job_runs SET due_at = 'infinity'
WHERE name IN ('audit_books', 'report_positions', 'count_volume', 'seal_ledger');

CREATE TEMP TABLE seeded_users AS
SELECT user_index, gen_random_uuid() AS user_id, gen_random_uuid() AS card_id
FROM generate_series(0, current_setting('bench.users')::integer - 1) user_index;

INSERT INTO users (id, phone, country, name, discoverable, tier)
SELECT user_id, '+1213' || (2000000 + user_index), 'US',
    (ARRAY['Ada', 'Ben', 'Chloé', 'Dalila', 'Emeka', 'Fatima', 'José', 'Mei', 'Noor', 'Priya'])[user_index % 10 + 1]
        || ' ' || initcap(translate(left(md5(user_index::text), 7), '0123456789', 'ioulmnrstk')),
    user_index % 2 = 0, CASE user_index WHEN 0 THEN 'business' ELSE 'unverified' END
FROM seeded_users;

SET session_replication_role = replica;

-- The history is back-dated, so it must precede the hash chain's first block.
TRUNCATE ledger_blocks;

INSERT INTO cards (id, user_id, created_at, slot, is_primary, currency, name)
SELECT card_id, user_id, now() - interval '301 days', 1, true, 'USD', 'Main' FROM seeded_users;

CREATE TEMP TABLE seeded_numbers AS
SELECT user_index, users.number AS user_number, cards.number AS card_number
FROM seeded_users JOIN users ON users.id = user_id JOIN cards ON cards.id = card_id;

CREATE TEMP TABLE seeded_transactions AS
SELECT ordinal, nextval('transactions_number_seq') AS number, posted_at, overlay(new_id()::text PLACING left(core.get_first_id_at(posted_at)::text, 13) FROM 1)::uuid AS id,
    CASE WHEN ordinal < users THEN 'faucet' ELSE 'transfer' END::transaction_type AS type,
    CASE WHEN ordinal < users THEN 100000 ELSE ordinal % 9 + 1 END AS amount_minor,
    CASE WHEN ordinal >= users THEN payer END AS payer,
    CASE WHEN ordinal < users THEN ordinal WHEN ordinal % 8 = 0 THEN 0 ELSE (payer + ordinal % 97) % (users - 1) + 1 END AS payee
FROM (SELECT current_setting('bench.users')::bigint AS users) size,
    generate_series(0, 5 * users - 1) ordinal,
    LATERAL (SELECT ordinal * 7919 % (users - 1) + 1 AS payer) payer_choice,
    LATERAL (SELECT now() - interval '1 hour' - interval '300 days' * (1 - ordinal / (5.0 * users)) AS posted_at) timing;

INSERT INTO transactions (number, id, created_at, type, note)
SELECT number, id, posted_at, type, 'Lunch' FROM seeded_transactions;

-- Building indexes afterwards is several times faster than maintaining them during the load.
CREATE TEMP TABLE dropped_indexes AS
SELECT indexname, indexdef FROM pg_indexes WHERE tablename = 'ledger_entries' AND indexname <> 'entries_pkey';
DO $$ BEGIN EXECUTE (SELECT 'DROP INDEX ' || string_agg(indexname, ', ') FROM dropped_indexes); END $$;

INSERT INTO ledger_entries (
    transaction_number, line, type, created_at, currency, amount_minor, house, user_number, card_number,
    counterparty_number, balance_after_minor, sequence, sent_base_minor, starts_run
)
SELECT seeded.number, leg.line, seeded.type, seeded.posted_at, 'USD', leg.amount_minor,
    CASE WHEN owner.user_index IS NULL THEN 'faucet'::house_account END, owner.user_number, owner.card_number,
    CASE WHEN owner.user_index IS NOT NULL THEN counterparty.user_number END,
    0 * owner.user_index + sum(leg.amount_minor) OVER running, 0 * owner.user_index + row_number() OVER running,
    0 * owner.user_index + sum(greatest(-leg.amount_minor, 0)) OVER running,
    CASE WHEN owner.user_index IS NOT NULL THEN seeded.type IS DISTINCT FROM lag(seeded.type) OVER running END
FROM seeded_transactions seeded
CROSS JOIN LATERAL (
    VALUES (1, seeded.payer, seeded.payee, -seeded.amount_minor), (2, seeded.payee, seeded.payer, seeded.amount_minor)
) leg (line, owner_index, counterparty_index, amount_minor)
LEFT JOIN seeded_numbers owner ON owner.user_index = leg.owner_index
LEFT JOIN seeded_numbers counterparty ON counterparty.user_index = leg.counterparty_index
WINDOW running AS (PARTITION BY leg.owner_index ORDER BY seeded.ordinal, leg.line ROWS UNBOUNDED PRECEDING)
ORDER BY seeded.ordinal, leg.line;

DO $$ BEGIN EXECUTE (SELECT string_agg(indexdef, ';') FROM dropped_indexes); END $$;

CREATE TEMP TABLE totals AS
SELECT user_number, card_number, sum(amount_minor) AS balance_minor, sum(greatest(amount_minor, 0)) AS credited_minor,
    count(*) AS entries, max(created_at) AS last_at, max(sent_base_minor) AS sent_minor,
    (array_agg(type ORDER BY sequence DESC))[1] AS last_type
FROM ledger_entries JOIN seeded_numbers USING (user_number, card_number) GROUP BY 1, 2;

UPDATE cards SET balance_minor = totals.balance_minor, credited_minor = totals.credited_minor
FROM totals WHERE number = card_number;

UPDATE users SET last_sequence = entries, last_entry_at = last_at, sent_base_minor = sent_minor,
    pin_mark_base_minor = sent_minor, last_card_number = card_number, last_entry_type = last_type
FROM totals WHERE number = user_number;

UPDATE volume_counted SET until = 'epoch';
