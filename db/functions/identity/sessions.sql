-- Session checks and user resolution.

-- Returns one row if the session exists, belongs to the user and has not expired.
CREATE FUNCTION core.select_valid_session(p_user_id uuid, p_session_id uuid) RETURNS SETOF uuid
LANGUAGE sql STABLE AS $$
    SELECT id FROM sessions WHERE id = p_session_id AND user_id = p_user_id AND expires_at > now() OFFSET 0
$$;

CREATE FUNCTION core.is_session_valid(p_user_id uuid, p_session_id uuid) RETURNS boolean
LANGUAGE plpgsql STABLE AS $$
BEGIN
    PERFORM FROM core.select_valid_session(p_user_id, p_session_id);
    RETURN FOUND;
END $$;

CREATE TYPE api.principal AS (user_id uuid, session_id uuid);

-- Returns one result for each api.principal in the JSON array p_principals.
-- Errors: session_ended.
CREATE FUNCTION api.check_sessions(p_principals json) RETURNS SETOF api.result
LANGUAGE plpgsql STABLE AS $$
DECLARE
    principal api.principal;
BEGIN
    FOR principal IN SELECT * FROM json_populate_recordset(NULL::api.principal, p_principals) LOOP
        RETURN NEXT CASE
            WHEN core.is_session_valid(principal.user_id, principal.session_id) THEN core.build_result(NULL)
            ELSE core.build_error('session_ended')
        END;
    END LOOP;
END $$;

CREATE FUNCTION core.enqueue_session_end() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM api.enqueue_event(OLD.user_id, 'session.ended', json_build_object('session_id', OLD.id));
    RETURN NULL;
END $$;

CREATE TRIGGER enqueue_session_end AFTER DELETE ON sessions
FOR EACH ROW EXECUTE FUNCTION core.enqueue_session_end();

-- Returns one row: the id of the open account with p_user_id or, if that is NULL, with p_phone.
CREATE FUNCTION core.select_user(p_user_id uuid, p_phone text) RETURNS SETOF uuid LANGUAGE sql STABLE AS $$
    SELECT CASE
        WHEN p_user_id IS NULL THEN (SELECT id FROM users WHERE phone = p_phone)
        ELSE (SELECT id FROM users WHERE id = p_user_id AND closed_at IS NULL)
    END
$$;

CREATE FUNCTION core.find_user(p_user_id uuid, p_phone text) RETURNS uuid LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (SELECT * FROM core.select_user(p_user_id, p_phone));
END $$;
