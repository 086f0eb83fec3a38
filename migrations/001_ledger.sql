-- +goose Up

CREATE TABLE ledger_entries (
    key        text COLLATE "C" PRIMARY KEY CHECK (key <> ''),
    kind       text NOT NULL CHECK (kind <> ''),
    input_hash bytea NOT NULL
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

-- +goose StatementBegin
CREATE FUNCTION ledger_move_balances() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    change record;
BEGIN
    -- Locking in the order of the accounts keeps two entries from deadlocking.
    FOR change IN
        SELECT account, sum(amount)::bigint AS amount, min(running)::bigint AS lowest
        FROM (
            SELECT side.account, side.amount, sum(side.amount) OVER (PARTITION BY side.account ORDER BY id) AS running
            FROM added, LATERAL (VALUES (from_account, -amount), (to_account, amount)) side (account, amount)
            WHERE starts_with(side.account, 'liabilities:')
        ) sides
        GROUP BY account ORDER BY account
    LOOP
        IF change.lowest >= 0 THEN
            INSERT INTO ledger_balances VALUES (change.account, change.amount)
            ON CONFLICT (account) DO UPDATE SET amount = ledger_balances.amount + excluded.amount;
        ELSE
            UPDATE ledger_balances SET amount = amount + change.amount
            WHERE account = change.account AND amount + change.lowest >= 0;
            IF NOT FOUND THEN
                RAISE EXCEPTION '% would go below zero', change.account USING ERRCODE = 'WF001';
            END IF;
        END IF;
    END LOOP;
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
