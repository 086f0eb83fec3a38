-- +goose Up

-- The signer's latest statement of the treasury. It is a copy for replicas that cannot reach the signer, and is believed
-- only with its signature.
CREATE TABLE signer_statement (
    only_row  boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    signer    text NOT NULL,
    body      bytea NOT NULL,
    signature bytea NOT NULL
);
