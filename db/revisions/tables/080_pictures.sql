-- A picture's id is written here before it is uploaded, and leaves when a user's row takes it. One
-- that stays may be at Cloudinary with no owner, and is destroyed.
CREATE TABLE unsaved_pictures (
    id text PRIMARY KEY,
    created_at timestamptz NOT NULL DEFAULT now()
);

GRANT SELECT, INSERT, DELETE ON unsaved_pictures TO payzer_api;
