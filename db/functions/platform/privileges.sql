-- Sets, for every function at once, who may call it and how it runs.

REVOKE ALL ON ALL ROUTINES IN SCHEMA api, office, core FROM PUBLIC;
GRANT USAGE ON SCHEMA api TO payzer_api;
GRANT EXECUTE ON ALL FUNCTIONS IN SCHEMA api TO payzer_api;
GRANT USAGE ON SCHEMA office TO payzer_office;
GRANT EXECUTE ON ALL FUNCTIONS IN SCHEMA office TO payzer_office;
GRANT SELECT ON ALL TABLES IN SCHEMA office TO payzer_office;

DO $$
DECLARE
    entry record;
BEGIN
    FOR entry IN
        SELECT oid::regprocedure AS signature, obj_description(oid, 'pg_proc') = 'bulk' AS bulk
        FROM pg_proc WHERE pronamespace IN ('api'::regnamespace, 'office'::regnamespace) AND provolatile <> 'i'
    LOOP
        EXECUTE format(
            'ALTER FUNCTION %s SECURITY DEFINER SET search_path = pg_catalog, public, pg_temp
            SET timezone = UTC SET jit = off', entry.signature
        );
        -- Most calls touch a few rows by index. A plan is made once per connection, perhaps while
        -- a table is still small, so it is held to indexes, and to steps that are cheap to set
        -- up. A function that reads whole tables opts out with the comment 'bulk'.
        -- With a small table, an equality join can still be planned as a scan of a whole index.
        -- So these functions join by a scalar subquery, by LATERAL (... OFFSET 0) or, in an
        -- UPDATE, by BETWEEN, each of which leaves the planner only the index lookup.
        IF entry.bulk IS NOT TRUE THEN
            EXECUTE format(
                'ALTER FUNCTION %s SET plan_cache_mode = force_generic_plan SET enable_seqscan = off
                SET enable_bitmapscan = off SET enable_hashjoin = off SET enable_mergejoin = off
                SET enable_hashagg = off SET enable_memoize = off',
                entry.signature
            );
        END IF;
    END LOOP;
END $$;
