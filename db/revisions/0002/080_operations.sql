-- When the functions were last replaced. A service that connected before then treats an error
-- about a missing or changed object as a migration in progress.
ALTER TABLE platform ADD migrated_at timestamptz;

-- One row: the latest time at which the database's clock was known to be right.
CREATE TABLE clock_state (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    confirmed_at timestamptz NOT NULL,
    -- Set from when a service detects a jump until the clock returns or is accepted.
    is_jumped boolean NOT NULL DEFAULT false,
    jump_count bigint NOT NULL DEFAULT 0
);

INSERT INTO clock_state (confirmed_at) VALUES (clock_timestamp());

GRANT SELECT ON clock_state TO payzer_api;
