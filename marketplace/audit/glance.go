package audit

import (
	"context"
	"fmt"
	"math"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/wayfare-market/wayfare/ledger"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/accounts"
	"github.com/wayfare-market/wayfare/marketplace/listing"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// A Position is the book's equation from its stored totals. Unlike a Report it is quick, and trusts them.
type Position struct {
	Treasury usdc.Amount
	// Owners are the lines that add up to Treasury, and Liabilities the sum of those that are other people's.
	Owners      []ledger.AccountBalance
	Liabilities usdc.Amount
	// Gap is what the chain holds beyond the book, after allowing for every open payment and batch.
	Gap usdc.Amount
}

// Glance compares the book with a holding of the treasury that was read before the call. With none, Gap is zero.
func Glance(ctx context.Context, db *pgxpool.Pool, holding *chain.Holding) (p Position, err error) {
	var onChain usdc.Amount
	slot := int64(math.MaxInt64)
	if holding != nil {
		onChain, slot = holding.Amount, holding.Slot
	}
	var later, arriving, leaving usdc.Amount
	err = pgx.BeginTxFunc(ctx, db, pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}, func(tx pgx.Tx) error {
		if err := p.readOwners(ctx, tx); err != nil {
			return err
		}
		return tx.QueryRow(ctx, `
			SELECT (SELECT coalesce(sum(amount), 0) FROM `+bookedTransfers+` WHERE slot > $1),
				(SELECT coalesce(sum(amount), 0) FROM payments WHERE state = 'claimed'),
				(SELECT coalesce(sum(amount), 0) FROM payout_batches WHERE state = 'sending')`, pgx.QueryExecModeDescribeExec, slot).Scan(&later, &arriving, &leaving)
	})
	if err != nil {
		return p, fmt.Errorf("read the book's position: %w", err)
	}
	if beyond := onChain - (p.Treasury - later); holding != nil {
		p.Gap = beyond - min(max(beyond, -leaving), arriving)
	}
	return p, nil
}

func (p *Position) readOwners(ctx context.Context, tx pgx.Tx) error {
	rows, _ := tx.Query(ctx, `
		SELECT name, (SELECT coalesce(sum(amount), 0) FROM ledger_balances WHERE account >= name AND account < name || ';')::bigint
		FROM unnest($1::text[]) name`, accounts.Liabilities())
	owed, err := pgx.CollectRows(rows, pgx.RowToStructByPos[ledger.AccountBalance])
	if err != nil {
		return err
	}
	for _, line := range owed {
		p.Liabilities += line.Amount
	}
	own, err := ledger.Balances(ctx, tx, append([]ledger.Account{accounts.Treasury, accounts.Reserve}, accounts.RevenueAccounts...)...)
	if err != nil {
		return err
	}
	revenue := ledger.AccountBalance{Account: accounts.Revenue}
	for _, amount := range own[2:] {
		revenue.Amount += amount
	}
	owed = append(owed, revenue, ledger.AccountBalance{Account: accounts.Reserve, Amount: own[1]})
	p.Treasury, p.Owners = own[0], owed
	return nil
}

// A Backlog is some rows that wait, and for how long the oldest has.
type Backlog struct {
	Count  int
	Amount usdc.Amount
	Oldest time.Duration
}

// Backlogs are all that can fall behind.
type Backlogs struct {
	UnknownPayments, OpenPayouts, Deposits, Losses, Reviews, Checks, Referrals Backlog
}

// ReadBacklogs takes one round trip.
func ReadBacklogs(ctx context.Context, db *pgxpool.Pool, now time.Time) (b Backlogs, _ error) {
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
	} {
		batch.Queue(fmt.Sprintf(`SELECT count(*), coalesce(sum(%s), 0), coalesce(min(%s), $1) FROM %s`, of.amount, of.since, of.rows), now).QueryRow(func(row pgx.Row) error {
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
