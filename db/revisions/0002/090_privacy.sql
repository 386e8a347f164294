-- The latest payment from payer_id that recipient_id's balance cap rejected.
CREATE TABLE balance_cap_rejections (
    recipient_id uuid NOT NULL,
    payer_id uuid NOT NULL,
    expires_at timestamptz NOT NULL,
    PRIMARY KEY (recipient_id, payer_id)
);

-- Users whose search keys the function files rebuild. A revision cannot, as it runs before them.
CREATE TABLE stale_search_keys (user_id uuid PRIMARY KEY);

INSERT INTO stale_search_keys
SELECT id FROM users WHERE name ~ '[\u3041-\u30ff\u3400-\u9fff\uac00-\ud7a3\U00020000-\U0003ffff]';
