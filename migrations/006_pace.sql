-- +goose Up

-- Unlogged, since a crash that forgets the turns costs a site one early request.
CREATE UNLOGGED TABLE site_turns (
    site    text PRIMARY KEY,
    -- The earliest time that has not been given out.
    next_at timestamptz NOT NULL
);
