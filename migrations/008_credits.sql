-- +goose Up

-- The routes that this one took the place of. Their lines count as its own.
ALTER TABLE routes ADD succeeds bigint[] NOT NULL DEFAULT '{}';

-- A confirmed line, and who added it. With no route, it is for being a skill's first publisher.
CREATE TABLE credits (
    id            bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    route         bigint REFERENCES routes,
    line          text NOT NULL,
    wallet        text NOT NULL,
    -- It earns for as long as this stands.
    submission    text NOT NULL REFERENCES submissions,
    skill         text NOT NULL,
    version       integer NOT NULL,
    points        integer NOT NULL,
    dissimilarity double precision NOT NULL,
    -- In thousandths of a point.
    delta         bigint NOT NULL CHECK (delta > 0),
    FOREIGN KEY (skill, version) REFERENCES versions
);
CREATE UNIQUE INDEX a_line_earns_once ON credits (route, md5(line));
CREATE UNIQUE INDEX ON credits (skill, wallet) WHERE route IS NULL;
CREATE INDEX ON credits (skill, version);
CREATE INDEX ON credits (wallet);
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON credits FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();

-- The credits for lines that a skill's versions have taken up.
CREATE TABLE skill_credits (
    skill  text NOT NULL REFERENCES skills,
    credit bigint NOT NULL REFERENCES credits,
    PRIMARY KEY (skill, credit)
);

CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON sale_shares FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();
