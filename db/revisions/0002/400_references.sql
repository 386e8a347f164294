-- Finds an object by the reference in its SMS: the last four bytes of its id.
CREATE INDEX requests_by_reference ON requests (substring(uuid_send(id) FROM 13));
CREATE INDEX pin_resets_by_reference ON pin_resets (substring(uuid_send(id) FROM 13));

-- These now quote the funding's bank reference, but earlier SMS quoted their own ids.
CREATE INDEX fundings_by_id_reference ON fundings (substring(uuid_send(id) FROM 13));
CREATE INDEX debts_by_reference ON debts (substring(uuid_send(id) FROM 13));
CREATE INDEX holds_by_reference ON holds (substring(uuid_send(id) FROM 13));

-- A notice, such as "Your PIN was changed", has no other stored object.
CREATE TABLE notice_references (
    reference bytea NOT NULL,
    id uuid PRIMARY KEY,
    user_id uuid NOT NULL,
    created_at timestamptz NOT NULL,
    topic text NOT NULL
);

CREATE INDEX notice_references_by_reference ON notice_references (reference);
CREATE INDEX notice_references_by_user ON notice_references (user_id);
