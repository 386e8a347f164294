-- Audit checks on deposits, withdrawals, debts and suspense.

-- Returns the deposits and withdrawals that have an audited transaction.
CREATE FUNCTION core.list_audited_funding_ids(p_after bigint) RETURNS SETOF uuid LANGUAGE sql STABLE AS $$
    SELECT DISTINCT funding_id FROM core.list_audited_transactions(p_after) WHERE funding_id IS NOT NULL
$$;

-- Returns the audited house entries, and the earlier ones of the same deposits and withdrawals. The
-- account is text, because an enum value cannot be used in the transaction that adds it.
CREATE FUNCTION core.list_funding_entries(p_after bigint)
RETURNS TABLE (funding_id uuid, house text, currency text, amount_minor bigint) LANGUAGE sql STABLE AS $$
    SELECT t.funding_id, e.house::text, e.currency, e.amount_minor
    FROM core.list_audited_entries(p_after) e
    JOIN core.list_audited_transactions(p_after) t ON t.number = e.transaction_number
    WHERE e.house IS NOT NULL
    UNION ALL
    SELECT t.funding_id, e.house::text, e.currency, e.amount_minor
    FROM transactions t, core.list_numbered_entries(t.number) e
    WHERE e.house IS NOT NULL AND t.number <= p_after
        AND t.funding_id = ANY (ARRAY(SELECT * FROM core.list_audited_funding_ids(p_after)))
$$;

CREATE FUNCTION core.audit_fundings(p_after bigint) RETURNS SETOF text LANGUAGE sql STABLE AS $$
    SELECT format('%s %s is not booked as its status, %s, says', f.direction, f.id, f.status)
    FROM (
        SELECT * FROM fundings WHERE (p_after IS NULL OR id = ANY (ARRAY(SELECT * FROM core.list_audited_funding_ids(p_after))))
    ) f LEFT JOIN (
        SELECT funding_id, sum(amount_minor) FILTER (WHERE house = 'escrow') AS held_minor,
            sum(amount_minor) FILTER (WHERE house LIKE 'clearing%') AS cleared_minor
        FROM core.list_funding_entries(p_after) WHERE funding_id IS NOT NULL GROUP BY funding_id
    ) booked ON booked.funding_id = f.id
    WHERE coalesce(held_minor, 0) <> CASE WHEN f.is_open AND f.direction = 'withdrawal' THEN f.amount_minor ELSE 0 END
        OR coalesce(cleared_minor, 0) <> (f.paid_minor - f.returned_minor) * CASE f.direction WHEN 'deposit' THEN -1 ELSE 1 END
        OR (f.status = 'settled') <> (f.paid_minor > f.returned_minor)
$$;
COMMENT ON FUNCTION core.audit_fundings IS 'each deposit and withdrawal is booked once, as its status says';

CREATE FUNCTION core.audit_holding_accounts(p_after bigint) RETURNS SETOF text LANGUAGE sql STABLE AS $$
    SELECT format('%s differs from its records by %s %s', house, sum(amount_minor), currency)
    FROM (
        SELECT house, currency, total_minor AS amount_minor FROM core.list_house_totals(p_after)
        WHERE house IN ('escrow', 'debts', 'suspense', 'clearing_bank')
        UNION ALL
        SELECT 'escrow', currency, -amount_minor FROM fundings WHERE is_open AND direction = 'withdrawal'
        UNION ALL
        SELECT 'debts', currency, outstanding_minor FROM debts
        UNION ALL
        SELECT 'suspense', currency, -open_minor FROM suspense WHERE open_minor <> 0
        UNION ALL
        SELECT 'clearing_bank', currency, amount_minor FROM bank_lines WHERE outcome <> 'duplicate'
    ) sides GROUP BY house, currency HAVING sum(amount_minor) <> 0
$$;
COMMENT ON FUNCTION core.audit_holding_accounts IS
    'escrow equals the open withdrawals; debts, suspense and the bank equal their records';

