-- PIN resets. Numbers are stolen and recycled, so possession of one is weak evidence: the owner has
-- a waiting period in which to cancel, and only a reset that staff approved keeps the account.

-- Whether any open card of the user has a positive balance.
CREATE FUNCTION core.has_funds(p_user_id uuid) RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN EXISTS (SELECT FROM cards WHERE user_id = p_user_id AND slot IS NOT NULL AND balance_minor > 0);
END $$;

-- Whether an unapproved reset may not close this account: it has money, a deposit or withdrawal
-- in progress, a bank account or card that the wallet can draw on, a debt or a freeze.
CREATE FUNCTION api.reset_needs_approval(p_user_id uuid) RETURNS boolean
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN core.has_funds(p_user_id)
        OR core.has_open_hold(p_user_id)
        OR (SELECT in_debt OR outgoing_frozen OR incoming_frozen FROM users WHERE id = p_user_id)
        OR EXISTS (SELECT FROM fundings WHERE user_id = p_user_id AND is_open)
        OR EXISTS (SELECT FROM payment_methods WHERE user_id = p_user_id AND can_deposit);
END $$;

-- Enqueues a live event and a security SMS of type p_type.
CREATE FUNCTION api.enqueue_security_notice(p_user_id uuid, p_type text, p_data json) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM api.enqueue_event(p_user_id, p_type, p_data);
    PERFORM api.enqueue_security_sms(p_user_id, p_type, p_data);
END $$;

-- Deletes a user's reset and notifies them of p_reason. Returns whether one existed.
CREATE FUNCTION api.cancel_pin_reset(p_user_id uuid, p_reason text) RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
    reset pin_resets;
BEGIN
    DELETE FROM pin_resets WHERE user_id = p_user_id RETURNING * INTO reset;
    IF reset.expires_at > now() THEN
        PERFORM api.enqueue_security_notice(
            p_user_id, 'pin_reset.cancelled', json_build_object('id', reset.id, 'reason', p_reason)
        );
    END IF;
    RETURN reset.id IS NOT NULL;
END $$;

-- Ends a reset whose waiting period is over, and returns whether staff approved it. If they did not, the
-- number may have a new holder, so the account is closed and the caller creates a new one.
-- Locks: none; the caller holds the user's and their PIN's.
-- Errors: pin_reset_not_found, pin_reset_waiting, pin_reset_unapproved.
CREATE FUNCTION api.complete_pin_reset(p_user_id uuid, p_keep_account boolean, p_number_digest bytea)
RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    reset pin_resets;
    needs_approval boolean := api.reset_needs_approval(p_user_id);
BEGIN
    SELECT * INTO reset FROM pin_resets WHERE user_id = p_user_id AND expires_at > now() FOR UPDATE;
    IF NOT FOUND THEN
        PERFORM core.raise_error('pin_reset_not_found');
    ELSIF reset.ready_at > now() THEN
        PERFORM core.raise_error('pin_reset_waiting', json_build_object(
            'retry_after_seconds', ceil(date_part('epoch', reset.ready_at - now()))::bigint
        ));
    ELSIF reset.approved_at IS NOT NULL THEN
        DELETE FROM pin_resets WHERE id = reset.id;
    ELSIF needs_approval OR p_keep_account THEN
        PERFORM core.raise_error(
            'pin_reset_unapproved', json_build_object('can_open_new_account', NOT needs_approval)
        );
    ELSE
        PERFORM core.close_user(p_user_id, p_number_digest);
    END IF;
    RETURN reset.approved_at IS NOT NULL;
END $$;

-- A correct PIN proves that the PIN is not forgotten.
CREATE FUNCTION core.cancel_reset_on_correct_pin() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM api.cancel_pin_reset(NEW.user_id, 'pin_entered');
    RETURN NULL;
END $$;

CREATE TRIGGER cancel_reset AFTER UPDATE OF passed_at ON pins
FOR EACH ROW EXECUTE FUNCTION core.cancel_reset_on_correct_pin();
