-- Staff changes to tier limits, kill switches and markets. One person may restrict; relaxing a
-- control needs a second person.

-- Returns the cap columns. A tier change is {"name": ..., "caps": {column: whole units or null}}.
CREATE FUNCTION core.list_tier_caps() RETURNS text[] LANGUAGE sql IMMUTABLE
RETURN ARRAY[
    'payment_max', 'day_max', 'month_max', 'balance_max', 'pin_after', 'conversion_day_max',
    'conversion_month_max'
];

-- Returns the validation error of a tier change, or NULL.
CREATE FUNCTION core.validate_tier_change(p_change jsonb) RETURNS text LANGUAGE plpgsql STABLE AS $$
DECLARE
    missing_caps text;
BEGIN
    IF (length(p_change ->> 'name') BETWEEN 1 AND 40) IS NOT TRUE THEN
        RETURN 'A tier''s name has 1 to 40 characters.';
    ELSIF jsonb_typeof(p_change -> 'caps') IS DISTINCT FROM 'object' OR p_change -> 'caps' = '{}' THEN
        RETURN 'Give at least one cap.';
    ELSIF EXISTS (
        SELECT FROM jsonb_each_text(p_change -> 'caps')
        WHERE key <> ALL (core.list_tier_caps()) OR value !~ '^[0-9]{1,13}$'
    ) THEN
        RETURN 'A cap is a whole number of at most 13 digits, or none.';
    END IF;
    SELECT string_agg(cap, ', ') INTO missing_caps FROM unnest(core.list_tier_caps()) cap
    WHERE NOT p_change -> 'caps' ? cap AND NOT EXISTS (SELECT FROM tiers WHERE name = p_change ->> 'name');
    RETURN 'A new tier also needs: ' || missing_caps || '.';
END $$;

-- Creates the tier if necessary, and sets the caps in p_change.
-- Locks: the tier's row.
CREATE FUNCTION core.store_tier_change(p_change jsonb) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO tiers (name) VALUES (p_change ->> 'name') ON CONFLICT DO NOTHING;
    UPDATE tiers t SET (
        payment_max, day_max, month_max, balance_max, pin_after, conversion_day_max, conversion_month_max
    ) = (
        SELECT payment_max, day_max, month_max, balance_max, pin_after, conversion_day_max, conversion_month_max
        FROM jsonb_populate_record(t, p_change -> 'caps')
    ) WHERE name = p_change ->> 'name';
END $$;

-- Stores a tier change only if the tier exists and no cap rises, and returns whether it did.
-- Locks: the tier's row.
-- Error codes: invalid_request.
CREATE FUNCTION office.lower_tier_caps(p_change jsonb) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    current_caps jsonb;
BEGIN
    IF core.validate_tier_change(p_change) IS NOT NULL THEN
        PERFORM core.raise_error('invalid_request', json_build_object('detail', core.validate_tier_change(p_change)));
    END IF;
    SELECT to_jsonb(t) INTO current_caps FROM tiers t WHERE name = p_change ->> 'name' FOR NO KEY UPDATE;
    IF NOT FOUND OR EXISTS (
        SELECT FROM jsonb_each_text(p_change -> 'caps')
        WHERE coalesce(value::numeric, 'Infinity') > (current_caps ->> key)::numeric
    ) THEN
        RETURN false;
    END IF;
    PERFORM core.store_tier_change(p_change);
    RETURN true;
END $$;

-- Validates and summarizes a define_tier proposal.
CREATE FUNCTION core.describe_define_tier(p_payload jsonb) RETURNS core.proposal_description
LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF core.validate_tier_change(p_payload) IS NOT NULL THEN
        RETURN core.build_invalid_description(core.validate_tier_change(p_payload));
    END IF;
    RETURN core.build_description(format(
        'Set the caps of tier %s, in %s: %s', p_payload ->> 'name', core.get_base_currency(),
        (SELECT string_agg(key || ' ' || coalesce(value, 'none'), ', ') FROM jsonb_each_text(p_payload -> 'caps'))
    ));
END $$;

-- Applies an approved define_tier proposal.
CREATE FUNCTION core.apply_define_tier(p_proposal proposals) RETURNS api.result LANGUAGE plpgsql AS $$
BEGIN
    PERFORM core.store_tier_change(p_proposal.payload);
    RETURN core.build_result(NULL);
END $$;

CALL core.register_proposal_kind(
    'define_tier', p_proposer_roles => '{finance,admin}', p_approver_roles => '{finance,admin}'
);

