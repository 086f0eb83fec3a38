-- +goose Up

CREATE EXTENSION IF NOT EXISTS vector;

CREATE TABLE submissions (
    id           text PRIMARY KEY,
    wallet       text NOT NULL,
    skill        text NOT NULL,
    source       bytea NOT NULL,
    probe        json NOT NULL,
    state        text NOT NULL DEFAULT 'pending' CHECK (state IN ('pending', 'listed', 'rejected')),
    reason       text NOT NULL DEFAULT '',
    submitted_at timestamptz NOT NULL
);
CREATE INDEX ON submissions (wallet, submitted_at);

CREATE TABLE skills (
    id          text PRIMARY KEY,
    site        text NOT NULL,
    name        text NOT NULL,
    description text NOT NULL,
    inputs      json NOT NULL,
    digest      text NOT NULL,
    source      bytea NOT NULL,
    probe       json NOT NULL,
    writes      boolean NOT NULL,
    needs_login boolean NOT NULL,
    publisher   text NOT NULL,
    rediscovery bigint NOT NULL,
    reliability double precision NOT NULL CHECK (reliability BETWEEN 0 AND 1),
    passes      integer NOT NULL,
    verified_at timestamptz,
    listed_at   timestamptz NOT NULL,
    words       tsvector NOT NULL,
    -- Null if the model was down when the skill was listed.
    embedding   vector(384)
);
CREATE INDEX ON skills (site);
CREATE INDEX ON skills USING gin (words);
CREATE INDEX ON skills USING hnsw (embedding vector_cosine_ops);

-- A wallet buys a skill once.
CREATE TABLE sales (
    id         text PRIMARY KEY,
    skill      text NOT NULL REFERENCES skills,
    buyer      text NOT NULL,
    digest     text NOT NULL,
    price      bigint NOT NULL CHECK (price > 0),
    state      text NOT NULL DEFAULT 'held' CHECK (state IN ('held', 'released')),
    sold_at    timestamptz NOT NULL,
    release_at timestamptz NOT NULL,
    UNIQUE (skill, buyer)
);
CREATE INDEX ON sales (release_at) WHERE state = 'held';

CREATE TABLE sale_shares (
    sale   text NOT NULL REFERENCES sales,
    wallet text NOT NULL,
    amount bigint NOT NULL CHECK (amount > 0),
    PRIMARY KEY (sale, wallet)
);
CREATE INDEX ON sale_shares (wallet);
