-- Finds what a reference belongs to. Eight hexadecimal digits are not unique, so there may be several matches.

-- Records the reference of an SMS that is about no payment, request or funding.
CREATE FUNCTION core.record_notice_reference() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, public, pg_temp AS $$
BEGIN
    INSERT INTO notice_references (reference, id, user_id, created_at, topic)
    SELECT decode(right(NEW.payload ->> 'id', 8), 'hex'), NEW.id, NEW.user_id, now(), NEW.topic
    WHERE NEW.channel = 'sms' AND NEW.user_id IS NOT NULL AND NEW.payload ->> 'id' ~ '[0-9a-f]{8}$';
    RETURN NULL;
END $$;

CREATE TRIGGER record_notice_reference AFTER INSERT ON outbox FOR EACH ROW
WHEN (split_part(NEW.topic, '.', 1) NOT IN ('receipt', 'deposit', 'withdrawal', 'debt', 'hold', 'request'))
EXECUTE FUNCTION core.record_notice_reference();

-- Deletes a closing account's notice references.
CREATE FUNCTION core.erase_notice_references() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, public, pg_temp AS $$
BEGIN
    DELETE FROM notice_references WHERE user_id = NEW.id;
    RETURN NULL;
END $$;

CREATE TRIGGER erase_notice_references AFTER UPDATE OF closed_at ON users
FOR EACH ROW EXECUTE FUNCTION core.erase_notice_references();

-- `reference` is the current one. `status` is a transaction's type, a notice's topic, or else the status.
CREATE TYPE office.reference_match AS (
    kind text, id uuid, user_id uuid, reference text, amount_minor bigint, currency text, status text,
    created_at timestamptz
);

-- Returns one row per match and party, newest first. Pass p_bank_reference, or the four bytes p_id_suffix.
-- A paid request is returned as its transaction.
CREATE FUNCTION office.find_by_reference(p_bank_reference text, p_id_suffix bytea)
RETURNS SETOF office.reference_match LANGUAGE plpgsql STABLE AS $$
DECLARE
    request_ids uuid[] := ARRAY(SELECT id FROM requests WHERE substring(uuid_send(id) FROM 13) = p_id_suffix);
    transaction_ids uuid[] := ARRAY(
        SELECT id FROM transactions WHERE substring(uuid_send(id) FROM 13) = p_id_suffix
        UNION ALL SELECT transaction_id FROM requests WHERE id = ANY (request_ids)
    );
    funding_ids uuid[] := ARRAY(
        SELECT id FROM fundings WHERE reference = p_bank_reference AND NOT unasked
        UNION ALL SELECT id FROM fundings WHERE reference = p_bank_reference AND unasked
        UNION ALL SELECT id FROM fundings WHERE substring(uuid_send(id) FROM 13) = p_id_suffix
        UNION ALL SELECT funding_id FROM debts WHERE substring(uuid_send(id) FROM 13) = p_id_suffix
        UNION ALL SELECT funding_id FROM holds WHERE substring(uuid_send(id) FROM 13) = p_id_suffix
    );
    id_reference text := upper(encode(p_id_suffix, 'hex'));
BEGIN
    RETURN QUERY SELECT * FROM (
        SELECT direction AS kind, id, user_id, reference COLLATE "C", amount_minor, currency, status::text, created_at
        FROM fundings WHERE id = ANY (funding_ids)
        UNION ALL
        SELECT 'transaction', t.id, entry.user_id, core.get_reference(coalesce(t.request_id, t.id), t.funding_id),
            entry.amount_minor, entry.currency, t.type::text, t.created_at
        FROM transactions t, LATERAL (
            SELECT DISTINCT ON (user_id) user_id, amount_minor, currency FROM core.select_entries(t.id)
            WHERE user_id IS NOT NULL ORDER BY user_id, line
        ) entry
        WHERE t.id = ANY (transaction_ids)
        UNION ALL
        SELECT 'request', r.id, party_id, id_reference, r.amount_minor, r.currency, core.get_request_status(r), r.created_at
        FROM requests r, unnest(ARRAY[r.requester_id, r.payer_id]) party_id
        WHERE r.id = ANY (request_ids) AND r.transaction_id IS NULL
        UNION ALL
        SELECT 'notice', id, user_id, id_reference, NULL, NULL, topic, created_at
        FROM notice_references WHERE reference = p_id_suffix
        UNION ALL
        SELECT 'notice', id, user_id, id_reference, NULL, NULL, 'pin_reset.started', requested_at
        FROM pin_resets WHERE substring(uuid_send(id) FROM 13) = p_id_suffix
            AND NOT EXISTS (SELECT FROM notice_references WHERE reference = p_id_suffix)
    ) matches ORDER BY created_at DESC, amount_minor LIMIT 100;
END $$;
