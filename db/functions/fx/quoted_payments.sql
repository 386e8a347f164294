-- Resolves a payment that executes a quote.

-- Resolves p_order with its quote's amounts and cards, if the quoted payment is still possible.
-- Error codes: as core.resolve_payment, core.get_corridor_error and core.get_conversion_limit_error, and
-- quote_not_found, quote_mismatch, quote_used, quote_expired.
CREATE FUNCTION core.resolve_quoted_payment(p_order api.payment_order) RETURNS core.resolved_payment
LANGUAGE plpgsql STABLE AS $$
DECLARE
    resolved core.resolved_payment;
    quote quotes;
BEGIN
    SELECT * INTO quote FROM quotes WHERE id = p_order.quote_id AND user_id = p_order.user_id;
    IF NOT FOUND THEN
        resolved.error_code := 'quote_not_found';
        RETURN resolved;
    END IF;
    PERFORM FROM transactions WHERE quote_id = quote.id;
    resolved.error_code := CASE
        WHEN p_order.card_id <> quote.card_id
            OR p_order.request_id IS NOT NULL AND p_order.request_id IS DISTINCT FROM quote.request_id
            OR p_order.original_id IS NOT NULL AND p_order.original_id IS DISTINCT FROM quote.original_id
            THEN 'quote_mismatch'
        WHEN FOUND THEN 'quote_used'
        -- Without a conversion there is no rate to expire.
        WHEN quote.send_currency = quote.receive_currency THEN NULL
        WHEN quote.expires_at <= clock_timestamp() THEN 'quote_expired'
        WHEN core.is_quote_outdated(quote) THEN 'quote_expired'
        ELSE core.get_corridor_error(quote.send_currency, quote.receive_currency, quote.recipient_id)
    END;
    IF resolved.error_code IS NOT NULL THEN
        RETURN resolved;
    END IF;

    p_order.card_id := quote.card_id;
    p_order.amount_minor := quote.send_minor;
    p_order.request_id := quote.request_id;
    p_order.original_id := quote.original_id;
    p_order.to_card_id := CASE WHEN quote.recipient_id = p_order.user_id THEN quote.recipient_card_id END;
    resolved := core.resolve_payment(p_order, quote.recipient_id);
    IF (resolved.to_card).id IS DISTINCT FROM quote.recipient_card_id THEN
        resolved.to_card := core.find_open_card(quote.recipient_id, NULL, quote.recipient_card_id);
    END IF;
    -- The conversion limit is reported only if the payer's funds and sending limits allow the payment.
    resolved.payee_error_code := CASE
        WHEN (resolved.to_card).id IS NULL THEN 'recipient_unavailable'
        WHEN quote.send_currency <> quote.receive_currency THEN core.get_conversion_limit_error(quote)
    END;
    resolved.send_minor := quote.send_minor;
    resolved.receive_minor := quote.receive_minor;
    resolved.quote := quote;
    RETURN resolved;
END $$;
