-- Records each phone number and name that a user has had.

CREATE FUNCTION core.record_phone_number() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER
SET search_path = pg_catalog, public, pg_temp AS $$
DECLARE
    changed_at timestamptz := CASE TG_OP WHEN 'INSERT' THEN NEW.created_at ELSE clock_timestamp() END;
BEGIN
    IF TG_OP = 'UPDATE' THEN
        UPDATE phone_number_history SET ended_at = changed_at WHERE user_id = NEW.id AND ended_at IS NULL;
    END IF;
    IF NEW.phone IS NOT NULL THEN
        INSERT INTO phone_number_history (user_id, phone, started_at) VALUES (NEW.id, NEW.phone, changed_at);
    END IF;
    RETURN NULL;
END $$;

CREATE TRIGGER record_first_phone_number AFTER INSERT ON users
FOR EACH ROW EXECUTE FUNCTION core.record_phone_number();

CREATE TRIGGER record_phone_number AFTER UPDATE OF phone ON users
FOR EACH ROW WHEN (OLD.phone IS DISTINCT FROM NEW.phone) EXECUTE FUNCTION core.record_phone_number();

CREATE FUNCTION core.flag_former_phone() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    NEW.has_former_phone := true;
    RETURN NEW;
END $$;

CREATE TRIGGER flag_former_phone BEFORE UPDATE OF phone ON users
FOR EACH ROW WHEN (OLD.phone IS DISTINCT FROM NEW.phone) EXECUTE FUNCTION core.flag_former_phone();

-- A rename holds the user's lock, so it is ordered against every entry that names the user.
CREATE FUNCTION core.record_name() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER
SET search_path = pg_catalog, public, pg_temp AS $$
BEGIN
    IF TG_OP = 'UPDATE' THEN
        NEW.renamed_at := clock_timestamp();
        UPDATE name_history SET ended_at = NEW.renamed_at WHERE user_id = NEW.id AND ended_at IS NULL;
    END IF;
    IF NEW.name IS NOT NULL THEN
        INSERT INTO name_history (user_id, name, started_at)
        VALUES (NEW.id, NEW.name, coalesce(NEW.renamed_at, NEW.created_at));
    END IF;
    RETURN NEW;
END $$;

CREATE TRIGGER record_first_name AFTER INSERT ON users
FOR EACH ROW EXECUTE FUNCTION core.record_name();

CREATE TRIGGER record_name BEFORE UPDATE OF name ON users
FOR EACH ROW WHEN (OLD.name IS DISTINCT FROM NEW.name) EXECUTE FUNCTION core.record_name();

CREATE FUNCTION core.get_former_name(p_user_id uuid, p_time timestamptz) RETURNS text
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (
        SELECT name FROM name_history WHERE user_id = p_user_id AND ended_at > p_time
        ORDER BY ended_at LIMIT 1
    );
END $$;

-- The name that p_user had at p_time, or the current one if p_time is NULL. It is NULL for a closed
-- account, whose names only staff may read. Inlined: it reads name_history only if the user was
-- renamed after p_time.
CREATE FUNCTION core.get_name_at(p_user users, p_time timestamptz) RETURNS text LANGUAGE sql STABLE
RETURN CASE
    WHEN (p_user).renamed_at > p_time AND (p_user).closed_at IS NULL
        THEN core.get_former_name((p_user).id, p_time)
    ELSE (p_user).name
END;

CREATE TYPE api.history_record AS (value text, started_at timestamptz, ended_at timestamptz);

-- An open account's names, oldest first.
CREATE FUNCTION api.list_name_history(p_user_id uuid) RETURNS SETOF api.history_record
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN QUERY SELECT name, started_at, ended_at FROM name_history
    WHERE user_id = core.find_user(p_user_id, NULL) ORDER BY started_at;
END $$;

-- An open account's phone numbers, oldest first.
CREATE FUNCTION api.list_phone_number_history(p_user_id uuid) RETURNS SETOF api.history_record
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN QUERY SELECT phone COLLATE "default", started_at, ended_at FROM phone_number_history
    WHERE user_id = core.find_user(p_user_id, NULL) ORDER BY started_at;
END $$;
