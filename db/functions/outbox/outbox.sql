-- The transactional outbox: events commit with the change that causes them, and the relay delivers
-- them.

-- The advisory lock that the relay holds while it waits for a NOTIFY.
CREATE FUNCTION api.get_relay_wait_lock() RETURNS bigint LANGUAGE sql IMMUTABLE RETURN 7299370002;

-- NOTIFY takes a global lock through commit, so it is sent only while the relay waits for one.
-- Locks: the relay's wait lock, shared, so the relay cannot start waiting before the row is
-- visible.
CREATE FUNCTION core.notify_relay() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF NOT pg_try_advisory_xact_lock_shared(api.get_relay_wait_lock()) THEN
        PERFORM pg_notify('payzer_outbox', '');
    END IF;
    RETURN NULL;
END $$;

CREATE TRIGGER notify_relay AFTER INSERT ON outbox EXECUTE FUNCTION core.notify_relay();

CREATE TYPE core.event AS (user_id uuid, type text, data json, has_sms boolean);

-- Enqueues live events, all in one outbox row, and for each with has_sms an SMS with the template
-- registered for its type. A `counterparty_id` in its data supplies that template's `name`.
CREATE FUNCTION core.enqueue_events(p_events core.event[]) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO outbox (channel, user_id, topic, payload)
    SELECT 'live', NULL, NULL, json_agg(live_event)
    FROM (
        SELECT new_id() AS id, event.user_id, event.type, event.data,
            (SELECT id FROM sessions WHERE user_id = event.user_id) AS session_id
        FROM unnest(p_events) event
    ) live_event HAVING count(*) > 0
    UNION ALL
    SELECT 'sms', user_id, type, data FROM unnest(p_events) WHERE has_sms;
END $$;

-- Enqueues one event, as core.enqueue_events does.
CREATE FUNCTION api.enqueue_event(p_user_id uuid, p_type text, p_data json, p_sms boolean DEFAULT false)
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM core.enqueue_events(ARRAY[ROW(p_user_id, p_type, p_data, p_sms)::core.event]);
END $$;

-- Enqueues a security SMS with the template registered for p_type, and no live event. It goes to
-- p_phone, or to the user's current number if that is NULL.
CREATE FUNCTION api.enqueue_security_sms(
    p_user_id uuid, p_type text, p_data json, p_phone text DEFAULT NULL
) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO outbox (channel, user_id, topic, payload, is_security, phone)
    VALUES ('sms', p_user_id, p_type, p_data, true, p_phone);
END $$;

-- Leases up to p_capacities due rows of each channel, oldest first. SMS are chosen by core.select_due_sms
-- with p_sms_quota. An SMS comes with its recipient's number and the counterparty's name; a
-- receipt, stored as its entry's sequence, with that entry.
-- Locks: the leased rows, skipping locked ones.
CREATE FUNCTION api.claim_outbox(
    p_channels text[], p_capacities integer[], p_lease_seconds integer[], p_sms_quota integer
) RETURNS TABLE (
    channel text, id uuid, topic text, payload text, attempts integer, age_seconds double precision,
    phone text, counterparty_name text, is_security boolean, undelivered_count smallint
) LANGUAGE plpgsql AS $$
DECLARE
    claimed outbox;
    due_ids uuid[];
BEGIN
    FOR channel_index IN 1 .. cardinality(p_channels) LOOP
        CONTINUE WHEN p_capacities[channel_index] <= 0;
        IF p_channels[channel_index] = 'sms' THEN
            due_ids := core.select_due_sms(p_capacities[channel_index], p_sms_quota);
        ELSE
            due_ids := ARRAY(
                SELECT due.id FROM outbox due
                WHERE due.channel = p_channels[channel_index] AND due.failed_at IS NULL AND due.due_at <= now()
                ORDER BY due.due_at LIMIT p_capacities[channel_index] FOR UPDATE SKIP LOCKED
            );
        END IF;
        FOR claimed IN
            WITH leased AS (
                UPDATE outbox pending SET
                    due_at = now() + p_lease_seconds[channel_index] * interval '1 second',
                    attempts = pending.attempts + 1
                WHERE pending.id = ANY (due_ids)
                RETURNING pending.*
            )
            SELECT * FROM leased leased_row ORDER BY leased_row.is_security DESC, leased_row.created_at
        LOOP
            channel := claimed.channel;
            id := claimed.id;
            topic := claimed.topic;
            payload := claimed.payload;
            attempts := claimed.attempts;
            age_seconds := date_part('epoch', now() - claimed.created_at);
            is_security := claimed.is_security;
            undelivered_count := claimed.undelivered_count;
            IF channel = 'sms' THEN
                IF topic = 'receipt' THEN
                    payload := core.get_entry_receipt(claimed.user_id, (claimed.payload ->> 'sequence')::bigint);
                END IF;
                SELECT coalesce(claimed.phone, account.phone) INTO phone FROM users account
                WHERE account.id = claimed.user_id;
                SELECT core.get_visible_name(claimed.user_id, account) INTO counterparty_name FROM users account
                WHERE account.id = (payload::json ->> 'counterparty_id')::uuid;
            END IF;
            RETURN NEXT;
        END LOOP;
    END LOOP;
END $$;

-- Applies the media server's acks: deletes p_done, and marks each of p_failures as failed or
-- retries it with exponential backoff of up to a minute. An SMS fails after three days of retries.
-- A sent SMS moves to sms_deliveries. A row with attempts = 0 is not leased: a status callback
-- arrived before this ack and set its state, so the ack is ignored.
-- Locks: the acked rows.
CREATE FUNCTION api.settle_outbox(p_done uuid[], p_failures json) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    ack record;
BEGIN
    WITH settled AS (DELETE FROM outbox WHERE id = ANY (p_done) AND attempts > 0 RETURNING *)
    INSERT INTO sms_deliveries (id, user_id, undelivered_count, is_security, topic, phone, payload)
    SELECT sms.id, sms.user_id, sms.undelivered_count, sms.is_security, sms.topic, sms.phone, sms.payload
    FROM settled sms WHERE sms.channel = 'sms' AND (SELECT closed_at IS NULL FROM users WHERE id = sms.user_id);
    FOR ack IN SELECT * FROM json_to_recordset(p_failures) AS failure (id uuid, outcome text, reason text)
    LOOP
        UPDATE outbox SET
            last_error = ack.reason,
            due_at = now() + least(2 ^ least(attempts - 1, 6), 60) * interval '1 second',
            failed_at = CASE
                WHEN ack.outcome = 'failed' OR (channel = 'sms' AND created_at < now() - interval '3 days')
                THEN now()
            END
        WHERE id = ack.id AND attempts > 0;
    END LOOP;
END $$;
