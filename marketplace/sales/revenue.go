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

// revenueLock is an advisory lock that serializes the transactions which take money out of revenue. Revenue accounts
// have no balance row, so the ledger itself would not refuse to overdraw them.
const revenueLock = `hashtext('wayfare drawings')`

// RequireRevenue refuses unless tx may take amount out of the market's revenue.
// The market's share of held sales is not available, because it may have to be refunded.
func RequireRevenue(ctx context.Context, tx pgx.Tx, amount usdc.Amount) error {
	if _, err := tx.Exec(ctx, `SELECT pg_advisory_xact_lock(`+revenueLock+`)`); err != nil {
		return fmt.Errorf("wait for other drawings: %w", err)
	}
	// The balances are read before the held sales. A sale that commits in between is then subtracted without having
	// been added, which errs on the safe side.
	balances, err := ledger.Balances(ctx, tx, accounts.RevenueAccounts...)
	if err != nil {
		return err
	}
	var refundable usdc.Amount
	if err := tx.QueryRow(ctx, `
		SELECT coalesce(sum(amount), 0) FROM sales JOIN ledger_postings ON entry = $1 || sales.id
		WHERE state = 'held' AND to_account = $2`,
		accounts.Purchase.Prefix(), accounts.InstallRevenue).Scan(&refundable); err != nil {
		return fmt.Errorf("add up refundable revenue: %w", err)
	}
	revenue := -refundable
	for _, balance := range balances {
		revenue += balance
	}
	if revenue < amount {
		return fault.InsufficientFunds.Errorf(
			"the market has %s of revenue left, not %s; %s more waits for the holds on its sales to end",
			max(revenue, 0), amount, refundable)
	}
	return nil
}
