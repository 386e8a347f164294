-- Money requests. Paying one is a payment order: see payments/resolution.sql.

CREATE TYPE api.request_details AS (
    position bigint, id uuid, status text, direction text, counterparty_id uuid, amount_minor bigint,
    currency text, note text, transaction_id uuid, created_at timestamptz, expires_at timestamptz,
    counterparty json, reference text
);

-- Returns p_request from the viewpoint of its party p_user_id, with `counterparty` NULL.
CREATE FUNCTION core.build_request_summary(p_request requests, p_user_id uuid) RETURNS api.request_details
LANGUAGE sql STABLE
RETURN ROW(
    (p_request).number, (p_request).id, core.get_request_status(p_request),
    CASE WHEN (p_request).payer_id = p_user_id THEN 'incoming' ELSE 'outgoing' END,
    CASE WHEN (p_request).payer_id = p_user_id THEN (p_request).requester_id ELSE (p_request).payer_id END,
    (p_request).amount_minor, (p_request).currency, (p_request).note, (p_request).transaction_id,
    (p_request).created_at, (p_request).expires_at, NULL, core.get_reference((p_request).id, NULL)
)::api.request_details;

-- Returns the summary of p_request with the counterparty's profile.
CREATE FUNCTION core.build_request_details(p_request requests, p_user_id uuid) RETURNS api.request_details
LANGUAGE plpgsql STABLE AS $$
DECLARE
    details api.request_details := core.build_request_summary(p_request, p_user_id);
BEGIN
    details.counterparty := (
        SELECT core.serialize_profile(p_user_id, u, core.get_name_at(u, p_request.created_at))
        FROM users u WHERE id = details.counterparty_id
    );
    RETURN details;
END $$;

-- Returns the JSON that is stored in idempotent responses and events, so it has no profile.
CREATE FUNCTION core.serialize_request(p_request requests, p_user_id uuid) RETURNS jsonb LANGUAGE sql STABLE
RETURN to_jsonb(core.build_request_summary(p_request, p_user_id)) - 'position' - 'counterparty';

-- Returns the response to the payment of request p_id.
CREATE FUNCTION core.build_request_response(p_id uuid, p_user_id uuid) RETURNS json LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (SELECT core.serialize_request(r, p_user_id) FROM requests r WHERE id = p_id);
END $$;

-- Enqueues an event for both parties on each status change. An SMS goes to the payer of a new
-- request and to the requester of a declined one; a payment has its own receipts.
CREATE FUNCTION core.enqueue_request_events() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    party users;
BEGIN
    FOR party IN SELECT * FROM users WHERE id IN (NEW.payer_id, NEW.requester_id) LOOP
        PERFORM api.enqueue_event(
            party.id,
            'request.' || CASE NEW.status WHEN 'pending' THEN 'created' ELSE NEW.status END,
            (core.serialize_request(NEW, party.id) - 'note')::json,
            party.sms_receipts AND party.id IS NOT DISTINCT FROM CASE NEW.status
                WHEN 'pending' THEN NEW.payer_id WHEN 'declined' THEN NEW.requester_id
            END
        );
    END LOOP;
    RETURN NULL;
END $$;

CREATE TRIGGER enqueue_request_events AFTER INSERT OR UPDATE OF status ON requests
FOR EACH ROW EXECUTE FUNCTION core.enqueue_request_events();

-- Creates a request, or returns the stored response of p_key.
-- Locks: both users.
-- Error codes: as core.get_idempotent_response; no_card_in_currency, recipient_not_found,
-- self_payment, recipient_unavailable (the payer blocks the requester), too_many_requests_pending,
-- account_frozen.
CREATE FUNCTION api.create_request(
    p_user_id uuid, p_session_id uuid, p_key text, p_fingerprint uuid, p_from_id uuid,
    p_from_phone text, p_amount_minor bigint, p_currency text, p_note text,
    p_pending_max integer, p_lifetime interval
) RETURNS api.result LANGUAGE plpgsql AS $$
DECLARE
    payer_user_id uuid := core.find_user(p_from_id, p_from_phone);
    stored_result api.result;
    error_code text;
    request requests;
BEGIN
    PERFORM core.lock_users(p_user_id, payer_user_id);
    stored_result := core.get_idempotent_response(p_user_id, p_session_id, p_key, p_fingerprint);
    IF stored_result IS DISTINCT FROM NULL THEN
        RETURN stored_result;
    END IF;
    error_code := CASE
        WHEN (SELECT incoming_frozen FROM users WHERE id = p_user_id) THEN 'account_frozen'
        WHEN (core.find_open_card(p_user_id, p_currency)).id IS NULL THEN 'no_card_in_currency'
        WHEN core.find_user(payer_user_id, NULL) IS NULL THEN 'recipient_not_found'
        WHEN payer_user_id = p_user_id THEN 'self_payment'
        WHEN core.is_blocked_by(p_user_id, payer_user_id) THEN 'recipient_unavailable'
        WHEN p_pending_max <= (
            SELECT count(*) FROM requests
            WHERE requester_id = p_user_id AND payer_id = payer_user_id AND status = 'pending'
                AND expires_at > now()
        ) THEN 'too_many_requests_pending'
    END;
    IF error_code IS NOT NULL THEN
        RETURN core.build_error(error_code);
    END IF;
    INSERT INTO requests (requester_id, payer_id, amount_minor, currency, note, expires_at)
    VALUES (p_user_id, payer_user_id, p_amount_minor, p_currency, p_note, now() + p_lifetime)
    RETURNING * INTO request;
    RETURN core.store_idempotent_response(
        p_user_id, p_key, p_fingerprint, core.serialize_request(request, p_user_id)::json
    );
