package ledger

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/ledger/usdc"
)

// An AccountBalance is one line of a trial balance.
type AccountBalance struct {
	Account Account     `json:"account"`
	Amount  usdc.Amount `json:"amount"`
}

// Balance is what an asset holds, or what any other account is due.
func Balance(ctx context.Context, db Querier, account Account) (usdc.Amount, error) {
	query := `
		SELECT (SELECT coalesce(sum(amount), 0) FROM ledger_postings WHERE to_account = $1)
			- (SELECT coalesce(sum(amount), 0) FROM ledger_postings WHERE from_account = $1)`
	if account.isLiability() {
		query = `SELECT coalesce((SELECT amount FROM ledger_balances WHERE account = $1), 0)`
	}
	var credit usdc.Amount
	if err := db.QueryRow(ctx, query, account).Scan(&credit); err != nil {
		return 0, fmt.Errorf("read the balance of %s: %w", account, err)
	}
	return account.balance(credit), nil
}

// Liabilities lists, in order, the liabilities under parent that are due at least minimum.
func Liabilities(ctx context.Context, db Querier, parent Account, minimum usdc.Amount) ([]AccountBalance, error) {
	rows, _ := db.Query(ctx, `
		SELECT account, amount FROM ledger_balances
		WHERE account > $1 || ':' AND account < $1 || ';' AND amount >= $2 ORDER BY account`, parent, minimum)
	balances, err := pgx.CollectRows(rows, pgx.RowToStructByPos[AccountBalance])
	if err != nil {
		return nil, fmt.Errorf("list the balances under %s: %w", parent, err)
	}
	return balances, nil
}

// TrialBalance lists, in order, every account whose balance is not zero.
func TrialBalance(ctx context.Context, db Querier) ([]AccountBalance, error) {
	rows, _ := db.Query(ctx, `
		SELECT side.account, sum(side.amount)::bigint
		FROM ledger_postings, LATERAL (VALUES (from_account, -amount), (to_account, amount)) side (account, amount)
		GROUP BY 1 HAVING sum(side.amount) <> 0 ORDER BY 1`)
	balances, err := pgx.CollectRows(rows, pgx.RowToStructByPos[AccountBalance])
	if err != nil {
		return nil, fmt.Errorf("read the trial balance: %w", err)
	}
	for i, b := range balances {
		balances[i].Amount = b.Account.balance(b.Amount)
	}
	return balances, nil
}

// balance turns credits less debits into the account's balance.
func (a Account) balance(credit usdc.Amount) usdc.Amount {
	if a.IsAsset() {
		return -credit
	}
	return credit
}
