-- Builds the transaction of a resolved payment.

-- Returns a receipt's `conversion`. Rates are strings, so that no client parses them as floats.
CREATE FUNCTION core.serialize_conversion(p_quote quotes) RETURNS json LANGUAGE sql STABLE
RETURN json_build_object(
    'send', core.serialize_money((p_quote).send_minor, (p_quote).send_currency),
    'fee', core.serialize_money((p_quote).fee_minor, (p_quote).send_currency),
    'receive', core.serialize_money((p_quote).receive_minor, (p_quote).receive_currency),
    'rate', (p_quote).rate::text, 'mid_rate', (p_quote).mid_rate::text
);

-- Returns the draft of a payment. The payer's entry is line 1 and the payee's line 2. A conversion
-- posts to the FX account in each currency, which retains the margin and rounding, and its fee to
-- the fee account.
CREATE FUNCTION core.build_payment_draft(p_payment core.resolved_payment, p_base_minor bigint) RETURNS core.draft
LANGUAGE plpgsql AS $$
DECLARE
    quote quotes := p_payment.quote;
    legs core.leg[] := ARRAY[
        core.build_card_leg(
            p_payment.from_card, -p_payment.send_minor,
            nullif((p_payment.to_card).user_id, (p_payment.from_card).user_id), p_base_minor
        ),
        core.build_card_leg(
            p_payment.to_card, p_payment.receive_minor,
            nullif((p_payment.from_card).user_id, (p_payment.to_card).user_id)
        )
    ];
    conversion json;
BEGIN
    IF quote.send_currency <> quote.receive_currency THEN
        conversion := core.serialize_conversion(quote);
        legs := legs || ARRAY[
            core.build_house_leg('fx', quote.send_minor - quote.fee_minor, quote.send_currency),
            core.build_house_leg('fx', -quote.receive_minor, quote.receive_currency),
            core.build_house_leg('fees', quote.fee_minor, quote.send_currency)
        ];
    END IF;
    RETURN ROW(
        new_id(), p_payment.type, legs, p_payment.note, p_payment.original_id, p_payment.request_id,
        quote.id, NULL, conversion
    )::core.draft;
END $$;
