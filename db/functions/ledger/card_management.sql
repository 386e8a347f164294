-- Reads, opens, changes and closes a user's cards.

-- Returns whether the session is valid, which implies that the account is open.
-- Locks: the user.
CREATE FUNCTION api.lock_principal(p_user_id uuid, p_session_id uuid) RETURNS boolean
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM core.lock_users(p_user_id);
    RETURN core.is_session_valid(p_user_id, p_session_id);
END $$;

CREATE TYPE api.card_details AS (
    id uuid, name text, currency text, balance_minor bigint, is_primary boolean, created_at timestamptz,
    credited_minor bigint, debited_minor bigint
);

-- Returns an open card with its lifetime totals.
-- Error codes: card_not_found.
CREATE FUNCTION api.get_card(p_user_id uuid, p_id uuid) RETURNS api.card_details
LANGUAGE plpgsql STABLE AS $$
DECLARE
    card cards := core.find_open_card(p_user_id, NULL, p_id);
BEGIN
    IF card.id IS NULL THEN
        PERFORM core.raise_error('card_not_found');
    END IF;
    RETURN ROW(
        card.id, card.name, card.currency, card.balance_minor, card.is_primary, card.created_at,
        card.credited_minor, card.credited_minor - card.balance_minor
    )::api.card_details;
END $$;

-- Opens a card. p_currency defaults to the primary card's, and p_name to '<currency> card'.
-- Locks: the user.
-- Error codes: session_ended, currency_not_served, too_many_cards.
CREATE FUNCTION api.open_card(
    p_user_id uuid, p_session_id uuid, p_currency text DEFAULT NULL, p_name text DEFAULT NULL
) RETURNS api.card_details LANGUAGE plpgsql AS $$
DECLARE
    new_card_id uuid;
BEGIN
    IF NOT api.lock_principal(p_user_id, p_session_id) THEN
        PERFORM core.raise_error('session_ended');
    END IF;
    p_currency := coalesce(p_currency, (core.find_open_card(p_user_id, NULL)).currency);
    IF NOT api.is_currency_served(p_currency) THEN
        PERFORM core.raise_error('currency_not_served');
    END IF;
    INSERT INTO cards (user_id, slot, currency, name)
    SELECT p_user_id, free_slot, p_currency, coalesce(p_name, p_currency || ' card')
    FROM generate_series(1, 3) free_slot
    WHERE NOT EXISTS (SELECT FROM cards WHERE user_id = p_user_id AND slot = free_slot)
    LIMIT 1 RETURNING id INTO new_card_id;
    IF NOT FOUND THEN
        PERFORM core.raise_error('too_many_cards');
    END IF;
    RETURN api.get_card(p_user_id, new_card_id);
END $$;

-- Renames a card, makes it primary, or both.
-- Locks: the user.
-- Error codes: session_ended, card_not_found, primary_card_needed.
CREATE FUNCTION api.change_card(
    p_user_id uuid, p_session_id uuid, p_id uuid,
    p_name text DEFAULT NULL, p_is_primary boolean DEFAULT NULL
) RETURNS api.card_details LANGUAGE plpgsql AS $$
DECLARE
    card cards;
BEGIN
    IF NOT api.lock_principal(p_user_id, p_session_id) THEN
        PERFORM core.raise_error('session_ended');
    END IF;
    card := core.find_open_card(p_user_id, NULL, p_id);
    IF card.id IS NULL THEN
        PERFORM core.raise_error('card_not_found');
    ELSIF card.is_primary AND NOT p_is_primary THEN
        PERFORM core.raise_error('primary_card_needed');
    ELSIF p_is_primary THEN
        UPDATE cards SET is_primary = false WHERE user_id = p_user_id AND is_primary;
    END IF;
    UPDATE cards SET name = coalesce(p_name, name), is_primary = coalesce(p_is_primary, is_primary)
    WHERE id = p_id;
    RETURN api.get_card(p_user_id, p_id);
END $$;

-- Closes an empty card. If it was primary, the oldest open card becomes primary.
-- Locks: the user.
-- Error codes: session_ended, card_not_found, last_card, card_not_empty, funding_unfinished.
CREATE FUNCTION api.close_card(p_user_id uuid, p_session_id uuid, p_id uuid) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    card cards;
BEGIN
    IF NOT api.lock_principal(p_user_id, p_session_id) THEN
        PERFORM core.raise_error('session_ended');
    END IF;
    card := core.find_open_card(p_user_id, NULL, p_id);
    IF card.id IS NULL THEN
        PERFORM core.raise_error('card_not_found');
    ELSIF (SELECT count(*) FROM cards WHERE user_id = p_user_id AND slot IS NOT NULL) = 1 THEN
        PERFORM core.raise_error('last_card');
    ELSIF card.balance_minor > 0 THEN
        PERFORM core.raise_error('card_not_empty');
    END IF;
    UPDATE cards SET closed_at = now(), slot = NULL, is_primary = false WHERE id = p_id;
    IF card.is_primary THEN
        card := core.find_open_card(p_user_id, NULL);
        UPDATE cards SET is_primary = true WHERE id = card.id;
    END IF;
END $$;
