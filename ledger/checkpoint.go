package ledger

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/wayfare-market/wayfare/internal/pause"
)

const (
	// checkpointStep bounds the postings of one transaction, so that a long catch-up keeps its progress.
	checkpointStep = 100_000
	writersTimeout = 10 * time.Second
	writersPoll    = 10 * time.Millisecond
)

// Checkpoint adds the postings since the last checkpoint to each account's
// daily totals. Reads are exact without it, but take time in proportion to
// those postings, so call it about once a minute.
//
// It blocks no writer, and any number of processes may call it at once. It
// fails, harmlessly, while a transaction that has posted stays open.
func Checkpoint(ctx context.Context, db *pgxpool.Pool) error {
	final, err := finalPosting(ctx, db)
	for done := false; err == nil && !done; {
		done, err = rollUp(ctx, db, final)
	}
	if err != nil {
		return fmt.Errorf("checkpoint the ledger: %w", err)
	}
	return nil
}

// finalPosting returns an id below which no posting can still appear.
//
// Ids are not in commit order: a transaction may draw id 7, and commit after id 8 is visible. But a transaction locks
// the table before it draws an id. So any lower id that is not yet visible belongs to a transaction that holds that
// lock now, and it is enough to wait for those to end. Asking for a conflicting lock would also wait for them, but
// would block new writers meanwhile, and would wait for a vacuum too.
func finalPosting(ctx context.Context, db *pgxpool.Pool) (id int64, err error) {
	if err := db.QueryRow(ctx, `SELECT coalesce(max(id), 0) FROM ledger_postings`).Scan(&id); err != nil {
		return 0, err
	}
	ctx, cancel := context.WithTimeout(ctx, writersTimeout)
	defer cancel()
	var writers []string
	for {
		// A prepared (two-phase) transaction holds its locks with no process id, and may have another virtual id than
		// it had, so every one of them is waited for.
		if err := db.QueryRow(ctx, `
			SELECT array_agg(virtualtransaction) FROM pg_locks
			WHERE relation = 'ledger_postings'::regclass AND mode = 'RowExclusiveLock'
				AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
				AND ($1::text[] IS NULL OR virtualtransaction = ANY ($1) OR pid IS NULL)`, writers).Scan(&writers); err != nil {
			return 0, fmt.Errorf("wait for open transactions that have posted: %w", err)
		}
		if len(writers) == 0 {
			return id, nil
		}
		if err := pause.For(ctx, writersPoll); err != nil {
			return 0, fmt.Errorf("wait for open transactions that have posted: %w", err)
		}
	}
}

// rollUp moves the checkpoint one step towards final.
func rollUp(ctx context.Context, db *pgxpool.Pool, final int64) (done bool, err error) {
	err = pgx.BeginTxFunc(ctx, db, pgx.TxOptions{IsoLevel: pgx.ReadCommitted}, func(tx pgx.Tx) error {
		var from int64
		if err := tx.QueryRow(ctx, `SELECT through FROM ledger_checkpoint FOR UPDATE`).Scan(&from); err != nil {
			return err
		}
		if done = from >= final; done {
			return nil
		}
		// A posting that began before midnight can follow one from after it, and then changes the later day too.
		_, err := tx.Exec(ctx, `
			WITH moved AS (
				SELECT account, day, sum(credit) AS credit FROM ledger_sides WHERE id > $1 AND id <= $2 GROUP BY 1, 2
			), touched AS (
				SELECT account, day, sum(credit) AS credit FROM (
					SELECT * FROM moved
					UNION ALL
					SELECT account, unnest(ARRAY(SELECT day FROM ledger_days d WHERE d.account = m.account AND d.day > m.day)), 0
					FROM (SELECT account, min(day) AS day FROM moved GROUP BY 1) m
				) days GROUP BY 1, 2
			), flowed AS (
				INSERT INTO ledger_flows AS f `+flowsOf(`id > $1 AND id <= $2`)+`
				ON CONFLICT (account, day, kind) DO UPDATE
					SET debited = f.debited + excluded.debited, credited = f.credited + excluded.credited
			), advanced AS (
				UPDATE ledger_checkpoint SET through = $2
			)
			INSERT INTO ledger_days
			SELECT account, day, sum(credit) OVER (PARTITION BY account ORDER BY day) + coalesce(
				(SELECT closing FROM ledger_days d WHERE d.account = t.account AND d.day <= t.day ORDER BY d.day DESC LIMIT 1), 0)
			FROM touched t
			ON CONFLICT (account, day) DO UPDATE SET closing = excluded.closing`,
			// A cached plan would not suit this range of ids, or the tables' present size.
			pgx.QueryExecModeDescribeExec, from, min(final, from+checkpointStep))
		return err
	})
	return done, err
}
