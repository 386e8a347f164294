-- Transfer batches. core.check_payments decides each transfer and core.post_payments posts it; only
-- the rules for a batch as a whole are here.

-- Returns the stored response of p_key, or an empty result if the key is unused. It takes no lock.
-- Error codes: as core.get_idempotent_response.
CREATE FUNCTION api.find_stored_response(p_user_id uuid, p_session_id uuid, p_key text, p_fingerprint uuid)
RETURNS api.result LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN coalesce(core.get_idempotent_response(p_user_id, p_session_id, p_key, p_fingerprint), core.build_result(NULL));
END $$;

-- Returns the numbers of the JSON array p_phones that are unregistered or not a contact's, in order.
CREATE FUNCTION api.list_non_contact_phones(p_user_id uuid, p_phones json) RETURNS text[]
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN ARRAY(
        SELECT phone FROM (
            SELECT phone, (SELECT * FROM core.select_user(NULL, phone)) AS owner_id
            FROM json_array_elements_text(p_phones) phone OFFSET 0
        ) number WHERE NOT EXISTS (SELECT FROM core.select_contact(p_user_id, owner_id))
    );
END $$;

-- As core.lock_users, but within p_timeout for each lock and about twice that for all. lock_timeout
-- alone would let a batch hold its first locks while it waits for each of 1,000 others.
-- Raises: account_busy, lock_not_available.
CREATE FUNCTION core.lock_users_with_deadline(p_user_ids uuid[], p_timeout interval) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    deadline timestamptz := clock_timestamp() + p_timeout;
    is_late boolean;
BEGIN
    PERFORM set_config('lock_timeout', (date_part('epoch', p_timeout) * 1000)::text, true);
    WITH locked AS MATERIALIZED (SELECT id FROM users WHERE id = ANY (p_user_ids) ORDER BY id FOR NO KEY UPDATE)
    SELECT true INTO is_late FROM locked WHERE clock_timestamp() > deadline LIMIT 1;
    IF is_late THEN
        PERFORM core.raise_error('account_busy');
    END IF;
END $$;

-- Returns the error code for the total of p_orders, or NULL. The total includes orders that will be
-- rejected, so the result discloses nothing about a recipient.
-- Error codes: daily_limit_exceeded, monthly_limit_exceeded, pin_required; if p_is_all_or_nothing,
-- card_not_found, quote_required, insufficient_funds.
CREATE FUNCTION core.get_batch_total_error(p_orders api.payment_order[], p_is_all_or_nothing boolean)
RETURNS text LANGUAGE plpgsql STABLE AS $$
DECLARE
    first_order api.payment_order := p_orders[1];
    limits api.user_limits := api.get_limits(first_order.user_id);
    total record;
    card cards;
    base_minor numeric := 0;
BEGIN
    FOR total IN
        SELECT currency, sum(amount_minor) AS amount_minor, sum(core.convert_to_base(amount_minor, currency)) AS base_minor
        FROM unnest(p_orders) GROUP BY currency
    LOOP
        base_minor := base_minor + coalesce(total.base_minor, 0);
        CONTINUE WHEN NOT p_is_all_or_nothing;
        card := core.find_open_card(first_order.user_id, total.currency, first_order.card_id);
        IF card.id IS NULL AND first_order.card_id IS NOT NULL THEN
            RETURN 'card_not_found';
        ELSIF card.currency IS DISTINCT FROM total.currency THEN
            RETURN 'quote_required';
        ELSIF card.balance_minor < total.amount_minor THEN
            RETURN 'insufficient_funds';
        END IF;
    END LOOP;
    RETURN CASE
        WHEN limits.day[2] + base_minor > limits.day[1] THEN 'daily_limit_exceeded'
        WHEN limits.month[2] + base_minor > limits.month[1] THEN 'monthly_limit_exceeded'
        WHEN first_order.pin_state IS NULL AND limits.without_pin[2] + base_minor > limits.without_pin[1]
            THEN 'pin_required'
    END;
END $$;

-- Checks an all-or-nothing batch. A rejected one costs its payer nothing, yet shows which transfers
-- would have been accepted, so repeated ones could bisect a balance. The balance cap is therefore
-- applied to the balance rounded up to a tenth of the cap. A payee with several transfers needs a
-- further tenth, because core.accept_incoming_payment may round again between them. Whatever passes
-- this also passes the exact check, so no result and no stored row depends on an exact balance.
CREATE FUNCTION core.check_all_or_nothing(p_orders api.payment_order[]) RETURNS core.checked_payment[]
LANGUAGE plpgsql AS $$
DECLARE
    capped_payee_ids uuid[] := ARRAY(
        SELECT payee.id FROM (
            SELECT to_id AS id, count(*) AS order_count, sum(core.convert_to_base(amount_minor, currency)) AS base_minor,
                (SELECT balance_minor FROM core.tier_limits WHERE tier = (SELECT tier FROM users WHERE id = to_id)) AS cap_minor
            FROM unnest(p_orders) GROUP BY to_id OFFSET 0
        ) payee, greatest(payee.cap_minor / 10, 1) step_minor, core.select_total_balance(payee.id) balance_minor
        WHERE ((balance_minor + step_minor - 1) / step_minor + (payee.order_count > 1)::integer) * step_minor
            + payee.base_minor > payee.cap_minor
    );
    checked core.checked_payment[];
