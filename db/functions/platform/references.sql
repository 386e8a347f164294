-- The reference that customers and staff see.

-- Returns the bank reference of funding p_id.
CREATE FUNCTION core.get_funding_reference(p_id uuid) RETURNS text LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (SELECT reference FROM fundings WHERE id = p_id);
END $$;

-- Returns the reference of funding p_funding_id or, if that is NULL, the last eight digits of p_id. A paid
-- request keeps its reference, so for its transaction p_id is the request's id.
CREATE FUNCTION core.get_reference(p_id uuid, p_funding_id uuid) RETURNS text LANGUAGE sql STABLE
RETURN CASE WHEN p_funding_id IS NULL THEN upper(right(p_id::text, 8)) ELSE core.get_funding_reference(p_funding_id) END;

-- core.get_reference, for the services' queries.
CREATE FUNCTION api.get_reference(p_id uuid, p_funding_id uuid) RETURNS text LANGUAGE sql STABLE
RETURN core.get_reference(p_id, p_funding_id);
