-- Staff changes to prices. One person may raise a price; any other change needs a second person.

-- Formats a rule's currencies and country for a proposal's summary.
CREATE FUNCTION core.format_price_scope(p_rule pricing) RETURNS text LANGUAGE sql STABLE
RETURN replace((p_rule).from_currency || ' to ' || (p_rule).to_currency, '*', 'any currency')
    || coalesce(' for recipients in ' || nullif((p_rule).to_country, '*'), '');

-- Formats a rule's margin and fees for a proposal's summary.
CREATE FUNCTION core.format_price(p_rule pricing) RETURNS text LANGUAGE sql STABLE
RETURN (
    SELECT format(
        'margin %s bps, fee %s bps + %s %s', (p_rule).margin_bps, (p_rule).fee_bps, code,
        (p_rule).fee_fixed_minor * ('1e-' || exponent)::numeric
    ) FROM currencies WHERE code = coalesce(nullif((p_rule).from_currency, '*'), core.get_base_currency())
);

-- The stored rule with p_rule's three keys; its fields are NULL if there is none.
CREATE FUNCTION core.get_stored_price_rule(p_rule pricing) RETURNS pricing LANGUAGE sql STABLE
RETURN (
    SELECT stored FROM pricing stored WHERE (from_currency, to_currency, to_country)
        = ((p_rule).from_currency, (p_rule).to_currency, (p_rule).to_country)
);

-- Whether p_rule matches every conversion.
CREATE FUNCTION core.is_default_price_rule(p_rule pricing) RETURNS boolean LANGUAGE sql IMMUTABLE
RETURN ((p_rule).from_currency, (p_rule).to_currency, (p_rule).to_country) = ('*', '*', '*');

-- Returns why p_rule is invalid, or NULL.
CREATE FUNCTION core.validate_price_rule(p_rule pricing) RETURNS text LANGUAGE sql STABLE
RETURN CASE
    WHEN EXISTS (
        SELECT FROM unnest(ARRAY[(p_rule).from_currency, (p_rule).to_currency]) currency_code
        WHERE currency_code IS DISTINCT FROM '*' AND NOT EXISTS (SELECT FROM currencies WHERE code = currency_code)
    ) OR nullif((p_rule).from_currency, '*') = (p_rule).to_currency
        THEN 'A corridor runs between two different currencies, either of which may be *.'
    WHEN ((p_rule).to_country ~ '^([A-Z]{2}|\*)$') IS NOT TRUE THEN 'A country is two capital letters, or *.'
    WHEN ((p_rule).margin_bps BETWEEN 0 AND 2000 AND (p_rule).fee_bps BETWEEN 0 AND 2000) IS NOT TRUE
        THEN 'Margins and fees are 0 to 2000 basis points.'
    WHEN ((p_rule).fee_fixed_minor BETWEEN 0 AND 1e9) IS NOT TRUE THEN 'A fixed fee is 0 to 10^9 minor units.'
    WHEN (p_rule).fee_fixed_minor > 0 AND core.is_default_price_rule(p_rule)
        THEN 'A fixed fee needs a corridor or a country.'
END;

-- Inserts or replaces p_rule, without validation.
CREATE FUNCTION core.store_price_rule(p_rule pricing) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO pricing SELECT p_rule.* ON CONFLICT (from_currency, to_currency, to_country) DO UPDATE SET
        margin_bps = excluded.margin_bps, fee_bps = excluded.fee_bps, fee_fixed_minor = excluded.fee_fixed_minor;
END $$;

-- Returns the price that applies to p_scope, a rule's three keys: its own, or the one it inherits.
CREATE FUNCTION office.get_effective_price(p_scope jsonb) RETURNS pricing LANGUAGE plpgsql STABLE AS $$
DECLARE
    price pricing := core.find_price(p_scope ->> 'from_currency', p_scope ->> 'to_currency', p_scope ->> 'to_country');
