package audit

import (
	"context"
	"fmt"
	"math"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/wayfare-market/wayfare/ledger"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/accounts"
	"github.com/wayfare-market/wayfare/marketplace/treasury"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// A Position is the book's equation, read from the stored balances. It is quick because, unlike a Report, it does not
// recompute them from the postings.
type Position struct {
	// Treasury is the whole, and Cold the part of it that cold addresses hold.
	Treasury, Cold usdc.Amount
	treasury.Shortage
	// Owners are the lines that add up to Treasury, and Liabilities the sum of those that are other people's.
	Owners      []ledger.AccountBalance
	Liabilities usdc.Amount
	// Gap is what the chain holds beyond the book, after allowing for every open payment and batch.
	Gap usdc.Amount
}

// ReadPosition compares the book with the whole treasury's holding on the chain, which must have been read before the call.
// With a nil holding, Gap is zero.
func ReadPosition(ctx context.Context, db *pgxpool.Pool, holding *chain.Holding) (p Position, err error) {
	var onChain usdc.Amount
	slot := int64(math.MaxInt64)
	if holding != nil {
		onChain, slot = holding.Amount, holding.Slot
	}
	var later, arriving, leaving usdc.Amount
	snapshot := pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}
	err = pgx.BeginTxFunc(ctx, db, snapshot, func(tx pgx.Tx) error {
		if err := p.readOwners(ctx, tx); err != nil {
			return err
		}
		if p.Shortage, err = treasury.ReadShortage(ctx, tx); err != nil {
			return err
		}
		return tx.QueryRow(ctx, `
			SELECT (SELECT coalesce(sum(amount), 0) FROM `+treasury.Booked+` WHERE slot > $1),
				(SELECT coalesce(sum(amount), 0) FROM payments WHERE state = 'claimed'),
				(SELECT coalesce(sum(amount), 0) FROM payout_batches WHERE state = 'sending')`,
			pgx.QueryExecModeDescribeExec, slot).Scan(&later, &arriving, &leaving)
	})
	if err != nil {
		return p, fmt.Errorf("read the book's position: %w", err)
	}
	// Transfers that were booked after the holding's slot are not in the holding. Of the difference that is left, open
	// payments may explain a surplus and open batches a shortfall.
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
	names := append([]ledger.Account{accounts.Treasury, accounts.Reserve, accounts.Cold}, accounts.RevenueAccounts...)
	own, err := ledger.Balances(ctx, tx, names...)
	if err != nil {
		return err
	}
	revenue := ledger.AccountBalance{Account: accounts.Revenue}
	for _, amount := range own[3:] {
		revenue.Amount += amount
	}
	owed = append(owed, revenue, ledger.AccountBalance{Account: accounts.Reserve, Amount: own[1]})
	p.Treasury, p.Cold, p.Owners = own[0]+own[2], own[2], owed
	return nil
}
