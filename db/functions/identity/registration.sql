-- Creates users.

-- Creates a user with one empty card. Returns their id, or NULL if p_phone is registered. A closed
-- account with p_number_digest becomes the predecessor, whose limit usage carries over.
CREATE FUNCTION api.create_user(
    p_phone text, p_country text, p_name text, p_time_zone text, p_currency text,
    p_number_digest bytea DEFAULT NULL
) RETURNS uuid LANGUAGE plpgsql AS $$
DECLARE
    new_user_id uuid;
    predecessor users;
BEGIN
    SELECT * INTO predecessor FROM users WHERE closed_number_digest = p_number_digest
    ORDER BY closed_at DESC LIMIT 1;
    INSERT INTO users (phone, country, name, time_zone, predecessor_id)
    VALUES (p_phone, p_country, p_name, p_time_zone, predecessor.id)
    ON CONFLICT (phone) DO NOTHING RETURNING id INTO new_user_id;
    IF FOUND THEN
        INSERT INTO cards (user_id, slot, is_primary, currency, name)
        VALUES (new_user_id, 1, true, core.choose_first_currency(p_currency), 'Main');
    END IF;
    RETURN new_user_id;
END $$;
