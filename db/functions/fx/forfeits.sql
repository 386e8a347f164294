-- Closes a card whose balance is too small to convert.

-- Returns whether p_card's balance is too small for some other open card, and none can receive it. The quotes that
-- it creates are already expired.
CREATE FUNCTION core.is_balance_unmovable(p_card cards, p_session_id uuid) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    RETURN (
        SELECT coalesce(bool_or(quote.error_code = 'amount_too_small') AND bool_and(quote.error_code IS NOT NULL), false)
        FROM cards destination, api.create_quote(json_build_object(
            'user_id', p_card.user_id, 'session_id', p_session_id, 'card_id', p_card.id, 'to_card_id', destination.id,
            'amount_minor', p_card.balance_minor, 'currency', p_card.currency
        ), NULL, NULL, '0', 9223372036854775807, 2147483647) quote
        WHERE destination.user_id = p_card.user_id AND destination.slot IS NOT NULL AND destination.id <> p_card.id
    );
END $$;

-- Posts a card's whole balance, p_amount_minor, to the fee account and closes the card. Returns the receipt.
-- Locks: the user.
-- Error codes: as core.get_idempotent_response, core.get_sending_error and api.close_card; payments_stopped,
-- balance_changed, balance_movable.
CREATE FUNCTION api.forfeit_balance(
    p_user_id uuid, p_session_id uuid, p_key text, p_fingerprint uuid, p_card_id uuid, p_amount_minor bigint
) RETURNS api.result LANGUAGE plpgsql SET lock_timeout = '2s' AS $$
DECLARE
    stored_response api.result;
    card cards;
    error_code text;
    new_transaction_id uuid;
BEGIN
    PERFORM core.lock_users(p_user_id);
    stored_response := core.get_idempotent_response(p_user_id, p_session_id, p_key, p_fingerprint);
    IF stored_response IS DISTINCT FROM NULL THEN
        RETURN stored_response;
    END IF;
    card := core.find_open_card(p_user_id, NULL, p_card_id);
    error_code := CASE
        WHEN card.id IS NULL THEN 'card_not_found'
        WHEN core.is_kill_switch_set('payments') THEN 'payments_stopped'
        WHEN card.balance_minor <> p_amount_minor THEN 'balance_changed'
        ELSE core.get_sending_error(card, p_amount_minor, 0, false)
    END;
    IF error_code IS NOT NULL THEN
        RETURN core.build_error(error_code);
    ELSIF NOT core.is_balance_unmovable(card, p_session_id) THEN
        PERFORM core.raise_error('balance_movable');
    END IF;
    new_transaction_id := core.post_transaction('forfeit', ARRAY[
        core.build_card_leg(card, -p_amount_minor), core.build_house_leg('fees', p_amount_minor, card.currency)
    ]);
    PERFORM api.close_card(p_user_id, p_session_id, p_card_id);
    RETURN core.store_idempotent_response(p_user_id, p_key, p_fingerprint, core.get_receipt(new_transaction_id));
END $$;
