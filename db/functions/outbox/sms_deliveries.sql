-- The delivery status of an SMS after Twilio accepted it.

-- Applies Twilio's final status for one send; p_error is NULL if it was delivered. An undelivered
-- SMS returns to the outbox as failed, for the operator. A security message with a transient error
-- is first sent twice more, a minute apart. A duplicate or replayed status changes nothing, because
-- its p_undelivered_count no longer matches.
-- Locks: the outbox row, which exists if the status arrived before the relay's ack.
CREATE FUNCTION api.record_sms_status(
    p_id uuid, p_undelivered_count integer, p_error text, p_is_transient boolean
) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    sms record;
BEGIN
    DELETE FROM outbox WHERE id = p_id AND channel = 'sms' AND undelivered_count = p_undelivered_count
    RETURNING user_id, is_security, topic, phone, payload INTO sms;
    IF NOT FOUND THEN
        DELETE FROM sms_deliveries WHERE id = p_id AND undelivered_count = p_undelivered_count
        RETURNING user_id, is_security, topic, phone, payload INTO sms;
    END IF;
    IF NOT FOUND OR p_error IS NULL THEN
        RETURN;
    END IF;
    INSERT INTO outbox (
        id, channel, user_id, is_security, topic, phone, payload, undelivered_count, last_error,
        due_at, failed_at
    ) VALUES (
        p_id, 'sms', sms.user_id, sms.is_security, sms.topic, sms.phone, sms.payload,
        p_undelivered_count + 1, p_error, now() + interval '1 minute',
        CASE WHEN NOT (sms.is_security AND p_is_transient AND p_undelivered_count < 2) THEN now() END
    );
END $$;

-- Deletes delivery records older than three days, because many carriers never report a status.
CREATE FUNCTION api.prune_sms_deliveries() RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM sms_deliveries WHERE accepted_at < now() - interval '3 days';
END $$;
COMMENT ON FUNCTION api.prune_sms_deliveries IS 'bulk';

-- Deletes a closed account's quota and delivery rows.
CREATE FUNCTION core.delete_sms_records() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM sms_quotas WHERE user_id = NEW.id;
    DELETE FROM sms_deliveries WHERE user_id = NEW.id;
    RETURN NULL;
END $$;

CREATE TRIGGER delete_sms_records AFTER UPDATE OF closed_at ON users
FOR EACH ROW WHEN (NEW.closed_at IS NOT NULL) EXECUTE FUNCTION core.delete_sms_records();