-- Validates and summarizes a resume_switch proposal. The payload has the switch's `name` and
-- `stopped_at`, so that it cannot clear a switch that was set again later.
CREATE FUNCTION core.describe_resume_switch(p_payload jsonb) RETURNS core.proposal_description
LANGUAGE plpgsql STABLE AS $$
BEGIN
    PERFORM FROM stop_switches
    WHERE name = p_payload ->> 'name' AND stopped_at = (p_payload ->> 'stopped_at')::timestamptz;
    IF NOT FOUND THEN
        RETURN core.build_invalid_description('That stop has already ended.');
    END IF;
    RETURN core.build_description('Resume ' || replace(p_payload ->> 'name', ':', ' '));
END $$;

-- Clears the kill switch of an approved resume_switch proposal.
CREATE FUNCTION core.apply_resume_switch(p_proposal proposals) RETURNS api.result LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM stop_switches
    WHERE name = p_proposal.payload ->> 'name' AND stopped_at = (p_proposal.payload ->> 'stopped_at')::timestamptz;
    RETURN core.build_result(NULL);
END $$;

CALL core.register_proposal_kind(
    'resume_switch', p_proposer_roles => '{finance,admin}', p_approver_roles => '{finance,admin}'
);

-- Returns the validation error of {"kind": "currency" or "country", "codes": [...]}, or NULL.
CREATE FUNCTION core.validate_market_change(p_change jsonb) RETURNS text LANGUAGE sql STABLE
RETURN CASE
    WHEN jsonb_typeof(p_change -> 'codes') IS DISTINCT FROM 'array' OR p_change -> 'codes' = '[]'
        THEN 'Give at least one code.'
    WHEN EXISTS (
        SELECT FROM jsonb_array_elements_text(p_change -> 'codes') market_code WHERE CASE p_change ->> 'kind'
            WHEN 'currency' THEN EXISTS (SELECT FROM currencies WHERE code = market_code)
            WHEN 'country' THEN market_code ~ '^[A-Z]{2}$'
        END IS NOT TRUE
    ) THEN 'A market is an ISO 4217 currency or an ISO 3166 country.'
END;

-- Sets is_served to p_is_served for each market in p_change.
CREATE FUNCTION core.store_market_change(p_change jsonb, p_is_served boolean) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO markets (kind, code, is_served)
    SELECT DISTINCT p_change ->> 'kind', market_code, p_is_served
    FROM jsonb_array_elements_text(p_change -> 'codes') market_code
    WHERE core.is_market_served(p_change ->> 'kind', market_code) <> p_is_served
    ON CONFLICT (kind, code) DO UPDATE SET is_served = p_is_served;
END $$;

-- Stops serving markets. Error codes: as core.build_staff_error.
CREATE FUNCTION office.retire_markets(p_change jsonb) RETURNS api.result LANGUAGE plpgsql AS $$
BEGIN
    IF core.validate_market_change(p_change) IS NOT NULL THEN
        RETURN core.build_staff_error(core.validate_market_change(p_change));
    ELSIF p_change -> 'codes' ? core.get_base_currency() THEN
        RETURN core.build_staff_error(format('%s is the base currency, which is always served.', core.get_base_currency()));
    END IF;
    PERFORM core.store_market_change(p_change, false);
    RETURN core.build_result(NULL);
END $$;

-- Validates and summarizes a serve_markets proposal.
CREATE FUNCTION core.describe_serve_markets(p_payload jsonb) RETURNS core.proposal_description
LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF core.validate_market_change(p_payload) IS NOT NULL THEN
        RETURN core.build_invalid_description(core.validate_market_change(p_payload));
    END IF;
    RETURN core.build_description(
        CASE p_payload ->> 'kind' WHEN 'currency' THEN 'Serve the currencies ' ELSE 'Pay out to the countries ' END
        || array_to_string(ARRAY(SELECT jsonb_array_elements_text(p_payload -> 'codes')), ', ')
    );
END $$;

-- Applies an approved serve_markets proposal.
CREATE FUNCTION core.apply_serve_markets(p_proposal proposals) RETURNS api.result LANGUAGE plpgsql AS $$
BEGIN
    PERFORM core.store_market_change(p_proposal.payload, true);
    RETURN core.build_result(NULL);
END $$;

CALL core.register_proposal_kind(
    'serve_markets', p_proposer_roles => '{finance,admin}', p_approver_roles => '{finance,admin}'
);
