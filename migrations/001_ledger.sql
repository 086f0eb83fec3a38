-- +goose Up

CREATE TABLE ledger_entries (
    key        text COLLATE "C" PRIMARY KEY CHECK (key <> ''),
    kind       text NOT NULL CHECK (kind <> ''),
    input_hash bytea NOT NULL,
    booked_at  timestamptz NOT NULL DEFAULT now()
);

-- A posting names both its sides, so no row and no entry can be out of balance.
CREATE TABLE ledger_postings (
    id           bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    entry        text COLLATE "C" NOT NULL,
    from_account text COLLATE "C" NOT NULL,
    to_account   text COLLATE "C" NOT NULL,
    amount       bigint NOT NULL CHECK (amount > 0),
    booked_at    timestamptz NOT NULL DEFAULT now(),
    CHECK (from_account <> to_account)
);
CREATE INDEX ON ledger_postings (entry);
CREATE INDEX ON ledger_postings (from_account, id);
CREATE INDEX ON ledger_postings (to_account, id);

-- Only liabilities have a row here. The treasury and revenue take part in
-- nearly every entry, and a row of theirs would make all entries queue for it.
CREATE TABLE ledger_balances (
    account text COLLATE "C" PRIMARY KEY,
    amount  bigint NOT NULL CHECK (amount >= 0)
) WITH (fillfactor = 70);

-- Every posting with an id up to this one is counted in ledger_days, and no other.
CREATE TABLE ledger_checkpoint (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    through  bigint NOT NULL
);
INSERT INTO ledger_checkpoint (through) VALUES (0);

-- An account's credits less debits, from the start of the book to the end of each UTC day on which it moved.
CREATE TABLE ledger_days (
    account text COLLATE "C" NOT NULL,
    day     date NOT NULL,
    closing bigint NOT NULL,
    PRIMARY KEY (account, day)
);

-- The same postings, by the kind of their entries.
CREATE TABLE ledger_flows (
    account  text COLLATE "C" NOT NULL,
    day      date NOT NULL,
    kind     text NOT NULL,
    debited  bigint NOT NULL,
    credited bigint NOT NULL,
    PRIMARY KEY (account, day, kind)
);

-- Each posting as its two accounts see it.
CREATE VIEW ledger_sides AS
    SELECT id, entry, side.account, side.credit, (booked_at AT TIME ZONE 'UTC')::date AS day
    FROM ledger_postings, LATERAL (VALUES (from_account, -amount), (to_account, amount)) side (account, credit);

-- The settings leave only plain index scans. One visits the balances in the
-- order of their accounts, which keeps two entries from deadlocking, and its
-- plan stays good as the book grows.
-- +goose StatementBegin
CREATE FUNCTION ledger_move_balances() RETURNS trigger LANGUAGE plpgsql
SET enable_seqscan = off SET enable_bitmapscan = off SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    culprit text;
    accounts text[] COLLATE "C";
    credited text[] COLLATE "C";
    changes bigint[];
    lows bigint[];
    moved text[] COLLATE "C";
BEGIN
    -- now() is when this transaction began, so an entry of any other has another time.
    SELECT entry INTO culprit FROM added
    WHERE booked_at <> now() OR (SELECT e.booked_at FROM ledger_entries e WHERE e.key = added.entry) IS DISTINCT FROM now();
    IF FOUND THEN
        RAISE EXCEPTION 'a posting must be booked together with its entry, %', culprit;
    END IF;

    SELECT array_agg(account), array_agg(account) FILTER (WHERE low >= 0), array_agg(change), array_agg(low)
    INTO accounts, credited, changes, lows
    FROM (
        SELECT account, sum(amount)::bigint AS change, min(running)::bigint AS low
        FROM (
            SELECT side.account, side.amount, sum(side.amount) OVER (PARTITION BY side.account ORDER BY id) AS running
            FROM added, LATERAL (VALUES (from_account, -amount), (to_account, amount)) side (account, amount)
            WHERE starts_with(side.account, 'liabilities:')
        ) sides
        GROUP BY account ORDER BY account
    ) totals;
    IF credited IS NOT NULL THEN
        INSERT INTO ledger_balances SELECT name, 0 FROM unnest(credited) name
        WHERE (SELECT true FROM ledger_balances WHERE account = name) IS NULL ON CONFLICT DO NOTHING;
    END IF;
    IF accounts IS NOT NULL THEN
        -- width_bucket finds an account's place in the sorted array.
        WITH updated AS (
            UPDATE ledger_balances SET amount = amount + changes[width_bucket(account, accounts)]
            WHERE account = ANY (accounts) AND amount + lows[width_bucket(account, accounts)] >= 0 RETURNING account
        )
        SELECT array_agg(account) INTO moved FROM updated;
        IF cardinality(moved) IS DISTINCT FROM cardinality(accounts) THEN
            SELECT unnest(accounts) EXCEPT SELECT unnest(moved) INTO culprit;
            RAISE EXCEPTION '% would go below zero', culprit USING ERRCODE = 'WF001';
        END IF;
    END IF;
    RETURN NULL;
END $$;
-- +goose StatementEnd

CREATE TRIGGER move_balances AFTER INSERT ON ledger_postings
    REFERENCING NEW TABLE AS added FOR EACH STATEMENT EXECUTE FUNCTION ledger_move_balances();

-- +goose StatementBegin
CREATE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE EXCEPTION '% is append-only', TG_TABLE_NAME;
END $$;
-- +goose StatementEnd

CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON ledger_entries
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON ledger_postings
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();

-- +goose StatementBegin
CREATE FUNCTION ledger_refuse_balance() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE EXCEPTION 'a balance changes only by a posting';
END $$;
-- +goose StatementEnd

CREATE TRIGGER by_postings_only BEFORE INSERT OR UPDATE OR DELETE OR TRUNCATE ON ledger_balances
    FOR EACH STATEMENT WHEN (pg_trigger_depth() = 0) EXECUTE FUNCTION ledger_refuse_balance();
