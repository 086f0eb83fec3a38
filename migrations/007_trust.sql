-- +goose Up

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
    outcome    text NOT NULL CHECK (outcome IN ('passed', 'failed', 'inconclusive')),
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
