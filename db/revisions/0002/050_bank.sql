-- Statement deduplication that is independent of order, and bank charges.

ALTER TYPE house_account ADD VALUE 'bank_charges';

-- Each distinct statement with its lines, as JSON without their texts.
CREATE TABLE bank_exports (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    opening_minor bigint NOT NULL,
    closing_minor bigint NOT NULL,
    -- Bounds of its running balance, in any order of its lines.
    min_balance_minor bigint NOT NULL,
    max_balance_minor bigint NOT NULL,
    first_booked_on date NOT NULL,
    last_booked_on date NOT NULL,
    opened_on date NOT NULL,
    closed_on date NOT NULL,
    -- The range of days on which another export may list one of its lines.
    first_day date NOT NULL,
    last_day date NOT NULL,
    account text COLLATE "C" NOT NULL,
    currency text COLLATE "C" NOT NULL REFERENCES currencies,
    format text NOT NULL,
    identifier text NOT NULL,
    digest bytea NOT NULL UNIQUE,
    lines text NOT NULL
);

CREATE INDEX bank_exports_by_day ON bank_exports (account, currency, last_day);
GRANT SELECT ON bank_exports TO payzer_api;
REVOKE INSERT ON bank_statements FROM payzer_api;

-- charge_minor is the bank's charge that the amount includes, or NULL if the statement does not say.
-- A line that predates bank_exports has balance_before_minor, from which its statement is rebuilt.
ALTER TABLE bank_lines
    ALTER balance_before_minor DROP NOT NULL,
    ADD charge_minor bigint CHECK (charge_minor >= 0),
    ADD suspense_id bigint REFERENCES suspense,
    ADD is_possible_duplicate boolean NOT NULL DEFAULT false;

-- Booking created suspense lines in the order of their statement lines.
UPDATE bank_lines SET suspense_id = parked.id
FROM (SELECT id, row_number() OVER (ORDER BY id) AS position FROM bank_lines WHERE outcome = 'suspense') line
JOIN (
    SELECT id, amount_minor, booked_on, row_number() OVER (ORDER BY id) AS position
    FROM suspense WHERE cause IN ('no_reference', 'no_fit', 'ambiguous')
) parked USING (position)
WHERE bank_lines.id = line.id
    AND (bank_lines.amount_minor, bank_lines.booked_on) = (parked.amount_minor, parked.booked_on);

CREATE UNIQUE INDEX bank_lines_by_suspense ON bank_lines (suspense_id) WHERE suspense_id IS NOT NULL;
CREATE INDEX suspense_unmatched ON suspense (booked_on) WHERE open_minor <> 0 AND cause = 'no_fit';

-- These were stored without the hyphen after their prefix, so they may denote another account.
UPDATE payment_methods SET status = 'unusable'
WHERE kind = 'bank_account' AND route ->> 'account_number' ~ '^[0-9]{3,15}$'
    AND (currency = 'CZK' OR route ->> 'bank_code' ~ '^[A-Z]{4}(CZ|SK)');

-- Statement files that wait for approval, and then for the worker. `statements` is immutable, and is
-- erased on completion because its texts name people.
CREATE TABLE bank_imports (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    created_at timestamptz NOT NULL DEFAULT now(),
    approved_at timestamptz,
    -- The SHA-256 of a file that the worker imported from the inbox directory.
    inbox_digest bytea UNIQUE,
    completed_at timestamptz,
    allows_new_account boolean NOT NULL,
    file_name text NOT NULL,
    result text,
    statements json CHECK ((statements IS NULL) = (completed_at IS NOT NULL))
);

CREATE INDEX bank_imports_pending ON bank_imports (id) WHERE completed_at IS NULL;
GRANT SELECT ON bank_imports TO payzer_api;
GRANT INSERT (allows_new_account, file_name, statements) ON bank_imports TO payzer_office;
