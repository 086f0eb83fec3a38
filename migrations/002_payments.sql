-- +goose Up

CREATE TABLE payments (
    id               text PRIMARY KEY,
    message_hash     text NOT NULL UNIQUE,
    payer            text NOT NULL,
    source           text NOT NULL,
    amount           bigint NOT NULL CHECK (amount > 0),
    state            text NOT NULL DEFAULT 'claimed'
                     CHECK (state IN ('claimed', 'failed', 'settled', 'delivered', 'credited')),
    -- One of the payer's few places among the unsettled.
    turn             smallint NOT NULL,
    claimed_at       timestamptz NOT NULL,
    claimed_slot     bigint NOT NULL,
    claimed_height   bigint NOT NULL,
    failure          text NOT NULL DEFAULT '',
    signature        text UNIQUE,
    slot             bigint,
    fee_lamports     bigint NOT NULL DEFAULT 0,
    settled_at       timestamptz,
    delivering_until timestamptz,
    CHECK ((state IN ('claimed', 'failed')) = (signature IS NULL)),
    CHECK (num_nulls(signature, slot, settled_at) IN (0, 3))
);
CREATE UNIQUE INDEX ON payments (payer, turn) WHERE state = 'claimed';
CREATE INDEX ON payments (settled_at) WHERE state = 'settled';
CREATE INDEX ON payments (claimed_at, id);
CREATE INDEX ON payments (claimed_at) WHERE state = 'failed';
CREATE INDEX ON payments (slot) WHERE slot IS NOT NULL;

-- What a purchase bought, for a buyer whose answer was lost.
CREATE TABLE answers (
    purchase     text PRIMARY KEY,
    request_hash bytea,
    status       integer NOT NULL,
    header       json NOT NULL,
    body         bytea NOT NULL,
    stored_at    timestamptz NOT NULL
);
CREATE INDEX ON answers (stored_at);

CREATE TABLE api_keys (
    id           text PRIMARY KEY,
    wallet       text NOT NULL,
    name         text NOT NULL,
    secret_hash  bytea NOT NULL UNIQUE,
    per_call_cap bigint NOT NULL CHECK (per_call_cap > 0),
    daily_cap    bigint NOT NULL CHECK (daily_cap > 0),
    spent_on     date NOT NULL,
    spent        bigint NOT NULL DEFAULT 0 CHECK (spent BETWEEN 0 AND daily_cap),
    created_at   timestamptz NOT NULL,
    revoked_at   timestamptz
);
CREATE INDEX ON api_keys (wallet, created_at);