BEGIN
    -- For the source currency '*' the fixed fee is not converted: it stays in the base currency.
    price.fee_fixed_minor := coalesce(price.fee_fixed_minor, (core.get_stored_price_rule(price)).fee_fixed_minor);
    RETURN jsonb_populate_record(price, p_scope);
END $$;

-- Stores p_rule only if no component of any conversion's price can fall, and returns whether it did.
-- Locks: the table `pricing`, against other writers. Error codes: invalid_request.
CREATE FUNCTION office.raise_price(p_rule jsonb) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    proposed pricing := jsonb_populate_record(NULL::pricing, p_rule);
BEGIN
    IF core.validate_price_rule(proposed) IS NOT NULL THEN
        PERFORM core.raise_error('invalid_request', json_build_object('detail', core.validate_price_rule(proposed)));
    END IF;
    LOCK pricing IN SHARE ROW EXCLUSIVE MODE;
    -- Each rule that shares a conversion with it, and does not override it.
    PERFORM FROM pricing other
    WHERE ('*' IN (from_currency, proposed.from_currency) OR from_currency = proposed.from_currency)
        AND ('*' IN (to_currency, proposed.to_currency) OR to_currency = proposed.to_currency)
        AND ('*' IN (to_country, proposed.to_country) OR to_country = proposed.to_country)
        AND (core.covers_price_rule(other, proposed) OR NOT core.covers_price_rule(proposed, other))
        AND (
            margin_bps > proposed.margin_bps OR fee_bps > proposed.fee_bps
            OR fee_fixed_minor > CASE from_currency WHEN proposed.from_currency THEN proposed.fee_fixed_minor ELSE 0 END
        );
    IF FOUND THEN
        RETURN false;
    END IF;
    PERFORM core.store_price_rule(proposed);
    RETURN true;
END $$;

-- Validates and summarizes a `set_price` payload, which is a `pricing` row.
CREATE FUNCTION core.describe_set_price(p_payload jsonb) RETURNS core.proposal_description
LANGUAGE plpgsql STABLE AS $$
DECLARE
    proposed pricing := jsonb_populate_record(NULL::pricing, p_payload);
BEGIN
    IF core.validate_price_rule(proposed) IS NOT NULL THEN
        RETURN core.build_invalid_description(core.validate_price_rule(proposed));
    END IF;
    RETURN core.build_description(
        format('Price %s at %s', core.format_price_scope(proposed), core.format_price(proposed))
    );
END $$;

-- Stores the rule of an approved `set_price` proposal.
CREATE FUNCTION core.apply_set_price(p_proposal proposals) RETURNS api.result LANGUAGE plpgsql AS $$
BEGIN
    PERFORM core.store_price_rule(jsonb_populate_record(NULL::pricing, p_proposal.payload));
    RETURN core.build_result(NULL);
END $$;

CALL core.register_proposal_kind(
    'set_price', p_proposer_roles => '{finance,admin}', p_approver_roles => '{finance,admin}'
);

-- Validates and summarizes an `unset_price` payload, which holds a rule's three keys.
CREATE FUNCTION core.describe_unset_price(p_payload jsonb) RETURNS core.proposal_description
LANGUAGE plpgsql STABLE AS $$
DECLARE
    stored pricing := core.get_stored_price_rule(jsonb_populate_record(NULL::pricing, p_payload));
BEGIN
    IF core.is_default_price_rule(stored) IS NOT FALSE THEN
        RETURN core.build_invalid_description('There is no such price, or it is the default, which stays.');
    END IF;
    RETURN core.build_description(
        format('Remove the price of %s (%s)', core.format_price_scope(stored), core.format_price(stored))
    );
END $$;

-- Deletes the rule of an approved `unset_price` proposal.
CREATE FUNCTION core.apply_unset_price(p_proposal proposals) RETURNS api.result LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM pricing stored
    WHERE stored = core.get_stored_price_rule(jsonb_populate_record(NULL::pricing, p_proposal.payload));
    RETURN core.build_result(NULL);
END $$;

CALL core.register_proposal_kind(
    'unset_price', p_proposer_roles => '{finance,admin}', p_approver_roles => '{finance,admin}'
);
