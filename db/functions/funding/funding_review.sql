-- Staff decisions on suspense lines, stuck payments and flagged invoices. Each is a proposal kind:
-- core.describe_* accepts only the records that it is meant for, and core.apply_* repeats that check
-- under the lock.

-- Subtracts p_amount_minor from a line, and resolves it at zero. The caller locks it and posts the legs.
CREATE FUNCTION core.reduce_suspense(p_line suspense, p_amount_minor bigint, p_resolution text) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    UPDATE suspense SET open_minor = open_minor - p_amount_minor WHERE id = p_line.id;
    UPDATE suspense SET resolved_at = now(), resolution = p_resolution, description = NULL
    WHERE id = p_line.id AND open_minor = 0;
END $$;

-- Payload: line_id, and at most one of user_id (credit it as a deposit) and reference (book it as
-- that payment's statement line). With neither, it is booked as the operator's own money.
CREATE FUNCTION core.describe_resolve_suspense(p_payload jsonb) RETURNS core.proposal_description
LANGUAGE plpgsql STABLE AS $$
DECLARE
    line suspense;
    recipient_id uuid := core.find_user(core.get_payload_uuid(p_payload, 'user_id'), NULL);
    target_reference text := p_payload ->> 'reference';
    target fundings;
BEGIN
    SELECT * INTO line FROM suspense WHERE id = core.get_payload_bigint(p_payload, 'line_id') AND open_minor <> 0;
    IF NOT FOUND THEN
        RETURN core.build_invalid_description('There is no such line in suspense. It may have been resolved.');
    ELSIF p_payload ?& '{user_id,reference}' THEN
        RETURN core.build_invalid_description('Give a user or a reference, not both.');
    ELSIF p_payload ? 'user_id' THEN
        IF line.open_minor < 0 THEN
            RETURN core.build_invalid_description('A debit cannot be credited to a user.');
        ELSIF (core.find_open_card(recipient_id, line.currency)).id IS NULL THEN
            RETURN core.build_invalid_description('That user has no open card in the line''s currency.');
        END IF;
        RETURN core.build_description(
            format('Credit suspense line %s as a deposit', line.id), recipient_id, line.open_minor, line.currency
        );
    ELSIF p_payload ? 'reference' THEN
        target := core.find_matching_funding(target_reference, line.open_minor, line.currency);
        IF line.rail <> 'bank' OR target.id IS NULL AND NOT EXISTS (
            SELECT FROM bank_batches WHERE reference = target_reference AND currency = line.currency
        ) THEN
            RETURN core.build_invalid_description('The line''s direction, currency or amount does not fit that reference.');
        END IF;
        RETURN core.build_description(
            format('Book suspense line %s against %s %s', line.id, coalesce(target.direction, 'batch'), target_reference),
            target.user_id, line.open_minor, line.currency
        );
    END IF;
    RETURN core.build_description(
        format('Book suspense line %s as the operator''s own', line.id),
        (SELECT user_id FROM fundings WHERE id = line.funding_id), line.open_minor, line.currency
    );
END $$;

-- Locks: the users concerned, then the line.
CREATE FUNCTION core.apply_resolve_suspense(p_proposal proposals) RETURNS api.result LANGUAGE plpgsql AS $$
DECLARE
    recipient_id uuid := core.get_payload_uuid(p_proposal.payload, 'user_id');
    target_reference text := p_proposal.payload ->> 'reference';
    is_own boolean := num_nonnulls(recipient_id, target_reference) = 0;
    line suspense;
BEGIN
    PERFORM core.lock_users(recipient_id);
    PERFORM core.lock_referenced_users(ARRAY[target_reference]);
    SELECT * INTO line FROM suspense WHERE id = core.get_payload_bigint(p_proposal.payload, 'line_id') FOR UPDATE;
    IF core.is_proposal_outdated(p_proposal, core.describe_resolve_suspense(p_proposal.payload)) THEN
        RETURN core.reject_outdated_proposal();
    ELSIF recipient_id IS NOT NULL THEN
        PERFORM core.create_unsolicited_deposit(
            recipient_id, (core.find_open_card(recipient_id, line.currency)).id, line.rail, line.open_minor,
            line.currency, core.generate_reference()
        );
    ELSIF target_reference IS NOT NULL THEN
        IF core.match_line(ARRAY[target_reference], line.open_minor, line.currency)
            NOT IN ('deposit', 'withdrawal', 'return')
        THEN
            RETURN core.build_staff_error('The line''s direction, currency or amount does not fit that reference.');
        END IF;
    END IF;
    -- An assigned line has just been booked from its rail a second time, which this undoes.
    PERFORM core.post_transaction('internal', ARRAY[
        core.build_house_leg('suspense', -line.open_minor, line.currency),
        core.build_house_leg(CASE WHEN is_own THEN 'adjustments' ELSE core.get_clearing_account(line.rail) END, line.open_minor, line.currency)
    ]);
    PERFORM core.reduce_suspense(line, line.open_minor, coalesce('user ' || recipient_id, target_reference, 'own'));
    RETURN core.build_result(NULL);
END $$;

-- Returns the funding with the payload's funding_id. Its id is NULL if there is none.
CREATE FUNCTION core.get_payload_funding(p_payload jsonb) RETURNS fundings LANGUAGE sql STABLE
RETURN (SELECT fundings FROM fundings WHERE id = core.get_payload_uuid(p_payload, 'funding_id'));

-- Ends an open withdrawal. If its rail later reports otherwise, the rail's status takes precedence.
-- Payload: funding_id, is_paid.
CREATE FUNCTION core.describe_resolve_payout(p_payload jsonb) RETURNS core.proposal_description
LANGUAGE plpgsql STABLE AS $$
DECLARE
    funding fundings := core.get_payload_funding(p_payload);
    is_paid boolean := p_payload -> 'is_paid' = 'true';
BEGIN
    IF (funding.direction = 'withdrawal' AND funding.is_open) IS NOT TRUE THEN
        RETURN core.build_invalid_description('That is not an open withdrawal.');
    ELSIF jsonb_typeof(p_payload -> 'is_paid') IS DISTINCT FROM 'boolean' THEN
        RETURN core.build_invalid_description('is_paid must be true or false.');
    ELSIF is_paid AND funding.rail = 'bank' THEN
        RETURN core.build_invalid_description('A bank transfer settles from its statement line. Assign that.');
    ELSIF is_paid AND funding.started_at IS NULL THEN
        RETURN core.build_invalid_description('It was never sent to its provider, so it cannot have been paid.');
    END IF;
    RETURN core.build_description(format(
        CASE WHEN is_paid THEN 'Mark withdrawal %s as paid' ELSE 'Fail withdrawal %s and return it to the card' END,
        funding.reference
    ), funding.user_id, funding.amount_minor, funding.currency);
END $$;

-- Locks: the user.
CREATE FUNCTION core.apply_resolve_payout(p_proposal proposals) RETURNS api.result LANGUAGE plpgsql AS $$
DECLARE
    funding fundings := core.lock_funding(core.get_payload_uuid(p_proposal.payload, 'funding_id'));
BEGIN
    IF core.is_proposal_outdated(p_proposal, core.describe_resolve_payout(p_proposal.payload)) THEN
        RETURN core.reject_outdated_proposal();
    END IF;
    PERFORM core.transition_funding(
        funding, 'failed', 'operator', CASE WHEN p_proposal.payload -> 'is_paid' = 'true' THEN funding.amount_minor ELSE 0 END
    );
    RETURN core.build_result(NULL);
END $$;

-- Fails an open deposit without crediting it. Only its rail can settle a deposit, and still may.
-- Payload: funding_id.
CREATE FUNCTION core.describe_fail_deposit(p_payload jsonb) RETURNS core.proposal_description
LANGUAGE plpgsql STABLE AS $$
DECLARE
    funding fundings := core.get_payload_funding(p_payload);
BEGIN
    IF (funding.direction = 'deposit' AND funding.is_open) IS NOT TRUE THEN
        RETURN core.build_invalid_description('That is not an open deposit.');
    END IF;
    RETURN core.build_description(format('Fail deposit %s', funding.reference), funding.user_id, funding.amount_minor, funding.currency);
END $$;

-- Locks: the user.
CREATE FUNCTION core.apply_fail_deposit(p_proposal proposals) RETURNS api.result LANGUAGE plpgsql AS $$
DECLARE
    funding fundings := core.lock_funding(core.get_payload_uuid(p_proposal.payload, 'funding_id'));
BEGIN
    IF core.is_proposal_outdated(p_proposal, core.describe_fail_deposit(p_proposal.payload)) THEN
        RETURN core.reject_outdated_proposal();
    END IF;
    PERFORM core.transition_funding(funding, 'failed', 'operator');
    RETURN core.build_result(NULL);
END $$;

-- Closes the review of a flagged crypto invoice, and raises its credit to total_minor, which may not
-- exceed its price. The described amount is the additional credit. Payload: funding_id, total_minor.
CREATE FUNCTION core.describe_resolve_invoice(p_payload jsonb) RETURNS core.proposal_description
LANGUAGE plpgsql STABLE AS $$
DECLARE
    funding fundings := core.get_payload_funding(p_payload);
    total_minor bigint := core.get_payload_bigint(p_payload, 'total_minor');
BEGIN
    IF (funding.direction = 'deposit' AND funding.rail = 'crypto' AND funding.oddity <> coalesce(funding.reviewed_oddity, '')) IS NOT TRUE THEN
        RETURN core.build_invalid_description('That is not a crypto invoice that is waiting for review.');
    ELSIF (total_minor = 0 OR total_minor BETWEEN funding.paid_minor AND greatest(funding.amount_minor, funding.paid_minor)) IS NOT TRUE THEN
        RETURN core.build_invalid_description(
            'The total must be between what was credited and the price. For anything else, propose an adjustment.'
        );
    END IF;
    RETURN core.build_description(
        format('Close the review of invoice %s, with this additional credit', funding.reference),
        funding.user_id, greatest(total_minor - funding.paid_minor, 0), funding.currency
    );
END $$;

-- Locks: the user.
CREATE FUNCTION core.apply_resolve_invoice(p_proposal proposals) RETURNS api.result LANGUAGE plpgsql AS $$
DECLARE
    funding fundings := core.lock_funding(core.get_payload_uuid(p_proposal.payload, 'funding_id'));
BEGIN
    IF core.is_proposal_outdated(p_proposal, core.describe_resolve_invoice(p_proposal.payload)) THEN
        RETURN core.reject_outdated_proposal();
    END IF;
    UPDATE fundings SET reviewed_oddity = oddity WHERE id = funding.id;
    PERFORM core.transition_funding(funding, 'failed', 'operator', core.get_payload_bigint(p_proposal.payload, 'total_minor'));
    RETURN core.build_result(NULL);
END $$;

CALL core.register_proposal_kind('resolve_suspense', '{finance,admin}', '{finance,admin}');
CALL core.register_proposal_kind('resolve_payout', '{finance,admin}', '{finance,admin}');
CALL core.register_proposal_kind('fail_deposit', '{finance,admin}', '{finance,admin}');
CALL core.register_proposal_kind('resolve_invoice', '{finance,admin}', '{finance,admin}');

-- Returns the balance of each house account, and the total of all cards (as 'cards'), by currency.
CREATE FUNCTION api.list_holdings() RETURNS TABLE (currency text, holder text, amount_minor numeric)
LANGUAGE sql STABLE AS $$
    SELECT currency, house::text, sum(amount_minor) FROM entries WHERE house IS NOT NULL GROUP BY house, currency
    UNION ALL
    SELECT currency, 'cards', sum(balance_minor) FROM cards GROUP BY currency
    UNION ALL
    SELECT currency, 'unclaimed', sum(open_minor) FROM suspense WHERE open_minor > 0 GROUP BY currency
$$;

COMMENT ON FUNCTION api.list_holdings IS 'bulk';
