-- +goose Up

-- A version of a skill whose fingerprint the market has accepted. A product is nothing but the filings that share its
-- id, so it has no owner, and it goes when its last skill does.
CREATE TABLE filings (
    skill           text NOT NULL,
    version         integer NOT NULL,
    product         text NOT NULL,
    -- The fingerprint.
    name            text NOT NULL,
    marks           text[] NOT NULL,
    -- The installation that the market looked at, and what its guest page showed.
    origin          text NOT NULL,
    product_version text NOT NULL,
    page_marks      text[] NOT NULL,
    filed_at        timestamptz NOT NULL,
    PRIMARY KEY (skill, version),
    FOREIGN KEY (skill, version) REFERENCES versions DEFERRABLE INITIALLY DEFERRED
);
CREATE INDEX ON filings USING gin (page_marks);

-- The product that the current version is filed under.
ALTER TABLE skills ADD COLUMN product text;
CREATE INDEX ON skills (product, id) WHERE product IS NOT NULL;

-- The latest conclusive check of a version on each installation of its product.
CREATE TABLE installation_checks (
    skill           text NOT NULL,
    version         integer NOT NULL,
    origin          text NOT NULL,
    -- Empty if the installation's pages show none.
    product_version text NOT NULL,
    passed          boolean NOT NULL,
    checked_at      timestamptz NOT NULL,
    PRIMARY KEY (skill, version, origin),
    FOREIGN KEY (skill, version) REFERENCES filings ON DELETE CASCADE
);

-- Null if the skill ran at its own origin. Otherwise the version that the other installation showed, which may be empty.
ALTER TABLE feedback ADD COLUMN product_version text;
