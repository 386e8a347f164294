-- Idempotency keys. A payment's key is stored as a digest on its transaction, and its response is
-- rebuilt. Any other key is in idempotency_keys, with its response. The user's lock serializes both.

-- Returns the fingerprint that marks a cancelled key. No request hashes to it.
CREATE FUNCTION core.get_cancelled_fingerprint() RETURNS uuid LANGUAGE sql IMMUTABLE
RETURN '00000000-0000-0000-0000-000000000000'::uuid;

-- Returns a row if p_key is used. It has either the stored response or the payment's transaction.
CREATE FUNCTION core.select_key_use(p_user_id uuid, p_key text, p_key_digest uuid)
RETURNS TABLE (fingerprint bytea, response text, payment transactions) LANGUAGE sql STABLE AS $$
    SELECT fingerprint, NULL, t FROM transactions t WHERE key_digest = p_key_digest
    UNION ALL
    SELECT truncate_fingerprint(fingerprint), reply, NULL FROM idempotency_keys WHERE user_id = p_user_id AND key = p_key
$$;

-- Returns the response that p_payer_id got for p_payment, in the format of that time.
CREATE FUNCTION core.rebuild_response(p_payment transactions, p_payer_id uuid) RETURNS text
LANGUAGE plpgsql STABLE AS $$
DECLARE
    response text := CASE
        WHEN p_payment.is_request_response THEN core.build_request_response(p_payment.request_id, p_payer_id)
        ELSE core.get_receipt(p_payment.id)
    END;
BEGIN
    RETURN CASE
        WHEN p_payment.response_version > 1 THEN response
        WHEN p_payment.is_request_response THEN (response::jsonb - 'reference')::text
        ELSE regexp_replace(response, ',"reference":"[^"]*"}$', '}')
    END;
END $$;

-- Returns the fingerprint and the response of p_key's first use, or NULLs.
CREATE FUNCTION core.find_key_use(p_user_id uuid, p_key text, OUT fingerprint bytea, OUT response text)
LANGUAGE plpgsql STABLE AS $$
DECLARE
    key_digest uuid := compute_key_digest(p_user_id, p_key);
BEGIN
    SELECT key_use.fingerprint, coalesce(key_use.response, core.rebuild_response(payment, p_user_id))
    INTO fingerprint, response FROM core.select_key_use(p_user_id, p_key, key_digest) key_use;
END $$;

-- The first step of every idempotent call, after locking and before any business check. Returns
-- the first response or an error, or NULL for a new key (test with `IS DISTINCT FROM NULL`).
-- Error codes: session_ended, idempotency_key_cancelled, idempotency_key_reused.
CREATE FUNCTION core.get_idempotent_response(p_user_id uuid, p_session_id uuid, p_key text, p_fingerprint uuid)
RETURNS api.result LANGUAGE plpgsql STABLE AS $$
DECLARE
    first_use record;
BEGIN
    IF NOT core.is_session_valid(p_user_id, p_session_id) THEN
        RETURN core.build_error('session_ended');
    END IF;
    first_use := core.find_key_use(p_user_id, p_key);
    IF first_use.fingerprint IS NULL THEN
        RETURN NULL;
    ELSIF first_use.fingerprint = truncate_fingerprint(core.get_cancelled_fingerprint()) THEN
        RETURN core.build_error('idempotency_key_cancelled');
    ELSIF first_use.fingerprint <> truncate_fingerprint(p_fingerprint) THEN
        RETURN core.build_error('idempotency_key_reused');
    END IF;
    RETURN ROW(NULL, first_use.response, true, NULL)::api.result;
END $$;

-- The last step of an idempotent call that succeeded: stores its response, and returns it.
CREATE FUNCTION core.store_idempotent_response(p_user_id uuid, p_key text, p_fingerprint uuid, p_body json)
RETURNS api.result LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO idempotency_keys (user_id, key, fingerprint, reply)
    VALUES (p_user_id, p_key, p_fingerprint, p_body);
    RETURN core.build_result(p_body);
END $$;

CREATE TYPE api.idempotency_key_status AS (status text, response json);

-- Returns the status of p_key. `unused` is not final, because a request may still be in flight.
CREATE FUNCTION api.get_idempotency_key_status(p_user_id uuid, p_key text) RETURNS api.idempotency_key_status
LANGUAGE plpgsql STABLE AS $$
DECLARE
    stored record := core.find_key_use(p_user_id, p_key);
    status text;
BEGIN
    status := CASE
        WHEN stored.fingerprint IS NULL THEN 'unused'
        WHEN stored.fingerprint = truncate_fingerprint(core.get_cancelled_fingerprint()) THEN 'cancelled'
        ELSE 'completed'
    END;
    RETURN ROW(status, CASE WHEN status = 'completed' THEN stored.response::json END)::api.idempotency_key_status;
END $$;

-- Cancels p_key unless a request has completed with it, and returns its status, which is final.
-- Locks: the user. A request that holds that lock commits first; any later one finds the key
-- cancelled.
-- Error codes: session_ended.
CREATE FUNCTION api.cancel_idempotency_key(p_user_id uuid, p_session_id uuid, p_key text)
RETURNS api.idempotency_key_status LANGUAGE plpgsql AS $$
BEGIN
    PERFORM core.lock_users(p_user_id);
    IF NOT core.is_session_valid(p_user_id, p_session_id) THEN
        PERFORM core.raise_error('session_ended');
    END IF;
    INSERT INTO idempotency_keys (user_id, key, fingerprint, reply)
    SELECT p_user_id, p_key, core.get_cancelled_fingerprint(), 'null'
    WHERE (core.find_key_use(p_user_id, p_key)).fingerprint IS NULL;
    RETURN api.get_idempotency_key_status(p_user_id, p_key);
END $$;
