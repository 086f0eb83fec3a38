-- +goose Up

CREATE TABLE admin_log (
    id       bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    actor    text NOT NULL CHECK (actor <> ''),
    action   text NOT NULL,
    subject  text NOT NULL,
    reason   text NOT NULL CHECK (reason <> ''),
    acted_at timestamptz NOT NULL
);
CREATE INDEX ON admin_log (subject, id);
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON admin_log
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();

-- The highest version is in force.
CREATE TABLE policies (
    version    integer PRIMARY KEY CHECK (version > 0),
    body       jsonb NOT NULL,
    changes    jsonb NOT NULL,
    actor      text NOT NULL,
    reason     text NOT NULL,
    created_at timestamptz NOT NULL
);
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON policies
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();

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
