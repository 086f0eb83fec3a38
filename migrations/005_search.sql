-- +goose Up

CREATE EXTENSION IF NOT EXISTS vector;

-- What is indexed of a skill's current version. A new version is a new row, so
-- that the old one's postings and vectors go with it.
CREATE TABLE search_entries (
    id      bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    skill   text NOT NULL UNIQUE REFERENCES skills DEFERRABLE INITIALLY DEFERRED,
    -- Its stems, and BM25's term-frequency factor for each.
    terms   text[] NOT NULL,
    weights real[] NOT NULL,
    -- What the model reads.
    passage text NOT NULL
);

-- A term's entries, heaviest first, so that a common word costs no more than a rare one.
CREATE TABLE search_postings (
    term   text COLLATE "C" NOT NULL,
    weight real NOT NULL,
    entry  bigint NOT NULL,
    PRIMARY KEY (term, weight, entry)
);

-- How many entries hold each term. The empty term counts them all.
CREATE TABLE search_terms (
    term    text COLLATE "C" PRIMARY KEY,
    entries integer NOT NULL
) WITH (fillfactor = 70);

-- Each model's vectors have a table of their own, made at its first use.
CREATE TABLE search_models (
    vectors    text PRIMARY KEY,
    model      text NOT NULL,
    dimensions integer NOT NULL
);

-- Searches of a named site that found nothing. Their words are not kept.
CREATE TABLE search_misses (
    day      date NOT NULL,
    site     text NOT NULL,
    searches bigint NOT NULL,
    PRIMARY KEY (day, site)
);
