-- Profile visibility between users.

-- Returns p_value as JSON text, `null` included.
CREATE FUNCTION core.serialize_value(p_value anyelement) RETURNS json LANGUAGE sql STABLE AS $$
    SELECT coalesce(to_json(p_value), 'null')
$$;

-- Two users are contacts once money has passed between them. Returns one row if they are.
CREATE FUNCTION core.select_contact(p_user_id uuid, p_other_id uuid) RETURNS SETOF uuid
LANGUAGE sql STABLE AS $$
    SELECT other.id FROM users other
    WHERE other.id = p_other_id AND other.number = (
        SELECT * FROM core.select_next_counterparty((SELECT number FROM users WHERE id = p_user_id), other.number)
    ) OFFSET 0
$$;

CREATE FUNCTION core.is_contact(p_user_id uuid, p_other_id uuid) RETURNS boolean
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN EXISTS (SELECT FROM core.select_contact(p_user_id, p_other_id));
END $$;

-- Returns one row if p_blocker_id blocks p_user_id.
CREATE FUNCTION core.select_block(p_user_id uuid, p_blocker_id uuid) RETURNS SETOF uuid LANGUAGE sql STABLE AS $$
    SELECT blocked_id FROM blocks WHERE user_id = p_blocker_id AND blocked_id = p_user_id OFFSET 0
$$;

CREATE FUNCTION core.is_blocked_by(p_user_id uuid, p_blocker_id uuid) RETURNS boolean
LANGUAGE plpgsql STABLE AS $$
BEGIN
    PERFORM FROM core.select_block(p_user_id, p_blocker_id);
    RETURN FOUND;
END $$;

CREATE FUNCTION core.has_phone_changed(p_user_id uuid, p_since timestamptz) RETURNS boolean
LANGUAGE plpgsql STABLE AS $$
BEGIN
    PERFORM FROM phone_number_history WHERE user_id = p_user_id AND ended_at > p_since;
    RETURN FOUND;
END $$;

-- Returns when the user last sent the viewer a transfer or paid their request, or no row.
CREATE FUNCTION core.select_last_payment_time(p_viewer_number integer, p_user_number integer)
RETURNS SETOF timestamptz LANGUAGE sql STABLE AS $$
    SELECT created_at FROM ledger_entries
    WHERE is_sent_payment(amount_minor, type) AND user_number = p_user_number
        AND counterparty_number BETWEEN p_viewer_number AND p_viewer_number
    ORDER BY counterparty_number DESC, sequence DESC LIMIT 1
$$;

-- Returns one row: a user, and what the viewer may see of them.
-- A user discloses their profile by sending the viewer a transfer or paying their request, unless
-- they now block the viewer. Nothing that the viewer does alone discloses it, and neither does a
-- refund, which may return unsolicited money. The full name and picture are visible after a
-- disclosure, or if the user is discoverable. The number is visible only if the user already had it
-- at the last disclosure.
-- `name` is the one at p_time. p_paid_at is the time of any such payment that the caller already
-- has, or NULL; it only saves a query.
CREATE FUNCTION core.select_visibility(
    p_viewer_id uuid, p_viewer_number integer, p_user_number integer, p_time timestamptz, p_paid_at timestamptz
) RETURNS TABLE (
    id uuid, name text, phone text, picture_url text, is_closed boolean,
    disclosed_at timestamptz, is_name_visible boolean, is_phone_visible boolean
) LANGUAGE sql STABLE AS $$
    SELECT id, name, phone, picture_url, closed_at IS NOT NULL, disclosed_at, disclosed_at IS NOT NULL OR discoverable,
        disclosed_at IS NOT NULL AND NOT (has_former_phone AND core.has_phone_changed(id, disclosed_at))
    FROM (
        SELECT id, core.get_name_at(u, p_time) AS name, phone, picture_url, closed_at, discoverable, has_former_phone,
            CASE
                WHEN id = p_viewer_id THEN 'infinity'
                -- The subquery runs once per viewer, and few viewers are blocked by anyone.
                WHEN EXISTS (SELECT FROM blocks WHERE blocked_id = p_viewer_id ORDER BY blocked_id OFFSET 0)
                    AND core.is_blocked_by(p_viewer_id, id) THEN NULL
                WHEN p_paid_at IS NOT NULL AND NOT has_former_phone THEN p_paid_at
                ELSE (SELECT * FROM core.select_last_payment_time(p_viewer_number, u.number))
            END AS disclosed_at
        FROM users u WHERE number = p_user_number OFFSET 0
    ) account
$$;

CREATE FUNCTION core.get_visibility(
    p_viewer_id uuid, p_user users, OUT disclosed_at timestamptz, OUT is_name_visible boolean, OUT is_phone_visible boolean
) LANGUAGE plpgsql STABLE AS $$
DECLARE
    viewer_number integer := core.get_user_number(p_viewer_id);
BEGIN
    SELECT v.disclosed_at, v.is_name_visible, v.is_phone_visible INTO disclosed_at, is_name_visible, is_phone_visible
    FROM core.select_visibility(p_viewer_id, viewer_number, p_user.number, NULL, NULL) v;
END $$;

-- Returns when p_user_id last disclosed their profile to p_viewer_id, or NULL.
CREATE FUNCTION core.get_disclosure_time(p_viewer_id uuid, p_user_id uuid) RETURNS timestamptz
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (SELECT (core.get_visibility(p_viewer_id, u)).disclosed_at FROM users u WHERE id = p_user_id);
END $$;

-- Returns one row: a user's id, and their JSON as the viewer may see them. p_name replaces the name.
-- The other parameters are as in core.select_visibility.
CREATE FUNCTION core.select_profile(
    p_viewer_id uuid, p_viewer_number integer, p_user_number integer, p_time timestamptz, p_paid_at timestamptz,
    p_name text DEFAULT NULL
) RETURNS TABLE (id uuid, profile text) LANGUAGE sql STABLE AS $$
    SELECT id, concat(
        '{"id":"', id,
        '","name":', core.serialize_value(CASE
            WHEN is_closed THEN NULL
            WHEN is_name_visible THEN coalesce(p_name, name)
            ELSE core.shorten_name(coalesce(p_name, name))
        END),
        ',"phone":', coalesce('"' || CASE
            WHEN is_phone_visible THEN phone ELSE left(phone, 3) || repeat('*', octet_length(phone) - 5) || right(phone, 2)
        END || '"', 'null'),
        ',"picture_url":', core.serialize_value(CASE WHEN is_name_visible THEN picture_url END), '}'
    ) FROM core.select_visibility(p_viewer_id, p_viewer_number, p_user_number, p_time, p_paid_at)
$$;

-- Serializes p_user as p_viewer_id may see them. p_name replaces the current name.
CREATE FUNCTION core.serialize_profile(p_viewer_id uuid, p_user users, p_name text DEFAULT NULL) RETURNS json
LANGUAGE plpgsql STABLE AS $$
DECLARE
    viewer_number integer := core.get_user_number(p_viewer_id);
BEGIN
    RETURN (SELECT profile FROM core.select_profile(p_viewer_id, viewer_number, p_user.number, NULL, NULL, p_name));
END $$;

CREATE FUNCTION core.get_visible_name(p_viewer_id uuid, p_user users) RETURNS text
LANGUAGE sql STABLE
RETURN core.serialize_profile(p_viewer_id, p_user) ->> 'name';
