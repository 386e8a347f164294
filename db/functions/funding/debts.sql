-- Debts, and the checks that block closing a card or account with an open funding, hold or debt.

-- The JSON of a debt, for idempotent responses and outbox events.
CREATE FUNCTION core.serialize_debt(p_debt debts) RETURNS json LANGUAGE sql STABLE
RETURN json_build_object(
    'id', (p_debt).id, 'funding_id', (p_debt).funding_id, 'amount_minor', (p_debt).amount_minor,
    'outstanding_minor', (p_debt).outstanding_minor, 'written_off_minor', (p_debt).written_off_minor,
    'currency', (p_debt).currency, 'created_at', (p_debt).created_at,
    'reference', core.get_funding_reference((p_debt).funding_id)
);

-- Updates users.in_debt, which payments read, and enqueues the debt's event.
CREATE FUNCTION core.sync_debt_state() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    UPDATE users SET in_debt = EXISTS (SELECT FROM debts WHERE user_id = NEW.user_id AND outstanding_minor > 0)
    WHERE id = NEW.user_id;
    PERFORM api.enqueue_event(NEW.user_id, CASE
        WHEN TG_OP = 'INSERT' THEN 'debt.created'
        WHEN NEW.written_off_minor > OLD.written_off_minor THEN 'debt.written_off'
        WHEN NEW.outstanding_minor > 0 THEN 'debt.reduced' ELSE 'debt.repaid'
    END, core.serialize_debt(NEW), true) WHERE core.find_user(NEW.user_id, NULL) IS NOT NULL;
    RETURN NULL;
END $$;

CREATE TRIGGER sync_debt_state AFTER INSERT OR UPDATE OF outstanding_minor ON debts
FOR EACH ROW EXECUTE FUNCTION core.sync_debt_state();

-- Repays p_amount_minor from p_card, and returns the updated debt. Locks: none; the caller holds the debtor's.
CREATE FUNCTION core.post_debt_repayment(p_debt debts, p_card cards, p_amount_minor bigint) RETURNS debts
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM core.post_transaction('debt_repayment', ARRAY[
        core.build_card_leg(p_card, -p_amount_minor), core.build_house_leg('debts', p_amount_minor, p_debt.currency)
    ], p_funding_id => p_debt.funding_id);
    UPDATE debts SET outstanding_minor = outstanding_minor - p_amount_minor WHERE id = p_debt.id
    RETURNING * INTO p_debt;
    RETURN p_debt;
END $$;

-- Reverses up to p_amount_minor of what was written off for a funding whose rail has paid again, so
-- that the user does not receive it twice. Returns the amount, which the caller posts to `write_offs`.
CREATE FUNCTION core.recover_write_offs(p_funding fundings, p_amount_minor bigint) RETURNS bigint
LANGUAGE plpgsql AS $$
DECLARE
    debt debts;
    debt_share_minor bigint;
    recovered_minor bigint := 0;
BEGIN
    FOR debt IN SELECT * FROM debts WHERE user_id = p_funding.user_id AND funding_id = p_funding.id AND written_off_minor > 0 LOOP
        debt_share_minor := least(debt.written_off_minor, p_amount_minor - recovered_minor);
        UPDATE debts SET written_off_minor = written_off_minor - debt_share_minor WHERE id = debt.id;
        recovered_minor := recovered_minor + debt_share_minor;
    END LOOP;
    RETURN recovered_minor;
END $$;

-- Repays p_amount_minor from a card, or by default as much as its balance allows. Freezes do not apply.
-- Locks: the user.
-- Errors: as core.get_idempotent_response, and not_found, card_not_found, no_card_in_currency,
-- repayment_too_large, insufficient_funds.
CREATE FUNCTION api.repay_debt(
    p_user_id uuid, p_session_id uuid, p_key text, p_fingerprint uuid, p_id uuid,
    p_card_id uuid DEFAULT NULL, p_amount_minor bigint DEFAULT NULL
) RETURNS api.result LANGUAGE plpgsql SET lock_timeout = '2s' AS $$
DECLARE
    stored_response api.result;
    debt debts;
    card cards;
    error_code text;
