-- Batches of withdrawals.

-- Whether the country of the account in p_route is served and not stopped.
CREATE FUNCTION api.is_bank_payout_allowed(p_route jsonb, p_currency text) RETURNS boolean
LANGUAGE sql STABLE
RETURN core.get_payout_error(core.get_bank_account_country(p_route, p_currency)) IS NULL;

-- Whether p_funding is in euros, to an IBAN of one of p_sepa_countries.
CREATE FUNCTION core.is_sepa_payout(p_funding fundings, p_sepa_countries text[]) RETURNS boolean LANGUAGE sql STABLE
RETURN ((p_funding).currency = 'EUR' AND left((p_funding).route ->> 'iban', 2) = ANY (p_sepa_countries)) IS TRUE;

-- Puts the oldest waiting withdrawal in these currencies, and others of its currency and file format,
-- up to p_limit in all, in a new batch.
-- Returns whether any was waiting. Locks: their users, to exclude a concurrent cancellation.
CREATE FUNCTION api.open_bank_batch(p_currencies text[], p_sepa_countries text[], p_limit integer)
RETURNS boolean LANGUAGE plpgsql SET lock_timeout = '250ms' AS $$
DECLARE
    oldest fundings;
    candidates fundings[];
    funding_ids uuid[];
    new_batch_id uuid;
BEGIN
    SELECT * INTO oldest FROM fundings funding
    WHERE is_open AND direction = 'withdrawal' AND rail = 'bank' AND batch_id IS NULL
        AND currency = ANY (p_currencies) AND core.can_start_funding(funding)
    ORDER BY number LIMIT 1;
    IF NOT FOUND THEN
        RETURN false;
    END IF;
    candidates := ARRAY(
        SELECT funding FROM fundings funding
        WHERE is_open AND direction = 'withdrawal' AND rail = 'bank' AND batch_id IS NULL
            AND currency = oldest.currency AND core.can_start_funding(funding)
            AND core.is_sepa_payout(funding, p_sepa_countries) = core.is_sepa_payout(oldest, p_sepa_countries)
        ORDER BY number LIMIT p_limit
    );
    PERFORM core.lock_users(VARIADIC ARRAY(SELECT user_id FROM unnest(candidates)));
    funding_ids := ARRAY(
        SELECT id FROM fundings funding
        WHERE id = ANY (ARRAY(SELECT id FROM unnest(candidates))) AND batch_id IS NULL AND core.can_start_funding(funding)
    );
    IF cardinality(funding_ids) > 0 THEN
        INSERT INTO bank_batches (currency, is_sepa, reference)
        VALUES (oldest.currency, core.is_sepa_payout(oldest, p_sepa_countries), core.generate_reference())
        RETURNING id INTO new_batch_id;
        UPDATE fundings SET batch_id = new_batch_id, started_at = now() WHERE id = ANY (funding_ids);
    END IF;
    RETURN true;
END $$;
