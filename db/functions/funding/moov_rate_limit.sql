-- Spaces the requests of every process to Moov, whose rate limit applies to the whole account.

-- Reserves the next request slot and returns the seconds until it. Returns NULL, and reserves
-- nothing, if that would exceed p_max_wait. Locks: the single row of moov_rate_limit.
CREATE FUNCTION api.reserve_moov_request(p_spacing interval, p_max_wait interval)
RETURNS double precision LANGUAGE plpgsql AS $$
DECLARE
    slot_at timestamptz;
BEGIN
    INSERT INTO moov_rate_limit (next_request_at) VALUES (clock_timestamp()) ON CONFLICT DO NOTHING;
    SELECT greatest(next_request_at, clock_timestamp()) INTO slot_at FROM moov_rate_limit FOR UPDATE;
    -- No pause is this long, so the clock has been set back.
    IF slot_at > clock_timestamp() + interval '2 minutes' THEN
        slot_at := clock_timestamp();
    END IF;
    IF slot_at > clock_timestamp() + p_max_wait THEN
        RETURN NULL;
    END IF;
    UPDATE moov_rate_limit SET next_request_at = slot_at + p_spacing;
    RETURN greatest(extract(epoch FROM slot_at - clock_timestamp()), 0);
END $$;

-- Postpones every unreserved slot until p_pause, at most a minute, has elapsed.
CREATE FUNCTION api.pause_moov_requests(p_pause interval) RETURNS void LANGUAGE sql BEGIN ATOMIC
    UPDATE moov_rate_limit SET
        next_request_at = greatest(next_request_at, clock_timestamp() + least(p_pause, interval '1 minute'));
END;
