package sales

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/ledger"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/accounts"
	"github.com/wayfare-market/wayfare/marketplace/fault"
)

// Revenue has no balance row to refuse an overdraft, so whatever draws on it takes turns under this lock.
const drawingsLock = `hashtext('wayfare drawings')`

// RequireRevenue refuses unless tx may take amount out of the market's revenue.
// Its share of held sales is not counted, since that may have to go back.
func RequireRevenue(ctx context.Context, tx pgx.Tx, amount usdc.Amount) error {
	if _, err := tx.Exec(ctx, `SELECT pg_advisory_xact_lock(`+drawingsLock+`)`); err != nil {
		return fmt.Errorf("wait for other drawings: %w", err)
	}
	// Balances come first: a sale that commits in between then counts against the drawing, and not for it.
	balances, err := ledger.Balances(ctx, tx, accounts.RevenueAccounts...)
	if err != nil {
		return err
	}
	var refundable usdc.Amount
	if err := tx.QueryRow(ctx, `
		SELECT coalesce(sum(amount), 0) FROM sales JOIN ledger_postings ON entry = $1 || sales.id
		WHERE state = 'held' AND to_account = $2`, accounts.Purchase.Prefix(), accounts.InstallRevenue).Scan(&refundable); err != nil {
		return fmt.Errorf("add up refundable revenue: %w", err)
	}
	revenue := -refundable
	for _, balance := range balances {
		revenue += balance
	}
	if revenue < amount {
		return fault.InsufficientFunds.Errorf("the market has %s of revenue left, not %s; %s more waits for the holds on its sales to end", max(revenue, 0), amount, refundable)
	}
	return nil
}
