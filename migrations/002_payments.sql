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
    place            smallint NOT NULL,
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
CREATE UNIQUE INDEX ON payments (payer, place) WHERE state = 'claimed';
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

-- A batch is one signed transaction, saved before it is first sent.
CREATE TABLE payout_batches (
    signature         text PRIMARY KEY,
    transaction       bytea NOT NULL,
    state             text NOT NULL DEFAULT 'sending' CHECK (state IN ('sending', 'paid', 'failed', 'expired')),
    amount            bigint NOT NULL CHECK (amount > 0),
    signed_at         timestamptz NOT NULL,
    signed_slot       bigint NOT NULL,
    last_valid_height bigint NOT NULL,
    slot              bigint,
    fee_lamports      bigint NOT NULL DEFAULT 0,
    CHECK ((state IN ('paid', 'failed')) = (slot IS NOT NULL))
);
CREATE INDEX ON payout_batches (signed_at) WHERE state = 'sending';
CREATE INDEX ON payout_batches (slot) WHERE state = 'paid';

CREATE TABLE payouts (
    id             text PRIMARY KEY,
    wallet         text NOT NULL,
    -- What left the payee's accounts. The payee receives it less both charges.
    amount         bigint NOT NULL,
    small_charge   bigint NOT NULL CHECK (small_charge >= 0),
    opening_charge bigint NOT NULL DEFAULT 0 CHECK (opening_charge >= 0),
    -- The postings that put it in flight, which a return reverses.
    postings       jsonb NOT NULL,
    state          text NOT NULL DEFAULT 'due' CHECK (state IN ('due', 'sending', 'paid', 'returned')),
    reason         text NOT NULL DEFAULT '',
    -- The newest payment that could have funded it, which must be final first.
    after_slot     bigint NOT NULL,
    attempts       integer NOT NULL DEFAULT 0,
    batch          text REFERENCES payout_batches,
    created_at     timestamptz NOT NULL,
    due_at         timestamptz NOT NULL,
    returned_at    timestamptz CHECK ((returned_at IS NOT NULL) = (state = 'returned')),
    CHECK (amount > small_charge + opening_charge),
    CHECK ((state IN ('sending', 'paid')) = (batch IS NOT NULL))
);
CREATE INDEX ON payouts (due_at) WHERE state = 'due';
CREATE INDEX ON payouts (wallet) WHERE state = 'sending';
CREATE INDEX ON payouts (returned_at) WHERE returned_at IS NOT NULL;
CREATE INDEX ON payouts (batch);
CREATE INDEX ON payouts (created_at, id);
CREATE INDEX ON payouts (wallet, created_at);

-- Finalized transfers that were neither a payment nor a payout. Losses are negative.
CREATE TABLE stray_transfers (
    signature text PRIMARY KEY,
    slot      bigint NOT NULL,
    amount    bigint NOT NULL CHECK (amount <> 0),
    found_at  timestamptz NOT NULL,
    -- A deposit has left suspense, or a loss has been booked.
    resolved  boolean NOT NULL
);
CREATE INDEX ON stray_transfers (slot);
CREATE INDEX ON stray_transfers (slot) WHERE NOT resolved;

CREATE TABLE treasury (
    only_row        boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    network         text NOT NULL,
    address         text NOT NULL,
    -- The wallet that pays the network fees of payouts.
    fee_payer       text NOT NULL,
    -- What the market's requests to sites are signed with, by every replica alike.
    probe_secret    bytea NOT NULL DEFAULT uuid_send(gen_random_uuid()) || uuid_send(gen_random_uuid()),
    -- Transfers before this slot are older than the book.
    opened_slot     bigint NOT NULL,
    reconciled_slot bigint NOT NULL,
    -- Up to here the treasury's balance has borne reconciliation out.
    sound_slot      bigint NOT NULL,
    -- Payouts are frozen while this is not empty.
    frozen_because  text NOT NULL DEFAULT ''
);
