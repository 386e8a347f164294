-- A forgotten PIN on its way to being replaced. The row goes when the reset ends, however it does.
CREATE TABLE pin_resets (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    user_id uuid NOT NULL REFERENCES users CONSTRAINT one_reset_at_a_time UNIQUE,
    requested_at timestamptz NOT NULL DEFAULT now(),
    ready_at timestamptz NOT NULL,
    expires_at timestamptz NOT NULL,
    approved_at timestamptz,
    approved_by text CHECK ((approved_by IS NULL) = (approved_at IS NULL))
);

GRANT SELECT, INSERT, UPDATE, DELETE ON pin_resets TO payzer_api;
