-- The state machine of deposits and withdrawals, and the ledger postings of each transition.
--
--   pending <-> unknown      open: a withdrawal's money is in escrow
--   open     -> settled      the rail paid
--   open     -> failed       the rail did not pay
--   failed   -> settled      the rail paid late
--   settled  -> returned     the rail reversed the payment

CREATE FUNCTION core.get_clearing_account(p_rail text) RETURNS house_account LANGUAGE sql STABLE
RETURN ('clearing_' || p_rail)::house_account;

-- Enqueues each funding's event. A return is sent by SMS even if the user has disabled receipts.
CREATE FUNCTION core.enqueue_funding_events(p_fundings fundings[]) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM core.enqueue_events(ARRAY(
        SELECT ROW(
            funding.user_id, funding.direction || '.' || funding.status,
            (to_jsonb(core.summarize_funding(funding)) - '{position,instructions,payment_method}'::text[])::json,
            account.sms_receipts OR funding.returned_minor > 0
        )::core.event
        FROM unnest(p_fundings) funding
        CROSS JOIN LATERAL (SELECT sms_receipts FROM users WHERE id = funding.user_id AND closed_at IS NULL LIMIT 1) account
    ));
END $$;

CREATE FUNCTION core.enqueue_creation_event() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM core.enqueue_funding_events(ARRAY[NEW]);
    RETURN NULL;
END $$;

CREATE TRIGGER enqueue_creation_event AFTER INSERT ON fundings
FOR EACH ROW WHEN (NOT NEW.unasked) EXECUTE FUNCTION core.enqueue_creation_event();

-- Debits the amount that p_legs credit to the house: from the funding's suspense lines and holds, then
-- from the user's cards and other suspense lines in its currency. Any shortfall becomes a debt.
-- Locks: those suspense lines; the caller holds the user's.
CREATE FUNCTION core.reverse_funding(funding fundings, p_amount_minor bigint, p_legs core.leg[]) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    line suspense;
    hold holds;
    card cards;
    debit_minor bigint;
    type transaction_type := 'internal';
BEGIN
    FOR line IN SELECT * FROM suspense WHERE funding_id = funding.id AND open_minor > 0 FOR UPDATE LOOP
        debit_minor := least(p_amount_minor, line.open_minor);
        PERFORM core.reduce_suspense(line, debit_minor, 'returned');
        p_legs := core.build_house_leg('suspense', -debit_minor, funding.currency) || p_legs;
        p_amount_minor := p_amount_minor - debit_minor;
    END LOOP;
    FOR hold IN SELECT * FROM holds WHERE funding_id = funding.id AND held_minor > 0 ORDER BY number DESC LOOP
        EXIT WHEN p_amount_minor = 0;
        debit_minor := least(p_amount_minor, hold.held_minor);
        p_legs := core.reduce_hold(hold, debit_minor) || p_legs;
        p_amount_minor := p_amount_minor - debit_minor;
    END LOOP;
    FOR card IN
        SELECT * FROM cards
        WHERE user_id = funding.user_id AND slot IS NOT NULL AND currency = funding.currency AND balance_minor > 0
        ORDER BY id = funding.card_id DESC, created_at
    LOOP
        EXIT WHEN p_amount_minor = 0;
        debit_minor := least(p_amount_minor, card.balance_minor);
        p_legs := core.build_card_leg(card, -debit_minor) || p_legs;
        p_amount_minor := p_amount_minor - debit_minor;
        type := CASE funding.direction WHEN 'deposit' THEN 'deposit_return' ELSE 'withdrawal' END;
    END LOOP;
    FOR line IN
        SELECT * FROM suspense WHERE p_amount_minor > 0 AND open_minor > 0 AND cause = 'no_open_card'
            AND currency = funding.currency AND (SELECT user_id FROM fundings WHERE id = funding_id) = funding.user_id
        ORDER BY id FOR UPDATE
    LOOP
        EXIT WHEN p_amount_minor = 0;
        debit_minor := least(p_amount_minor, line.open_minor);
        PERFORM core.reduce_suspense(line, debit_minor, 'returned');
        p_legs := p_legs || core.build_house_leg('suspense', -debit_minor, funding.currency);
        p_amount_minor := p_amount_minor - debit_minor;
    END LOOP;
    PERFORM core.post_transaction(
        type, p_legs || core.build_house_leg('debts', -p_amount_minor, funding.currency), p_funding_id => funding.id
    );
    IF p_amount_minor > 0 THEN
        INSERT INTO debts (user_id, funding_id, currency, amount_minor, outstanding_minor)
        VALUES (funding.user_id, funding.id, funding.currency, p_amount_minor, p_amount_minor);
    END IF;
END $$;

-- A funding as read under its user's lock, and the status and totals that its rail reports.
CREATE TYPE core.funding_transition AS (
    funding fundings, status funding_status, reason text, paid_minor bigint, returned_minor bigint
);

