-- Submitting fundings to their rails, and recording the status that a rail reports.

-- Applies a status update from a rail, and returns the updated funding.
-- Locks: the user. After a lock timeout the check is retried later.
CREATE FUNCTION api.report_funding(
    p_id uuid, p_status funding_status, p_reason text, p_paid_minor bigint, p_returned_minor bigint,
    p_provider_id text, p_is_started boolean, p_anomaly text, p_is_disputed boolean, p_instructions jsonb DEFAULT '{}'
) RETURNS fundings LANGUAGE plpgsql SET lock_timeout = '2s' AS $$
DECLARE
    funding fundings := core.lock_funding(p_id);
BEGIN
    -- Once provider_id is set, an 'unknown' update is stale.
    IF p_status = 'unknown' AND funding.provider_id IS NOT NULL THEN
        RETURN funding;
    END IF;
    UPDATE fundings SET
        provider_id = coalesce(provider_id, p_provider_id), oddity = p_anomaly,
        -- Merging into NULL gives NULL, so erased instructions stay erased.
        instructions = instructions || p_instructions,
        started_at = coalesce(started_at, CASE WHEN p_is_started THEN now() END),
        disputed_at = coalesce(disputed_at, CASE WHEN p_is_disputed AND direction = 'deposit' THEN now() END)
    WHERE id = p_id RETURNING * INTO funding;
    IF funding.disputed_at IS NOT NULL THEN
        PERFORM core.disable_disputed_methods(funding.payment_method_id);
    END IF;
    RETURN core.transition_funding(funding, p_status, p_reason, p_paid_minor, p_returned_minor);
END $$;

-- The country of the account that a method or withdrawal pays out to.
CREATE FUNCTION api.get_payout_country(p_rail text, p_route jsonb, p_currency text) RETURNS text
LANGUAGE sql STABLE
RETURN CASE p_rail WHEN 'moov' THEN 'US' ELSE core.get_bank_account_country(p_route, p_currency) END;

-- Whether a funding may be submitted to its rail. Kill switches and freezes are checked again here.
CREATE FUNCTION core.can_start_funding(funding fundings) RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN funding.is_open AND core.get_deferral_reason(funding) IS NULL;
END $$;

-- Sets started_at, and returns whether the funding may be submitted. It must commit before each
-- attempt. Locks: the user, to serialize it with a cancellation.
CREATE FUNCTION api.start_funding(p_id uuid) RETURNS boolean
LANGUAGE plpgsql SET lock_timeout = '2s' AS $$
DECLARE
    funding fundings := core.lock_funding(p_id);
BEGIN
    UPDATE fundings SET started_at = coalesce(started_at, now()) WHERE id = p_id AND core.can_start_funding(funding);
    RETURN FOUND;
END $$;

-- Leases fundings that are due for a check, up to each rail's element of p_capacities.
-- Locks: the leased rows; rows that are already locked are skipped.
CREATE FUNCTION api.claim_fundings(p_rails text[], p_capacities integer[], p_lease interval)
RETURNS SETOF fundings LANGUAGE plpgsql AS $$
BEGIN
    FOR rail_index IN 1 .. cardinality(p_rails) LOOP
        RETURN QUERY UPDATE fundings SET check_at = clock_timestamp() + p_lease WHERE id = ANY (ARRAY(
            SELECT id FROM fundings WHERE rail = p_rails[rail_index] AND check_at <= now()
            ORDER BY check_at LIMIT p_capacities[rail_index] FOR NO KEY UPDATE SKIP LOCKED
        )) RETURNING *;
    END LOOP;
END $$;
