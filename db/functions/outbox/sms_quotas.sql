-- Chooses which SMS to send: security messages first, and each user's within an hourly quota.
-- The quota is applied when the relay claims a row, so a payment only inserts it.

-- Returns the quota category of p_sms.
-- Each category has its own quota, so payments from a stranger cannot suppress the receipts for
-- money that leaves the account, and one kind of security message cannot suppress another.
CREATE FUNCTION core.get_sms_category(p_sms outbox) RETURNS text LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF p_sms.is_security THEN
        RETURN concat_ws(' ', p_sms.topic, p_sms.phone);
    ELSIF p_sms.topic LIKE 'request.%' THEN
        RETURN 'requests';
    ELSIF p_sms.topic <> 'receipt' THEN
        RETURN 'account';
    END IF;
    PERFORM FROM ledger_entries
    WHERE user_number = (SELECT number FROM users WHERE id = p_sms.user_id)
        AND sequence = (p_sms.payload ->> 'sequence')::bigint AND amount_minor > 0;
    RETURN CASE WHEN FOUND THEN 'incoming' ELSE 'outgoing' END;
END $$;

-- Counts p_sms against its quota, and returns whether to send it. If not, it leaves the outbox
-- and core.close_sms_windows accounts for it. A retry was counted at its first attempt.
CREATE FUNCTION core.consume_sms_quota(p_sms outbox, p_quota integer) RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
    quota sms_quotas;
BEGIN
    IF p_sms.attempts > 0 OR p_sms.undelivered_count > 0 OR p_sms.topic = 'summary' THEN
        RETURN true;
    END IF;
    INSERT INTO sms_quotas AS stored (user_id, category, window_ends_at)
    SELECT id, core.get_sms_category(p_sms), now() + interval '1 hour'
    FROM users WHERE id = p_sms.user_id AND closed_at IS NULL
    ON CONFLICT (user_id, category) DO UPDATE SET
        message_count = stored.message_count + 1,
        suppressed_count = stored.suppressed_count + (stored.message_count >= p_quota)::integer,
        deferred_topic = CASE WHEN p_sms.is_security THEN p_sms.topic END,
        deferred_payload = CASE WHEN p_sms.is_security THEN p_sms.payload END,
        deferred_phone = p_sms.phone
    RETURNING * INTO quota;
    IF NOT FOUND OR quota.message_count <= p_quota THEN
        RETURN true;
    END IF;
    DELETE FROM outbox WHERE id = p_sms.id;
    RETURN false;
END $$;

-- Deletes expired quota windows. For each that suppressed something, enqueues one SMS: the newest
-- security message, or a summary with the count.
CREATE FUNCTION core.close_sms_windows() RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    quota sms_quotas;
BEGIN
    FOR quota IN
        DELETE FROM sms_quotas WHERE (user_id, category) IN (
            SELECT user_id, category FROM sms_quotas WHERE window_ends_at <= now()
            ORDER BY window_ends_at LIMIT 1000 FOR UPDATE SKIP LOCKED
        ) RETURNING *
    LOOP
        CONTINUE WHEN quota.suppressed_count = 0;
        IF quota.deferred_topic IS NOT NULL THEN
            PERFORM api.enqueue_security_sms(
                quota.user_id, quota.deferred_topic, quota.deferred_payload, quota.deferred_phone
            );
        ELSE
            INSERT INTO outbox (channel, user_id, topic, payload)
            VALUES ('sms', quota.user_id, 'summary', json_build_object(
                'id', new_id(), 'category', quota.category, 'count', quota.suppressed_count
            ));
        END IF;
    END LOOP;
END $$;

-- Returns the ids of up to p_limit due SMS that are within p_quota. Each of the two passes reads at
-- most 200 rows, so a flood is discarded without delaying the relay's live events.
-- Locks: the rows read, and their sms_quotas rows.
CREATE FUNCTION core.select_due_sms(p_limit integer, p_quota integer) RETURNS uuid[]
LANGUAGE plpgsql AS $$
DECLARE
    -- Explicit cursors fetch, and so lock, one row at a time; FOR over a query prefetches.
    security_rows CURSOR FOR
        SELECT * FROM outbox WHERE is_security AND failed_at IS NULL AND due_at <= now()
        ORDER BY due_at LIMIT 200 FOR UPDATE SKIP LOCKED;
    other_rows CURSOR FOR
        SELECT * FROM outbox
        WHERE channel = 'sms' AND NOT is_security AND failed_at IS NULL AND due_at <= now()
        ORDER BY due_at LIMIT 200 FOR UPDATE SKIP LOCKED;
    due_rows refcursor;
    sms outbox;
    selected_ids uuid[] := '{}';
BEGIN
    PERFORM core.close_sms_windows();
    OPEN security_rows;
    OPEN other_rows;
    FOREACH due_rows IN ARRAY ARRAY[security_rows, other_rows] LOOP
        WHILE cardinality(selected_ids) < p_limit LOOP
            FETCH due_rows INTO sms;
            EXIT WHEN NOT FOUND;
            IF core.consume_sms_quota(sms, p_quota) THEN
                selected_ids := selected_ids || sms.id;
            END IF;
        END LOOP;
        CLOSE due_rows;
    END LOOP;
    RETURN selected_ids;
END $$;
