-- Creating, reading and cancelling deposits and withdrawals.

-- Returns an unused ISO 11649 creditor reference: RF, two check digits and twelve random ones. Sixteen
-- characters fit MT940's field, and digits are easy to dictate and retype.
CREATE FUNCTION core.generate_reference() RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    digits text;
    candidate text;
BEGIN
    LOOP
        digits := (1e11::bigint + ('x' || left(md5(gen_random_uuid()::text), 15))::bit(60)::bigint % 9e11::bigint);
        candidate := 'RF' || to_char(98 - (digits || '271500')::numeric % 97, 'FM00') || digits;
        EXIT WHEN NOT EXISTS (SELECT FROM fundings WHERE reference = candidate AND NOT unasked)
            AND NOT EXISTS (SELECT FROM bank_batches WHERE reference = candidate);
    END LOOP;
    RETURN candidate;
END $$;

-- `rails` are those that support the currency in this direction. `pin_state` is NULL, 'offered' or 'passed'.
CREATE TYPE core.funding_order AS (
    user_id uuid, session_id uuid, key text, fingerprint uuid, pin_state text, rails text[],
    rail text, payment_method_id uuid, card_id uuid, amount_minor bigint, currency text
);

CREATE TYPE core.funding_terms AS (error_code text, rail text, card cards, method payment_methods);

-- Resolves an order's card, payment method and rail. An order that needs a method and has no
-- payment_method_id uses the default in its currency.
-- Errors: card_not_found, no_card_in_currency, payment_method_not_found, payment_method_unfit,
-- payment_method_not_ready, rail_unavailable, rail_stopped, currency_not_served, and as
-- core.get_payout_error.
CREATE FUNCTION core.resolve_funding_terms(request core.funding_order, p_direction text) RETURNS core.funding_terms
LANGUAGE plpgsql STABLE AS $$
DECLARE
    card cards := core.find_open_card(request.user_id, request.currency, request.card_id);
    method payment_methods;
    needs_method boolean := p_direction = 'withdrawal' OR request.payment_method_id IS NOT NULL
        OR request.rail IS NOT DISTINCT FROM 'moov';
BEGIN
    IF needs_method THEN
        SELECT * INTO method FROM payment_methods m WHERE m.user_id = request.user_id AND coalesce(
            m.id = request.payment_method_id,
            m.currency = request.currency AND (m.is_default OR m.rail = request.rail)
        ) ORDER BY m.rail = request.rail DESC, m.is_default DESC, m.created_at LIMIT 1;
    END IF;
    request.rail := coalesce(request.rail, method.rail, CASE WHEN NOT needs_method THEN 'bank' END);
    RETURN ROW(CASE
        WHEN card.id IS NULL AND request.card_id IS NOT NULL THEN 'card_not_found'
        WHEN card.currency IS DISTINCT FROM request.currency THEN 'no_card_in_currency'
        WHEN request.rail <> ALL (request.rails) THEN 'rail_unavailable'
        WHEN needs_method AND method.id IS NULL THEN 'payment_method_not_found'
        WHEN method.currency <> request.currency OR method.rail <> request.rail
            OR NOT CASE p_direction WHEN 'deposit' THEN method.can_deposit ELSE method.can_withdraw END
            THEN 'payment_method_unfit'
        WHEN method.status <> 'ready' OR method.rail <> 'bank' AND core.is_method_disputed(method.id)
            THEN 'payment_method_not_ready'
        WHEN core.is_kill_switch_set('rail:' || request.rail) THEN 'rail_stopped'
        WHEN p_direction = 'withdrawal'
            THEN core.get_payout_error(api.get_payout_country(method.rail, method.route, method.currency))
        WHEN NOT api.is_currency_served(request.currency) THEN 'currency_not_served'
    END, request.rail, card, method);
END $$;

-- A prepared deposit: its id, the rail's payment instructions and their expiry, and the hold period.
CREATE TYPE core.deposit_instructions AS (
    id uuid, provider_id text, instructions jsonb, expires_at timestamptz, hold_seconds integer
);

-- Inserts a pending funding, and posts nothing. Locks: none; the caller holds the user's.
CREATE FUNCTION core.insert_funding(
    request core.funding_order, terms core.funding_terms, p_direction text, p_instructions core.deposit_instructions
) RETURNS fundings LANGUAGE plpgsql AS $$
DECLARE
    method payment_methods := terms.method;
    funding fundings;
