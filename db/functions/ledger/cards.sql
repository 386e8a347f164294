-- Finding and listing cards.

CREATE VIEW core.serialized_cards AS
SELECT c.id, c.user_id, c.slot, c.is_primary, c.created_at, to_json(card_fields) AS item
FROM cards c, LATERAL (
    SELECT c.id, c.name, c.currency, c.balance_minor, c.is_primary, c.created_at
) card_fields;

-- Returns the user's oldest open card that is p_card_id, or else is in p_currency (any if NULL).
CREATE FUNCTION core.find_oldest_card(p_user_id uuid, p_currency text, p_card_id uuid) RETURNS cards
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (
        SELECT c FROM cards c
        WHERE user_id = p_user_id AND slot IS NOT NULL AND coalesce(id = p_card_id, currency = p_currency, true)
        ORDER BY created_at LIMIT 1
    );
END $$;

-- As core.find_open_card, given the user's primary card, which usually matches and saves a query.
CREATE FUNCTION core.choose_card(p_primary_card cards, p_user_id uuid, p_currency text, p_card_id uuid)
RETURNS cards LANGUAGE sql STABLE
RETURN CASE
    WHEN coalesce((p_primary_card).id = p_card_id, (p_primary_card).currency = p_currency, (p_primary_card).id IS NOT NULL)
        THEN p_primary_card
    ELSE core.find_oldest_card(p_user_id, p_currency, p_card_id)
END;

-- Returns the user's open card p_card_id, or else their card in p_currency (any if NULL),
-- preferring the primary and then the oldest. Its id is NULL if there is none.
CREATE FUNCTION core.find_open_card(p_user_id uuid, p_currency text, p_card_id uuid DEFAULT NULL)
RETURNS cards LANGUAGE plpgsql STABLE AS $$
DECLARE
    primary_card cards;
BEGIN
    SELECT * INTO primary_card FROM cards WHERE user_id = p_user_id AND is_primary;
    RETURN core.choose_card(primary_card, p_user_id, p_currency, p_card_id);
END $$;

-- Returns the open cards of each principal in p_principals.
-- Error codes: session_ended.
CREATE FUNCTION api.list_cards(p_principals json) RETURNS SETOF api.result LANGUAGE plpgsql STABLE AS $$
DECLARE
    principal api.principal;
BEGIN
    FOR principal IN SELECT * FROM json_populate_recordset(NULL::api.principal, p_principals) LOOP
        IF core.is_session_valid(principal.user_id, principal.session_id) THEN
            RETURN NEXT core.build_result(array_to_json(ARRAY(
                SELECT item FROM core.serialized_cards WHERE user_id = principal.user_id AND slot IS NOT NULL
                ORDER BY is_primary DESC, created_at
            )));
        ELSE
            RETURN NEXT core.build_error('session_ended');
        END IF;
    END LOOP;
END $$;

-- Credits test funds to the primary card of p_phone's owner, and returns the receipt.
-- Locks: the user.
-- Error codes: no_play_money, recipient_not_found.
CREATE FUNCTION api.credit_test_funds(p_phone text, p_amount_minor bigint) RETURNS api.result
LANGUAGE plpgsql AS $$
DECLARE
    owner_id uuid := core.find_user(NULL, p_phone);
    card cards;
    new_transaction_id uuid;
BEGIN
    IF (SELECT mode FROM platform) <> 'sandbox' THEN
        RETURN core.build_error('no_play_money');
    END IF;
    PERFORM core.lock_users(owner_id);
    card := core.find_open_card(owner_id, NULL);
    IF card.id IS NULL THEN
        RETURN core.build_error('recipient_not_found');
    END IF;
    new_transaction_id := core.post_transaction('faucet', ARRAY[
        core.build_card_leg(card, p_amount_minor), core.build_house_leg('faucet', -p_amount_minor, card.currency)
    ]);
    RETURN core.build_result(core.get_receipt(new_transaction_id));
END $$;
