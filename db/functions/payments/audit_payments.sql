-- Audit checks on conversions, refunds and requests.

CREATE FUNCTION core.audit_conversions(p_after bigint) RETURNS SETOF text LANGUAGE sql STABLE AS $$
    SELECT format('transaction %s is not booked as its terms say', t.id)
    FROM core.list_audited_transactions(p_after) t
    CROSS JOIN core.list_numbered_entries(t.number) e
    CROSS JOIN LATERAL (
        SELECT (t.conversion #>> '{send,amount_minor}')::bigint AS send,
            (t.conversion #>> '{fee,amount_minor}')::bigint AS fee,
            (t.conversion #>> '{receive,amount_minor}')::bigint AS receive,
            t.conversion #>> '{send,currency}' AS send_currency,
            t.conversion #>> '{receive,currency}' AS receive_currency,
            (t.conversion ->> 'rate')::numeric AS rate, (t.conversion ->> 'mid_rate')::numeric AS mid_rate
    ) terms
    LEFT JOIN currencies a ON a.code = terms.send_currency
    LEFT JOIN currencies b ON b.code = terms.receive_currency
    WHERE t.conversion IS NOT NULL AND (
        (e.line, coalesce(e.house::text, 'card'), e.currency, e.amount_minor) IN (
            (1, 'card', send_currency, -send), (2, 'card', receive_currency, receive),
            (3, 'fx', send_currency, send - fee), (4, 'fx', receive_currency, -receive),
            (5, 'fees', send_currency, fee)
        )
        -- The remainder of a refund is rounded up to one minor unit.
        AND rate <= mid_rate AND receive <= greatest(
            (send - fee) * rate * ('1e' || b.exponent - a.exponent)::numeric, (t.type = 'refund')::integer
        )
    ) IS NOT TRUE
    UNION ALL
    SELECT format('transaction %s uses the FX account without terms', t.id)
    FROM core.list_audited_entries(p_after) e JOIN core.list_audited_transactions(p_after) t ON t.number = e.transaction_number
    WHERE e.house = 'fx' AND t.conversion IS NULL AND t.type <> 'reversal'
$$;
COMMENT ON FUNCTION core.audit_conversions IS 'each conversion is booked at its own rate and fee';

CREATE FUNCTION core.audit_refunds(p_after bigint) RETURNS SETOF text LANGUAGE sql STABLE AS $$
    SELECT format('payment %s was refunded more than it brought', t.original_id)
    FROM transactions t
    JOIN core.list_numbered_entries(t.number) refunded ON refunded.line = 1
    LEFT JOIN core.select_entries(t.original_id) received ON received.line = 2
        AND (received.user_number, received.currency) = (refunded.user_number, refunded.currency)
    WHERE t.type = 'refund' AND (
        p_after IS NULL OR t.original_id = ANY (ARRAY(SELECT original_id FROM core.list_audited_transactions(p_after)))
    )
    GROUP BY t.original_id HAVING -sum(refunded.amount_minor) > coalesce(min(received.amount_minor), 0)
$$;
COMMENT ON FUNCTION core.audit_refunds IS 'no payment is refunded more than it brought';

CREATE FUNCTION core.audit_requests(p_after bigint) RETURNS SETOF text LANGUAGE sql STABLE AS $$
    SELECT format('request %s does not match its payment', coalesce(r.id, paid.request_id))
    FROM (
        SELECT * FROM requests WHERE status = 'paid'
            AND (p_after IS NULL OR id = ANY (ARRAY(SELECT request_id FROM core.list_audited_transactions(p_after))))
    ) r FULL JOIN (
        SELECT t.request_id, t.id, e.user_id, e.counterparty_id, e.amount_minor, e.currency
        FROM core.list_audited_transactions(p_after) t JOIN core.select_entries(t.id) e ON e.line = 2
        WHERE t.request_id IS NOT NULL
    ) paid ON paid.request_id = r.id
    WHERE (r.transaction_id, r.requester_id, r.payer_id, r.amount_minor, r.currency)
        IS DISTINCT FROM (paid.id, paid.user_id, paid.counterparty_id, paid.amount_minor, paid.currency)
$$;
COMMENT ON FUNCTION core.audit_requests IS 'each paid request has its one payment, in full';
