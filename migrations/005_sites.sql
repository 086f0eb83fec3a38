-- +goose Up

-- A row exists only for a wallet whose proof was found.
CREATE TABLE site_claims (
    -- A registrable domain, which is then the site, or an origin.
    scope         text NOT NULL,
    wallet        text NOT NULL,
    site          text NOT NULL,
    state         text NOT NULL CHECK (state IN ('waiting', 'proven', 'lapsed')),
    takes_over_at timestamptz CHECK ((state = 'waiting') = (takes_over_at IS NOT NULL)),
    fee           bigint NOT NULL DEFAULT 0 CHECK (fee >= 0),
    skill_fees    jsonb NOT NULL DEFAULT '{}',
    delisted      boolean NOT NULL DEFAULT false,
    -- What the latest check found wanting, and when a check last found the proof.
    problem       jsonb,
    found_at      timestamptz NOT NULL,
    checked_at    timestamptz NOT NULL,
    due_at        timestamptz NOT NULL,
    PRIMARY KEY (scope, wallet)
);
CREATE UNIQUE INDEX one_holder ON site_claims (scope) WHERE state <> 'waiting';
CREATE INDEX ON site_claims (wallet);
CREATE INDEX ON site_claims (site);
CREATE INDEX ON site_claims (site) WHERE delisted;
CREATE INDEX ON site_claims (due_at);

-- The claim that sets an origin's terms: the site's, else its own. With neither proven, a delisting stays.
-- +goose StatementBegin
CREATE FUNCTION ruling_claim(of_site text, of_origin text) RETURNS SETOF site_claims LANGUAGE sql STABLE AS $$
    SELECT * FROM site_claims WHERE scope IN (of_site, of_origin) AND state <> 'waiting'
    ORDER BY state = 'proven' DESC, state = 'lapsed' AND delisted DESC, scope = site DESC LIMIT 1
$$;
-- +goose StatementEnd

-- Fees that were replaced, at which an earlier run may still be paid. An empty skill is the whole scope.
CREATE TABLE former_fees (
    scope    text NOT NULL,
    skill    text NOT NULL,
    fee      bigint NOT NULL,
    ended_at timestamptz NOT NULL,
    PRIMARY KEY (scope, skill, fee)
);

-- A run is paid once, ever.
CREATE TABLE site_fees (
    payer    text NOT NULL,
    run      text NOT NULL,
    purchase text NOT NULL UNIQUE,
    scope    text NOT NULL,
    skill    text NOT NULL,
    payee    text NOT NULL,
    amount   bigint NOT NULL CHECK (amount > 0),
    paid_at  timestamptz NOT NULL,
    PRIMARY KEY (payer, run)
);
CREATE INDEX ON site_fees (payee, scope, paid_at) INCLUDE (skill, amount);
CREATE INDEX ON site_fees (paid_at) INCLUDE (amount);
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON site_fees FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();

-- Unlogged, since a crash that forgets the turns costs a site one early request.
CREATE UNLOGGED TABLE paces (
    -- A site, or whatever else is paced, such as a wallet's checks of proofs.
    queue   text PRIMARY KEY,
    -- The earliest time that has not been given out.
    next_at timestamptz NOT NULL
);
