-- Resolves an order to its parties, cards and amounts. The rules of each payment type are here;
-- the common checks are in payments/checks.sql.

-- An order has one of: a recipient (to_id or to_phone), to_card_id, request_id, original_id (a
-- refund) and quote_id. A quote may also come with the request or refund that it was made for.
-- `pin_state` is NULL, 'offered' (not yet checked) or 'passed'.
CREATE TYPE api.payment_order AS (
    user_id uuid, session_id uuid, key text, fingerprint uuid, pin_state text,
    to_id uuid, to_phone text, to_card_id uuid, request_id uuid, original_id uuid, quote_id uuid,
    card_id uuid, amount_minor bigint, currency text, note text
);

-- error_code concerns the order or its payer. payee_error_code is returned only after the payer's
-- checks pass, so that a user who cannot pay learns nothing about a phone number.
CREATE TYPE core.resolved_payment AS (
    error_code text, payee_error_code text, type transaction_type, note text,
    from_card cards, send_minor bigint, to_card cards, receive_minor bigint,
    request_id uuid, original_id uuid, quote quotes
);

-- Returns whether p_order is a transfer without a quote. Resolving one reads only cards.
CREATE FUNCTION core.is_plain_transfer(p_order api.payment_order) RETURNS boolean LANGUAGE sql IMMUTABLE
RETURN num_nonnulls((p_order).quote_id, (p_order).request_id, (p_order).original_id, (p_order).to_card_id) = 0;

-- Returns the order's payee, who must be locked before the order is resolved.
CREATE FUNCTION core.find_payee(p_order api.payment_order) RETURNS uuid LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF p_order.quote_id IS NOT NULL THEN
        RETURN (SELECT recipient_id FROM quotes WHERE id = p_order.quote_id AND user_id = p_order.user_id);
    ELSIF p_order.request_id IS NOT NULL THEN
        RETURN (SELECT requester_id FROM requests WHERE id = p_order.request_id AND payer_id = p_order.user_id);
    ELSIF p_order.original_id IS NOT NULL THEN
        RETURN (core.get_received_entry(p_order.user_id, p_order.original_id)).counterparty_id;
    ELSIF p_order.to_card_id IS NOT NULL THEN
        RETURN p_order.user_id;
    END IF;
    RETURN core.find_user(p_order.to_id, p_order.to_phone);
END $$;

-- Returns the entry that credited the user with a transfer or paid request, or NULL.
CREATE FUNCTION core.get_received_entry(p_user_id uuid, p_transaction_id uuid) RETURNS entries
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (
        SELECT e FROM core.select_entries(p_transaction_id) e
        WHERE user_id = p_user_id AND amount_minor > 0 AND type IN ('transfer', 'request')
    );
END $$;

-- Returns the entries of p_entry's user in the refunds and reversals of its transaction.
CREATE FUNCTION core.select_refund_entries(p_entry entries)
RETURNS TABLE (transaction_id uuid, sequence bigint, amount_minor bigint) LANGUAGE sql STABLE AS $$
    SELECT t.id, e.sequence, e.amount_minor
    FROM transactions t, LATERAL (SELECT * FROM ledger_entries WHERE transaction_number = t.number OFFSET 0) e
    WHERE t.original_id = (p_entry).transaction_id AND e.user_number IS NOT DISTINCT FROM (p_entry).user_number
$$;

-- Returns a received amount minus its refunds and any reversal, in its own currency.
CREATE FUNCTION core.get_refundable_amount(p_received entries) RETURNS bigint LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN greatest(0, p_received.amount_minor + (
        SELECT coalesce(sum(amount_minor), 0) FROM core.select_refund_entries(p_received)
    ));
END $$;

-- Returns the stored status, or 'expired' if a pending request is overdue.
CREATE FUNCTION core.get_request_status(p_request requests) RETURNS text LANGUAGE sql STABLE
RETURN CASE
    WHEN (p_request).status = 'pending' AND (p_request).expires_at <= now() THEN 'expired'
    ELSE (p_request).status
END;

-- Returns the error code if p_card, which was looked up for p_order's payer, is missing or has another currency.
CREATE FUNCTION core.get_source_card_error(p_order api.payment_order, p_card cards) RETURNS text LANGUAGE sql IMMUTABLE
RETURN CASE
    WHEN (p_card).id IS NULL AND ((p_order).card_id IS NOT NULL OR (p_order).currency IS NULL) THEN 'card_not_found'
    WHEN (p_card).id IS NULL OR (p_card).currency <> (p_order).currency THEN 'wrong_currency'
END;

-- Returns the error code if there is no payee, or no card to credit.
CREATE FUNCTION core.get_payee_error(p_payee_id uuid, p_card cards) RETURNS text LANGUAGE sql IMMUTABLE
RETURN CASE WHEN p_payee_id IS NULL THEN 'recipient_not_found' WHEN (p_card).id IS NULL THEN 'recipient_unavailable' END;

-- As core.resolve_payment, for a transfer, given the parties' primary cards.
CREATE FUNCTION core.resolve_transfer(
    p_order api.payment_order, p_payee_id uuid, p_payer_primary_card cards, p_payee_primary_card cards
) RETURNS core.resolved_payment LANGUAGE plpgsql STABLE AS $$
DECLARE
    from_card cards := core.choose_card(p_payer_primary_card, p_order.user_id, p_order.currency, p_order.card_id);
    to_card cards := core.choose_card(p_payee_primary_card, p_payee_id, p_order.currency, NULL);
