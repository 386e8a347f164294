-- Returns received transfers when an account closes, so that a sender cannot keep it open.

CREATE TYPE core.returnable_payment AS (
    transaction_id uuid, user_id uuid, card_id uuid, sender_id uuid, amount_minor bigint, currency text
);

-- For each card, the newest unrefunded transfers that fit into its balance, whole. Unless
-- p_include_all, only a transfer of at most one unit of the base currency counts, from a sender
-- whom the user has never paid. An account under review cannot refund, so p_include_all is ignored.
CREATE FUNCTION core.list_returnable_payments(p_user_id uuid, p_include_all boolean)
RETURNS SETOF core.returnable_payment LANGUAGE plpgsql STABLE AS $$
DECLARE
    card cards;
    owner users := (SELECT users FROM users WHERE id = p_user_id);
    received entries;
    max_sequence bigint;
    remaining_minor bigint;
    refundable_minor bigint;
BEGIN
    FOR card IN SELECT * FROM cards WHERE user_id = p_user_id AND slot IS NOT NULL AND balance_minor > 0 LOOP
        remaining_minor := card.balance_minor;
        max_sequence := owner.last_sequence;
        LOOP
            max_sequence := core.find_card_sequence(owner.number, card.number, max_sequence);
            EXIT WHEN max_sequence IS NULL;
            SELECT * INTO received FROM core.identified_entries WHERE user_number = owner.number AND sequence = max_sequence;
            max_sequence := max_sequence - 1;
            CONTINUE WHEN received.amount_minor < 0;
            -- Any other credit is the user's own money, and ends the run of transfers.
            EXIT WHEN received.type <> 'transfer';
            refundable_minor := core.get_refundable_amount(received);
            CONTINUE WHEN refundable_minor = 0;
            EXIT WHEN refundable_minor > remaining_minor OR (p_include_all AND NOT owner.has_link_review OR (
                core.convert_to_base(refundable_minor, card.currency) <= core.get_base_scale()
                AND core.get_disclosure_time(received.counterparty_id, p_user_id) IS NULL
            )) IS NOT TRUE;
            RETURN NEXT ROW(
                received.transaction_id, p_user_id, card.id, received.counterparty_id, refundable_minor,
                card.currency
            )::core.returnable_payment;
            remaining_minor := remaining_minor - refundable_minor;
            EXIT WHEN remaining_minor = 0;
        END LOOP;
    END LOOP;
END $$;

-- Whether returning p_payments would leave every card of the user empty.
CREATE FUNCTION core.is_whole_balance(p_user_id uuid, p_payments core.returnable_payment[])
RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN NOT EXISTS (
        SELECT FROM cards c WHERE c.user_id = p_user_id AND c.slot IS NOT NULL AND c.balance_minor <> (
            SELECT coalesce(sum(p.amount_minor), 0) FROM unnest(p_payments) p WHERE p.card_id = c.id
        )
    );
END $$;

-- Refunds each payment, unconverted, to its sender's card in that currency. Like any return, it
-- ignores the sender's cap and freeze. If the sender has no such card, the money goes to suspense.
-- Locks: none; the caller holds the user's and every sender's.
CREATE FUNCTION core.return_payments(p_payments core.returnable_payment[]) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    payment core.returnable_payment;
    from_card cards;
    to_card cards;
    drafts core.draft[] := '{}';
    draft core.draft;
    unreturned core.returnable_payment[] := '{}';
BEGIN
    draft.type := 'refund';
    FOREACH payment IN ARRAY p_payments LOOP
        from_card := core.find_open_card(payment.user_id, NULL, payment.card_id);
        to_card := core.find_open_card(payment.sender_id, payment.currency);
        draft.id := new_id();
        draft.original_id := payment.transaction_id;
        draft.legs := ARRAY[
            core.build_card_leg(from_card, -payment.amount_minor, payment.sender_id),
            CASE WHEN to_card.id IS NULL THEN core.build_house_leg('suspense', payment.amount_minor, payment.currency)
                ELSE core.build_card_leg(to_card, payment.amount_minor, payment.user_id) END
        ];
        drafts := drafts || draft;
        IF to_card.id IS NULL THEN
            unreturned := unreturned || payment;
        END IF;
    END LOOP;
    PERFORM core.post_transactions(drafts);
    -- A suspense line needs a rail. Resolving one leaves that rail's clearing account unchanged.
    INSERT INTO suspense (rail, currency, amount_minor, open_minor, cause, description)
    SELECT 'bank', currency, sum(amount_minor), sum(amount_minor), 'sender_unavailable',
        format('Sent by user %s to user %s', sender_id, user_id)
    FROM unnest(unreturned) GROUP BY user_id, sender_id, currency;
END $$;
