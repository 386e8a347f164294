ALTER TABLE ledger_entries ADD CONSTRAINT entries_pkey PRIMARY KEY (transaction_number, line) WITH (fillfactor = 97);

CREATE UNIQUE INDEX entries_by_user ON ledger_entries (user_number, sequence) WHERE user_number IS NOT NULL;

-- An entry with a counterparty is in exactly one of these two. The first decides who sees a profile.
CREATE INDEX entries_sent_by_counterparty ON ledger_entries (user_number, counterparty_number, sequence)
    WHERE counterparty_number IS NOT NULL AND is_sent_payment(amount_minor, type);
CREATE INDEX entries_other_by_counterparty ON ledger_entries (user_number, counterparty_number, sequence)
    WHERE counterparty_number IS NOT NULL AND NOT is_sent_payment(amount_minor, type);

CREATE INDEX entry_runs_by_user ON ledger_entries (user_number, sequence) WHERE starts_run;
CREATE INDEX entry_runs_by_card ON ledger_entries (card_number, sequence) WHERE starts_run;
CREATE INDEX entry_runs_by_type ON ledger_entries (user_number, type, sequence) WHERE starts_run;

CREATE INDEX entries_by_house ON ledger_entries (house, currency) INCLUDE (amount_minor) WHERE house IS NOT NULL;

RESET maintenance_work_mem;

GRANT SELECT ON transactions, ledger_entries TO payzer_api, payzer_office;

DO $$
BEGIN
    IF EXISTS (SELECT FROM transactions) THEN
        ANALYZE users, cards, transactions, ledger_entries, idempotency_keys;
    END IF;
END $$;