BEGIN
    IF cardinality(capped_payee_ids) = 0 THEN
        RETURN core.check_payments(p_orders);
    END IF;
    BEGIN
        checked := core.check_payments(p_orders);
        -- Rolls back the balance_cap_rejections of the exact check. Variables keep their values.
        RAISE SQLSTATE 'PZ100';
    EXCEPTION WHEN SQLSTATE 'PZ100' THEN
        NULL;
    END;
    FOR order_index IN 1 .. cardinality(checked) LOOP
        IF checked[order_index].error_code IS NULL AND checked[order_index].payee_id = ANY (capped_payee_ids) THEN
            checked[order_index].error_code := 'recipient_unavailable';
        END IF;
    END LOOP;
    RETURN checked;
END $$;

-- Returns the JSON of the TransferBatch schema's `results`.
CREATE FUNCTION core.serialize_batch_results(p_checked core.checked_payment[], p_is_posted boolean) RETURNS json
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN array_to_json(ARRAY(
        SELECT CASE
            WHEN error_code IS NOT NULL THEN json_build_object('status', 'rejected', 'code', error_code)
            WHEN p_is_posted THEN json_build_object('status', 'completed', 'transaction_id', transaction_id)
            ELSE json_build_object('status', 'skipped')
        END FROM unnest(p_checked)
    ));
END $$;

-- Executes the JSON array p_transfers in order, or returns the stored response of p_key. The payer
-- gets one event and one SMS for the batch.
-- Locks: the payer and every payee.
-- Error codes: as core.get_idempotent_response and core.get_batch_total_error; payments_stopped,
-- account_frozen, debt_outstanding, account_under_review, card_not_found; batch_rejected if nothing
-- is posted.
CREATE FUNCTION api.execute_transfer_batch(
    p_user_id uuid, p_session_id uuid, p_key text, p_fingerprint uuid, p_transfers json, p_card_id uuid,
    p_is_all_or_nothing boolean, p_is_pin_passed boolean
) RETURNS api.result LANGUAGE plpgsql AS $$
DECLARE
    template api.payment_order;
    transfer record;
    orders api.payment_order[] := '{}';
    party_ids uuid[] := ARRAY[p_user_id];
    stored_result api.result;
    batch_error_code text;
    checked core.checked_payment[];
    rejected_count integer;
    completed_count integer;
BEGIN
    template.user_id := p_user_id;
    template.card_id := p_card_id;
    template.pin_state := CASE WHEN p_is_pin_passed THEN 'passed' END;
    FOR transfer IN
        SELECT item.*, (SELECT * FROM core.select_user(
            CASE WHEN NOT starts_with(item."to", '+') THEN item."to"::uuid END,
            CASE WHEN starts_with(item."to", '+') THEN item."to" END
        )) AS to_id
        FROM json_to_recordset(p_transfers) AS item ("to" text, amount_minor bigint, currency text, note text)
    LOOP
        template.to_id := transfer.to_id;
        template.amount_minor := transfer.amount_minor;
        template.currency := transfer.currency;
        template.note := transfer.note;
        orders := orders || template;
        party_ids := party_ids || transfer.to_id;
    END LOOP;

    PERFORM core.lock_users_with_deadline(party_ids, '250 ms');
    stored_result := core.get_idempotent_response(p_user_id, p_session_id, p_key, p_fingerprint);
    IF stored_result IS DISTINCT FROM NULL THEN
        RETURN stored_result;
    END IF;
    batch_error_code := core.get_batch_total_error(orders, p_is_all_or_nothing);
    IF batch_error_code IS NOT NULL THEN
        RETURN core.build_error(batch_error_code);
    END IF;

    checked := CASE WHEN p_is_all_or_nothing THEN core.check_all_or_nothing(orders) ELSE core.check_payments(orders) END;
    SELECT count(error_code), count(*) - count(error_code), min(error_code) FILTER (
        WHERE error_code IN ('payments_stopped', 'account_frozen', 'debt_outstanding', 'account_under_review', 'card_not_found')
    ) INTO rejected_count, completed_count, batch_error_code FROM unnest(checked);
    IF batch_error_code IS NOT NULL THEN
        RETURN core.build_error(batch_error_code);
    ELSIF completed_count = 0 OR p_is_all_or_nothing AND rejected_count > 0 THEN
        RETURN core.build_error('batch_rejected', json_build_object('results', core.serialize_batch_results(checked, false)));
    END IF;

    PERFORM core.post_payments(checked);
    PERFORM api.enqueue_event(p_user_id, 'transfer_batch.completed', json_build_object(
        'first_transaction_id', (SELECT transaction_id FROM unnest(checked) WHERE error_code IS NULL LIMIT 1),
        'completed_count', completed_count, 'rejected_count', rejected_count,
        'totals', ARRAY(
            SELECT core.serialize_money(sum(amount_minor)::bigint, currency)
            FROM unnest(orders, checked) WHERE error_code IS NULL GROUP BY currency ORDER BY currency
        )
    ), sms_receipts) FROM users WHERE id = p_user_id;
    RETURN core.store_idempotent_response(p_user_id, p_key, p_fingerprint, json_build_object(
        'completed_count', completed_count, 'rejected_count', rejected_count,
        'results', core.serialize_batch_results(checked, true)
    ));
END $$;
