-- These files are the current state of all code in the database. They hold no data, so they are
-- dropped and recreated, triggers included, whenever one changes.
--   api:  what the services may call. platform/privileges.sql makes each SECURITY DEFINER.
--   office: the same, for the back office's role only.
--   core: everything else. Only the owner, and so only those functions, can reach it.
DROP SCHEMA IF EXISTS api, office, core CASCADE;
CREATE SCHEMA api;
CREATE SCHEMA office;
CREATE SCHEMA core;

-- An error code is a value here, so that one item of a batch cannot roll back the others. `body` is
-- serialized JSON: the response, or an error's extra members. `next_position` is for pagination.
CREATE TYPE api.result AS (error_code text, body text, replayed boolean, next_position text);

-- Returns a successful result.
CREATE FUNCTION core.build_result(p_body json, p_next_position text DEFAULT NULL)
RETURNS api.result LANGUAGE sql STABLE
RETURN ROW(NULL, p_body::text, false, p_next_position)::api.result;

-- Returns a failed result, without rolling back. p_members extends the problem document.
CREATE FUNCTION core.build_error(p_code text, p_members json DEFAULT NULL)
RETURNS api.result LANGUAGE sql STABLE
RETURN ROW(p_code, p_members::text, false, NULL)::api.result;

-- Rolls the call back with an error code. p_members extends the problem document.
CREATE FUNCTION core.raise_error(p_code text, p_members json DEFAULT '{}') RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    RAISE USING ERRCODE = 'PZ002', CONSTRAINT = p_code, DETAIL = p_members;
END $$;

-- Returns the JSON of the Money schema.
CREATE FUNCTION core.serialize_money(p_amount_minor bigint, p_currency text) RETURNS json LANGUAGE sql STABLE
RETURN json_build_object('amount_minor', p_amount_minor, 'currency', p_currency);