BEGIN
    PERFORM core.lock_users(p_user_id);
    stored_response := core.get_idempotent_response(p_user_id, p_session_id, p_key, p_fingerprint);
    IF stored_response IS DISTINCT FROM NULL THEN
        RETURN stored_response;
    END IF;
    SELECT * INTO debt FROM debts WHERE id = p_id AND user_id = p_user_id;
    SELECT * INTO card FROM cards
    WHERE user_id = p_user_id AND slot IS NOT NULL AND coalesce(id = p_card_id, currency = debt.currency)
    ORDER BY balance_minor DESC LIMIT 1;
    p_amount_minor := coalesce(p_amount_minor, greatest(least(debt.outstanding_minor, card.balance_minor), 1));
    error_code := CASE
        WHEN debt.id IS NULL THEN 'not_found'
        WHEN card.id IS NULL AND p_card_id IS NOT NULL THEN 'card_not_found'
        WHEN card.currency IS DISTINCT FROM debt.currency THEN 'no_card_in_currency'
        WHEN p_amount_minor > debt.outstanding_minor THEN 'repayment_too_large'
        WHEN p_amount_minor > card.balance_minor THEN 'insufficient_funds'
    END;
    IF error_code IS NOT NULL THEN
        RETURN core.build_error(error_code);
    END IF;
    RETURN core.store_idempotent_response(
        p_user_id, p_key, p_fingerprint, core.serialize_debt(core.post_debt_repayment(debt, card, p_amount_minor))
    );
END $$;

-- Errors: funding_unfinished, if the user (or just that card) has a hold, debt or pending deposit.
CREATE FUNCTION core.require_finished_fundings(p_user_id uuid, p_card_id uuid) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF EXISTS (
        SELECT FROM fundings WHERE user_id = p_user_id AND is_open AND (card_id = p_card_id) IS NOT FALSE
    ) OR EXISTS (
        SELECT FROM debts d JOIN fundings f ON f.id = d.funding_id
        WHERE d.user_id = p_user_id AND d.outstanding_minor > 0 AND (f.card_id = p_card_id) IS NOT FALSE
    ) OR EXISTS (
        SELECT FROM holds h LEFT JOIN fundings f ON f.id = h.funding_id
        WHERE h.user_id = p_user_id AND h.held_minor > 0 AND (p_card_id IS NULL OR f.card_id = p_card_id)
    ) THEN
        PERFORM core.raise_error('funding_unfinished');
    END IF;
END $$;

-- Rejects closing a card. Errors: as core.require_finished_fundings.
CREATE FUNCTION core.check_closing_card() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM core.require_finished_fundings(NEW.user_id, NEW.id);
    RETURN NEW;
END $$;

CREATE TRIGGER forbid_open_fundings BEFORE UPDATE OF closed_at ON cards
FOR EACH ROW WHEN (OLD.closed_at IS NULL AND NEW.closed_at IS NOT NULL)
EXECUTE FUNCTION core.check_closing_card();

-- Erases a closing account's payment details. Errors: as core.require_finished_fundings.
CREATE FUNCTION core.erase_payment_details() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM core.require_finished_fundings(NEW.id, NULL);
    DELETE FROM payment_methods WHERE user_id = NEW.id;
    UPDATE fundings SET payment_method = NULL, route = NULL, instructions = NULL WHERE user_id = NEW.id;
    UPDATE moov_accounts SET is_leaving = true WHERE user_id = NEW.id;
    RETURN NEW;
END $$;

CREATE TRIGGER forbid_open_fundings BEFORE UPDATE OF closed_at ON users
FOR EACH ROW WHEN (OLD.closed_at IS NULL AND NEW.closed_at IS NOT NULL)
EXECUTE FUNCTION core.erase_payment_details();
