-- How a feature declares a staff action that needs two people. For a kind K it defines
--   core.describe_K(p_payload jsonb) RETURNS core.proposal_description
--     Validates the payload and writes nothing. Runs at proposal and again at approval.
--   core.apply_K(p_proposal proposals) RETURNS api.result
--     The effect. Takes its own locks. If it returns or raises an error, its writes are rolled back.
-- and calls core.register_proposal_kind. Only office.approve_proposal calls the apply function.

-- Builds an invalid_request result. Only staff read these errors, so p_detail has no code of its own.
CREATE FUNCTION core.build_staff_error(p_detail text) RETURNS api.result LANGUAGE sql STABLE
RETURN core.build_error('invalid_request', json_build_object('detail', p_detail));

-- Rolls the call back with invalid_request and p_detail.
CREATE FUNCTION core.raise_staff_error(p_detail text) RETURNS void LANGUAGE sql
RETURN core.raise_error('invalid_request', json_build_object('detail', p_detail));

CREATE TYPE core.proposal_description AS (
    error text, summary text, user_id uuid, amount_minor bigint, currency text,
    staff_name text, verification_code text
);

-- Describes a valid proposal.
-- p_staff_name is excluded from proposing and approving. An approver must enter p_verification_code.
CREATE FUNCTION core.build_description(
    p_summary text, p_user_id uuid DEFAULT NULL, p_amount_minor bigint DEFAULT NULL,
    p_currency text DEFAULT NULL, p_staff_name text DEFAULT NULL, p_verification_code text DEFAULT NULL
) RETURNS core.proposal_description LANGUAGE sql IMMUTABLE
RETURN ROW(
    NULL, p_summary, p_user_id, p_amount_minor, p_currency, p_staff_name, p_verification_code
)::core.proposal_description;

-- Describes a proposal that p_error makes invalid.
CREATE FUNCTION core.build_invalid_description(p_error text)
RETURNS core.proposal_description LANGUAGE sql IMMUTABLE
RETURN ROW(p_error, NULL, NULL, NULL, NULL, NULL, NULL)::core.proposal_description;

-- Code, not data: it is dropped and refilled with the functions.
CREATE TABLE core.proposal_kinds (
    kind text COLLATE "C" PRIMARY KEY,
    proposer_roles text[] NOT NULL CHECK (proposer_roles <@ '{support,finance,admin}'),
    approver_roles text[] NOT NULL CHECK (approver_roles <@ '{support,finance,admin}')
);

-- Fails the migration unless both functions of p_kind exist.
CREATE PROCEDURE core.register_proposal_kind(p_kind text, p_proposer_roles text[], p_approver_roles text[])
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM format('core.%I(jsonb)', 'describe_' || p_kind)::regprocedure,
        format('core.%I(proposals)', 'apply_' || p_kind)::regprocedure;
    INSERT INTO core.proposal_kinds VALUES (p_kind, p_proposer_roles, p_approver_roles);
END $$;

-- Whether p_session is within its idle timeout and its absolute timeout.
CREATE FUNCTION core.is_staff_session_valid(p_session staff_sessions) RETURNS boolean LANGUAGE sql STABLE
RETURN p_session.used_at > now() - interval '30 minutes'
    AND p_session.created_at > now() - interval '12 hours';

-- The member authenticated by a session digest. Its name is NULL if the session is not valid.
CREATE FUNCTION core.get_session_staff(p_session bytea) RETURNS staff LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (
        SELECT staff FROM staff_sessions JOIN staff USING (name)
        WHERE digest = p_session AND core.is_staff_session_valid(staff_sessions) AND disabled_at IS NULL
    );
END $$;