BEGIN
    IF to_card.id IS NULL THEN
        to_card := p_payee_primary_card;
    END IF;
    RETURN ROW(
        CASE WHEN p_payee_id = p_order.user_id THEN 'self_payment' ELSE core.get_source_card_error(p_order, from_card) END,
        core.get_payee_error(p_payee_id, to_card), 'transfer', p_order.note,
        from_card, p_order.amount_minor, to_card, NULL, NULL, NULL, NULL
    )::core.resolved_payment;
END $$;

-- Resolves an order before any conversion. If the cards differ in currency, only the amount that
-- the order fixes is set. An order without a currency debits the primary card; if the payee has no
-- card in the currency, their primary card is credited.
-- Error codes: card_not_found, same_card, self_payment, not_found, not_your_turn,
-- request_not_pending, not_refundable, refund_too_large; for the payee, recipient_not_found,
-- recipient_unavailable.
CREATE FUNCTION core.resolve_payment(p_order api.payment_order, p_payee_id uuid) RETURNS core.resolved_payment
LANGUAGE plpgsql STABLE AS $$
DECLARE
    payment core.resolved_payment;
    request requests;
    credit_entry entries;
    debit_entry entries;
BEGIN
    payment.note := p_order.note;
    IF p_order.request_id IS NOT NULL THEN
        SELECT * INTO request FROM requests
        WHERE id = p_order.request_id AND p_order.user_id IN (payer_id, requester_id);
        payment.error_code := CASE
            WHEN NOT FOUND THEN 'not_found'
            WHEN request.payer_id <> p_order.user_id THEN 'not_your_turn'
            WHEN core.get_request_status(request) <> 'pending' THEN 'request_not_pending'
        END;
        payment.type := 'request';
        payment.request_id := request.id;
        payment.note := request.note;
        payment.receive_minor := request.amount_minor;
        payment.to_card := core.find_open_card(p_payee_id, request.currency);
        payment.from_card := core.find_open_card(
            p_order.user_id, coalesce(p_order.currency, request.currency), p_order.card_id
        );
        IF (payment.from_card).id IS NULL AND p_order.currency IS NULL THEN
            payment.from_card := core.find_open_card(p_order.user_id, NULL, p_order.card_id);
        END IF;
    ELSIF p_order.original_id IS NOT NULL THEN
        credit_entry := core.get_received_entry(p_order.user_id, p_order.original_id);
        payment.send_minor := coalesce(p_order.amount_minor, core.get_refundable_amount(credit_entry));
        IF credit_entry.line IS NULL THEN
            PERFORM FROM core.select_entries(p_order.original_id) WHERE user_id = p_order.user_id;
            payment.error_code := CASE WHEN FOUND THEN 'not_refundable' ELSE 'not_found' END;
        ELSIF payment.send_minor NOT BETWEEN 1 AND core.get_refundable_amount(credit_entry) THEN
            payment.error_code := 'refund_too_large';
        END IF;
        payment.type := 'refund';
        payment.original_id := p_order.original_id;
        -- Use the original payment's cards, or else other cards in the same two currencies.
        SELECT * INTO debit_entry FROM core.select_entries(p_order.original_id) WHERE line = 1;
        payment.from_card := core.find_open_card(p_order.user_id, NULL, coalesce(p_order.card_id, credit_entry.card_id));
        IF (payment.from_card).id IS NULL THEN
            payment.from_card := core.find_open_card(p_order.user_id, credit_entry.currency, p_order.card_id);
        END IF;
        IF (payment.from_card).currency <> credit_entry.currency THEN
            payment.from_card := NULL;
        END IF;
        payment.to_card := core.find_open_card(p_payee_id, NULL, debit_entry.card_id);
        IF (payment.to_card).id IS NULL THEN
            payment.to_card := core.find_open_card(p_payee_id, debit_entry.currency);
        END IF;
    ELSIF p_order.to_card_id IS NOT NULL THEN
        payment.type := 'move';
        payment.send_minor := p_order.amount_minor;
        payment.from_card := core.find_open_card(p_order.user_id, p_order.currency, p_order.card_id);
        payment.to_card := core.find_open_card(p_order.user_id, NULL, p_order.to_card_id);
        payment.error_code := CASE
            WHEN (payment.to_card).id IS NULL THEN 'card_not_found'
            WHEN (payment.to_card).id = (payment.from_card).id THEN 'same_card'
        END;
    ELSE
        RETURN core.resolve_transfer(
            p_order, p_payee_id, core.find_open_card(p_order.user_id, NULL), core.find_open_card(p_payee_id, NULL)
        );
    END IF;

    payment.error_code := coalesce(payment.error_code, core.get_source_card_error(p_order, payment.from_card));
    payment.payee_error_code := core.get_payee_error(p_payee_id, payment.to_card);
    RETURN payment;
END $$;

-- Completes a payment that has no quote, and so must need no conversion.
-- Error codes: quote_required.
CREATE FUNCTION core.forbid_conversion(p_payment core.resolved_payment) RETURNS core.resolved_payment
LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    IF p_payment.error_code = 'wrong_currency' THEN
        p_payment.error_code := 'quote_required';
    ELSIF (p_payment.from_card).currency <> (p_payment.to_card).currency THEN
        IF p_payment.type = 'transfer' THEN
            p_payment.payee_error_code := 'quote_required';
        ELSE
            p_payment.error_code := coalesce(p_payment.error_code, 'quote_required');
        END IF;
    END IF;
    p_payment.send_minor := coalesce(p_payment.send_minor, p_payment.receive_minor);
    p_payment.receive_minor := p_payment.send_minor;
    RETURN p_payment;
END $$;
