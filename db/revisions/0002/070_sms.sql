-- SMS priority, per-customer quotas and delivery status.

ALTER TABLE outbox
    -- A security message is claimed before every other SMS, and is never merged into a summary.
    ADD is_security boolean NOT NULL DEFAULT false,
    -- Overrides the user's current phone number, for a warning to a former one.
    ADD phone text,
    -- How many times Twilio accepted the SMS and then reported it as undelivered.
    ADD undelivered_count smallint NOT NULL DEFAULT 0;

UPDATE outbox SET is_security = true
WHERE channel = 'sms' AND (topic IN ('pin.changed', 'phone.changed') OR topic LIKE 'pin\_reset.%');

CREATE INDEX outbox_security_due ON outbox (due_at) WHERE is_security AND failed_at IS NULL;

-- How many SMS of one category a user was sent in the current one-hour window.
CREATE TABLE sms_quotas (
    user_id uuid NOT NULL,
    category text COLLATE "C" NOT NULL,
    window_ends_at timestamptz NOT NULL,
    message_count integer NOT NULL DEFAULT 1,
    suppressed_count integer NOT NULL DEFAULT 0,
    -- The newest security message over the quota. It is sent when the window ends.
    deferred_topic text,
    deferred_payload json,
    deferred_phone text,
    PRIMARY KEY (user_id, category)
);
CREATE INDEX sms_quotas_by_window_end ON sms_quotas (window_ends_at);

-- Outbox rows that Twilio has accepted, until its status callback says whether they arrived.
CREATE TABLE sms_deliveries (
    id uuid PRIMARY KEY,
    user_id uuid,
    accepted_at timestamptz NOT NULL DEFAULT now(),
    undelivered_count smallint NOT NULL,
    is_security boolean NOT NULL,
    topic text,
    phone text,
    payload json NOT NULL
);
CREATE INDEX sms_deliveries_by_user ON sms_deliveries (user_id);
