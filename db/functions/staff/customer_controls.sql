-- Staff actions on one customer. One person may restrict an account or reject a request. Lifting a
-- restriction, or handing over an account or a name, is a proposal that needs a second person.

-- Freezes one direction, 'outgoing' or 'incoming'. Locks: the user. Errors: not_found.
CREATE FUNCTION office.freeze_user(p_user_id uuid, p_direction text) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    UPDATE users SET
        outgoing_frozen = outgoing_frozen OR p_direction = 'outgoing',
        incoming_frozen = incoming_frozen OR p_direction = 'incoming'
    WHERE id = p_user_id AND p_direction IN ('outgoing', 'incoming');
    IF NOT FOUND THEN
        PERFORM core.raise_error('not_found');
    END IF;
END $$;

-- Payload: user_id, and direction (outgoing, incoming or both).
CREATE FUNCTION core.describe_unfreeze(p_payload jsonb) RETURNS core.proposal_description
LANGUAGE plpgsql STABLE AS $$
DECLARE
    account users := (SELECT users FROM users WHERE id = (p_payload ->> 'user_id')::uuid);
    direction text := p_payload ->> 'direction';
    is_frozen boolean := CASE direction
        WHEN 'outgoing' THEN account.outgoing_frozen WHEN 'incoming' THEN account.incoming_frozen
        WHEN 'both' THEN account.outgoing_frozen OR account.incoming_frozen
    END;
BEGIN
    IF is_frozen IS NOT TRUE THEN
        RETURN core.build_invalid_description('The customer is not frozen in that direction.');
    END IF;
    RETURN core.build_description(
        format('Unfreeze %s money', replace(direction, 'both', 'outgoing and incoming')), account.id
    );
END $$;

-- Clears the freeze in the payload's direction. Locks: the user.
CREATE FUNCTION core.apply_unfreeze(p_proposal proposals) RETURNS api.result LANGUAGE plpgsql AS $$
BEGIN
    UPDATE users SET
        outgoing_frozen = outgoing_frozen AND p_proposal.payload ->> 'direction' = 'incoming',
        incoming_frozen = incoming_frozen AND p_proposal.payload ->> 'direction' = 'outgoing'
    WHERE id = p_proposal.user_id;
    RETURN core.build_result(NULL);
END $$;

CALL core.register_proposal_kind('unfreeze', '{support,finance,admin}', '{support,finance,admin}');

-- Payload: user_id, tier. A lower tier needs approval too: tiers have no order, and `unverified`
-- permits an unreviewed rename.
CREATE FUNCTION core.describe_set_tier(p_payload jsonb) RETURNS core.proposal_description
LANGUAGE plpgsql STABLE AS $$
DECLARE
    user_id uuid := core.find_user((p_payload ->> 'user_id')::uuid, NULL);
BEGIN
    IF user_id IS NULL THEN
        RETURN core.build_invalid_description('There is no such open account.');
    ELSIF NOT EXISTS (SELECT FROM tiers WHERE name = p_payload ->> 'tier') THEN
        RETURN core.build_invalid_description(format(
            'There is no such tier. There are: %s.', (SELECT string_agg(name, ', ' ORDER BY name) FROM tiers)
        ));
    END IF;
    RETURN core.build_description(format('Change the tier to %s', p_payload ->> 'tier'), user_id);
END $$;

-- Sets the tier and notifies the user, unless the name changed after the proposal.
-- Locks: the user. Errors: invalid_request.
CREATE FUNCTION core.apply_set_tier(p_proposal proposals) RETURNS api.result LANGUAGE plpgsql AS $$
DECLARE
    new_tier text := p_proposal.payload ->> 'tier';
    old_tier text;
BEGIN
    -- Closing also sets renamed_at.
    SELECT tier INTO old_tier FROM users
    WHERE id = p_proposal.user_id AND (renamed_at > p_proposal.proposed_at) IS NOT TRUE FOR NO KEY UPDATE;
    IF NOT FOUND THEN
        RETURN core.build_staff_error(
            'The customer changed their name after this was proposed. Reject it and verify the new name.'
        );
    END IF;
    UPDATE users SET tier = new_tier WHERE id = p_proposal.user_id;
    IF new_tier <> old_tier THEN
        PERFORM api.enqueue_event(p_proposal.user_id, 'tier.changed', json_build_object('id', new_id(), 'tier', new_tier), true);
    END IF;
    RETURN core.build_result(NULL);
