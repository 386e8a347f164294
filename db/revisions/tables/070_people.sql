-- What a user can be found by: each word of their name, folded, and their number from each end.
-- It is apart from `users`, whose rows every payment rewrites. A trigger keeps it.
CREATE TABLE search_keys (
    user_id uuid NOT NULL,
    -- Whether strangers may find the user by this key.
    listed boolean NOT NULL,
    key text COLLATE "C" NOT NULL,
    -- For a name: all its keys, each after a space, so that a search's other words are checked
    -- without leaving the index.
    words text COLLATE "C" NOT NULL,
    PRIMARY KEY (user_id, key)
);

CREATE INDEX search_keys_of_everyone ON search_keys (key, user_id) INCLUDE (words);
CREATE INDEX search_keys_listed ON search_keys (key, user_id) INCLUDE (words) WHERE listed;

ALTER TABLE blocks ADD number bigint GENERATED ALWAYS AS IDENTITY;
CREATE INDEX blocks_in_order ON blocks (user_id, number);
CREATE INDEX blocks_by_blocked ON blocks (blocked_id);