BEGIN
    INSERT INTO fundings (
        id, user_id, card_id, direction, rail, amount_minor, currency, reference, payment_method,
        route, provider_id, instructions, expires_at, check_at,
        payment_method_id, hold_seconds, base_minor, debit_sequence
    ) VALUES (
        coalesce(p_instructions.id, gen_random_uuid()), request.user_id, (terms.card).id, p_direction, terms.rail,
        request.amount_minor, request.currency, core.generate_reference(),
        CASE WHEN method.id IS NOT NULL THEN
            jsonb_build_object('id', method.id, 'kind', method.kind, 'last_digits', method.last_digits)
        END,
        method.route, p_instructions.provider_id, p_instructions.instructions, p_instructions.expires_at,
        -- A bank transfer has no provider to poll, so it is checked only for expiry.
        CASE terms.rail WHEN 'bank' THEN p_instructions.expires_at ELSE now() END,
        method.id, coalesce(p_instructions.hold_seconds, 0), core.convert_to_base(request.amount_minor, request.currency),
        -- The caller posts a withdrawal's debit next, under the same lock.
        (SELECT last_sequence + 1 FROM users WHERE id = request.user_id AND p_direction = 'withdrawal')
    ) RETURNING * INTO funding;
    RETURN funding;
END $$;

-- Creates a deposit. Without p_instructions it is a dry run, which validates the order and returns the rail,
-- the method's kind and the user's tier, so that no provider is called for a replay, for a rejected
-- order or under the lock. p_new_account_caps maps a tier, or '*', to whole base currency units.
-- Locks: the user.
-- Errors: as core.get_idempotent_response and core.resolve_funding_terms, and too_many_deposits_pending,
-- account_frozen, limits_unavailable, balance_limit_exceeded, account_under_review,
-- deposit_limit_exceeded (with `left_minor` and `currency`).
CREATE FUNCTION api.create_deposit(
    p_order json, p_max_pending integer, p_new_account_caps json, p_new_account_days integer,
    p_instructions json DEFAULT NULL
) RETURNS api.result LANGUAGE plpgsql SET lock_timeout = '2s' AS $$
DECLARE
    request core.funding_order := json_populate_record(NULL::core.funding_order, p_order);
    stored_response api.result;
    terms core.funding_terms;
    pending record;
    depositor users;
    allowance_minor bigint;
    base_minor bigint := core.convert_to_base(request.amount_minor, request.currency);
BEGIN
    PERFORM core.lock_users(request.user_id);
    stored_response := core.get_idempotent_response(request.user_id, request.session_id, request.key, request.fingerprint);
    IF stored_response IS DISTINCT FROM NULL THEN
        RETURN stored_response;
    END IF;
    terms := core.resolve_funding_terms(request, 'deposit');
    SELECT * INTO depositor FROM users WHERE id = request.user_id;
    -- Pending and held deposits count towards the cap, since they are credited without another check.
    SELECT count(*), coalesce(sum(core.convert_to_base(amount_minor, currency)), 0)::bigint AS base_minor
    INTO pending FROM fundings WHERE user_id = request.user_id AND is_open AND direction || '' = 'deposit';
    SELECT pending.base_minor + coalesce(sum(core.convert_to_base(held_minor, currency)), 0) INTO pending.base_minor
    FROM holds WHERE user_id = request.user_id AND held_minor > 0;
    terms.error_code := coalesce(terms.error_code, CASE
        WHEN pending.count >= p_max_pending THEN 'too_many_deposits_pending'
        WHEN core.can_receive(request.user_id, base_minor + pending.base_minor) THEN NULL
        WHEN depositor.incoming_frozen THEN 'account_frozen'
        WHEN base_minor IS NULL THEN 'limits_unavailable'
        ELSE 'balance_limit_exceeded'
    END);
    IF terms.error_code IS NOT NULL THEN
        RETURN core.build_error(terms.error_code);
    END IF;
    -- A deposit that is drawn on a payment method can be reversed by that method's holder.
    IF (terms.method).id IS NOT NULL THEN
        allowance_minor := core.get_deposit_allowance(
            terms.method,
            coalesce(p_new_account_caps ->> depositor.tier, p_new_account_caps ->> '*')::bigint * core.get_base_scale(),
            p_new_account_days
        );
        IF depositor.has_link_review THEN
            RETURN core.build_error('account_under_review');
        ELSIF base_minor IS NULL THEN
            RETURN core.build_error('limits_unavailable');
        ELSIF base_minor > allowance_minor THEN
            RETURN core.build_error('deposit_limit_exceeded', json_build_object(
                'left_minor', greatest(allowance_minor, 0), 'currency', core.get_base_currency()
            ));
        END IF;
    END IF;
    IF p_instructions IS NULL THEN
        RETURN core.build_result(json_build_object('rail', terms.rail, 'method_kind', (terms.method).kind, 'tier', depositor.tier));
    END IF;
    RETURN core.store_idempotent_response(request.user_id, request.key, request.fingerprint, core.serialize_funding(
        core.insert_funding(request, terms, 'deposit', json_populate_record(NULL::core.deposit_instructions, p_instructions))
    )::json);
END $$;

