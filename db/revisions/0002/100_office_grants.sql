-- The back office's access to the API's tables. It has none to PINs, OTPs, devices or refresh tokens.

GRANT SELECT ON
    platform, currencies, clock_state, job_runs, stop_switches, outbox, reports,
    users, tiers, pin_resets, rename_requests,
    cards, transactions, entries, requests, holds,
    rates, pricing, markets,
    payment_methods, fundings, debts, suspense, account_links,
    bank_statements, bank_lines, bank_batches, bank_exports, bank_imports,
    crypto_payments, moov_accounts, ach_authorizations, ach_debits
TO payzer_office;
GRANT SELECT (user_id, created_at) ON sessions TO payzer_office;

-- Retrying an SMS, and `payzer bank batch`.
GRANT UPDATE (failed_at, due_at) ON outbox TO payzer_office;
GRANT UPDATE (written_at) ON bank_batches TO payzer_office;
