-- Matching bank statement lines to deposits, withdrawals and batches.

-- Returns the transition that settles p_funding for p_paid_minor.
CREATE FUNCTION core.build_settlement(p_funding fundings, p_paid_minor bigint)
RETURNS core.funding_transition LANGUAGE sql IMMUTABLE
RETURN ROW(p_funding, 'settled', NULL, p_paid_minor, 0)::core.funding_transition;

-- Inserts and returns a pending deposit that the user did not order.
CREATE FUNCTION core.insert_unsolicited_deposit(
    p_user_id uuid, p_card_id uuid, p_rail text, p_amount_minor bigint, p_currency text, p_reference text
) RETURNS fundings LANGUAGE plpgsql AS $$
DECLARE
    funding fundings;
BEGIN
    INSERT INTO fundings (id, user_id, card_id, direction, rail, amount_minor, currency, reference, unasked)
    VALUES (gen_random_uuid(), p_user_id, p_card_id, 'deposit', p_rail, p_amount_minor, p_currency, p_reference, true)
    RETURNING * INTO funding;
    RETURN funding;
END $$;

-- Creates and settles a deposit that the user did not order. Locks: none; the caller holds the user's.
CREATE FUNCTION core.create_unsolicited_deposit(
    p_user_id uuid, p_card_id uuid, p_rail text, p_amount_minor bigint, p_currency text, p_reference text
) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM core.transition_funding(
        core.insert_unsolicited_deposit(p_user_id, p_card_id, p_rail, p_amount_minor, p_currency, p_reference),
        'settled', NULL, p_amount_minor
    );
END $$;

-- Locks every user who owns a funding, or a funding in a batch, with a reference in p_quoted.
CREATE FUNCTION core.lock_referenced_users(p_quoted text[]) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM core.lock_users(VARIADIC ARRAY(
        SELECT user_id FROM fundings WHERE reference = ANY (p_quoted) AND NOT unasked
        UNION ALL
        SELECT user_id FROM fundings WHERE batch_id = ANY (ARRAY(
            SELECT id FROM bank_batches WHERE reference = ANY (p_quoted)
        ))
        UNION ALL
        SELECT (SELECT user_id FROM fundings WHERE reference = quoted AND unasked LIMIT 1)
        FROM unnest(p_quoted) quoted
    ));
END $$;

-- Returns the funding with p_reference that a line of p_amount_minor matches, or NULL.
--   A credit pays a deposit, whatever the amount, or returns a withdrawal.
--   A debit pays a withdrawal that went to the bank, or returns a deposit.
CREATE FUNCTION core.find_matching_funding(p_reference text, p_amount_minor bigint, p_currency text)
RETURNS fundings LANGUAGE plpgsql STABLE AS $$
DECLARE
    funding fundings;
BEGIN
    SELECT * INTO funding FROM fundings WHERE reference = p_reference AND NOT unasked;
    IF funding.rail = 'bank' AND funding.currency = p_currency AND (CASE
        WHEN funding.direction = 'deposit' THEN p_amount_minor > 0 OR funding.paid_minor - funding.returned_minor = -p_amount_minor
        WHEN p_amount_minor > 0 THEN funding.status = 'settled' AND funding.amount_minor = p_amount_minor
        ELSE funding.batch_id IS NOT NULL AND funding.paid_minor = 0 AND funding.amount_minor = -p_amount_minor
    END) THEN
        RETURN funding;
    END IF;
    SELECT * INTO funding FROM fundings
    WHERE reference = p_reference AND unasked AND paid_minor = -p_amount_minor
        AND status = 'settled' AND rail = 'bank' AND currency = p_currency
    LIMIT 1;
    RETURN funding;
END $$;

-- Whether a bank's charge explains why a line of p_amount_minor is not p_expected_minor. If the
-- statement gives no charge (NULL), it may be up to a quarter of the payment and up to EUR 50.
CREATE FUNCTION core.is_explained_by_charge(
    p_expected_minor bigint, p_amount_minor bigint, p_charge_minor bigint, p_currency text
) RETURNS boolean LANGUAGE plpgsql STABLE AS $$
DECLARE
    difference_minor bigint := abs(abs(p_amount_minor) - p_expected_minor);
BEGIN
    RETURN coalesce(
        difference_minor = p_charge_minor,
        difference_minor * 4 <= p_expected_minor AND CASE p_currency WHEN 'EUR' THEN difference_minor <= 5000
            ELSE core.convert_to_base(difference_minor, p_currency) <= core.convert_to_base(5000, 'EUR') END,
        false
    );
