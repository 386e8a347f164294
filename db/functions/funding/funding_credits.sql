-- Credits users with the money of deposits and returned withdrawals, a set at a time.

-- amount_minor, which legs debit from the house, is owed to the funding's user.
CREATE TYPE core.funding_credit AS (funding fundings, amount_minor bigint, legs core.leg[]);

CREATE FUNCTION core.build_draft(p_type transaction_type, p_legs core.leg[], p_funding_id uuid)
RETURNS core.draft LANGUAGE sql
RETURN ROW(new_id(), p_type, p_legs, NULL, NULL, NULL, NULL, p_funding_id, NULL)::core.draft;

-- Calls core.post_transactions unless p_drafts is empty.
CREATE FUNCTION core.post_drafts(p_drafts core.draft[]) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF cardinality(p_drafts) > 0 THEN
        PERFORM core.post_transactions(p_drafts);
    END IF;
END $$;

-- Repays the user's debts in the card's currency, oldest first, with up to p_amount_minor of its balance.
-- Locks: none; the caller holds the user's.
CREATE FUNCTION core.repay_oldest_debts(p_card cards, p_amount_minor bigint) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    debt debts;
BEGIN
    FOR debt IN
        SELECT * FROM debts WHERE user_id = p_card.user_id AND currency = p_card.currency AND outstanding_minor > 0
        ORDER BY number
    LOOP
        EXIT WHEN p_amount_minor = 0;
        PERFORM core.post_debt_repayment(debt, p_card, least(p_amount_minor, debt.outstanding_minor));
        p_amount_minor := greatest(p_amount_minor - debt.outstanding_minor, 0);
    END LOOP;
END $$;

-- Returns the draft of a credit whose user has no open card in its currency. It repays their debts in
-- that currency, oldest first, and the rest goes to suspense. Locks: none; the caller holds the user's.
CREATE FUNCTION core.credit_without_card(funding fundings, p_amount_minor bigint, p_legs core.leg[])
RETURNS core.draft LANGUAGE plpgsql AS $$
DECLARE
    debt debts;
    repaid_minor bigint;
BEGIN
    FOR debt IN
        SELECT * FROM debts WHERE user_id = funding.user_id AND currency = funding.currency AND outstanding_minor > 0
        ORDER BY number
    LOOP
        EXIT WHEN p_amount_minor = 0;
        repaid_minor := least(p_amount_minor, debt.outstanding_minor);
        UPDATE debts SET outstanding_minor = outstanding_minor - repaid_minor WHERE id = debt.id;
        p_legs := core.build_house_leg('debts', repaid_minor, funding.currency) || p_legs;
        p_amount_minor := p_amount_minor - repaid_minor;
    END LOOP;
    IF p_amount_minor > 0 THEN
        p_legs := core.build_house_leg('suspense', p_amount_minor, funding.currency) || p_legs;
        INSERT INTO suspense (rail, currency, amount_minor, open_minor, funding_id, cause)
        VALUES (funding.rail, funding.currency, p_amount_minor, p_amount_minor, funding.id, 'no_open_card');
    END IF;
    RETURN core.build_draft('internal', p_legs, funding.id);
END $$;

-- Posts each credit, in array order, to its funding's card, another card in its currency, or else
-- suspense, and repays debts from it. Limits and freezes do not apply.
-- Locks: none; the caller holds the users'.
CREATE FUNCTION core.credit_fundings(p_credits core.funding_credit[]) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    credit record;
    funding fundings;
    card cards;
    drafts core.draft[] := '{}';
