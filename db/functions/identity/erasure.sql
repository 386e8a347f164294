-- Erasure at account closure, retention for staff, and the purge after the retention period.

-- The line of the user who wrote a transaction's note: the requester of a paid request, or else the payer.
CREATE FUNCTION core.get_note_author_line(p_type transaction_type) RETURNS integer LANGUAGE sql IMMUTABLE
RETURN CASE p_type WHEN 'request' THEN 2 ELSE 1 END;

CREATE FUNCTION core.is_party_closed(p_transaction_id uuid, p_line integer) RETURNS boolean
LANGUAGE plpgsql STABLE AS $$
BEGIN
    PERFORM FROM users
    WHERE id = (SELECT user_id FROM core.select_entries(p_transaction_id) WHERE line = p_line) AND closed_at IS NOT NULL;
    RETURN FOUND;
END $$;

-- Allows only the erasure of a closed author's note, and of a closed payer's idempotency key.
CREATE FUNCTION core.allow_only_erasure() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    expected transactions := OLD;
BEGIN
    IF NEW.note IS NULL AND core.is_party_closed(OLD.id, core.get_note_author_line(OLD.type)) THEN
        expected.note := NULL;
    END IF;
    IF NEW.key_digest IS NULL AND core.is_party_closed(OLD.id, 1) THEN
        expected.key_digest := NULL;
        expected.fingerprint := NULL;
    END IF;
    IF NEW::text <> expected::text THEN
        RAISE 'transactions are append-only' USING ERRCODE = 'PZ001';
    END IF;
    RETURN NEW;
END $$;

CREATE TRIGGER append_only_except_erasure BEFORE UPDATE ON transactions
FOR EACH ROW EXECUTE FUNCTION core.allow_only_erasure();

-- Erases the notes that a closed user wrote.
CREATE FUNCTION core.erase_notes(p_user_id uuid) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    UPDATE transactions SET note = NULL WHERE note IS NOT NULL AND number = ANY (ARRAY(
        SELECT transaction_number FROM ledger_entries
        WHERE user_number = core.get_user_number(p_user_id) AND line = core.get_note_author_line(type)
    ));
    UPDATE requests SET note = NULL WHERE requester_id = p_user_id AND note IS NOT NULL;
    UPDATE users SET note_salt = NULL WHERE id = p_user_id;
END $$;

-- Erases a closed user's idempotency keys. A fingerprint would confirm a guess of the note.
CREATE FUNCTION core.erase_idempotency_keys(p_user_id uuid) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    UPDATE transactions SET key_digest = NULL, fingerprint = NULL WHERE fingerprint IS NOT NULL AND number = ANY (ARRAY(
        SELECT transaction_number FROM ledger_entries WHERE user_number = core.get_user_number(p_user_id) AND amount_minor < 0
    ));
    DELETE FROM idempotency_keys WHERE user_id = p_user_id;
END $$;

-- Deletes a closed user's queued and failed messages. `session.ended` still closes their sockets,
-- and `phone.replaced` still goes out, so that closing cannot suppress that warning. A row that the
-- relay has locked is skipped, since waiting could deadlock; api.purge_closed_accounts covers it.
CREATE FUNCTION core.erase_outbox_rows(p_user_id uuid) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    live_row record;
    remaining_events json;
BEGIN
    DELETE FROM outbox WHERE id = ANY (ARRAY(
        SELECT id FROM outbox
        WHERE user_id = p_user_id AND (topic IS DISTINCT FROM 'phone.replaced' OR failed_at IS NOT NULL)
        FOR UPDATE SKIP LOCKED
    ));
    FOR live_row IN
        SELECT id, payload FROM outbox
        WHERE channel = 'live' AND strpos(payload::text, p_user_id::text) > 0 FOR UPDATE SKIP LOCKED
    LOOP
        SELECT json_agg(event) INTO remaining_events FROM json_array_elements(live_row.payload) event
        WHERE event ->> 'user_id' <> p_user_id::text OR event ->> 'type' = 'session.ended';
        IF remaining_events IS NULL THEN
            DELETE FROM outbox WHERE id = live_row.id;
        ELSE
            UPDATE outbox SET payload = remaining_events WHERE id = live_row.id;
        END IF;
    END LOOP;
END $$;

-- Deletes a closed user's credentials, blocks, notes and queued messages.
-- Locks: none; the caller holds the user's.
CREATE FUNCTION core.erase_personal_data(p_user_id uuid, p_phone text) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM core.erase_notes(p_user_id);
    DELETE FROM blocks WHERE user_id = p_user_id;
    DELETE FROM blocks WHERE blocked_id = p_user_id;
    PERFORM core.erase_idempotency_keys(p_user_id);
    DELETE FROM codes WHERE phone = p_phone;
    DELETE FROM pins WHERE user_id = p_user_id;
    DELETE FROM pin_resets WHERE user_id = p_user_id;
    DELETE FROM rename_requests WHERE user_id = p_user_id;
    DELETE FROM sessions WHERE user_id = p_user_id;
    DELETE FROM devices WHERE user_id = p_user_id;
    PERFORM core.erase_outbox_rows(p_user_id);
END $$;

-- Copies the user's payout routes to retained_payout_details.
-- Call before setting closed_at, whose triggers erase the originals.
CREATE FUNCTION core.retain_payout_details(p_user_id uuid) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO retained_payout_details (user_id, funding_id, created_at, kind, currency, last_digits, route)
    SELECT user_id, NULL, created_at, kind, currency, last_digits, route
    FROM payment_methods WHERE user_id = p_user_id
    UNION ALL
    SELECT user_id, id, created_at, payment_method ->> 'kind', currency, payment_method ->> 'last_digits', route
    FROM fundings WHERE user_id = p_user_id AND route IS NOT NULL;
END $$;

-- Deletes the retained records of up to p_limit accounts closed more than p_retention_days ago,
-- and every closed account's failed messages. Returns the number of accounts purged.
-- Locks: those users, skipping any that is locked.
CREATE FUNCTION api.purge_closed_accounts(p_retention_days integer, p_limit integer) RETURNS integer
LANGUAGE plpgsql AS $$
DECLARE
    user_ids uuid[] := ARRAY(
        SELECT id FROM users
        WHERE closed_at < now() - make_interval(days => p_retention_days) AND purged_at IS NULL
        ORDER BY closed_at LIMIT p_limit FOR NO KEY UPDATE SKIP LOCKED
    );
BEGIN
    DELETE FROM name_history WHERE user_id = ANY (user_ids);
    DELETE FROM phone_number_history WHERE user_id = ANY (user_ids);
    DELETE FROM retained_payout_details WHERE user_id = ANY (user_ids);
    UPDATE users SET purged_at = now(), closed_number_digest = NULL WHERE id = ANY (user_ids);
    DELETE FROM outbox o USING users u
    WHERE o.failed_at IS NOT NULL AND u.id = o.user_id AND u.closed_at IS NOT NULL;
    RETURN cardinality(user_ids);
END $$;

CREATE VIEW core.audit_retention AS
SELECT format('purged user %s still has retained records', id) AS fault
FROM users WHERE purged_at IS NOT NULL AND id IN (
    SELECT user_id FROM name_history UNION ALL SELECT user_id FROM phone_number_history
    UNION ALL SELECT user_id FROM retained_payout_details
);
COMMENT ON VIEW core.audit_retention IS 'a purged account has no retained name, number or payout details';
