-- Limits, holds, expiry and entry dates all depend on the database's clock. The services compare
-- it with their monotonic clocks, and no money moves and no job starts while it is unconfirmed.

-- Whether p_time is within p_tolerance of p_reference, in either direction.
CREATE FUNCTION core.is_time_near(
    p_time timestamptz, p_reference timestamptz, p_tolerance interval DEFAULT '5 minutes'
) RETURNS boolean LANGUAGE sql STABLE
RETURN coalesce(p_time BETWEEN p_reference - p_tolerance AND p_reference + p_tolerance, false);

-- Returns the current time. Raises: clock_unconfirmed, if that is not near the last confirmed time.
CREATE FUNCTION core.get_confirmed_time() RETURNS timestamptz LANGUAGE plpgsql AS $$
DECLARE
    clock_time timestamptz := clock_timestamp();
BEGIN
    PERFORM FROM clock_state WHERE only_row AND core.is_time_near(clock_time, confirmed_at);
    IF NOT FOUND THEN
        RAISE 'the clock is not confirmed' USING ERRCODE = 'PZ002', CONSTRAINT = 'clock_unconfirmed';
    END IF;
    RETURN clock_time;
END $$;

-- Whether the current time is near the last confirmed time.
CREATE FUNCTION api.is_clock_confirmed() RETURNS boolean LANGUAGE sql
RETURN (SELECT core.is_time_near(clock_timestamp(), confirmed_at) FROM clock_state WHERE only_row);

-- Confirms the clock, or records that it has jumped.
-- p_expected_at: the time by the caller's monotonic clock; NULL before its first confirmed check.
-- p_unconfirmed_for: how long the caller's checks have been failing.
-- A difference of up to a day, as after a suspend or downtime, is accepted without an operator.
-- Locks: the row of clock_state, without waiting for it.
CREATE FUNCTION api.check_clock(
    p_expected_at timestamptz, p_unconfirmed_for interval DEFAULT '0',
    OUT checked_at timestamptz, OUT is_confirmed boolean
) LANGUAGE plpgsql AS $$
DECLARE
    state clock_state;
BEGIN
    SELECT * INTO state FROM clock_state WHERE only_row;
    checked_at := clock_timestamp();
    is_confirmed := core.is_time_near(checked_at, state.confirmed_at)
        OR core.is_time_near(checked_at, p_expected_at)
        OR core.is_time_near(checked_at, coalesce(p_expected_at, state.confirmed_at), '24 hours')
            AND (p_unconfirmed_for >= '5 minutes' OR p_expected_at IS NULL AND NOT state.is_jumped);
    IF state.is_jumped = is_confirmed
        OR is_confirmed AND NOT core.is_time_near(checked_at, state.confirmed_at, '30 seconds')
    THEN
        UPDATE clock_state SET
            confirmed_at = CASE WHEN is_confirmed THEN checked_at ELSE confirmed_at END,
            jump_count = jump_count + (NOT is_confirmed AND NOT is_jumped)::integer,
            is_jumped = NOT is_confirmed
        WHERE only_row = (SELECT only_row FROM clock_state FOR UPDATE SKIP LOCKED);
    END IF;
END $$;
