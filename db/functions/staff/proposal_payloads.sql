-- Reads untrusted proposal payloads, and detects a proposal whose subject has changed.

-- The member p_key as a UUID; NULL if it is absent or malformed.
CREATE FUNCTION core.get_payload_uuid(p_payload jsonb, p_key text) RETURNS uuid LANGUAGE sql IMMUTABLE
RETURN substring(p_payload ->> p_key FROM '^[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$')::uuid;

-- The member p_key as a non-negative integer; NULL if it is absent or malformed.
CREATE FUNCTION core.get_payload_bigint(p_payload jsonb, p_key text) RETURNS bigint LANGUAGE sql IMMUTABLE
RETURN substring(p_payload ->> p_key FROM '^[0-9]{1,18}$')::bigint;

-- Whether p_current, a description made under the lock, differs from what was approved.
CREATE FUNCTION core.is_proposal_outdated(p_proposal proposals, p_current core.proposal_description)
RETURNS boolean LANGUAGE sql IMMUTABLE
RETURN ((p_current).summary, (p_current).user_id, (p_current).amount_minor, (p_current).currency)
    IS DISTINCT FROM ((p_proposal).summary, (p_proposal).user_id, (p_proposal).amount_minor, (p_proposal).currency);

-- Builds the error result for a proposal that core.is_proposal_outdated detects.
CREATE FUNCTION core.reject_outdated_proposal() RETURNS api.result LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN core.build_staff_error('Its subject has changed since it was proposed. Reject it, and propose it again.');
END $$;
