-- Changing a user's name. Staff have relied on the name of a verified or frozen user, so they
-- review each change of it.

-- Renames an unverified, unfrozen user immediately. For any other user it replaces their rename
-- request. The current name withdraws a request.
-- Locks: the user.
CREATE FUNCTION api.rename_user(p_user_id uuid, p_name text) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    account users;
BEGIN
    PERFORM core.lock_users(p_user_id);
    SELECT * INTO account FROM users WHERE id = p_user_id;
    IF account.closed_at IS NULL AND account.name <> p_name
        AND (account.tier <> 'unverified' OR account.outgoing_frozen OR account.incoming_frozen)
    THEN
        -- A different name gets a new id, so an approval of the previous one cannot apply to it.
        DELETE FROM rename_requests WHERE user_id = p_user_id AND name <> p_name;
        INSERT INTO rename_requests (user_id, name) VALUES (p_user_id, p_name) ON CONFLICT DO NOTHING;
    ELSE
        DELETE FROM rename_requests WHERE user_id = p_user_id;
        UPDATE users SET name = p_name WHERE id = p_user_id AND name <> p_name;
    END IF;
END $$;
