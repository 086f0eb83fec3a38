package reports

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/wayfare-market/wayfare/ledger"
	"github.com/wayfare-market/wayfare/marketplace/accounts"
	"github.com/wayfare-market/wayfare/marketplace/fault"
	"github.com/wayfare-market/wayfare/marketplace/paging"
)

// Book reads the whole ledger, for admins.
type Book struct{ DB *pgxpool.Pool }

// Balances returns the balances of the named accounts, in their order.
func (b Book) Balances(ctx context.Context, names ...ledger.Account) (balances []ledger.AccountBalance, _ error) {
	amounts, err := ledger.Balances(ctx, b.DB, names...)
	for i, amount := range amounts {
		balances = append(balances, ledger.AccountBalance{Account: names[i], Amount: amount})
	}
	return balances, err
}

// Accounts returns a page of a family's accounts that hold anything, by name.
func (b Book) Accounts(ctx context.Context, family accounts.Family, after string) (paging.Page[ledger.AccountBalance], error) {
	// ";" follows ":" in ASCII, so this range is every name that starts with the family's and a colon.
	rows, _ := b.DB.Query(ctx, `
		SELECT account, amount FROM ledger_balances
		WHERE account > $1 || ':' AND account > $2 AND account < $1 || ';' AND amount > 0
		ORDER BY account LIMIT $3`, family, after, paging.Limit)
	balances, err := pgx.CollectRows(rows, pgx.RowToStructByPos[ledger.AccountBalance])
	if err != nil {
		return paging.Page[ledger.AccountBalance]{}, fmt.Errorf("list the accounts under %s: %w", family, err)
	}
	return paging.Of(balances, func(last ledger.AccountBalance) string { return string(last.Account) }), nil
}

// Statement returns a page of the postings of one of the market's accounts, newest first.
func (b Book) Statement(ctx context.Context, name ledger.Account, cursor string, limit int) (ledger.Page, error) {
	_, hasOwner := accounts.Owner(name)
	if inChart := hasOwner || name == accounts.Treasury || name == accounts.Cold; !inChart || name.Validate() != nil {
		return ledger.Page{}, fault.NotFound.Errorf("there is no account %.100q", name)
	}
	lines, err := ledger.Statement(ctx, b.DB, name, cursor, limit)
	if errors.Is(err, ledger.ErrBadCursor) {
		err = fault.Invalid.Errorf("%v", err)
	}
	return lines, err
}

// Entries returns the entries that have any of these keys.
func (b Book) Entries(ctx context.Context, keys ...string) ([]ledger.BookedEntry, error) {
	return ledger.Find(ctx, b.DB, keys...)
}

// RevenueFlows returns, by day and kind, what has moved through the market's revenue accounts.
func (b Book) RevenueFlows(ctx context.Context, since time.Time) ([]ledger.Flow, error) {
	return ledger.Flows(ctx, b.DB, since, accounts.RevenueAccounts...)
}
