-- Standing authorizations for ACH debits.

-- Records that the user accepted p_terms for their method, unless an authorization is active.
-- Locks: the user. Errors: not_found.
CREATE FUNCTION api.accept_ach_authorization(
    p_user_id uuid, p_session_id uuid, p_payment_method_id uuid, p_ip_address text, p_terms text
) RETURNS void LANGUAGE plpgsql SET lock_timeout = '2s' AS $$
BEGIN
    PERFORM core.lock_users(p_user_id);
    IF NOT EXISTS (SELECT FROM payment_methods WHERE id = p_payment_method_id AND user_id = p_user_id) THEN
        PERFORM core.raise_error('not_found');
    END IF;
    INSERT INTO ach_authorizations (user_id, payment_method_id, session_id, ip_address, terms)
    VALUES (p_user_id, p_payment_method_id, p_session_id, p_ip_address, p_terms)
    ON CONFLICT DO NOTHING;
END $$;

-- Ends the method's active authorization, if it has one.
CREATE FUNCTION api.revoke_ach_authorization(p_user_id uuid, p_payment_method_id uuid) RETURNS void
LANGUAGE sql BEGIN ATOMIC
    UPDATE ach_authorizations SET revoked_at = clock_timestamp()
    WHERE payment_method_id = p_payment_method_id AND user_id = p_user_id AND revoked_at IS NULL;
END;

-- Revokes the authorization of a deleted method.
CREATE FUNCTION core.revoke_removed_method_authorization() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM api.revoke_ach_authorization(OLD.user_id, OLD.id);
    RETURN NULL;
END $$;

-- SECURITY DEFINER, because the API's role deletes methods directly and cannot write authorizations.
ALTER FUNCTION core.revoke_removed_method_authorization
SECURITY DEFINER SET search_path = pg_catalog, public, pg_temp;

CREATE TRIGGER revoke_ach_authorization AFTER DELETE ON payment_methods
FOR EACH ROW WHEN (OLD.kind = 'us_bank') EXECUTE FUNCTION core.revoke_removed_method_authorization();

-- Links a new ACH deposit to its method's active authorization. Errors: debit_authorization_required.
CREATE FUNCTION core.record_ach_debit() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO ach_debits (funding_id, authorization_id)
    SELECT NEW.id, id FROM ach_authorizations
    WHERE payment_method_id = (NEW.payment_method ->> 'id')::uuid AND revoked_at IS NULL;
    IF NOT FOUND THEN
        PERFORM core.raise_error('debit_authorization_required');
    END IF;
    RETURN NULL;
END $$;

CREATE TRIGGER require_ach_authorization AFTER INSERT ON fundings
FOR EACH ROW WHEN (NEW.direction = 'deposit' AND NEW.payment_method ->> 'kind' = 'us_bank' AND NOT NEW.unasked)
EXECUTE FUNCTION core.record_ach_debit();

-- Deletes the authorizations that ended more than two years ago.
CREATE FUNCTION api.purge_ach_authorizations() RETURNS void LANGUAGE sql BEGIN ATOMIC
    DELETE FROM ach_authorizations WHERE revoked_at < now() - interval '2 years';
END;
