-- What the media server has yet to acknowledge. A settled row is deleted; a failed one stays.
--   live:    payload is an array of events, all that one statement announced
--   sms:     payload is what the text named by topic is made from
--   picture: payload names a picture to destroy
CREATE TABLE outbox (
    id uuid PRIMARY KEY DEFAULT new_id(),
    user_id uuid,
    created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    -- Claiming a row moves this on by the lease, so a dead relay's rows come due again.
    due_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    failed_at timestamptz,
    attempts integer NOT NULL DEFAULT 0,
    channel text COLLATE "C" NOT NULL,
    topic text,
    last_error text,
    payload json NOT NULL
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 5000);

-- Rows live for milliseconds: compressing them would cost more than it saves.
ALTER TABLE outbox ALTER payload SET STORAGE EXTERNAL, SET (toast_tuple_target = 8160);

CREATE INDEX outbox_due ON outbox (channel, due_at) WHERE failed_at IS NULL;
CREATE INDEX outbox_failed ON outbox (failed_at) WHERE failed_at IS NOT NULL;

GRANT SELECT, INSERT, UPDATE, DELETE ON outbox TO payzer_api;
