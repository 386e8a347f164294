-- Checks a batch of orders. One query reads the stored state of all of them, and a loop then decides
-- each from that state and the running totals of the accepted orders before it.

-- Returns, for each order, the stored state that its checks read. payer_index and payee_index are the
-- party's last index in p_sorted_party_ids. `stored_result` is set if the session has ended or the key is used.
CREATE FUNCTION core.select_order_states(p_orders api.payment_order[], p_sorted_party_ids uuid[])
RETURNS TABLE (
    payment_order api.payment_order, key_digest uuid, stored_result api.result, payer_index integer, payee_index integer,
    payer users, caps core.tier_limits, payer_primary_card cards, payee_primary_card cards,
    is_payee_open boolean, allowance_minor bigint, is_blocked boolean, has_rejections boolean
) LANGUAGE sql STABLE AS $$
    SELECT input.payment_order, input.key_digest,
        CASE WHEN input.key IS NOT NULL AND (
            NOT EXISTS (SELECT FROM core.select_valid_session(input.user_id, input.session_id))
            OR EXISTS (SELECT FROM core.select_key_use(input.user_id, input.key, input.key_digest) OFFSET 0)
        ) THEN core.get_idempotent_response(input.user_id, input.session_id, input.key, input.fingerprint) END,
        width_bucket(input.user_id, p_sorted_party_ids), width_bucket(input.to_id, p_sorted_party_ids),
        payer.account, (SELECT caps FROM core.tier_limits caps WHERE tier = payer.tier),
        (SELECT c FROM cards c WHERE user_id = input.user_id AND is_primary),
        (SELECT c FROM cards c WHERE user_id = input.to_id AND is_primary),
        payee.user_id IS NOT NULL, payee.allowance_minor,
        EXISTS (SELECT FROM core.select_block(input.user_id, input.to_id)),
        EXISTS (SELECT FROM balance_cap_rejections WHERE recipient_id = input.to_id AND expires_at > now() OFFSET 0)
    FROM (
        SELECT o AS payment_order, user_id, session_id, key, fingerprint, to_id, compute_key_digest(user_id, key) AS key_digest
        FROM unnest(p_orders) o OFFSET 0
    ) input
    LEFT JOIN LATERAL (SELECT u AS account, tier FROM users u WHERE id = input.user_id OFFSET 0) payer ON true
    LEFT JOIN LATERAL core.select_receiving_allowance(input.to_id) payee ON true
$$;

-- Returns the change in the base value of a card's p_balance_minor when p_amount_minor is added to it.
-- Each balance is rounded, so this can differ from the amount's own base value.
CREATE FUNCTION core.get_base_change(p_currency text, p_balance_minor bigint, p_amount_minor bigint) RETURNS bigint
LANGUAGE sql STABLE
RETURN coalesce(
    core.convert_to_base(p_balance_minor + p_amount_minor, p_currency) - core.convert_to_base(p_balance_minor, p_currency), 0
);

-- An accepted order has transaction_id and the fields after it. A replayed one has only `response`.
CREATE TYPE core.checked_payment AS (
    error_code text, response text, payer_id uuid, payee_id uuid,
    transaction_id uuid, draft core.draft, origin core.payment_origin, pin_mark_change_minor bigint
);

