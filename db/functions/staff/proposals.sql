-- Two-person approval. Both people are identified by their sessions, never by a name that the
-- caller supplies. Kinds are declared as staff/proposal_kinds.sql describes.

CREATE TRIGGER forbid_proposal_change
BEFORE UPDATE OF id, kind, payload, summary, user_id, amount_minor, currency, staff_name, reason
    OR DELETE OR TRUNCATE ON proposals
EXECUTE FUNCTION core.raise_ledger_violation('a proposal is approved or rejected as it was proposed');

CREATE TRIGGER forbid_second_decision BEFORE UPDATE ON proposals FOR EACH ROW
WHEN (OLD.status <> 'pending' OR OLD.proposed_by <> NEW.proposed_by)
EXECUTE FUNCTION core.raise_ledger_violation('a proposal keeps its proposer and is decided once');

CREATE VIEW office.proposal_kinds AS SELECT * FROM core.proposal_kinds;

-- Serializes decisions and changes of staff access, so that no approval relies on a member whom
-- a concurrent transaction disables. It is taken before any user lock.
CREATE FUNCTION core.lock_staff_decisions() RETURNS void LANGUAGE sql
RETURN pg_advisory_xact_lock(7299370010);

-- Calls the describe function of p_kind. An unknown kind or a malformed payload sets `error`.
CREATE FUNCTION core.get_proposal_description(p_kind text, p_payload jsonb)
RETURNS core.proposal_description LANGUAGE plpgsql AS $$
DECLARE
    description core.proposal_description;
BEGIN
    IF NOT EXISTS (SELECT FROM core.proposal_kinds WHERE kind = p_kind) THEN
        RETURN core.build_invalid_description(format('Unknown proposal kind: %s.', p_kind));
    END IF;
    EXECUTE format('SELECT * FROM core.%I($1)', 'describe_' || p_kind) INTO description USING p_payload;
    RETURN description;
EXCEPTION WHEN data_exception THEN
    RETURN core.build_invalid_description(format('Invalid payload for %s: %s.', p_kind, SQLERRM));
END $$;

-- Describes a proposal for the confirmation page, and writes nothing. Errors: invalid_request.
CREATE FUNCTION office.preview_proposal(p_kind text, p_payload jsonb)
RETURNS TABLE (summary text, user_id uuid, amount_minor bigint, currency text) LANGUAGE plpgsql AS $$
DECLARE
    description core.proposal_description := core.get_proposal_description(p_kind, p_payload);
BEGIN
    IF description.error IS NOT NULL THEN
        PERFORM core.raise_staff_error(description.error);
    END IF;
    RETURN QUERY SELECT description.summary, description.user_id, description.amount_minor, description.currency;
END $$;

-- Stores a proposal for an already authenticated p_proposed_by, or NULL for the command line.
-- Errors: invalid_request.
CREATE FUNCTION core.insert_proposal(
    p_id uuid, p_kind text, p_payload jsonb, p_reason text, p_proposed_by text, p_command_line_actor text
) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    description core.proposal_description := core.get_proposal_description(p_kind, p_payload);
BEGIN
    IF description.error IS NOT NULL THEN
        PERFORM core.raise_staff_error(description.error);
    ELSIF description.staff_name = p_proposed_by THEN
        PERFORM core.raise_staff_error('Ask another admin to change your own access.');
    END IF;
    INSERT INTO proposals (
        id, kind, payload, summary, user_id, amount_minor, currency, staff_name,
        needs_verification_code, reason, proposed_by, command_line_actor
    ) VALUES (
        p_id, p_kind, p_payload, description.summary, description.user_id, description.amount_minor,
        description.currency, description.staff_name, description.verification_code IS NOT NULL,
        p_reason, p_proposed_by, p_command_line_actor
    ) ON CONFLICT DO NOTHING;
    IF NOT FOUND THEN
        PERFORM core.raise_staff_error('This was already proposed. See Approvals.');
    END IF;
END $$;

-- Proposes as the member of p_session or, without one, as p_command_line_actor.
-- Errors: invalid_request.
CREATE FUNCTION office.create_proposal(
    p_id uuid, p_kind text, p_payload jsonb, p_reason text,
    p_session bytea DEFAULT NULL, p_command_line_actor text DEFAULT NULL
) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    proposer staff := core.get_session_staff(p_session);
    roles text[] := (SELECT proposer_roles FROM core.proposal_kinds WHERE kind = p_kind);
BEGIN
    IF proposer.name IS NULL AND (p_session IS NOT NULL OR p_command_line_actor IS NULL) THEN
        PERFORM core.raise_staff_error('Your session has ended. Sign in again.');
    ELSIF proposer.role <> ALL (roles) THEN
        PERFORM core.raise_staff_error(format('Only %s staff may propose this.', array_to_string(roles, ' or ')));
    END IF;
    PERFORM core.insert_proposal(p_id, p_kind, p_payload, p_reason, proposer.name, p_command_line_actor);
END $$;

-- Returns the reason that p_approver may not approve p_proposal now, or NULL.
CREATE FUNCTION core.get_approval_error(p_proposal proposals, p_approver staff, p_verification_code text)
RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    definition core.proposal_kinds := (SELECT proposal_kinds FROM core.proposal_kinds WHERE kind = p_proposal.kind);
    description core.proposal_description := core.get_proposal_description(p_proposal.kind, p_proposal.payload);
