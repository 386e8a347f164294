-- Changes of who may use the back office. An invitation link only lets its holder enroll
-- credentials; they become usable when a second person approves them with the invitee's
-- verification code. Role changes and disabling are proposals too.
--
-- A change is decided by two active approvers other than its subject, so an installation that has
-- had two approvers always has two. Until then, approvers invited on the command line are
-- activated without approval.

-- Voids a member's invitation and enrollment, and rejects the enrollment's proposal.
CREATE FUNCTION core.cancel_invitation(p_name text) RETURNS void LANGUAGE sql AS $$
    UPDATE staff SET invitation_digest = NULL, is_recovery_invitation = false WHERE name = p_name;
    DELETE FROM staff_enrollments WHERE name = p_name;
    UPDATE proposals SET status = 'rejected', decided_at = now()
    WHERE status = 'pending' AND kind = 'activate_staff' AND staff_name = p_name;
$$;

-- Invites a new member with p_role or, if p_role is NULL, an existing one, whose current
-- credentials stay valid until new ones are approved. Locks: staff decisions. Errors: invalid_request.
CREATE FUNCTION core.create_invitation(
    p_name text, p_role text, p_invitation bytea, p_invited_by text, p_is_recovery boolean
) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM core.lock_staff_decisions();
    IF p_name = p_invited_by THEN
        PERFORM core.raise_staff_error('Ask another admin to change your own access.');
    ELSIF p_role IS NOT NULL THEN
        INSERT INTO staff (name, role, totp_salt) VALUES (p_name, p_role, '') ON CONFLICT DO NOTHING;
        IF NOT FOUND THEN
            PERFORM core.raise_staff_error(format('%s is already on the staff. Reset them instead.', p_name));
        END IF;
    ELSIF NOT EXISTS (SELECT FROM staff WHERE name = p_name) THEN
        PERFORM core.raise_staff_error(format('Nobody on the staff is called %s.', p_name));
    END IF;
    PERFORM core.cancel_invitation(p_name);
    UPDATE staff SET
        invitation_digest = p_invitation, invitation_expires_at = now() + interval '24 hours',
        invited_by = p_invited_by, is_recovery_invitation = p_is_recovery
    WHERE name = p_name;
END $$;

-- Whether at least two finance or admin members can sign in.
CREATE FUNCTION core.has_two_approvers() RETURNS boolean LANGUAGE sql STABLE
RETURN (SELECT count(*) >= 2 FROM staff WHERE role <> 'support' AND has_password AND disabled_at IS NULL);

-- Invites as the admin of p_session or, without one, as the command line.
-- Locks: staff decisions. Errors: invalid_request.
CREATE FUNCTION office.invite_staff(p_name text, p_role text, p_invitation bytea, p_session bytea)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    inviter staff := core.get_session_staff(p_session);
BEGIN
    IF p_session IS NOT NULL AND inviter.role IS DISTINCT FROM 'admin' THEN
        PERFORM core.raise_staff_error('Only admin staff may invite.');
    ELSIF p_session IS NOT NULL AND NOT core.has_two_approvers() THEN
        PERFORM core.raise_staff_error(
            'Nobody else could approve this. Add the second admin or finance member with `payzer staff add`.'
        );
    END IF;
    PERFORM core.create_invitation(p_name, p_role, p_invitation, inviter.name, false);
END $$;

-- Returns the name of an invitation's member, or NULL if it is used or expired.
CREATE FUNCTION office.get_invitee_name(p_invitation bytea) RETURNS text LANGUAGE sql STABLE
RETURN (SELECT name FROM staff WHERE invitation_digest = p_invitation AND invitation_expires_at > now());

-- Replaces a member's credentials with those of an enrollment. Ends their sessions, sign-in lockout
-- and suspension.
CREATE FUNCTION core.activate_enrollment(p_id uuid) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    enrollment staff_enrollments;
BEGIN
    DELETE FROM staff_enrollments WHERE id = p_id RETURNING * INTO STRICT enrollment;
    UPDATE staff SET
        password_hash = enrollment.password_hash, totp_salt = enrollment.totp_salt,
        totp_step = enrollment.totp_step, disabled_at = NULL
    WHERE name = enrollment.name;
    DELETE FROM staff_sessions WHERE name = enrollment.name;
    DELETE FROM staff_attempts WHERE digest = ANY (enrollment.attempt_digests);
    PERFORM core.lift_suspensions(enrollment.name);
END $$;

-- Consumes an invitation and enrolls credentials. If no approval is needed it starts p_session.
-- Returns whether the member is now active. Locks: staff decisions. Errors: invalid_request.
CREATE FUNCTION office.accept_invitation(
    p_invitation bytea, p_password_hash text, p_totp_salt text, p_totp_step bigint,
    p_verification_code text, p_session bytea, p_attempt_digests bytea[]
) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    enrollment_id uuid := gen_random_uuid();
    member staff;
    is_active boolean;
