-- Staff sessions. A session starts only with the member's password hash, which the back office's
-- role cannot read, so access to that role alone does not let anyone act as a member.

-- The bcrypt cost and salt with which to hash a submitted password. NULL if there is no password.
CREATE FUNCTION office.get_password_salt(p_name text) RETURNS text LANGUAGE sql STABLE
RETURN (SELECT left(password_hash, 29) FROM staff WHERE name = p_name);

-- Starts a session and consumes p_totp_step, which is NULL for a wrong code. Returns NULL on
-- success, the wrong credential ('password' or 'code'), or 'suspended'. Locks: the member.
CREATE FUNCTION office.start_session(p_name text, p_password_hash text, p_totp_step bigint, p_session bytea)
RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    member staff;
BEGIN
    SELECT * INTO member FROM staff WHERE name = p_name AND disabled_at IS NULL FOR NO KEY UPDATE;
    -- Digests are compared, so that the time taken reveals nothing about the stored hash.
    IF (sha256(convert_to(member.password_hash, 'UTF8')) = sha256(convert_to(p_password_hash, 'UTF8')))
        IS NOT TRUE
    THEN
        RETURN 'password';
    ELSIF (p_totp_step > member.totp_step) IS NOT TRUE THEN
        RETURN 'code';
    END IF;
    UPDATE staff SET totp_step = p_totp_step WHERE name = p_name;
    IF office.get_suspension_end(p_name) IS NOT NULL THEN
        RETURN 'suspended';
    END IF;
    DELETE FROM staff_sessions WHERE NOT core.is_staff_session_valid(staff_sessions);
    INSERT INTO staff_sessions (digest, name) VALUES (p_session, p_name);
    RETURN NULL;
END $$;

-- Returns the member of a valid session, and resets its idle timeout.
CREATE FUNCTION office.refresh_session(p_session bytea) RETURNS TABLE (name text, role text)
LANGUAGE sql AS $$
    UPDATE staff_sessions s SET used_at = now() FROM core.get_session_staff(p_session) member
    WHERE s.digest = p_session AND s.name = member.name
    RETURNING member.name, member.role
$$;

-- Deletes a session, if it exists.
CREATE FUNCTION office.end_session(p_session bytea) RETURNS void LANGUAGE sql AS $$
    DELETE FROM staff_sessions WHERE digest = p_session
$$;

-- Creates or restores the demo member `demo-<p_suffix>` and starts a session for it. Like the
-- faucet, it works only in a database that was created as a sandbox. Errors: invalid_request.
CREATE FUNCTION office.start_demo_session(p_suffix text, p_role text, p_password_hash text, p_session bytea)
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF (SELECT mode FROM platform) <> 'sandbox' THEN
        PERFORM core.raise_staff_error('A live wallet has no demo staff. Use `payzer staff add`.');
    END IF;
    INSERT INTO staff (name, role, password_hash, totp_salt)
    VALUES ('demo-' || p_suffix, p_role, p_password_hash, gen_random_uuid())
    ON CONFLICT (name) DO UPDATE SET role = p_role, password_hash = p_password_hash, disabled_at = NULL;
    PERFORM core.lift_suspensions('demo-' || p_suffix);
    INSERT INTO staff_sessions (digest, name) VALUES (p_session, 'demo-' || p_suffix);
END $$;
