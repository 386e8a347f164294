-- Copies the entries, in the order of their transactions.

-- The joins are outer, so that a dangling reference violates a constraint and drops no entry.
INSERT INTO ledger_entries (
    transaction_number, line, amount_minor, balance_after_minor, sequence, sent_base_minor, created_at,
    user_number, card_number, counterparty_number, type, house, starts_run, currency
)
SELECT t.number, e.line, e.amount_minor, e.balance_after_minor, e.sequence, e.sent_base_minor, e.created_at,
    u.number, c.number, counterparty.number, e.type, e.house,
    CASE WHEN e.house IS NULL THEN
        (c.number, e.type) IS DISTINCT FROM (lag(c.number) OVER by_user, lag(e.type) OVER by_user)
    END,
    e.currency
FROM old_entries e
LEFT JOIN transactions t ON t.id = e.transaction_id
LEFT JOIN users u ON u.id = e.user_id
LEFT JOIN cards c ON c.id = e.card_id
LEFT JOIN users counterparty ON counterparty.id = e.counterparty_id
WINDOW by_user AS (PARTITION BY u.number ORDER BY e.sequence)
ORDER BY t.number, e.line;

UPDATE users u SET last_card_number = c.number, last_entry_type = e.type
FROM old_entries e JOIN cards c ON c.id = e.card_id
WHERE e.user_id = u.id AND e.sequence = u.last_sequence;

DROP TABLE old_entries;
RESET work_mem;
