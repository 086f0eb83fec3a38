package ledgerbench

import (
	"context"
	"fmt"
	"strconv"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/wayfare-market/wayfare/ledger"
	"github.com/wayfare-market/wayfare/ledger/usdc"
)

const (
	payers                = 1000
	funds                 = 1000 * usdc.Dollar
	fee    usdc.Amount    = 1000
	hot    ledger.Account = "revenue:search"
)

func payer(n int) ledger.Account { return ledger.Account("liabilities:balance:" + strconv.Itoa(n)) }

// The conventional ledger is made as fast as it can be. It takes one round trip, writes its row before it takes any
// lock, and locks the hot account last, so that it holds that lock only while it commits.
const baselines = `
	CREATE TABLE bare (id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, key text, payer text, amount bigint);
	CREATE TABLE receipts (key text COLLATE "C" PRIMARY KEY, payer text NOT NULL);

	CREATE TABLE locking_accounts (name text COLLATE "C" PRIMARY KEY, balance bigint NOT NULL CHECK (balance >= 0))
		WITH (fillfactor = 70);
	CREATE TABLE locking_transfers (
		id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, key text COLLATE "C" NOT NULL UNIQUE,
		source text COLLATE "C" NOT NULL, target text COLLATE "C" NOT NULL,
		amount bigint NOT NULL CHECK (amount > 0), booked_at timestamptz NOT NULL DEFAULT now());
	CREATE INDEX ON locking_transfers (source, id);
	CREATE INDEX ON locking_transfers (target, id);
	CREATE FUNCTION locking_transfer(k text, debited text, credited text, moved bigint) RETURNS void LANGUAGE plpgsql AS $$
	DECLARE
		account text;
	BEGIN
		INSERT INTO locking_transfers (key, source, target, amount) VALUES (k, debited, credited, moved) ON CONFLICT DO NOTHING;
		IF NOT FOUND THEN RETURN; END IF;
		FOREACH account IN ARRAY ARRAY[least(debited, credited), greatest(debited, credited)] LOOP
			UPDATE locking_accounts SET balance = balance + CASE account WHEN debited THEN -moved ELSE moved END
				WHERE name = account;
			IF NOT FOUND THEN RAISE EXCEPTION 'no account %', account; END IF;
		END LOOP;
	END $$`

// A design is one way to record that a payer paid the fee.
type design struct {
	name string
	pay  func(ctx context.Context, key string, from ledger.Account) error
	// paid counts the calls that succeeded, and rates has one figure a round.
	paid  int64
	rates []float64
}

type designs struct{ bare, locking, writer, writerWith design }

func (d *designs) all() []*design { return []*design{&d.bare, &d.locking, &d.writer, &d.writerWith} }

// setUp creates the baselines' tables, and funds the same payers in both ledgers.
func setUp(ctx context.Context, db *pgxpool.Pool) (*designs, error) {
	deposit := ledger.Entry{Key: "deposit", Kind: "deposit"}
	for n := range payers {
		deposit.Postings = append(deposit.Postings, ledger.Posting{From: "assets:treasury", To: payer(n), Amount: funds})
	}
	err := pgx.BeginFunc(ctx, db, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, baselines); err != nil {
			return err
		}
		if err := ledger.Post(ctx, tx, deposit); err != nil {
			return err
		}
		_, err := tx.Exec(ctx, `INSERT INTO locking_accounts SELECT account, amount FROM ledger_balances
			UNION ALL SELECT $1, 0`, hot)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("set up the ledgers: %w", err)
	}
	writer := ledger.NewWriter(db)
	post := func(ctx context.Context, key string, from ledger.Account, with func(context.Context, pgx.Tx) error) error {
		_, err := writer.Post(ctx, ledger.Entry{
			Key: key, Kind: "search", Postings: []ledger.Posting{{From: from, To: hot, Amount: fee}},
		}, with)
		return err
	}
	return &designs{
		bare: design{name: "bare single-row insert", pay: func(ctx context.Context, key string, from ledger.Account) error {
			_, err := db.Exec(ctx, `INSERT INTO bare (key, payer, amount) VALUES ($1, $2, $3)`, key, from, fee)
			return err
		}},
		locking: design{name: "ledger that locks both balances",
			pay: func(ctx context.Context, key string, from ledger.Account) error {
				_, err := db.Exec(ctx, `SELECT locking_transfer($1, $2, $3, $4)`, key, from, hot, fee)
				return err
			}},
		writer: design{name: "Wayfare's Writer", pay: func(ctx context.Context, key string, from ledger.Account) error {
			return post(ctx, key, from, nil)
		}},
		writerWith: design{name: "the Writer, with a statement per entry",
			pay: func(ctx context.Context, key string, from ledger.Account) error {
				return post(ctx, key, from, func(ctx context.Context, tx pgx.Tx) error {
					_, err := tx.Exec(ctx, `INSERT INTO receipts VALUES ($1, $2)`, key, from)
					return err
				})
			}},
	}, nil
}

// check fails unless the database holds exactly what each design acknowledged.
func (d *designs) check(ctx context.Context, db *pgxpool.Pool) error {
	if err := ledger.Checkpoint(ctx, db); err != nil {
		return err
	}
	findings, err := ledger.Verify(ctx, db)
	if err != nil {
		return err
	}
	if len(findings) > 0 {
		return fmt.Errorf("the book is wrong: %q", findings)
	}
	revenue, err := ledger.Balances(ctx, db, hot)
	if err != nil {
		return err
	}
	type counts struct{ Bare, Locking, Entries, Receipts int64 }
	stored := counts{Entries: int64(revenue[0] / fee)}
	if err := db.QueryRow(ctx, `
		SELECT (SELECT count(*) FROM bare), (SELECT balance / $2 FROM locking_accounts WHERE name = $1),
			(SELECT count(*) FROM receipts)`,
		hot, fee).Scan(&stored.Bare, &stored.Locking, &stored.Receipts); err != nil {
		return err
	}
	if acknowledged := (counts{d.bare.paid, d.locking.paid, d.writer.paid + d.writerWith.paid,
		d.writerWith.paid}); stored != acknowledged {
		return fmt.Errorf("the database holds %+v, but acknowledged %+v", stored, acknowledged)
	}
	return nil
}
