-- Deletes unreferenced pictures from storage, through the outbox.

CREATE FUNCTION core.discard_picture(p_picture_id text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO outbox (channel, payload)
    VALUES ('picture', json_build_object('picture_id', p_picture_id));
END $$;

CREATE FUNCTION core.discard_old_picture() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER
SET search_path = pg_catalog, public, pg_temp AS $$
BEGIN
    PERFORM core.discard_picture(OLD.picture_id);
    RETURN NULL;
END $$;

CREATE TRIGGER discard_old_picture AFTER UPDATE OF picture_id ON users FOR EACH ROW
WHEN (OLD.picture_id IS NOT NULL AND OLD.picture_id IS DISTINCT FROM NEW.picture_id)
EXECUTE FUNCTION core.discard_old_picture();

-- Discards uploads that began over 15 minutes ago, which exceeds every upload timeout. Deleting the
-- row prevents a late save.
CREATE FUNCTION api.discard_unsaved_pictures() RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    picture_id text;
BEGIN
    FOR picture_id IN
        DELETE FROM unsaved_pictures WHERE created_at < now() - interval '15 minutes' RETURNING id
    LOOP
        PERFORM core.discard_picture(picture_id);
    END LOOP;
END $$;

COMMENT ON FUNCTION api.discard_unsaved_pictures IS 'bulk';
