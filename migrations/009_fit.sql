-- +goose Up

-- The names of the values in the current version's result. A chore fills them in where they are null.
ALTER TABLE skills ADD COLUMN result_fields text[];
CREATE INDEX ON skills (id) WHERE result_fields IS NULL;

-- Buyers who said that a skill was not what they had asked for. What they asked is never sent.
CREATE TABLE misfits (
    skill   text NOT NULL REFERENCES skills,
    version integer NOT NULL,
    wallet  text NOT NULL,
    PRIMARY KEY (skill, version, wallet)
);