END $$;

-- The fundings that a line fits once a charge is allowed for: a payout plus a charge, a payout's
-- return less a charge, or a deposit's recall plus or less a charge.
CREATE FUNCTION core.find_charged_fundings(
    p_quoted text[], p_amount_minor bigint, p_charge_minor bigint, p_currency text
) RETURNS fundings[] LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN ARRAY(
        SELECT candidate.candidate_row FROM (
            SELECT fundings AS candidate_row, fundings.* FROM fundings WHERE reference = ANY (p_quoted) AND NOT unasked
            UNION ALL
            SELECT fundings, fundings.* FROM fundings WHERE reference = ANY (p_quoted) AND unasked
        ) candidate
        WHERE rail = 'bank' AND currency = p_currency AND CASE
            WHEN direction = 'deposit' THEN p_amount_minor < 0 AND status = 'settled'
            WHEN p_amount_minor > 0 THEN status = 'settled' AND p_amount_minor < amount_minor
            ELSE batch_id IS NOT NULL AND is_open AND -p_amount_minor > amount_minor
        END AND core.is_explained_by_charge(
            CASE direction WHEN 'deposit' THEN paid_minor - returned_minor ELSE amount_minor END,
            p_amount_minor, p_charge_minor, p_currency
        )
    );
END $$;

-- Books p_charge_minor as the operator's expense or, if it is negative, as the operator's income.
CREATE FUNCTION core.post_bank_charge(p_charge_minor bigint, p_currency text) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM core.post_transaction('internal', ARRAY[
        core.build_house_leg('bank_charges', -p_charge_minor, p_currency),
        core.build_house_leg('clearing_bank', p_charge_minor, p_currency)
    ]) WHERE p_charge_minor <> 0;
END $$;

-- Settles the open withdrawals of the quoted batch whose total is p_total_minor, if there is one.
CREATE FUNCTION core.settle_bank_batch(p_quoted text[], p_total_minor bigint, p_currency text)
RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    matched_batch_id uuid;
BEGIN
    SELECT b.id INTO matched_batch_id FROM bank_batches b
    WHERE b.reference = ANY (p_quoted) AND b.currency = p_currency
        AND p_total_minor = (SELECT sum(amount_minor) FILTER (WHERE is_open) FROM fundings WHERE batch_id = b.id);
    PERFORM core.transition_fundings(ARRAY(
        SELECT core.build_settlement(member, member.amount_minor) FROM fundings member
        WHERE batch_id = matched_batch_id AND status IN ('pending', 'unknown')
    ));
    RETURN matched_batch_id IS NOT NULL;
END $$;

-- Whether p_line is a debit that quotes a batch. Some banks book a whole file as one debit.
CREATE FUNCTION core.may_pay_batch(p_line bank_lines) RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF p_line.amount_minor > 0 THEN
        RETURN false;
    END IF;
    RETURN EXISTS (SELECT FROM bank_batches WHERE reference = ANY (p_line.quoted));
END $$;

-- Settles the batch that p_line pays, with or without its stated charge, and returns whether there is one.
CREATE FUNCTION core.match_batch(p_line bank_lines) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    IF NOT core.may_pay_batch(p_line) THEN
        RETURN false;
    ELSIF core.settle_bank_batch(p_line.quoted, -p_line.amount_minor, p_line.currency) THEN
        RETURN true;
    ELSIF p_line.charge_minor > 0
        AND core.settle_bank_batch(p_line.quoted, -p_line.amount_minor - p_line.charge_minor, p_line.currency)
    THEN
        PERFORM core.post_bank_charge(p_line.charge_minor, p_line.currency);
        RETURN true;
    END IF;
    RETURN false;
END $$;

-- Books the return of a settled funding by a line of p_amount_minor. Locks: none; the caller holds the user's.
CREATE FUNCTION core.return_bank_funding(funding fundings, p_amount_minor bigint) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    charge_minor bigint := (funding.paid_minor - funding.returned_minor) * sign(p_amount_minor)::integer - p_amount_minor;
BEGIN
    funding := core.transition_funding(funding, 'returned', 'returned_by_bank', funding.paid_minor, funding.paid_minor);
    PERFORM core.post_bank_charge(charge_minor, funding.currency);
    -- Anyone can send a credit that quotes a withdrawal, so the customer keeps only what arrived.
    IF funding.direction = 'withdrawal' AND charge_minor > 0 THEN
        PERFORM core.reverse_funding(funding, charge_minor, ARRAY[
            core.build_house_leg('bank_charges', charge_minor, funding.currency)
        ]);
    END IF;
