-- One admin's emergency suspension of a member. It is in force until ends_at, while the proposal
-- to disable that member, which has the same id, is pending.
CREATE TABLE staff_suspensions (
    id uuid PRIMARY KEY REFERENCES proposals,
    name text COLLATE "C" NOT NULL REFERENCES staff,
    suspended_by text COLLATE "C" NOT NULL REFERENCES staff CHECK (suspended_by <> name),
    created_at timestamptz NOT NULL DEFAULT now(),
    ends_at timestamptz NOT NULL
);

CREATE INDEX staff_suspensions_by_name ON staff_suspensions (name, ends_at);

-- The keys of staff_attempts that activating the enrollment deletes: its name's and its address's.
ALTER TABLE staff_enrollments ADD attempt_digests bytea[] NOT NULL DEFAULT '{}';

CREATE INDEX proposals_by_suspense_line ON proposals ((payload ->> 'line_id')) WHERE kind = 'resolve_suspense';
CREATE INDEX suspense_by_resolution_time ON suspense (resolved_at, id) WHERE resolved_at IS NOT NULL;