-- Applies transitions of distinct fundings to them and to the ledger, in array order, and returns the
-- fundings that changed. Once anything is paid the totals determine the status; until then the
-- reported status does, but a failed funding is never reopened.
-- Locks: none; the caller holds the users'.
CREATE FUNCTION core.transition_fundings(p_transitions core.funding_transition[]) RETURNS fundings[]
LANGUAGE plpgsql AS $$
DECLARE
    transition core.funding_transition;
    previous fundings;
    funding fundings;
    moved_minor bigint;
    clearing_minor bigint;
    released_minor bigint;
    user_minor bigint;
    legs core.leg[];
    changed_fundings fundings[] := '{}';
    changed_ids uuid[];
    credits core.funding_credit[] := '{}';
    house_drafts core.draft[] := '{}';
BEGIN
    FOREACH transition IN ARRAY p_transitions LOOP
        previous := transition.funding;
        funding := previous;
        funding.reason := transition.reason;
        funding.paid_minor := greatest(previous.paid_minor, transition.paid_minor);
        funding.returned_minor := greatest(previous.returned_minor, transition.returned_minor);
        funding.status := CASE
            WHEN funding.paid_minor > funding.returned_minor THEN 'settled' WHEN funding.paid_minor > 0 THEN 'returned'
            WHEN previous.is_open THEN transition.status ELSE previous.status
        END;
        CONTINUE WHEN funding.status = previous.status
            AND funding.paid_minor = previous.paid_minor AND funding.returned_minor = previous.returned_minor;
        changed_fundings := changed_fundings || funding;

        moved_minor := (funding.paid_minor - funding.returned_minor) - (previous.paid_minor - previous.returned_minor);
        clearing_minor := CASE funding.direction WHEN 'deposit' THEN -moved_minor ELSE moved_minor END;
        released_minor := CASE
            WHEN funding.direction = 'withdrawal' AND previous.is_open AND funding.status NOT IN ('pending', 'unknown')
            THEN funding.amount_minor ELSE 0
        END;
        user_minor := released_minor - clearing_minor;
        legs := ARRAY[
            core.build_house_leg('escrow', -released_minor, funding.currency),
            core.build_house_leg(core.get_clearing_account(funding.rail), clearing_minor, funding.currency)
        ];
        IF user_minor > 0 THEN
            credits := credits || ROW(funding, user_minor, legs)::core.funding_credit;
        ELSIF user_minor < 0 THEN
            -- A reversal reads balances, so earlier credits are posted first.
            PERFORM core.credit_or_hold(credits);
            credits := '{}';
            PERFORM core.reverse_funding(funding, -user_minor, legs);
        ELSIF released_minor > 0 THEN
            house_drafts := house_drafts || core.build_draft('internal', legs, funding.id);
        END IF;
    END LOOP;
    IF cardinality(changed_fundings) = 0 THEN
        RETURN changed_fundings;
    END IF;
    PERFORM core.credit_or_hold(credits) WHERE cardinality(credits) > 0;
    PERFORM core.post_drafts(house_drafts);

    -- No join with the array: a plan cached while the table was small would scan all of it.
    changed_ids := ARRAY(SELECT id FROM unnest(changed_fundings));
    WITH updated AS (
        UPDATE fundings stored SET
            (status, reason, paid_minor, returned_minor) = (
                SELECT (changed).status, (changed).reason, (changed).paid_minor, (changed).returned_minor
                FROM (SELECT changed_fundings[array_position(changed_ids, stored.id)] AS changed OFFSET 0) element
            ),
            updated_at = clock_timestamp(), check_at = CASE WHEN rail <> 'bank' THEN check_at END
        WHERE id = ANY (changed_ids) RETURNING stored
    )
    SELECT array_agg(stored) INTO changed_fundings FROM updated;
    PERFORM core.enqueue_funding_events(changed_fundings);
    RETURN changed_fundings;
END $$;

-- Applies one transition, as core.transition_fundings does, and returns the funding.
CREATE FUNCTION core.transition_funding(
    funding fundings, p_status funding_status, p_reason text DEFAULT NULL,
    p_paid_minor bigint DEFAULT 0, p_returned_minor bigint DEFAULT 0
) RETURNS fundings LANGUAGE plpgsql AS $$
BEGIN
    RETURN coalesce((core.transition_fundings(ARRAY[
        ROW(funding, p_status, p_reason, p_paid_minor, p_returned_minor)::core.funding_transition
    ]))[1], funding);
END $$;

-- Locks a funding's user, then returns the funding. Its id is NULL if there is none.
CREATE FUNCTION core.lock_funding(p_id uuid) RETURNS fundings LANGUAGE plpgsql AS $$
DECLARE
    funding fundings;
BEGIN
    PERFORM core.lock_users((SELECT user_id FROM fundings WHERE id = p_id));
    SELECT * INTO funding FROM fundings WHERE id = p_id;
    RETURN funding;
END $$;