CREATE FUNCTION core.audit_unfinished(p_after bigint) RETURNS SETOF text LANGUAGE sql STABLE AS $$
    SELECT format('user %s owes money but may send it', u.id)
    FROM debts d JOIN users u ON u.id = d.user_id WHERE d.outstanding_minor > 0 AND NOT u.in_debt
    UNION ALL
    SELECT format('%s %s is open on a closed card', f.direction, f.id)
    FROM fundings f JOIN cards c ON c.id = f.card_id WHERE f.is_open AND c.closed_at IS NOT NULL
$$;
COMMENT ON FUNCTION core.audit_unfinished IS 'each debt blocks its user, and no closed card awaits money';

CREATE FUNCTION core.audit_holds(p_after bigint) RETURNS SETOF text LANGUAGE sql STABLE AS $$
    SELECT format('the holds of funding %s differ from the ledger by %s %s', funding_id, sum(amount_minor), currency)
    FROM (
        SELECT funding_id, currency, amount_minor FROM core.list_funding_entries(p_after) WHERE house = 'holds'
        UNION ALL
        SELECT funding_id, currency, -held_minor FROM holds
        WHERE (p_after IS NULL OR funding_id = ANY (ARRAY(SELECT * FROM core.list_audited_funding_ids(p_after))))
    ) sides GROUP BY funding_id, currency HAVING sum(amount_minor) <> 0
    UNION ALL
    SELECT format('deposit %s has %s on hold, more than has settled', f.id, sum(h.held_minor))
    FROM holds h JOIN fundings f ON f.id = h.funding_id WHERE h.held_minor > 0
    GROUP BY f.id HAVING sum(h.held_minor) > f.paid_minor - f.returned_minor
    UNION ALL
    SELECT format('hold %s is open for a closed account', h.id)
    FROM holds h JOIN users u ON u.id = h.user_id WHERE h.held_minor > 0 AND u.closed_at IS NOT NULL
    UNION ALL
    SELECT format('deposit %s reached a card before its release time', t.funding_id)
    FROM core.list_audited_transactions(p_after) t JOIN fundings f ON f.id = t.funding_id
    WHERE t.type = 'deposit' AND f.hold_seconds > 0 AND NOT EXISTS (
        SELECT FROM holds h WHERE h.funding_id = f.id AND h.release_at <= t.created_at
    )
$$;
COMMENT ON FUNCTION core.audit_holds IS 'the holds account equals the open holds, and none was skipped or released early';

CREATE FUNCTION core.audit_write_offs(p_after bigint) RETURNS SETOF text LANGUAGE sql STABLE AS $$
    SELECT format('the write-offs of funding %s differ from the ledger by %s %s', funding_id, sum(amount_minor), currency)
    FROM (
        SELECT funding_id, currency, amount_minor FROM core.list_funding_entries(p_after) WHERE house = 'write_offs'
        UNION ALL
        SELECT funding_id, currency, written_off_minor FROM debts
        WHERE written_off_minor <> 0 AND (p_after IS NULL OR funding_id = ANY (ARRAY(SELECT * FROM core.list_audited_funding_ids(p_after))))
    ) sides GROUP BY funding_id, currency HAVING sum(amount_minor) <> 0
$$;
COMMENT ON FUNCTION core.audit_write_offs IS 'the write-offs account equals the debts written off';

CREATE VIEW core.audit_account_links AS
SELECT format('the restrictions of user %s differ from their open links', u.id) AS violation
FROM users u LEFT JOIN (
    SELECT user_id, bool_or(reason = 'sending') AS inherits_limits, bool_or(reason <> 'sending') AS has_link_review
    FROM account_links WHERE cleared_at IS NULL GROUP BY user_id
) links ON links.user_id = u.id
WHERE (u.inherits_limits, u.has_link_review)
    <> (coalesce(links.inherits_limits, false), coalesce(links.has_link_review, false));
COMMENT ON VIEW core.audit_account_links IS 'each open link restricts its account';