END $$;

CALL core.register_proposal_kind('set_tier', '{support,admin}', '{support,finance,admin}');

-- Payload: reset_id, so an approval never applies to a later reset.
CREATE FUNCTION core.describe_approve_pin_reset(p_payload jsonb) RETURNS core.proposal_description
LANGUAGE plpgsql STABLE AS $$
DECLARE
    reset pin_resets;
BEGIN
    SELECT * INTO reset FROM pin_resets WHERE id = (p_payload ->> 'reset_id')::uuid AND expires_at > now();
    RETURN CASE
        WHEN NOT FOUND THEN core.build_invalid_description('That reset is no longer under way.')
        WHEN reset.approved_at IS NOT NULL THEN core.build_invalid_description('That reset is already approved.')
        ELSE core.build_description('Approve a PIN reset: the holder of the number gets the account', reset.user_id)
    END;
END $$;

-- Approves the reset and notifies the user. Locks: the reset. Errors: invalid_request.
CREATE FUNCTION core.apply_approve_pin_reset(p_proposal proposals) RETURNS api.result
LANGUAGE plpgsql AS $$
DECLARE
    reset pin_resets;
BEGIN
    UPDATE pin_resets SET
        approved_at = now(), approved_by = p_proposal.proposed_by || ' and ' || p_proposal.decided_by
    WHERE id = (p_proposal.payload ->> 'reset_id')::uuid RETURNING * INTO reset;
    IF NOT FOUND THEN
        RETURN core.build_staff_error('That reset is no longer under way.');
    END IF;
    PERFORM api.enqueue_security_notice(
        reset.user_id, 'pin_reset.approved', json_build_object('id', reset.id, 'ready_at', reset.ready_at)
    );
    RETURN core.build_result(NULL);
END $$;

CALL core.register_proposal_kind('approve_pin_reset', '{support,admin}', '{support,finance,admin}');

-- Ends a rename request, applies its name if p_is_approved, and notifies the user.
-- Locks: the user. Errors: invalid_request.
CREATE FUNCTION core.decide_rename(p_request_id uuid, p_is_approved boolean) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    request rename_requests;
BEGIN
    PERFORM core.lock_users((SELECT user_id FROM rename_requests WHERE id = p_request_id));
    DELETE FROM rename_requests WHERE id = p_request_id RETURNING * INTO request;
    IF NOT FOUND THEN
        PERFORM core.raise_staff_error('That rename request was withdrawn, replaced or decided.');
    ELSIF p_is_approved THEN
        UPDATE users SET name = request.name WHERE id = request.user_id;
    END IF;
    PERFORM api.enqueue_security_notice(
        request.user_id, CASE WHEN p_is_approved THEN 'name.approved' ELSE 'name.rejected' END,
        json_build_object('id', request.id)
    );
END $$;

-- Ends a rename request without applying it. Locks: the user. Errors: invalid_request.
CREATE FUNCTION office.reject_rename(p_request_id uuid) RETURNS void LANGUAGE sql
RETURN core.decide_rename(p_request_id, false);

-- Payload: request_id. Proposals outlive the retention period, so the summary omits the name.
CREATE FUNCTION core.describe_approve_rename(p_payload jsonb) RETURNS core.proposal_description
LANGUAGE plpgsql STABLE AS $$
DECLARE
    request rename_requests;
BEGIN
    SELECT * INTO request FROM rename_requests WHERE id = (p_payload ->> 'request_id')::uuid;
    IF NOT FOUND THEN
        RETURN core.build_invalid_description('That rename request was withdrawn, replaced or decided.');
    END IF;
    RETURN core.build_description('Apply the requested name shown on the customer''s page', request.user_id);
END $$;

-- Applies the requested name. Locks: the user. Errors: invalid_request.
CREATE FUNCTION core.apply_approve_rename(p_proposal proposals) RETURNS api.result LANGUAGE plpgsql AS $$
BEGIN
    PERFORM core.decide_rename((p_proposal.payload ->> 'request_id')::uuid, true);
    RETURN core.build_result(NULL);
END $$;

CALL core.register_proposal_kind('approve_rename', '{support,admin}', '{support,finance,admin}');
