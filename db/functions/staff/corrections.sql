-- Adjustments and reversals: one member of staff proposes, and a second approves.

CREATE TRIGGER forbid_correction_change
BEFORE UPDATE OF id, user_id, card_id, amount_minor, currency, original_id, reason, proposed_by
    OR DELETE OR TRUNCATE ON corrections
EXECUTE FUNCTION core.raise_ledger_violation('a correction is approved or rejected as it was proposed');

CREATE TRIGGER forbid_second_decision BEFORE UPDATE ON corrections
FOR EACH ROW WHEN (OLD.status <> 'pending')
EXECUTE FUNCTION core.raise_ledger_violation('a correction is decided once');

-- Returns the payee's entry of a payment between users. Its line is NULL for any other transaction.
CREATE FUNCTION core.get_payee_entry(p_transaction_id uuid) RETURNS entries LANGUAGE sql STABLE
RETURN core.get_received_entry(
    (SELECT user_id FROM core.select_entries(p_transaction_id) WHERE line = 2), p_transaction_id
);

-- Returns the largest amount that a new reversal may debit, in the payee's currency.
CREATE FUNCTION office.get_reversible_amount(p_transaction_id uuid) RETURNS bigint LANGUAGE sql STABLE
RETURN CASE
    WHEN EXISTS (SELECT FROM corrections WHERE original_id = p_transaction_id AND status <> 'rejected')
    THEN 0 ELSE core.get_refundable_amount(core.get_payee_entry(p_transaction_id))
END;

-- Records a proposal: to adjust p_card_id by p_amount_minor, or to reverse that much of
-- p_original_id. p_id is generated with the form, and acts as its idempotency key.
-- Errors: invalid_request, card_not_found.
CREATE FUNCTION office.propose_correction(
    p_id uuid, p_session bytea, p_reason text, p_amount_minor bigint,
    p_card_id uuid DEFAULT NULL, p_original_id uuid DEFAULT NULL
) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    received entries := core.get_payee_entry(p_original_id);
    proposer staff := core.get_session_staff(p_session);
    card cards;
BEGIN
    IF proposer.name IS NULL THEN
        PERFORM core.raise_staff_error('Your session has ended. Sign in again.');
    ELSIF p_original_id IS NOT NULL THEN
        IF received.line IS NULL THEN
            PERFORM core.raise_staff_error('Only a payment between people can be reversed.');
        ELSIF p_amount_minor NOT BETWEEN 1 AND core.get_refundable_amount(received) THEN
            PERFORM core.raise_staff_error('That is more than is left of this payment.');
        END IF;
        p_amount_minor := -p_amount_minor;
    END IF;
    IF EXISTS (SELECT FROM proposals WHERE id = p_id) THEN
        PERFORM core.raise_staff_error('This form was already sent. See the corrections.');
    END IF;
    SELECT * INTO card FROM cards WHERE id = coalesce(received.card_id, p_card_id);
    IF NOT FOUND THEN
        PERFORM core.raise_error('card_not_found');
    END IF;
    INSERT INTO corrections (id, user_id, card_id, amount_minor, currency, original_id, reason, proposed_by)
    VALUES (p_id, card.user_id, card.id, p_amount_minor, card.currency, p_original_id, p_reason, proposer.name)
    ON CONFLICT DO NOTHING;
    IF FOUND THEN
        PERFORM core.insert_proposal(
            p_id, 'correction', jsonb_build_object('correction_id', p_id), p_reason, proposer.name, NULL
        );
        RETURN;
    END IF;
    PERFORM FROM corrections WHERE id = p_id;
    PERFORM core.raise_staff_error(CASE
        WHEN FOUND THEN 'This form was already sent. See the corrections.'
        ELSE 'This payment already has a reversal, made or proposed.'
    END);
END $$;

-- Returns the card of p_entry or, if it is closed, its user's default card in that currency.
CREATE FUNCTION core.find_replacement_card(p_entry entries) RETURNS cards LANGUAGE plpgsql STABLE AS $$
DECLARE
    card cards := core.find_open_card(p_entry.user_id, NULL, p_entry.card_id);
BEGIN
    RETURN CASE WHEN card.id IS NULL THEN core.find_open_card(p_entry.user_id, p_entry.currency) ELSE card END;
END $$;

