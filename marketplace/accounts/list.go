package accounts

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/ledger"
	"github.com/wayfare-market/wayfare/marketplace/paging"
)

// Liabilities are the lines of the book's equation that are other people's money.
func Liabilities() []ledger.Account {
	var lines []ledger.Account
	for _, family := range Families {
		lines = append(lines, ledger.Account(family))
	}
	return append(lines, PayoutsInFlight, Suspense)
}

// List returns a page of the family's accounts that hold anything, by name.
func (f Family) List(ctx context.Context, db ledger.Querier, after string) (paging.Page[ledger.AccountBalance], error) {
	rows, _ := db.Query(ctx, `
		SELECT account, amount FROM ledger_balances
		WHERE account > $1 || ':' AND account > $2 AND account < $1 || ';' AND amount > 0 ORDER BY account LIMIT $3`, f, after, paging.Limit)
	balances, err := pgx.CollectRows(rows, pgx.RowToStructByPos[ledger.AccountBalance])
	if err != nil {
		return paging.Page[ledger.AccountBalance]{}, fmt.Errorf("list the accounts under %s: %w", f, err)
	}
	return paging.Of(balances, func(last ledger.AccountBalance) string { return string(last.Account) }), nil
}
