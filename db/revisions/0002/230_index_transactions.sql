SET LOCAL maintenance_work_mem = '256MB';

-- These keys ascend, so a page needs room only for batches that are inserted concurrently.
ALTER TABLE transactions
    ADD CONSTRAINT transactions_pkey PRIMARY KEY (number) WITH (fillfactor = 97),
    ADD CONSTRAINT transactions_by_id UNIQUE (id) WITH (fillfactor = 97);

CREATE UNIQUE INDEX transactions_by_key ON transactions (key_digest) WHERE key_digest IS NOT NULL;
CREATE INDEX transactions_by_reference ON transactions (get_reference_bytes(id));
CREATE UNIQUE INDEX a_request_is_paid_once ON transactions (request_id) WHERE request_id IS NOT NULL;
CREATE UNIQUE INDEX a_quote_is_used_once ON transactions (quote_id) WHERE quote_id IS NOT NULL;
CREATE INDEX transactions_by_original ON transactions (original_id) WHERE original_id IS NOT NULL;
CREATE INDEX transactions_by_funding ON transactions (funding_id) WHERE funding_id IS NOT NULL;
