-- Adds the users numbered bench.first_user to bench.last_user, each with a session, a PIN and a funded card.
-- Their ids are derived from the number, as in population.py. Runs on every released schema.
SET enable_seqscan = off;
SET jit = off;

CREATE TEMP TABLE new_users AS
SELECT user_index, gen_random_uuid() AS card_id,
    md5('user' || user_index)::uuid AS user_id, md5('session' || user_index)::uuid AS session_id
FROM generate_series(current_setting('bench.first_user')::integer, current_setting('bench.last_user')::integer) user_index;

-- The triggers that this skips write only name history and search keys, which no workload reads.
SET session_replication_role = replica;

INSERT INTO users (id, phone, country, name)
SELECT user_id, '+1213' || (2000000 + user_index), 'US', 'Bench User ' || user_index FROM new_users;

INSERT INTO cards (id, user_id, slot, is_primary, currency, name)
SELECT card_id, user_id, 1, true, 'USD', 'Main' FROM new_users;

DO $$ BEGIN
    IF to_regclass('devices') IS NOT NULL THEN
        INSERT INTO devices (id, user_id) SELECT session_id, user_id FROM new_users;
    END IF;
END $$;

-- json_populate_record ignores device_id in a schema without that column.
INSERT INTO sessions
SELECT session.* FROM new_users, json_populate_record(NULL::sessions, json_build_object(
    'id', session_id, 'user_id', user_id, 'device_id', session_id, 'created_at', now(),
    'family_digest', uuid_send(session_id), 'token_digest', uuid_send(session_id), 'expires_at', now() + interval '1 day'
)) session;

RESET session_replication_role;

INSERT INTO pins (user_id, hash) SELECT user_id, current_setting('bench.pin_hash') FROM new_users;

-- Credit test funds through the posting function, which the first release calls core.post.
DO $$
DECLARE
    posting_function text := coalesce(to_regproc('core.post_transactions'), to_regproc('core.post'));
    drafts core.draft[];
BEGIN
    FOR drafts IN
        SELECT array_agg(json_populate_record(NULL::core.draft, json_build_object(
            'id', new_id(), 'type', 'faucet', 'legs', json_build_array(
                json_build_object(
                    'user_id', user_id, 'card_id', card_id,
                    'amount_minor', amount_minor, 'currency', 'USD', 'sent_base_minor', 0
                ),
                json_build_object('house', 'faucet', 'amount_minor', -amount_minor, 'currency', 'USD', 'sent_base_minor', 0)
            )
        )))
        FROM new_users, CAST(current_setting('bench.funds_minor') AS bigint) amount_minor
        GROUP BY user_index / 500
    LOOP
        EXECUTE format('SELECT %s($1)', posting_function) USING drafts;
    END LOOP;
END $$;

-- Do not deliver the events and SMS receipts of these credits.
DELETE FROM outbox;