END $$;

-- Sets p_status: 'declined' by the payer, or 'cancelled' by the requester. It is idempotent.
-- Locks: both users, which serializes it with a payment.
-- Error codes: not_found, not_your_turn, request_not_pending.
CREATE FUNCTION api.end_request(p_user_id uuid, p_id uuid, p_status text) RETURNS api.request_details
LANGUAGE plpgsql AS $$
DECLARE
    request requests;
BEGIN
    SELECT * INTO request FROM requests WHERE id = p_id AND p_user_id IN (payer_id, requester_id);
    IF NOT FOUND THEN
        PERFORM core.raise_error('not_found');
    ELSIF p_user_id IS DISTINCT FROM (
        CASE p_status WHEN 'declined' THEN request.payer_id WHEN 'cancelled' THEN request.requester_id END
    ) THEN
        PERFORM core.raise_error('not_your_turn');
    END IF;
    PERFORM core.lock_users(request.payer_id, request.requester_id);
    UPDATE requests r SET status = p_status WHERE id = p_id AND core.get_request_status(r) = 'pending';
    SELECT * INTO request FROM requests WHERE id = p_id;
    IF request.status <> p_status THEN
        PERFORM core.raise_error('request_not_pending');
    END IF;
    RETURN core.build_request_details(request, p_user_id);
END $$;

-- Stores 'expired' on the oldest overdue request, which enqueues its events, and returns whether
-- there was one. Reads already report an overdue request as expired.
-- Locks: both users.
CREATE FUNCTION api.expire_request() RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    request requests;
BEGIN
    SELECT * INTO request FROM requests WHERE status = 'pending' AND expires_at <= now()
    ORDER BY expires_at LIMIT 1;
    PERFORM core.lock_users(request.payer_id, request.requester_id);
    UPDATE requests SET status = 'expired' WHERE id = request.id AND status = 'pending';
    RETURN request.id IS NOT NULL;
END $$;

-- Returns a request that p_user_id sent or received.
-- Error codes: not_found.
CREATE FUNCTION api.get_request(p_user_id uuid, p_id uuid) RETURNS api.request_details
LANGUAGE plpgsql STABLE AS $$
DECLARE
    request requests;
BEGIN
    SELECT * INTO request FROM requests WHERE id = p_id AND p_user_id IN (payer_id, requester_id);
    IF NOT FOUND THEN
        PERFORM core.raise_error('not_found');
    END IF;
    RETURN core.build_request_details(request, p_user_id);
END $$;

-- Returns up to p_limit + 1 requests, newest first, with one bounded index scan per direction and
-- stored status.
CREATE FUNCTION api.list_requests(
    p_user_id uuid, p_limit integer,
    p_direction text DEFAULT NULL, p_status text DEFAULT NULL, p_before bigint DEFAULT NULL
) RETURNS SETOF api.request_details LANGUAGE plpgsql STABLE AS $$
DECLARE
    before_number bigint := coalesce(p_before, 9223372036854775807);
    page requests[];
BEGIN
    page := ARRAY(
        SELECT candidate.r
        FROM unnest(ARRAY['pending', 'paid', 'declined', 'cancelled', 'expired']) stored_status, LATERAL (
            (
                SELECT r, number FROM requests r
                WHERE p_direction IS DISTINCT FROM 'outgoing' AND payer_id = p_user_id
                    AND status = stored_status AND number < before_number
                    AND (core.get_request_status(r) = p_status) IS NOT FALSE
                ORDER BY number DESC LIMIT p_limit + 1
            ) UNION ALL (
                SELECT r, number FROM requests r
                WHERE p_direction IS DISTINCT FROM 'incoming' AND requester_id = p_user_id
                    AND status = stored_status AND number < before_number
                    AND (core.get_request_status(r) = p_status) IS NOT FALSE
                ORDER BY number DESC LIMIT p_limit + 1
            )
        ) candidate
        WHERE p_status IS NULL OR stored_status = p_status OR (stored_status, p_status) = ('pending', 'expired')
        ORDER BY candidate.number DESC LIMIT p_limit + 1
    );
    RETURN QUERY SELECT details.* FROM unnest(page) request, core.build_request_details(request, p_user_id) details
    ORDER BY details.position DESC;
END $$;
