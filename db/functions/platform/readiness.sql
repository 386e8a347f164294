-- Fails or blocks whenever a payment would, and stores nothing.
-- Locks: the row of platform, FOR KEY SHARE.
-- Raises: clock_unconfirmed; disk_full; read_only_sql_transaction.
CREATE FUNCTION api.check_writable() RETURNS void LANGUAGE plpgsql
SET work_mem = '64kB' SET temp_tablespaces = '' AS $$
BEGIN
    PERFORM api.execute_payments('[]');
    PERFORM core.get_confirmed_time();
    -- Updating a row needs no free space. This result exceeds work_mem, so PostgreSQL writes it to
    -- a 1 MiB temporary file in the database's tablespace.
    PERFORM count(*) FROM unnest(array_fill(repeat('x', 1024), ARRAY[1024]));
    -- A row lock is written to the WAL, so the commit waits for the synchronous standbys.
    PERFORM FROM platform WHERE only_row FOR KEY SHARE;
END $$;
