-- +goose Up
CREATE TABLE admins (
    wallet     text PRIMARY KEY,
    granted_at timestamptz NOT NULL
);

-- Only the hashes of secrets are stored.
CREATE TABLE console_links (
    secret_hash bytea PRIMARY KEY,
    wallet      text NOT NULL,
    -- The signed request that asked for it, which gets no other. A link outlives that signature, used or not.
    request     text NOT NULL UNIQUE,
    used        boolean NOT NULL DEFAULT false,
    expires_at  timestamptz NOT NULL
);
CREATE INDEX ON console_links (wallet);

CREATE TABLE console_sessions (
    secret_hash bytea PRIMARY KEY,
    wallet      text NOT NULL,
    -- The link or challenge that opened it, which opens no other. An ended session stays until it expires.
    proof       bytea NOT NULL UNIQUE,
    ended       boolean NOT NULL DEFAULT false,
    expires_at  timestamptz NOT NULL
);
CREATE INDEX ON console_sessions (wallet);
