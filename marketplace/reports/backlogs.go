package reports

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/listing"
)

// A Backlog counts the items that wait for one kind of work, and says how long the oldest has waited.
type Backlog struct {
	Count  int
	Amount usdc.Amount
	Oldest time.Duration
}

// Backlogs are the kinds of work that can fall behind.
type Backlogs struct {
	UnknownPayments, OpenPayouts, Deposits, Losses, Reviews, Checks, Referrals, Orders Backlog
}

// readBacklogs takes one round trip.
func readBacklogs(ctx context.Context, db *pgxpool.Pool, now time.Time) (b Backlogs, _ error) {
	batch := &pgx.Batch{}
	for _, of := range []struct {
		backlog             *Backlog
		amount, since, rows string
	}{
		{&b.UnknownPayments, "amount", "claimed_at", `payments WHERE state = 'claimed'`},
		{&b.OpenPayouts, "amount", "created_at", `payouts WHERE state IN ('due', 'sending')`},
		{&b.Deposits, "amount", "found_at", `stray_transfers WHERE NOT resolved AND amount > 0`},
		{&b.Losses, "-amount", "found_at", `stray_transfers WHERE NOT resolved AND amount < 0`},
		{&b.Reviews, "0", "submitted_at", `submissions WHERE state = 'pending'`},
		{&b.Checks, "0", "due_at", `skills WHERE ` + listing.Due},
		{&b.Referrals, "fee", "delivered_at", `bounties WHERE state = 'referred'`},
		{&b.Orders, "0", "opened_at", `orders WHERE state IN ('waiting', 'approved')`},
	} {
		query := fmt.Sprintf(`SELECT count(*), coalesce(sum(%s), 0), coalesce(min(%s), $1) FROM %s`, of.amount, of.since, of.rows)
		batch.Queue(query, now).QueryRow(func(row pgx.Row) error {
			var since time.Time
			err := row.Scan(&of.backlog.Count, &of.backlog.Amount, &since)
			of.backlog.Oldest = max(now.Sub(since), 0).Truncate(time.Millisecond)
			return err
		})
	}
	if err := db.SendBatch(ctx, batch).Close(); err != nil {
		return b, fmt.Errorf("read the backlogs: %w", err)
	}
	return b, nil
}
