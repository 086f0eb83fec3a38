-- +goose Up

CREATE TABLE sites (
    site            text PRIMARY KEY,
    -- Rises with each change to the site's skills, so that a review can tell that it is out of date.
    revision        bigint NOT NULL DEFAULT 0,
    reviewing_until timestamptz
);

CREATE TABLE submissions (
    id           text PRIMARY KEY,
    wallet       text NOT NULL,
    site         text NOT NULL,
    -- The id that was asked for, and that of the skill which the review found it to be a version of.
    target       text NOT NULL,
    skill        text NOT NULL,
    -- The version that it became, for as long as it stands.
    version      integer CHECK (version IS NULL OR state = 'listed'),
    source       bytea NOT NULL,
    probe        json NOT NULL,
    error_probes json NOT NULL,
    -- The contributor accepts a listing that the market cannot run.
    unverified   boolean NOT NULL,
    state        text NOT NULL DEFAULT 'pending' CHECK (state IN ('pending', 'listed', 'rejected', 'withdrawn')),
    reason       text NOT NULL DEFAULT '',
    caveats      text[] NOT NULL DEFAULT '{}',
    -- How often it was sent with less than an hour between.
    attempts     integer NOT NULL DEFAULT 1,
    submitted_at timestamptz NOT NULL
);
CREATE INDEX ON submissions (wallet, submitted_at);
CREATE INDEX ON submissions (wallet) WHERE state = 'pending';
CREATE INDEX ON submissions (site) WHERE state = 'pending';

-- A skill's row repeats what its current version says, for search and the listing.
CREATE TABLE skills (
    id             text PRIMARY KEY,
    site           text NOT NULL REFERENCES sites,
    -- The origin that gives the current version's outcome, whose terms apply to it.
    origin         text NOT NULL DEFAULT '',
    publisher      text NOT NULL,
    listed_at      timestamptz NOT NULL,
    -- The publisher's first version. Any before it were another's, under an id that was given up.
    founded        integer NOT NULL DEFAULT 1,

    version        integer NOT NULL,
    author         text NOT NULL,
    digest         text NOT NULL,
    name           text NOT NULL,
    description    text NOT NULL,
    inputs         json NOT NULL,
    caveats        text[] NOT NULL,
    writes         boolean NOT NULL,
    needs_login    boolean NOT NULL,
    -- The market may run it: it is a read with no login, and robots.txt allowed it when it was published.
    runnable       boolean NOT NULL,
    completeness   double precision NOT NULL CHECK (completeness BETWEEN 0 AND 1),
    schema_quality double precision NOT NULL CHECK (schema_quality BETWEEN 0 AND 1),
    rediscovery    bigint NOT NULL,
    -- The public example inputs that the market runs, as a list.
    probes         json NOT NULL,
    -- Hashes of the words of its last answer, by which a repair is known.
    answer         bigint[] NOT NULL DEFAULT '{}',

    state          text NOT NULL CHECK (state IN ('active', 'unverified', 'deprecated', 'disabled', 'taken_down', 'withdrawn')),
    reason         text NOT NULL DEFAULT '',
    -- The operator chose the state, so no pass restores it.
    moderated      boolean NOT NULL DEFAULT false,
    for_sale       boolean GENERATED ALWAYS AS (state IN ('active', 'unverified', 'deprecated')) STORED,

    -- The moving average of the market's own checks, and the same with buyers' feedback.
    measured       double precision NOT NULL CHECK (measured BETWEEN 0 AND 1),
    reliability    double precision NOT NULL CHECK (reliability BETWEEN 0 AND 1),
    passes         integer NOT NULL DEFAULT 0,
    failures       integer NOT NULL DEFAULT 0,
    failing        integer NOT NULL DEFAULT 0, -- failures in a row
    drift          text[] NOT NULL DEFAULT '{}',
    p50_ms         double precision,
    p95_ms         double precision,
    verified_at    timestamptz, -- the last pass
    due_at         timestamptz, -- the next check; null for never
    price          bigint NOT NULL CHECK (price > 0)
);
CREATE INDEX ON skills (site, id);
CREATE INDEX ON skills (due_at) WHERE due_at IS NOT NULL;

CREATE TABLE versions (
    skill      text NOT NULL REFERENCES skills DEFERRABLE INITIALLY DEFERRED,
    number     integer NOT NULL,
    digest     text NOT NULL,
    source     bytea NOT NULL,
    submission text NOT NULL,
    wallet     text NOT NULL,
    -- It passed between two failures of the version before.
    repair     boolean NOT NULL,
    -- What the listing goes back to if later versions are withdrawn.
    probes     json NOT NULL,
    caveats    text[] NOT NULL,
    runnable   boolean NOT NULL,
    created_at timestamptz NOT NULL,
    PRIMARY KEY (skill, number)
);
CREATE INDEX ON versions (wallet);
CREATE INDEX ON versions (submission);
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON versions FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();

-- What every accepted version together says of a route.
CREATE TABLE routes (
    id    bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    -- Of the key, which may be too long for an index.
    hash  bytea NOT NULL UNIQUE,
    key   text NOT NULL,
    facts text[] NOT NULL,
    -- The routes that this one took the place of. Their lines count as its own.
    succeeds bigint[] NOT NULL DEFAULT '{}'
);

-- The routes of each skill's current version.
CREATE TABLE skill_routes (
    skill text NOT NULL REFERENCES skills,
    route bigint NOT NULL REFERENCES routes,
    PRIMARY KEY (skill, route)
);
CREATE INDEX ON skill_routes (route);

-- How the checks of a wallet's versions have gone.
CREATE TABLE contributors (
    wallet   text PRIMARY KEY,
    passes   integer NOT NULL DEFAULT 0,
    failures integer NOT NULL DEFAULT 0,
    drifts   integer NOT NULL DEFAULT 0
);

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

-- The sites that have a check due. They take turns, with one check at a time each.
CREATE TABLE sweep_turns (
    site          text PRIMARY KEY REFERENCES sites,
    waiting_since timestamptz NOT NULL,
    leased_until  timestamptz
);
CREATE INDEX ON sweep_turns (waiting_since);

CREATE INDEX ON skills (site, due_at) WHERE due_at IS NOT NULL;
CREATE INDEX ON skills (verified_at) WHERE state = 'active';
CREATE INDEX ON skills (id) WHERE failing > 0 OR drift <> '{}';
CREATE INDEX ON skills (id) WHERE NOT for_sale;

-- The latest checks of each skill. All of it is public, so it holds no path or field.
CREATE TABLE checks (
    skill      text NOT NULL REFERENCES skills,
    number     integer NOT NULL,
    version    integer NOT NULL,
    status     text NOT NULL CHECK (status IN ('passed', 'failed', 'inconclusive')),
    code       text NOT NULL,
    drifted    boolean NOT NULL,
    took_ms    double precision NOT NULL,
    checked_at timestamptz NOT NULL,
    PRIMARY KEY (skill, number)
);

CREATE TABLE feedback (
    wallet   text NOT NULL,
    -- The route that gives the skill's outcome.
    route    bigint NOT NULL REFERENCES routes,
    day      date NOT NULL,
    skill    text NOT NULL REFERENCES skills,
    version  integer NOT NULL,
    worked   boolean NOT NULL,
    given_at timestamptz NOT NULL,
    PRIMARY KEY (wallet, route, day)
);
CREATE INDEX ON feedback (skill, version, given_at);
CREATE INDEX ON feedback (given_at);
