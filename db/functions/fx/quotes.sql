-- Quotes. All rounding favours the operator, so no chain of conversions is profitable:
--   fee     = fixed fee + ceil(send * fee_bps / 10000)
--   receive = floor((send - fee) * rate), in the receiving currency's minor units
-- The exception is a refund's remainder that would deliver nothing: it has no fee and delivers at least one minor
-- unit. That happens once per payment, whose own rounding and fee went to the operator.

-- The exact ceiling of p_dividend / p_divisor, for non-negative operands.
CREATE FUNCTION core.divide_ceiling(p_dividend numeric, p_divisor numeric) RETURNS numeric
LANGUAGE sql IMMUTABLE
RETURN div(p_dividend, p_divisor) + sign(mod(p_dividend, p_divisor));

-- Returns whether p_payment refunds all that is left of a converted payment, in its original currency.
CREATE FUNCTION core.is_refund_remainder(p_payment core.resolved_payment, p_user_id uuid) RETURNS boolean
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN EXISTS (
        SELECT FROM transactions
        WHERE id = p_payment.original_id AND conversion #>> '{send,currency}' = (p_payment.to_card).currency
    ) AND p_payment.send_minor = core.get_refundable_amount(core.get_received_entry(p_user_id, p_payment.original_id));
END $$;

-- Prices an order and saves the quote. The order fixes what is sent (amount_minor, or a refund) or
-- what is received (p_receive_minor, or a request). Funds and limits are checked when it is paid.
-- Locks: as core.expire_oldest_quotes. It guarantees only a price, so it does not lock the user.
-- Error codes: as core.resolve_payment and core.get_corridor_error, and session_ended, no_card_in_currency,
-- rate_unavailable, amount_too_small, amount_too_large.
CREATE FUNCTION api.create_quote(
    p_order json, p_receive_minor bigint, p_receive_currency text, p_lifetime interval,
    p_amount_minor_max bigint, p_open_quotes_max integer
) RETURNS api.result LANGUAGE plpgsql AS $$
DECLARE
    payment api.payment_order := json_populate_record(NULL::api.payment_order, p_order);
    payee_id uuid := core.find_payee(payment);
    resolved core.resolved_payment := core.resolve_payment(payment, payee_id);
    quote quotes;
    from_rate rates;
    to_rate rates;
    price pricing := ROW('', '', 0, 0, 0, '');
    corridor_error text;
    -- Minor units received for one minor unit sent.
    minor_unit_rate numeric := 1;
    send numeric := resolved.send_minor;
    fee numeric;
    receive numeric := coalesce(resolved.receive_minor, p_receive_minor);
BEGIN
    IF NOT core.is_session_valid(payment.user_id, payment.session_id) THEN
        RETURN core.build_error('session_ended');
    ELSIF coalesce(resolved.error_code, resolved.payee_error_code) IS NOT NULL THEN
        RETURN core.build_error(
            replace(coalesce(resolved.error_code, resolved.payee_error_code), 'wrong_currency', 'no_card_in_currency')
        );
    END IF;
    IF p_receive_currency IS NOT NULL THEN
        resolved.to_card := core.find_open_card(payee_id, p_receive_currency);
        IF (resolved.to_card).id IS NULL THEN
            RETURN core.build_error('recipient_unavailable');
        END IF;
    END IF;

    quote.send_currency := (resolved.from_card).currency;
    quote.receive_currency := (resolved.to_card).currency;
    quote.rate := 1;
    quote.mid_rate := 1;
    IF quote.send_currency <> quote.receive_currency THEN
        corridor_error := core.get_corridor_error(quote.send_currency, quote.receive_currency, payee_id);
        IF corridor_error IS NOT NULL THEN
            RETURN core.build_error(corridor_error);
        END IF;
        from_rate := core.get_rate(quote.send_currency);
        to_rate := core.get_rate(quote.receive_currency);
        IF coalesce(core.get_rate_error(from_rate), core.get_rate_error(to_rate)) IS NOT NULL THEN
            RETURN core.build_error('rate_unavailable', json_build_object('detail', format(
                'No conversions with %s for now: its exchange rate is %s.',
                CASE WHEN core.get_rate_error(from_rate) IS NULL THEN quote.receive_currency ELSE quote.send_currency END,
                coalesce(core.get_rate_error(from_rate), core.get_rate_error(to_rate))
            )));
        END IF;
        price := core.find_price(
            quote.send_currency, quote.receive_currency, (SELECT country FROM users WHERE id = payee_id)
        );
        IF price.fee_fixed_minor IS NULL THEN
            RETURN core.build_error('rate_unavailable');
        END IF;
        quote.mid_rate := core.compute_cross_rate(from_rate, to_rate, 0);
        quote.rate := core.compute_cross_rate(from_rate, to_rate, core.compute_margin_bps(
            quote.send_currency, quote.receive_currency, price.margin_bps, now()
        ));
        SELECT quote.rate * ('1e' || to_unit.exponent - from_unit.exponent)::numeric INTO minor_unit_rate
        FROM currencies from_unit, currencies to_unit WHERE from_unit.code = quote.send_currency AND to_unit.code = quote.receive_currency;
    ELSIF core.is_destination_stopped(payment.user_id, payee_id) THEN
        RETURN core.build_error('corridor_closed');
    END IF;

    -- For a fixed amount received: the smallest `send` that yields at least `receive`.
    send := coalesce(send, core.divide_ceiling(
        (core.divide_ceiling(receive, minor_unit_rate) + price.fee_fixed_minor) * 10000, 10000 - price.fee_bps
    ));
    fee := price.fee_fixed_minor + core.divide_ceiling(send * price.fee_bps, 10000);
    receive := coalesce(receive, floor((send - fee) * minor_unit_rate));
    IF receive < 1 AND core.is_refund_remainder(resolved, payment.user_id) THEN
        fee := 0;
        receive := greatest(floor(send * minor_unit_rate), 1);
    END IF;
    IF receive < 1 THEN
        RETURN core.build_error('amount_too_small');
    ELSIF greatest(send, receive) > p_amount_minor_max THEN
        RETURN core.build_error('amount_too_large');
    END IF;

    IF quote.send_currency <> quote.receive_currency THEN
        PERFORM core.expire_oldest_quotes(payment.user_id, p_open_quotes_max - 1);
    END IF;
    INSERT INTO quotes (
        user_id, card_id, recipient_id, recipient_card_id, request_id, original_id, expires_at,
        send_minor, fee_minor, receive_minor, send_currency, receive_currency, rate, mid_rate
    ) VALUES (
        payment.user_id, (resolved.from_card).id, payee_id, (resolved.to_card).id, resolved.request_id, resolved.original_id,
        now() + p_lifetime, send, fee, receive, quote.send_currency, quote.receive_currency, quote.rate, quote.mid_rate
    ) RETURNING * INTO quote;
    RETURN core.build_result((core.serialize_conversion(quote)::jsonb || jsonb_build_object(
        'id', quote.id, 'card_id', quote.card_id, 'recipient_id', quote.recipient_id, 'expires_at', quote.expires_at,
        'expires_in', date_part('epoch', p_lifetime)::integer
    ))::json);
END $$;