-- Creates a withdrawal and moves its money to escrow.
-- Locks: the user.
-- Errors: as core.get_idempotent_response, core.resolve_funding_terms and core.get_sending_error, and
-- payments_stopped, pin_required.
CREATE FUNCTION api.create_withdrawal(p_order json) RETURNS api.result
LANGUAGE plpgsql SET lock_timeout = '2s' AS $$
DECLARE
    request core.funding_order := json_populate_record(NULL::core.funding_order, p_order);
    stored_response api.result;
    terms core.funding_terms;
    base_minor bigint := core.convert_to_base(request.amount_minor, request.currency);
    funding fundings;
BEGIN
    PERFORM core.lock_users(request.user_id);
    stored_response := core.get_idempotent_response(request.user_id, request.session_id, request.key, request.fingerprint);
    IF stored_response IS DISTINCT FROM NULL THEN
        RETURN stored_response;
    END IF;
    terms := core.resolve_funding_terms(request, 'withdrawal');
    terms.error_code := coalesce(
        CASE WHEN core.is_kill_switch_set('payments') THEN 'payments_stopped' END,
        terms.error_code,
        core.get_sending_error(terms.card, request.amount_minor, base_minor, true),
        CASE WHEN request.pin_state IS DISTINCT FROM 'passed' THEN 'pin_required' END
    );
    IF terms.error_code IS NOT NULL THEN
        RETURN core.build_error(terms.error_code);
    END IF;
    PERFORM api.mark_pin_entered(request.user_id, base_minor);
    funding := core.insert_funding(request, terms, 'withdrawal', NULL);
    PERFORM core.post_transaction('withdrawal', ARRAY[
        core.build_card_leg(terms.card, -request.amount_minor, NULL, base_minor),
        core.build_house_leg('escrow', request.amount_minor, request.currency)
    ], p_funding_id => funding.id);
    PERFORM core.review_shared_payout(terms.method);
    RETURN core.store_idempotent_response(request.user_id, request.key, request.fingerprint, core.serialize_funding(funding)::json);
END $$;

-- Returns one of the user's fundings. Errors: not_found.
CREATE FUNCTION api.get_funding(p_user_id uuid, p_direction text, p_id uuid) RETURNS api.funding_summary
LANGUAGE plpgsql STABLE AS $$
DECLARE
    funding fundings;
BEGIN
    SELECT * INTO funding FROM fundings WHERE id = p_id;
    IF (funding.user_id, funding.direction) IS DISTINCT FROM (p_user_id, p_direction) THEN
        PERFORM core.raise_error('not_found');
    END IF;
    RETURN core.summarize_funding(funding);
END $$;

-- Cancels a funding that has not been submitted to its rail. Idempotent.
-- Locks: the user. Errors: not_found, funding_under_way.
CREATE FUNCTION api.cancel_funding(p_user_id uuid, p_direction text, p_id uuid) RETURNS api.funding_summary
LANGUAGE plpgsql SET lock_timeout = '2s' AS $$
DECLARE
    funding fundings;
BEGIN
    PERFORM core.lock_users(p_user_id);
    SELECT * INTO funding FROM fundings WHERE id = p_id;
    IF (funding.user_id, funding.direction) IS DISTINCT FROM (p_user_id, p_direction) THEN
        PERFORM core.raise_error('not_found');
    ELSIF funding.status <> 'failed' AND NOT (funding.is_open AND funding.started_at IS NULL) THEN
        PERFORM core.raise_error('funding_under_way');
    END IF;
    funding := core.transition_funding(funding, 'failed', 'cancelled');
    RETURN core.summarize_funding(funding);
END $$;

-- Returns up to p_limit + 1 deposits or withdrawals before position p_before, newest first.
CREATE FUNCTION api.list_fundings(
    p_user_id uuid, p_direction text, p_limit integer, p_status funding_status, p_is_open boolean,
    p_before bigint
) RETURNS SETOF api.funding_summary LANGUAGE plpgsql STABLE AS $$
DECLARE
    funding fundings;
BEGIN
    -- One branch runs. The first reads fundings_open, so its cost does not grow with the history.
    FOR funding IN
        WITH open_fundings AS MATERIALIZED (SELECT * FROM fundings WHERE p_is_open AND user_id = p_user_id AND is_open)
        (SELECT * FROM open_fundings
        WHERE direction = p_direction
            AND number < coalesce(p_before, 9223372036854775807) AND (status = p_status) IS NOT FALSE
        ORDER BY number DESC LIMIT p_limit + 1)
        UNION ALL
        (SELECT * FROM fundings
        WHERE p_is_open IS NOT TRUE AND user_id = p_user_id AND direction = p_direction AND (is_open = p_is_open) IS NOT FALSE
            AND number < coalesce(p_before, 9223372036854775807) AND (status = p_status) IS NOT FALSE
        ORDER BY number DESC LIMIT p_limit + 1)
    LOOP
        RETURN NEXT core.summarize_funding(funding);
    END LOOP;
END $$;