-- Decides p_orders as if each accepted one were posted before the next, and returns one element per
-- order. It stops before an order that must read an earlier one's rows: a repeated key, or a payer's
-- second order that is not a plain transfer. An order without a key is an item of a transfer batch,
-- whose caller checks the session and the batch's key. It writes only balance_cap_rejections.
-- Locks: none; p_orders is the result of core.lock_payment_parties.
-- Error codes: as core.get_idempotent_response, core.resolve_payment, core.forbid_conversion,
-- core.resolve_quoted_payment and core.apply_sending_rules; payments_stopped, pin_required,
-- corridor_closed, recipient_unavailable.
CREATE FUNCTION core.check_payments(p_orders api.payment_order[]) RETURNS core.checked_payment[]
LANGUAGE plpgsql AS $$
DECLARE
    slot_count CONSTANT integer := 3;
    order_count integer := cardinality(p_orders);
    is_stopped boolean := core.is_kill_switch_set('payments');
    has_stopped_country boolean := core.has_stopped_country();
    party_ids uuid[] := ARRAY(
        SELECT id FROM (SELECT unnest(ARRAY[user_id, to_id]) AS id FROM unnest(p_orders)) parties WHERE id IS NOT NULL ORDER BY id
    );
    -- The changes by accepted orders, by party index. Those of cards are by party index and slot.
    card_changes bigint[] := array_fill(0::bigint, ARRAY[2 * order_count, slot_count]);
    total_balance_changes bigint[] := array_fill(0::bigint, ARRAY[2 * order_count]);
    sent_changes bigint[] := total_balance_changes;
    pin_mark_changes bigint[] := total_balance_changes;
    -- Stored usage, by party index, once it has been needed.
    day_usages bigint[];
    month_usages bigint[];
    key_digests uuid[] := '{}';
    non_plain_payer_ids uuid[] := '{}';
    rejecting_payee_ids uuid[] := '{}';
    checked core.checked_payment[] := '{}';

    state record;
    current_order api.payment_order;
    payer users;
    caps core.tier_limits;
    payment core.resolved_payment;
    from_card cards;
    to_card cards;
    draft core.draft;
    error_code text;
    payer_index integer;
    payee_index integer;
    base_minor bigint;
    credit_base_minor bigint;
    sent_minor bigint;
    pin_usage_minor bigint;
    pin_mark_change_minor bigint;
    from_balance_minor bigint;
    to_balance_minor bigint;