BEGIN
    FOR credit IN
        SELECT requested.*, account.*,
            (SELECT own FROM cards own WHERE id = (requested.funding).card_id AND slot IS NOT NULL) AS card
        FROM unnest(p_credits) requested CROSS JOIN LATERAL (
            SELECT closed_at IS NOT NULL AS is_closed, in_debt FROM users WHERE id = (requested.funding).user_id LIMIT 1
        ) account
    LOOP
        funding := credit.funding;
        card := credit.card;
        IF card.id IS NULL THEN
            card := core.find_open_card(funding.user_id, funding.currency);
        END IF;
        IF card.id IS NULL OR credit.is_closed THEN
            drafts := drafts || core.credit_without_card(funding, credit.amount_minor, credit.legs);
            CONTINUE;
        END IF;
        drafts := drafts || core.build_draft(
            CASE funding.direction WHEN 'deposit' THEN 'deposit'::transaction_type ELSE 'withdrawal_return' END,
            core.build_card_leg(card, credit.amount_minor) || credit.legs, funding.id
        );
        IF credit.in_debt THEN
            PERFORM core.post_drafts(drafts);
            drafts := '{}';
            PERFORM core.repay_oldest_debts(card, credit.amount_minor);
        END IF;
    END LOOP;
    PERFORM core.post_drafts(drafts);
END $$;

-- Posts one credit, as core.credit_fundings does.
CREATE FUNCTION core.credit_funding(funding fundings, p_amount_minor bigint, p_legs core.leg[]) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM core.credit_fundings(ARRAY[ROW(funding, p_amount_minor, p_legs)::core.funding_credit]);
END $$;

-- Returns when money that arrives now for a deposit becomes spendable, or NULL if it has no hold period.
CREATE FUNCTION core.get_release_time(funding fundings) RETURNS timestamptz LANGUAGE plpgsql STABLE AS $$
DECLARE
    first_release_at timestamptz;
    period_seconds integer := funding.hold_seconds;
BEGIN
    -- Money that the rail pays again after a won dispute has been held, and keeps its release time.
    IF funding.returned_minor > 0 THEN
        first_release_at := (SELECT max(release_at) FROM holds WHERE funding_id = funding.id);
    END IF;
    -- A further transfer that quotes a deposit's reference has that deposit's hold period.
    IF funding.unasked THEN
        period_seconds := (SELECT hold_seconds FROM fundings WHERE reference = funding.reference AND NOT unasked);
    END IF;
    RETURN coalesce(first_release_at, clock_timestamp() + nullif(period_seconds, 0) * interval '1 second');
END $$;

-- Each credit first recovers what was written off for its funding. The rest is held until the
-- deposit's release time, or else passed to core.credit_fundings.
-- Locks: none; the caller holds the users'.
CREATE FUNCTION core.credit_or_hold(p_credits core.funding_credit[]) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    credit core.funding_credit;
    funding fundings;
    recovered_minor bigint;
    release_at timestamptz;
    house_drafts core.draft[] := '{}';
    spendable_credits core.funding_credit[] := '{}';
    written_off_ids uuid[] := ARRAY(
        SELECT funding_id FROM debts
        WHERE user_id = ANY (ARRAY(SELECT (requested.funding).user_id FROM unnest(p_credits) requested))
            AND written_off_minor > 0
    );
BEGIN
    FOREACH credit IN ARRAY p_credits LOOP
        funding := credit.funding;
        IF funding.id = ANY (written_off_ids) THEN
            recovered_minor := core.recover_write_offs(funding, credit.amount_minor);
            credit.legs := credit.legs || core.build_house_leg('write_offs', recovered_minor, funding.currency);
            credit.amount_minor := credit.amount_minor - recovered_minor;
        END IF;
        release_at := core.get_release_time(funding);
        IF credit.amount_minor = 0 THEN
            house_drafts := house_drafts || core.build_draft('internal', credit.legs, funding.id);
        ELSIF coalesce(release_at > now(), false) AND core.find_user(funding.user_id, NULL) IS NOT NULL THEN
            credit.legs := core.create_hold(
                funding.user_id, 'deposit', credit.amount_minor, funding.currency, release_at, funding.id
            ) || credit.legs;
            house_drafts := house_drafts || core.build_draft('internal', credit.legs, funding.id);
        ELSE
            spendable_credits := spendable_credits || credit;
        END IF;
    END LOOP;
    PERFORM core.post_drafts(house_drafts);
    PERFORM core.credit_fundings(spendable_credits);
END $$;
