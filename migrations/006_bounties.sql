-- +goose Up

CREATE TABLE bounties (
    -- That of the purchase which paid its fee.
    id            text PRIMARY KEY,
    requester     text NOT NULL,
    site          text NOT NULL,
    url           text NOT NULL,
    intent        text NOT NULL,
    -- The dummy inputs that workers see, and the two that they do not. The second of those is the validators'.
    examples      json NOT NULL,
    hidden        json NOT NULL,
    fee           bigint NOT NULL CHECK (fee > 0),
    rejection_fee bigint NOT NULL CHECK (rejection_fee > 0),
    posted_at     timestamptz NOT NULL,

    state         text NOT NULL CHECK (state IN ('open', 'leased', 'checking', 'delivered', 'disputed', 'referred', 'paid', 'refunded')),
    deadline      timestamptz NOT NULL,
    -- When time alone next changes it; null for never.
    due_at        timestamptz CHECK (due_at IS NOT NULL OR state IN ('referred', 'paid', 'refunded')),
    -- The number of its latest lease.
    lease         integer NOT NULL DEFAULT 0,
    worker        text NOT NULL DEFAULT '',
    -- The delivery: a skill, the key of its outcome's route, and the example that it is run with.
    source        bytea,
    route         text NOT NULL DEFAULT '',
    example       integer NOT NULL DEFAULT 0,
    delivered_at  timestamptz,
    -- The rejection fee is in escrow too.
    rejected      boolean NOT NULL DEFAULT false,
    closed_at     timestamptz CHECK ((closed_at IS NOT NULL) = (state IN ('paid', 'refunded'))),
    submission    text REFERENCES submissions
);
CREATE UNIQUE INDEX one_lease_per_site ON bounties (site) WHERE state IN ('leased', 'checking');
CREATE UNIQUE INDEX one_lease_per_worker ON bounties (worker) WHERE state = 'leased';
CREATE INDEX ON bounties (due_at) WHERE due_at IS NOT NULL;
CREATE INDEX ON bounties (posted_at, id);
CREATE INDEX ON bounties (state, posted_at, id);
CREATE INDEX ON bounties (site, posted_at, id);
CREATE INDEX ON bounties (requester, posted_at, id);
CREATE INDEX ON bounties (worker, posted_at, id);
CREATE INDEX ON bounties (submission);

-- A lease holds its site until the market has checked what it delivered.
CREATE TABLE bounty_leases (
    bounty     text NOT NULL REFERENCES bounties,
    number     integer NOT NULL,
    worker     text NOT NULL,
    started_at timestamptz NOT NULL,
    until      timestamptz NOT NULL,
    ended_at   timestamptz,
    state      text NOT NULL DEFAULT 'held' CHECK (state IN ('held', 'checking', 'passed', 'failed', 'unchecked', 'released', 'expired')),
    reason     text NOT NULL DEFAULT '',
    PRIMARY KEY (bounty, number)
);
CREATE INDEX ON bounty_leases (worker, started_at);

CREATE TABLE bounty_events (
    id     bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    bounty text NOT NULL REFERENCES bounties,
    at     timestamptz NOT NULL,
    state  text NOT NULL,
    worker text NOT NULL,
    note   text NOT NULL
);
CREATE INDEX ON bounty_events (bounty, id);
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON bounty_events
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();

CREATE TABLE validators (
    wallet     text PRIMARY KEY,
    stake      bigint NOT NULL CHECK (stake >= 0),
    -- When it asked for its stake back. It is not drawn after that.
    leaving_at timestamptz
);

-- The validators that were drawn for a dispute, and what they signed.
CREATE TABLE verdicts (
    bounty    text NOT NULL REFERENCES bounties,
    validator text NOT NULL REFERENCES validators,
    works     boolean,
    signature text CHECK ((works IS NULL) = (signature IS NULL)),
    slashed   bigint NOT NULL DEFAULT 0,
    PRIMARY KEY (bounty, validator)
);
CREATE INDEX ON verdicts (validator);