BEGIN
    RETURN CASE
        WHEN p_approver.role <> ALL (definition.approver_roles)
            THEN format('Only %s staff may approve this.', array_to_string(definition.approver_roles, ' or '))
        WHEN p_approver.name = p_proposal.proposed_by
            THEN 'You proposed this, so someone else must approve it.'
        WHEN p_approver.name = p_proposal.staff_name
            THEN 'This changes your own access, so someone else must approve it.'
        WHEN p_proposal.expires_at <= now()
            THEN 'This proposal has expired. Reject it and propose it again.'
        WHEN p_proposal.proposed_by IS NOT NULL AND NOT EXISTS (
            SELECT FROM staff WHERE name = p_proposal.proposed_by AND disabled_at IS NULL
                AND role = ANY (definition.proposer_roles || definition.approver_roles)
        ) THEN format('%s may no longer propose this. Reject it and propose it again.', p_proposal.proposed_by)
        WHEN office.get_suspension_end(p_proposal.proposed_by) IS NOT NULL
            THEN format('%s is suspended, so their proposals cannot be approved.', p_proposal.proposed_by)
        WHEN description.error IS NOT NULL THEN description.error
        WHEN (description.user_id, description.amount_minor, description.currency)
            IS DISTINCT FROM (p_proposal.user_id, p_proposal.amount_minor, p_proposal.currency)
            THEN 'The customer or amount has changed since this was proposed. Reject it and propose it again.'
        WHEN description.verification_code <> regexp_replace(coalesce(p_verification_code, ''), '[\s-]', '', 'g')
            THEN format(
                'The verification code is wrong. Get it from %s in person or by phone.', p_proposal.staff_name
            )
    END;
END $$;

-- Returns the reason that p_member may not decide p_proposal at all, or NULL.
CREATE FUNCTION core.get_decision_error(p_proposal proposals, p_member staff) RETURNS text
LANGUAGE sql IMMUTABLE
RETURN CASE
    WHEN p_member.name IS NULL THEN 'Your session has ended. Sign in again.'
    WHEN p_proposal.id IS NULL THEN 'There is no such proposal.'
    WHEN p_proposal.status <> 'pending'
        THEN 'This was already ' || p_proposal.status || coalesce(' by ' || p_proposal.decided_by, '') || '.'
END;

-- Approves a proposal and applies its effect. The first approval of a command-line proposal only
-- records its proposer. `result` is the body that the apply function returned.
-- Locks: staff decisions, then whatever the effect locks. Errors: invalid_request, and the effect's.
CREATE FUNCTION office.approve_proposal(p_id uuid, p_session bytea, p_verification_code text DEFAULT NULL)
RETURNS TABLE (is_applied boolean, result json) LANGUAGE plpgsql AS $$
DECLARE
    proposal proposals;
    approver staff;
    error text;
    effect api.result;
BEGIN
    PERFORM core.lock_staff_decisions();
    approver := core.get_session_staff(p_session);
    SELECT * INTO proposal FROM proposals WHERE id = p_id;
    error := coalesce(
        core.get_decision_error(proposal, approver),
        core.get_approval_error(proposal, approver, p_verification_code)
    );
    IF error IS NOT NULL THEN
        PERFORM core.raise_staff_error(error);
    ELSIF proposal.proposed_by IS NULL THEN
        UPDATE proposals SET proposed_by = approver.name WHERE id = p_id;
        RETURN QUERY SELECT false, NULL::json;
        RETURN;
    END IF;
    UPDATE proposals SET status = 'approved', decided_by = approver.name, decided_at = now()
    WHERE id = p_id RETURNING * INTO proposal;
    EXECUTE format('SELECT * FROM core.%I($1)', 'apply_' || proposal.kind) INTO effect USING proposal;
    IF effect.error_code IS NOT NULL THEN
        PERFORM core.raise_error(effect.error_code, coalesce(effect.body, '{}')::json);
    END IF;
    RETURN QUERY SELECT true, effect.body::json;
END $$;

-- Rejects a proposal, as a member who could approve it or as its proposer. The member whose
-- access it changes cannot. Locks: staff decisions. Errors: invalid_request.
CREATE FUNCTION office.reject_proposal(p_id uuid, p_session bytea) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    proposal proposals;
    member staff;
    roles text[];
    error text;
BEGIN
    PERFORM core.lock_staff_decisions();
    member := core.get_session_staff(p_session);
    SELECT * INTO proposal FROM proposals WHERE id = p_id;
    roles := (SELECT approver_roles FROM core.proposal_kinds WHERE kind = proposal.kind);
    error := coalesce(core.get_decision_error(proposal, member), CASE
        WHEN member.name = proposal.staff_name
            THEN 'This changes your own access, so someone else must decide it.'
        WHEN member.role <> ALL (roles) AND member.name IS DISTINCT FROM proposal.proposed_by
            THEN format('Only %s staff may reject this.', array_to_string(roles, ' or '))
    END);
    IF error IS NOT NULL THEN
        PERFORM core.raise_staff_error(error);
    END IF;
    UPDATE proposals SET status = 'rejected', decided_by = member.name, decided_at = now() WHERE id = p_id;
END $$;
