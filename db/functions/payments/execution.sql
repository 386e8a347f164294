-- Executes batches of transfers, moves, request payments and refunds, with or without conversion.

-- Locks every payer and payee of p_orders, and returns the orders with each payee's id in to_id.
CREATE FUNCTION core.lock_payment_parties(p_orders api.payment_order[]) RETURNS api.payment_order[]
LANGUAGE plpgsql AS $$
DECLARE
    payer_ids uuid[];
    payee_ids uuid[];
BEGIN
    SELECT array_agg(o.user_id), array_agg(CASE
        WHEN core.is_plain_transfer(o) THEN (SELECT * FROM core.select_user(o.to_id, o.to_phone))
        ELSE core.find_payee(o)
    END) INTO payer_ids, payee_ids FROM unnest(p_orders) o;
    PERFORM core.lock_users(VARIADIC payer_ids || payee_ids);
    FOR order_index IN 1 .. cardinality(p_orders) LOOP
        p_orders[order_index].to_id := payee_ids[order_index];
    END LOOP;
    RETURN p_orders;
END $$;

-- Posts the accepted payments of p_checked, and returns one result per element. A batch item has no body.
-- Locks: none; the caller holds every party's lock.
CREATE FUNCTION core.post_payments(p_checked core.checked_payment[]) RETURNS api.result[] LANGUAGE plpgsql AS $$
DECLARE
    payment core.checked_payment;
    drafts core.draft[] := '{}';
    origins core.payment_origin[] := '{}';
    payer_entries ledger_entries[];
    payer_entry ledger_entries;
    posted_count integer := 0;
    draft core.draft;
    body text;
    results api.result[] := '{}';
    has_request boolean := false;
    has_pin_mark_change boolean := false;
BEGIN
    FOREACH payment IN ARRAY p_checked LOOP
        CONTINUE WHEN payment.transaction_id IS NULL;
        drafts := drafts || payment.draft;
        origins := origins || payment.origin;
        has_request := has_request OR (payment.draft).request_id IS NOT NULL;
        has_pin_mark_change := has_pin_mark_change OR payment.pin_mark_change_minor <> 0;
    END LOOP;
    IF cardinality(drafts) > 0 THEN
        payer_entries := core.post_transactions(drafts, origins);
    END IF;
    IF has_request THEN
        UPDATE requests r SET status = 'paid', transaction_id = posted.id
        FROM unnest(drafts) posted WHERE r.id BETWEEN posted.request_id AND posted.request_id;
    END IF;
    IF has_pin_mark_change THEN
        UPDATE users u SET pin_mark_base_minor = u.pin_mark_base_minor + totals.change_minor
        FROM (
            SELECT payer_id, sum(pin_mark_change_minor) AS change_minor FROM unnest(p_checked)
            WHERE pin_mark_change_minor <> 0 GROUP BY payer_id
        ) totals
        WHERE u.id BETWEEN totals.payer_id AND totals.payer_id;
    END IF;
    FOREACH payment IN ARRAY p_checked LOOP
        body := payment.response;
        IF payment.transaction_id IS NOT NULL AND NOT (payment.origin).is_batch_item THEN
            draft := payment.draft;
            payer_entry := payer_entries[posted_count + 1];
            body := CASE
                WHEN (payment.origin).is_request_response THEN core.build_request_response(draft.request_id, payment.payer_id)::text
                ELSE core.serialize_receipt(
                    payer_entry, draft.id, draft.legs[1].card_id, draft.note, draft.legs[1].counterparty_id,
                    draft.conversion, draft.original_id, draft.request_id, draft.funding_id
                )
            END;
        END IF;
        posted_count := posted_count + num_nonnulls(payment.transaction_id);
        results := results || ROW(payment.error_code, body, payment.response IS NOT NULL, NULL)::api.result;
    END LOOP;
    RETURN results;
END $$;

-- Returns one result per order of p_orders, the same as if they were executed one at a time.
-- Locks: every payer and payee, first. After p_lock_timeout the caller retries each order alone.
-- Error codes: as core.check_payments.
CREATE FUNCTION api.execute_payments(p_orders json, p_lock_timeout text DEFAULT '200ms') RETURNS SETOF api.result
LANGUAGE plpgsql AS $$
DECLARE
    orders api.payment_order[] := ARRAY(SELECT o FROM json_populate_recordset(NULL::api.payment_order, p_orders) o);
    results api.result[];
    result api.result;
BEGIN
    p_lock_timeout := set_config('lock_timeout', p_lock_timeout, true);
    orders := core.lock_payment_parties(orders);
    WHILE cardinality(orders) > 0 LOOP
        results := core.post_payments(core.check_payments(orders));
        FOREACH result IN ARRAY results LOOP
            RETURN NEXT result;
        END LOOP;
        orders := orders[cardinality(results) + 1:];
    END LOOP;
END $$;
