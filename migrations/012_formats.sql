-- +goose Up

-- Each of these is the N of wayfare/vN. The default is what the release before writes and reads.

-- The format that a version needs.
ALTER TABLE versions ADD COLUMN format integer NOT NULL DEFAULT 1 CHECK (format > 0);
-- The newest format that a bounty's requester reads.
ALTER TABLE bounties ADD COLUMN format integer NOT NULL DEFAULT 1 CHECK (format > 0);
-- The newest format that a validator read when it last staked or asked for its cases.
ALTER TABLE validators ADD COLUMN format integer NOT NULL DEFAULT 1 CHECK (format > 0);
