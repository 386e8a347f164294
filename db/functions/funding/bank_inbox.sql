-- The audit trail of unattended statement imports from the inbox directory.

-- Writes the staff log entry of an import and returns its id, or NULL if a file with p_digest was
-- already imported. The actor contains a space, which no staff name does.
-- Locks: none. Errors: insufficient_privilege for staff in a live database.
CREATE FUNCTION api.begin_inbox_import(p_file_name text, p_digest bytea) RETURNS bigint
LANGUAGE plpgsql AS $$
DECLARE
    log_id bigint;
BEGIN
    PERFORM core.require_statement_importer();
    INSERT INTO staff_log (actor, action, details)
    SELECT 'bank feed', 'import_statement', jsonb_build_object('file', p_file_name, 'sha256', encode(p_digest, 'hex'))
    WHERE NOT EXISTS (SELECT FROM bank_imports WHERE inbox_digest = p_digest)
    RETURNING id INTO log_id;
    RETURN log_id;
END $$;

-- Stores the result of the import that p_log_id began. A rejected file's digest is not stored, so
-- that it can be retried. Locks: none. Errors: insufficient_privilege for staff in a live database.
CREATE FUNCTION api.complete_inbox_import(p_log_id bigint, p_result text, p_is_rejected boolean) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    log_entry staff_log;
BEGIN
    PERFORM core.require_statement_importer();
    SELECT * INTO STRICT log_entry FROM staff_log WHERE id = p_log_id AND actor = 'bank feed';
    INSERT INTO bank_imports (file_name, allows_new_account, completed_at, result, inbox_digest)
    VALUES (
        log_entry.details ->> 'file', false, now(), p_result,
        CASE WHEN NOT p_is_rejected THEN decode(log_entry.details ->> 'sha256', 'hex') END
    )
    ON CONFLICT (inbox_digest) DO NOTHING;
    IF p_is_rejected THEN
        INSERT INTO staff_log (actor, action, details, refusal_of)
        VALUES (log_entry.actor, log_entry.action, jsonb_build_object('why', p_result), p_log_id);
    END IF;
END $$;
