-- Emergency suspension: the only change of staff access that one person can make. It lasts 4 hours
-- and comes with a proposal to disable the member. Rejecting that proposal lifts it.
--
-- An admin can suspend a given member once in 24 hours, and one finance or admin member at a time,
-- so nobody can keep the approvers from deciding.

CREATE VIEW core.active_suspensions AS
SELECT suspension.* FROM staff_suspensions suspension JOIN proposals USING (id)
WHERE suspension.ends_at > now() AND proposals.status = 'pending';

-- Returns when the suspension of p_name ends, or NULL if there is none.
CREATE FUNCTION office.get_suspension_end(p_name text) RETURNS timestamptz LANGUAGE sql STABLE
RETURN (SELECT max(ends_at) FROM core.active_suspensions WHERE name = p_name);

-- Lifts the suspensions of p_name, and rejects their proposals.
CREATE FUNCTION core.lift_suspensions(p_name text) RETURNS void LANGUAGE sql AS $$
    UPDATE proposals SET status = 'rejected', decided_at = now()
    WHERE status = 'pending' AND id IN (SELECT id FROM staff_suspensions WHERE name = p_name)
$$;

-- Ends the sessions of p_name, blocks their sign-in, and proposes to disable them, as the admin of
-- p_session. Returns the suspension's end. Locks: staff decisions, the member. Errors: invalid_request.
CREATE FUNCTION office.suspend_staff(p_name text, p_reason text, p_session bytea)
RETURNS timestamptz LANGUAGE plpgsql AS $$
DECLARE
    proposal_id uuid := gen_random_uuid();
    admin staff;
    member staff;
    error text;
BEGIN
    PERFORM core.lock_staff_decisions();
    admin := core.get_session_staff(p_session);
    -- office.start_session takes the same lock, so no concurrent sign-in keeps its session.
    SELECT * INTO member FROM staff WHERE name = p_name FOR NO KEY UPDATE;
    error := CASE
        WHEN admin.role IS DISTINCT FROM 'admin' THEN 'Only admin staff may suspend a member.'
        WHEN member.has_password IS NOT TRUE THEN format('No active member of staff is called %s.', p_name)
        WHEN office.get_suspension_end(p_name) IS NOT NULL THEN format('%s is already suspended.', p_name)
        WHEN EXISTS (
            SELECT FROM staff_suspensions
            WHERE name = p_name AND suspended_by = admin.name AND created_at > now() - interval '24 hours'
        ) THEN format('You suspended %s in the last 24 hours. Another admin must do it this time.', p_name)
        WHEN member.role <> 'support' AND EXISTS (
            SELECT FROM core.active_suspensions JOIN staff USING (name)
            WHERE suspended_by = admin.name AND role <> 'support'
        ) THEN 'You can suspend one finance or admin member at a time. Ask another admin.'
    END;
    IF error IS NOT NULL THEN
        PERFORM core.raise_staff_error(error);
    END IF;
    PERFORM core.insert_proposal(
        proposal_id, 'disable_staff', jsonb_build_object('name', p_name, 'suspension_id', proposal_id),
        'Suspended: ' || p_reason, admin.name, NULL
    );
    INSERT INTO staff_suspensions (id, name, suspended_by, ends_at)
    VALUES (proposal_id, p_name, admin.name, now() + interval '4 hours');
    DELETE FROM staff_sessions WHERE name = p_name;
    RETURN office.get_suspension_end(p_name);
END $$;
