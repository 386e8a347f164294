-- Staff changes to rates. Each needs a second person.

-- Whether p_rate is in the supported range. False for NULL and NaN.
CREATE FUNCTION core.is_valid_rate(p_rate numeric) RETURNS boolean LANGUAGE sql IMMUTABLE
RETURN (p_rate >= 1e-11 AND p_rate < 1e12) IS TRUE;

-- Formats the change from p_old to p_new as a signed percentage.
CREATE FUNCTION core.format_rate_change(p_old numeric, p_new numeric) RETURNS text LANGUAGE sql STABLE
RETURN coalesce(to_char((p_new / p_old - 1) * 100, 'FMSG9999999999999999999999990.00') || '%', 'first rate');

-- Whether p_currency is p_anchor, or its rate is derived from p_anchor's.
CREATE FUNCTION core.is_anchored_to(p_currency text, p_anchor text) RETURNS boolean
LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF p_currency IS NULL OR p_currency = p_anchor THEN
        RETURN p_currency IS NOT NULL;
    END IF;
    RETURN core.is_anchored_to((SELECT anchor_currency FROM rates WHERE currency = p_currency), p_anchor);
END $$;

-- One unit of `per` buys `rate` of `currency`, for `hours` from the approval.
CREATE TYPE core.operator_rate AS (currency text, rate numeric, per text, hours integer);

-- Validates and summarizes a `set_rate` payload, which is a core.operator_rate.
CREATE FUNCTION core.describe_set_rate(p_payload jsonb) RETURNS core.proposal_description
LANGUAGE plpgsql STABLE AS $$
DECLARE
    entered core.operator_rate := jsonb_populate_record(NULL::core.operator_rate, p_payload);
    anchor rates := core.get_rate(entered.per);
BEGIN
    IF anchor.currency IS NULL OR entered.currency IN ('EUR', entered.per)
        OR NOT EXISTS (SELECT FROM currencies WHERE code = entered.currency)
    THEN
        RETURN core.build_invalid_description(
            'Set a currency other than EUR, against another that has a rate.'
        );
    ELSIF NOT core.is_valid_rate(entered.rate) THEN
        RETURN core.build_invalid_description('A rate must be a positive number below 10^12.');
    ELSIF (entered.hours BETWEEN 1 AND 24 * 366) IS NOT TRUE THEN
        RETURN core.build_invalid_description('A rate is set for 1 to 8784 hours.');
    ELSIF core.is_anchored_to(entered.per, entered.currency) THEN
        RETURN core.build_invalid_description(format(
            '%s is itself set against %s. Change that rate instead.', entered.per, entered.currency
        ));
    END IF;
    RETURN core.build_description(format(
        'Set 1 %s = %s %s for %s h (change: %s)', entered.per, entered.rate, entered.currency, entered.hours,
        core.format_rate_change((core.get_rate(entered.currency)).per_euro, entered.rate * anchor.per_euro)
    ));
END $$;

-- Stores the rate of an approved `set_rate` proposal.
-- Locks: the table `rates`, under which it checks again for an anchor cycle.
-- Error codes: invalid_request.
CREATE FUNCTION core.apply_set_rate(p_proposal proposals) RETURNS api.result LANGUAGE plpgsql AS $$
DECLARE
    entered core.operator_rate := jsonb_populate_record(NULL::core.operator_rate, p_proposal.payload);
BEGIN
    LOCK rates IN SHARE ROW EXCLUSIVE MODE;
    IF core.is_anchored_to(entered.per, entered.currency) THEN
        RETURN core.build_staff_error(format('%s is now set against %s.', entered.per, entered.currency));
    END IF;
    PERFORM core.store_reading(ROW(
        entered.currency, entered.rate * (core.get_rate(entered.per)).per_euro, 'operator', now(),
        now() + make_interval(hours => entered.hours), NULL, entered.per, entered.rate
    )::rates);
    PERFORM core.propagate_rates();
    RETURN core.build_result(NULL);
END $$;

CALL core.register_proposal_kind(
    'set_rate', p_proposer_roles => '{finance,admin}', p_approver_roles => '{finance,admin}'
);

-- Validates and summarizes an `import_rates` payload. Its `readings` come from saved daily feed
-- files, which a staff member could have edited.
CREATE FUNCTION core.describe_import_rates(p_payload jsonb) RETURNS core.proposal_description
LANGUAGE plpgsql STABLE AS $$
DECLARE
    readings rates[] := ARRAY(SELECT reading FROM jsonb_populate_recordset(NULL::rates, p_payload -> 'readings') reading);
BEGIN
    IF cardinality(readings) = 0 OR cardinality(readings) <> (
        SELECT count(DISTINCT reading.currency) FROM unnest(readings) reading JOIN currencies unit ON unit.code = reading.currency
        WHERE core.is_daily_source(reading.source) AND reading.as_of <= now() + interval '1 day'
            AND reading.stale_at <= reading.as_of + interval '6 days'
            AND (core.is_valid_rate(reading.per_euro) OR reading.fault IS NOT NULL AND reading.per_euro IS NOT NULL)
    ) THEN
        RETURN core.build_invalid_description('The files must hold one valid reading for each currency.');
    END IF;
    RETURN core.build_description(format(
        'Import %s rates from saved files. Largest changes against EUR: %s', cardinality(readings),
        array_to_string(ARRAY(
            SELECT new.currency || ' ' || core.format_rate_change(old.per_euro, new.per_euro)
            FROM unnest(readings) new LEFT JOIN rates old USING (currency) WHERE new.fault IS NULL
            ORDER BY abs(ln(new.per_euro / old.per_euro)) DESC NULLS LAST, new.currency LIMIT 10
        ), ', ')
    ));
END $$;

-- Stores the readings of an approved `import_rates` proposal.
-- Locks: the table `rates`. Error codes: invalid_request, if no reading was stored.
CREATE FUNCTION core.apply_import_rates(p_proposal proposals) RETURNS api.result LANGUAGE plpgsql AS $$
BEGIN
    IF (SELECT count(*) FROM core.store_feed_readings((p_proposal.payload -> 'readings')::json, '0')) = 0 THEN
        RETURN core.build_staff_error('Every reading is older than the rate in use, or that rate is set by hand.');
    END IF;
    RETURN core.build_result(NULL);
END $$;

CALL core.register_proposal_kind(
    'import_rates', p_proposer_roles => '{finance,admin}', p_approver_roles => '{finance,admin}'
);

-- Makes the `refresh_rates` job due, and returns the current time. Locks: its job_runs row.
CREATE FUNCTION office.schedule_rate_refresh() RETURNS timestamptz LANGUAGE sql AS $$
    UPDATE job_runs SET due_at = now() WHERE name = 'refresh_rates';
    SELECT now();
$$;