BEGIN
    FOR state IN SELECT * FROM core.select_order_states(p_orders, party_ids) LOOP
        current_order := state.payment_order;
        EXIT WHEN state.key_digest = ANY (key_digests);
        IF state.stored_result IS DISTINCT FROM NULL THEN
            checked := checked || ROW(
                (state.stored_result).error_code, (state.stored_result).body, current_order.user_id, NULL, NULL, NULL, NULL, NULL
            )::core.checked_payment;
            CONTINUE;
        END IF;

        IF core.is_plain_transfer(current_order) THEN
            payment := core.forbid_conversion(
                core.resolve_transfer(current_order, current_order.to_id, state.payer_primary_card, state.payee_primary_card)
            );
        ELSE
            EXIT WHEN current_order.user_id = ANY (non_plain_payer_ids);
            non_plain_payer_ids := non_plain_payer_ids || current_order.user_id;
            payment := CASE
                WHEN current_order.quote_id IS NOT NULL THEN core.resolve_quoted_payment(current_order)
                ELSE core.forbid_conversion(core.resolve_payment(current_order, current_order.to_id))
            END;
        END IF;
        error_code := CASE
            WHEN is_stopped THEN 'payments_stopped'
            WHEN current_order.pin_state = 'offered' THEN 'pin_required'
            ELSE payment.error_code
        END;

        IF error_code IS NULL THEN
            payer := state.payer;
            caps := state.caps;
            from_card := payment.from_card;
            payer_index := state.payer_index;
            base_minor := CASE WHEN payment.type = 'move' THEN 0 ELSE core.convert_to_base(payment.send_minor, from_card.currency) END;
            sent_minor := sent_changes[payer_index];
            from_balance_minor := from_card.balance_minor + card_changes[payer_index][from_card.slot];
            pin_usage_minor := payer.sent_base_minor + sent_minor - payer.pin_mark_base_minor - pin_mark_changes[payer_index];
            day_usages[payer_index] := coalesce(
                day_usages[payer_index], core.get_usage_near_cap(payer, '24 hours', caps.day_minor, sent_minor + base_minor)
            );
            month_usages[payer_index] := coalesce(
                month_usages[payer_index], core.get_usage_near_cap(payer, '30 days', caps.month_minor, sent_minor + base_minor)
            );
            error_code := coalesce(
                core.apply_sending_rules(
                    payer, caps, from_balance_minor, payment.send_minor, base_minor, payment.type <> 'refund',
                    day_usages[payer_index] + sent_minor, month_usages[payer_index] + sent_minor,
                    CASE WHEN current_order.pin_state IS NULL THEN pin_usage_minor END
                ),
                payment.payee_error_code,
                CASE WHEN has_stopped_country AND core.is_destination_stopped(current_order.user_id, current_order.to_id)
                    THEN 'corridor_closed' END
            );
        END IF;

        to_card := payment.to_card;
        payee_index := state.payee_index;
        IF error_code IS NULL AND payment.type <> 'move' THEN
            credit_base_minor := core.convert_to_base(payment.receive_minor, to_card.currency);
            IF payment.type = 'transfer' AND state.is_blocked THEN
                error_code := 'recipient_unavailable';
            ELSIF state.is_payee_open
                AND core.is_within_allowance(total_balance_changes[payee_index] + credit_base_minor, state.allowance_minor)
                AND (payment.type = 'request' OR NOT state.has_rejections AND current_order.to_id <> ALL (rejecting_payee_ids))
            THEN
                NULL;
            -- The payee set a request's amount, so paying it cannot probe their balance.
            ELSIF payment.type = 'request' OR NOT core.accept_incoming_payment(
                current_order.to_id, current_order.user_id, credit_base_minor, total_balance_changes[payee_index]
            ) THEN
                error_code := 'recipient_unavailable';
                rejecting_payee_ids := rejecting_payee_ids || current_order.to_id;
            END IF;
        END IF;
        IF error_code IS NOT NULL THEN
            checked := checked || ROW(
                error_code, NULL, current_order.user_id, current_order.to_id, NULL, NULL, NULL, NULL
            )::core.checked_payment;
            CONTINUE;
        END IF;

        -- A refund is not added to the sent total, so it lowers the mark to count towards the PIN
        -- threshold. A payment with the PIN moves the mark to the new total.
        sent_minor := CASE WHEN payment.type = 'refund' THEN 0 ELSE base_minor END;
        pin_mark_change_minor := sent_minor + CASE WHEN current_order.pin_state IS NULL THEN -base_minor ELSE pin_usage_minor END;
        draft := core.build_payment_draft(payment, sent_minor);
        checked := checked || ROW(
            NULL, NULL, current_order.user_id, current_order.to_id, draft.id, draft,
            ROW(state.key_digest, current_order.fingerprint, current_order.request_id IS NOT NULL, current_order.key IS NULL),
            pin_mark_change_minor
        )::core.checked_payment;
        EXIT WHEN cardinality(checked) = order_count;

        sent_changes[payer_index] := sent_changes[payer_index] + sent_minor;
        pin_mark_changes[payer_index] := pin_mark_changes[payer_index] + pin_mark_change_minor;
        card_changes[payer_index][from_card.slot] := from_balance_minor - payment.send_minor - from_card.balance_minor;
        total_balance_changes[payer_index] := total_balance_changes[payer_index]
            + core.get_base_change(from_card.currency, from_balance_minor, -payment.send_minor);
        to_balance_minor := to_card.balance_minor + card_changes[payee_index][to_card.slot];
        card_changes[payee_index][to_card.slot] := to_balance_minor + payment.receive_minor - to_card.balance_minor;
        total_balance_changes[payee_index] := total_balance_changes[payee_index]
            + core.get_base_change(to_card.currency, to_balance_minor, payment.receive_minor);
        IF state.key_digest IS NOT NULL THEN
            key_digests := key_digests || state.key_digest;
        END IF;
    END LOOP;
    RETURN checked;
END $$;