BEGIN
    PERFORM core.lock_staff_decisions();
    SELECT * INTO member FROM staff WHERE name = office.get_invitee_name(p_invitation);
    IF NOT FOUND THEN
        PERFORM core.raise_staff_error('This invitation is used or expired. Ask an admin for another.');
    END IF;
    PERFORM core.cancel_invitation(member.name);
    INSERT INTO staff_enrollments VALUES (
        enrollment_id, member.name, p_password_hash, p_totp_salt, p_totp_step, p_verification_code, p_attempt_digests
    );
    is_active := member.is_recovery_invitation OR (
        member.invited_by IS NULL AND member.role <> 'support' AND NOT member.has_password
        AND NOT core.has_two_approvers()
    );
    IF is_active THEN
        PERFORM core.activate_enrollment(enrollment_id);
        INSERT INTO staff_sessions (digest, name) VALUES (p_session, member.name);
    ELSE
        PERFORM core.insert_proposal(
            enrollment_id, 'activate_staff', jsonb_build_object('enrollment_id', enrollment_id), '',
            member.invited_by, CASE WHEN member.invited_by IS NULL THEN 'command line' END
        );
    END IF;
    RETURN is_active;
END $$;

-- Payload: enrollment_id.
CREATE FUNCTION core.describe_activate_staff(p_payload jsonb) RETURNS core.proposal_description
LANGUAGE plpgsql STABLE AS $$
DECLARE
    enrollment staff_enrollments := (
        SELECT staff_enrollments FROM staff_enrollments WHERE id = (p_payload ->> 'enrollment_id')::uuid
    );
    member staff := (SELECT staff FROM staff WHERE name = enrollment.name);
BEGIN
    IF enrollment.id IS NULL THEN
        RETURN core.build_invalid_description('This enrollment was replaced by a newer invitation.');
    END IF;
    RETURN core.build_description(
        format(CASE
            WHEN member.disabled_at IS NOT NULL THEN 'Enable %s again as %s'
            WHEN member.has_password THEN 'Replace the password and authenticator of %s (%s)'
            ELSE 'Activate %s as %s'
        END, member.name, member.role),
        p_staff_name => member.name, p_verification_code => enrollment.verification_code
    );
END $$;

-- Activates the enrollment's credentials.
CREATE FUNCTION core.apply_activate_staff(p_proposal proposals) RETURNS api.result LANGUAGE plpgsql AS $$
BEGIN
    PERFORM core.activate_enrollment((p_proposal.payload ->> 'enrollment_id')::uuid);
    RETURN core.build_result(NULL);
END $$;

CALL core.register_proposal_kind('activate_staff', '{admin}', '{finance,admin}');

-- Payload: name, role.
CREATE FUNCTION core.describe_set_staff_role(p_payload jsonb) RETURNS core.proposal_description
LANGUAGE plpgsql STABLE AS $$
DECLARE
    member staff := (SELECT staff FROM staff WHERE name = p_payload ->> 'name');
    new_role text := p_payload ->> 'role';
BEGIN
    IF member.name IS NULL THEN
        RETURN core.build_invalid_description(format('Nobody on the staff is called %s.', p_payload ->> 'name'));
    ELSIF (new_role IN ('support', 'finance', 'admin')) IS NOT TRUE THEN
        RETURN core.build_invalid_description('role must be support, finance or admin.');
    ELSIF new_role = member.role THEN
        RETURN core.build_invalid_description(format('%s is already %s.', member.name, new_role));
    END IF;
    RETURN core.build_description(
        format('Change the role of %s from %s to %s', member.name, member.role, new_role),
        p_staff_name => member.name
    );
END $$;

-- Changes the role and ends the member's sessions.
-- A pending activation names the old role, so it is cancelled.
CREATE FUNCTION core.apply_set_staff_role(p_proposal proposals) RETURNS api.result LANGUAGE plpgsql AS $$
BEGIN
    PERFORM core.cancel_invitation(p_proposal.staff_name) FROM staff_enrollments WHERE name = p_proposal.staff_name;
    UPDATE staff SET role = p_proposal.payload ->> 'role' WHERE name = p_proposal.staff_name;
    DELETE FROM staff_sessions WHERE name = p_proposal.staff_name;
    RETURN core.build_result(NULL);
END $$;

CALL core.register_proposal_kind('set_staff_role', '{admin}', '{finance,admin}');

-- Payload: name.
CREATE FUNCTION core.describe_disable_staff(p_payload jsonb) RETURNS core.proposal_description
LANGUAGE plpgsql STABLE AS $$
DECLARE
    member staff := (SELECT staff FROM staff WHERE name = p_payload ->> 'name');
BEGIN
    IF member.name IS NULL THEN
        RETURN core.build_invalid_description(format('Nobody on the staff is called %s.', p_payload ->> 'name'));
    ELSIF member.disabled_at IS NOT NULL THEN
        RETURN core.build_invalid_description(format('%s is already disabled.', member.name));
    END IF;
    RETURN core.build_description(format('Disable %s (%s)', member.name, member.role), p_staff_name => member.name);
END $$;

-- Erases the member's password, and ends their invitation and sessions.
CREATE FUNCTION core.apply_disable_staff(p_proposal proposals) RETURNS api.result LANGUAGE plpgsql AS $$
BEGIN
    PERFORM core.cancel_invitation(p_proposal.staff_name);
    UPDATE staff SET disabled_at = now(), password_hash = NULL WHERE name = p_proposal.staff_name;
    PERFORM core.lift_suspensions(p_proposal.staff_name);
    DELETE FROM staff_sessions WHERE name = p_proposal.staff_name;
    RETURN core.build_result(NULL);
END $$;

CALL core.register_proposal_kind('disable_staff', '{admin}', '{finance,admin}');
