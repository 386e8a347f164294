-- User lookup, recent contacts and blocking.

CREATE FUNCTION core.get_recent_entry_limit() RETURNS integer LANGUAGE sql IMMUTABLE RETURN 500;

-- The counterparties of a user's recent entries, and the newest entry with each.
CREATE FUNCTION core.list_recent_counterparties(p_user_id uuid)
RETURNS TABLE (id uuid, sequence bigint, created_at timestamptz) LANGUAGE sql STABLE AS $$
    SELECT (SELECT id FROM users WHERE number = counterparty_number), max(sequence), max(created_at) FROM (
        SELECT counterparty_number, sequence, created_at FROM ledger_entries
        WHERE user_number = (SELECT number FROM users WHERE id = p_user_id)
        ORDER BY sequence DESC LIMIT core.get_recent_entry_limit()
    ) recent
    WHERE counterparty_number IS NOT NULL GROUP BY counterparty_number
$$;

CREATE TYPE api.visible_profile AS (
    id uuid, name text, phone text, picture_url text, is_contact boolean, is_blocked boolean
);

-- User p_id as p_viewer_id may see them.
CREATE FUNCTION core.get_visible_profile(p_viewer_id uuid, p_id uuid) RETURNS api.visible_profile
LANGUAGE plpgsql STABLE AS $$
DECLARE
    profile api.visible_profile := json_populate_record(
        NULL::api.visible_profile, (SELECT core.serialize_profile(p_viewer_id, users) FROM users WHERE id = p_id)
    );
BEGIN
    profile.is_contact := core.is_contact(p_viewer_id, p_id);
    profile.is_blocked := core.is_blocked_by(p_id, p_viewer_id);
    RETURN profile;
END $$;

-- The open account with id p_id or number p_phone, as p_user_id may see it.
-- Errors: recipient_not_found.
CREATE FUNCTION api.look_up_user(p_user_id uuid, p_id uuid, p_phone text)
RETURNS api.visible_profile LANGUAGE plpgsql STABLE AS $$
DECLARE
    other_id uuid := core.find_user(p_id, p_phone);
BEGIN
    IF other_id IS NULL THEN
        PERFORM core.raise_error('recipient_not_found');
    END IF;
    RETURN core.get_visible_profile(p_user_id, other_id);
END $$;

-- The distinct currencies of the open cards of user p_id, the primary card's first.
-- Errors: recipient_not_found.
CREATE FUNCTION api.list_receivable_currencies(p_id uuid)
RETURNS TABLE (code text, is_primary boolean) LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF core.find_user(p_id, NULL) IS NULL THEN
        PERFORM core.raise_error('recipient_not_found');
    END IF;
    RETURN QUERY SELECT card.currency::text, bool_or(card.is_primary) FROM cards card
    WHERE card.user_id = p_id AND card.slot IS NOT NULL GROUP BY card.currency ORDER BY 2 DESC, 1;
END $$;

-- Up to p_limit recent contacts with open accounts, before position p_before, newest first.
CREATE FUNCTION api.list_recent_contacts(p_user_id uuid, p_limit integer, p_before bigint)
RETURNS TABLE (
    id uuid, name text, phone text, picture_url text, is_contact boolean, is_blocked boolean,
    "position" bigint, last_transaction_at timestamptz
) LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN QUERY SELECT profile.*, page.sequence, page.created_at FROM (
        SELECT * FROM core.list_recent_counterparties(p_user_id) contact
        WHERE (contact.sequence < p_before) IS NOT FALSE AND core.find_user(contact.id, NULL) IS NOT NULL
        ORDER BY contact.sequence DESC LIMIT p_limit
    ) page, core.get_visible_profile(p_user_id, page.id) profile
    ORDER BY page.sequence DESC;
END $$;

-- Blocks p_id and declines their pending requests. Idempotent.
-- Locks: both users, which excludes a concurrent request.
-- Errors: session_ended, recipient_not_found, self_block.
CREATE FUNCTION api.block_user(p_user_id uuid, p_session_id uuid, p_id uuid) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM core.lock_users(p_user_id, p_id);
    IF NOT core.is_session_valid(p_user_id, p_session_id) THEN
        PERFORM core.raise_error('session_ended');
    ELSIF core.find_user(p_id, NULL) IS NULL THEN
        PERFORM core.raise_error('recipient_not_found');
    ELSIF p_id = p_user_id THEN
        PERFORM core.raise_error('self_block');
    END IF;
    INSERT INTO blocks (user_id, blocked_id) VALUES (p_user_id, p_id) ON CONFLICT DO NOTHING;
    UPDATE requests r SET status = 'declined'
    WHERE requester_id = p_id AND payer_id = p_user_id AND status = 'pending'
        AND core.get_request_status(r) = 'pending';
END $$;

-- Up to p_limit blocked users before position p_before, newest first.
CREATE FUNCTION api.list_blocks(p_user_id uuid, p_limit integer, p_before bigint)
RETURNS TABLE (
    id uuid, name text, phone text, picture_url text, is_contact boolean, is_blocked boolean,
    "position" bigint
) LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN QUERY SELECT profile.*, page.number FROM (
        SELECT blocked_id, number FROM blocks
        WHERE user_id = p_user_id AND number < coalesce(p_before, 9223372036854775807)
        ORDER BY number DESC LIMIT p_limit
    ) page, core.get_visible_profile(p_user_id, page.blocked_id) profile
    ORDER BY page.number DESC;
END $$;