-- Builds the legs that debit p_amount_minor from a payment's payee. A conversion is reversed at its
-- original rate, fee included. A partial reversal prorates the credit and the fee, rounding down.
CREATE FUNCTION core.build_reversal_legs(p_paid entries, p_received entries, p_amount_minor bigint)
RETURNS core.leg[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    credit_minor bigint := div(-p_paid.amount_minor::numeric * p_amount_minor, p_received.amount_minor);
    fee_minor bigint := div(coalesce((
        SELECT sum(amount_minor) FROM core.select_entries(p_paid.transaction_id)
        WHERE line > 2 AND house::text = 'fees'
    ), 0) * p_amount_minor, p_received.amount_minor);
    legs core.leg[] := ARRAY[
        core.build_card_leg(core.find_replacement_card(p_received), -p_amount_minor, p_paid.user_id),
        core.build_card_leg(core.find_replacement_card(p_paid), credit_minor, p_received.user_id)
    ];
BEGIN
    IF p_paid.currency = p_received.currency THEN
        RETURN legs;
    END IF;
    RETURN legs || ARRAY[
        core.build_house_leg('fx', p_amount_minor, p_received.currency),
        core.build_house_leg('fx', fee_minor - credit_minor, p_paid.currency),
        core.build_house_leg('fees', -fee_minor, p_paid.currency)
    ];
END $$;

-- Payload: correction_id.
CREATE FUNCTION core.describe_correction(p_payload jsonb) RETURNS core.proposal_description
LANGUAGE plpgsql STABLE AS $$
DECLARE
    correction corrections := (SELECT corrections FROM corrections WHERE id = (p_payload ->> 'correction_id')::uuid);
BEGIN
    IF correction.status IS DISTINCT FROM 'pending' THEN
        RETURN core.build_invalid_description('There is no such pending correction.');
    END IF;
    RETURN core.build_description(
        CASE
            WHEN correction.original_id IS NOT NULL THEN 'Reverse payment ' || (
                SELECT core.get_reference(coalesce(request_id, id), NULL) FROM transactions WHERE id = correction.original_id
            )
            WHEN correction.amount_minor > 0 THEN 'Credit a card by adjustment'
            ELSE 'Debit a card by adjustment'
        END,
        correction.user_id, abs(correction.amount_minor), correction.currency
    );
END $$;

-- Posts a correction. It bypasses caps, freezes and kill switches, but never overdraws a card.
-- Locks: the user and, for a reversal, the payer. Errors: invalid_request.
CREATE FUNCTION core.apply_correction(p_proposal proposals) RETURNS api.result LANGUAGE plpgsql AS $$
DECLARE
    correction corrections := (SELECT corrections FROM corrections WHERE id = p_proposal.id);
    paid entries;
    received entries;
    legs core.leg[];
    posted_id uuid;
BEGIN
    IF correction.id IS NULL THEN
        RETURN core.build_staff_error('There is no such pending correction.');
    END IF;
    SELECT * INTO paid FROM core.select_entries(correction.original_id) WHERE line = 1;
    PERFORM core.lock_users(correction.user_id, paid.user_id);
    IF correction.original_id IS NULL THEN
        legs := ARRAY[
            core.build_card_leg(core.find_open_card(correction.user_id, NULL, correction.card_id), correction.amount_minor),
            core.build_house_leg('adjustments', -correction.amount_minor, correction.currency)
        ];
    ELSE
        received := core.get_payee_entry(correction.original_id);
        IF -correction.amount_minor > core.get_refundable_amount(received) THEN
            RETURN core.build_staff_error('The payment has since been refunded, and less than this is left.');
        END IF;
        legs := core.build_reversal_legs(paid, received, -correction.amount_minor);
    END IF;
    IF EXISTS (SELECT FROM unnest(legs) WHERE card_id IS NULL AND house IS NULL) THEN
        RETURN core.build_staff_error('A card that this needs has been closed.');
    ELSIF (SELECT balance_minor FROM cards WHERE id = legs[1].card_id) + correction.amount_minor < 0 THEN
        RETURN core.build_staff_error('The card holds less than this would take off.');
    END IF;
    posted_id := core.post_transaction(
        CASE WHEN correction.original_id IS NULL THEN 'adjustment' ELSE 'reversal' END::transaction_type,
        legs, p_original_id => correction.original_id
    );
    UPDATE corrections SET
        status = 'approved', decided_by = p_proposal.decided_by, decided_at = now(), transaction_id = posted_id
    WHERE id = correction.id;
    RETURN core.build_result(to_json(posted_id));
END $$;

CALL core.register_proposal_kind('correction', '{support,finance,admin}', '{finance,admin}');

-- Copies a proposal's rejection to its correction.
CREATE FUNCTION core.reject_correction() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    UPDATE corrections SET status = 'rejected', decided_by = NEW.decided_by, decided_at = NEW.decided_at
    WHERE id = NEW.id;
    RETURN NULL;
END $$;

CREATE TRIGGER reject_correction AFTER UPDATE OF status ON proposals
FOR EACH ROW WHEN (NEW.kind = 'correction' AND NEW.status = 'rejected')
EXECUTE FUNCTION core.reject_correction();

CREATE FUNCTION core.audit_corrections(p_after bigint) RETURNS SETOF text LANGUAGE sql STABLE AS $$
    SELECT format('transaction %s is not what two staff approved', coalesce(e.transaction_id, c.transaction_id))
    FROM (
        SELECT * FROM corrections WHERE status = 'approved'
            AND (p_after IS NULL OR transaction_id IN (SELECT id FROM core.list_audited_transactions(p_after)))
    ) c FULL JOIN (
        SELECT amount_minor, currency, (SELECT id FROM users WHERE number = user_number) AS user_id,
            (SELECT id FROM transactions WHERE number = transaction_number) AS transaction_id
        FROM core.list_audited_entries(p_after) WHERE type IN ('adjustment', 'reversal') AND line = 1
    ) e ON e.transaction_id = c.transaction_id
    WHERE (c.user_id, c.amount_minor, c.currency) IS DISTINCT FROM (e.user_id, e.amount_minor, e.currency)
    UNION ALL
    SELECT format('payment %s was reversed and refunded more than it brought', c.original_id)
    FROM corrections c
    CROSS JOIN LATERAL (
        SELECT c.original_id AS id UNION ALL SELECT id FROM transactions WHERE original_id = c.original_id OFFSET 0
    ) t
    JOIN core.select_entries(t.id) e ON e.user_id = c.user_id
    WHERE c.status = 'approved' AND c.original_id IS NOT NULL
    GROUP BY c.original_id HAVING sum(e.amount_minor) < 0
$$;
COMMENT ON FUNCTION core.audit_corrections IS 'each adjustment and reversal is what two staff approved';
