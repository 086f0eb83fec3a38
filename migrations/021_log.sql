-- +goose Up

-- The book's Merkle log. Each entry has a leaf of its own, and then one for each wallet that it touches.
CREATE TABLE log_leaves (
    index         bigint PRIMARY KEY CHECK (index >= 0),
    entry         text COLLATE "C" NOT NULL,
    -- Entries are logged in the order of their first postings.
    first_posting bigint NOT NULL,
    -- Both are null in the leaf of a whole entry.
    wallet        text COLLATE "C",
    sequence      bigint CHECK ((wallet IS NULL) = (sequence IS NULL)),
    text          text NOT NULL,
    -- The leaf's hash, and then that of each complete subtree which ends with this leaf, from the smallest up.
    hashes        bytea NOT NULL
);
CREATE UNIQUE INDEX ON log_leaves (wallet, sequence) WHERE wallet IS NOT NULL;
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON log_leaves
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();

-- The newest head that the signer has signed. Whoever appends to the log holds this row.
CREATE TABLE log_head (
    only_row  boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    text      text NOT NULL DEFAULT '',
    signature text NOT NULL DEFAULT '',
    -- These repeat the text, so that an older head never replaces a newer one.
    restarts  integer NOT NULL DEFAULT 0,
    size      bigint NOT NULL DEFAULT 0
);
INSERT INTO log_head DEFAULT VALUES;