END $$;

-- Books each line against the one funding or batch that it matches, and returns the outcomes:
-- 'deposit', 'withdrawal', 'return' or 'charge'. For any other line it books nothing and returns the
-- cause: 'possible_duplicate', 'no_reference', 'no_fit' or 'ambiguous'.
-- The result is that of booking the lines one by one, in array order. Settlements are queued and
-- posted as a set, before any line that could depend on them: a repeated reference, a batch or a return.
-- Locks: none; the caller has called core.lock_referenced_users.
CREATE FUNCTION core.match_lines(p_lines bank_lines[]) RETURNS text[] LANGUAGE plpgsql AS $$
DECLARE
    line bank_lines;
    quoted_reference text;
    funding fundings;
    candidates fundings[];
    outcomes text[] := '{}';
    settlements core.funding_transition[] := '{}';
    queued_references text[] COLLATE "C" := '{}';
BEGIN
    FOREACH line IN ARRAY p_lines LOOP
        IF line.is_possible_duplicate THEN
            outcomes := array_append(outcomes, 'possible_duplicate');
            CONTINUE;
        ELSIF line.charge_minor = -line.amount_minor THEN
            PERFORM core.post_bank_charge(line.charge_minor, line.currency);
            outcomes := array_append(outcomes, 'charge');
            CONTINUE;
        ELSIF cardinality(line.quoted) = 0 THEN
            outcomes := array_append(outcomes, 'no_reference');
            CONTINUE;
        END IF;
        IF line.quoted && queued_references OR core.may_pay_batch(line) THEN
            PERFORM core.transition_fundings(settlements);
            settlements := '{}';
            queued_references := '{}';
        END IF;

        candidates := '{}';
        FOREACH quoted_reference IN ARRAY line.quoted LOOP
            funding := core.find_matching_funding(quoted_reference, line.amount_minor, line.currency);
            CONTINUE WHEN funding.id IS NULL;
            candidates := candidates || funding;
        END LOOP;
        IF cardinality(candidates) = 0 THEN
            IF core.match_batch(line) THEN
                outcomes := array_append(outcomes, 'withdrawal');
                CONTINUE;
            END IF;
            -- With several fundings quoted, the difference may be one of them and not a charge.
            IF (SELECT count(*) FROM fundings WHERE reference = ANY (line.quoted) AND NOT unasked) <= 1 THEN
                candidates := core.find_charged_fundings(line.quoted, line.amount_minor, line.charge_minor, line.currency);
            END IF;
        END IF;
        IF cardinality(candidates) <> 1 THEN
            outcomes := outcomes || CASE cardinality(candidates) WHEN 0 THEN 'no_fit' ELSE 'ambiguous' END;
            CONTINUE;
        END IF;

        funding := candidates[1];
        IF (funding.direction = 'deposit') <> (line.amount_minor > 0) THEN
            PERFORM core.transition_fundings(settlements);
            settlements := '{}';
            queued_references := '{}';
            PERFORM core.return_bank_funding(funding, line.amount_minor);
            outcomes := array_append(outcomes, 'return');
            CONTINUE;
        ELSIF funding.direction = 'withdrawal' THEN
            settlements := settlements || core.build_settlement(funding, funding.amount_minor);
            PERFORM core.post_bank_charge(-line.amount_minor - funding.amount_minor, line.currency);
        ELSE
            IF funding.paid_minor > 0 THEN
                funding := core.insert_unsolicited_deposit(
                    funding.user_id, funding.card_id, 'bank', line.amount_minor, funding.currency, funding.reference
                );
            END IF;
            settlements := settlements || core.build_settlement(funding, line.amount_minor);
        END IF;
        queued_references := queued_references || funding.reference;
        outcomes := outcomes || funding.direction;
    END LOOP;
    PERFORM core.transition_fundings(settlements);
    RETURN outcomes;
END $$;

-- Books one line, as core.match_lines does, and returns its outcome.
CREATE FUNCTION core.match_line(
    p_quoted text[], p_amount_minor bigint, p_currency text, p_charge_minor bigint DEFAULT NULL
) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    line bank_lines;
BEGIN
    line.quoted := p_quoted;
    line.amount_minor := p_amount_minor;
    line.currency := p_currency;
    line.charge_minor := p_charge_minor;
    RETURN (core.match_lines(ARRAY[line]))[1];
END $$;
