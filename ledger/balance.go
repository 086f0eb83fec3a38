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

// Balances returns, in order and as of one moment, what each asset holds and what each other account is due.
func Balances(ctx context.Context, db Querier, accounts ...Account) ([]usdc.Amount, error) {
	rows, _ := db.Query(ctx, `
		SELECT CASE WHEN starts_with(a.account, 'liabilities:')
			THEN coalesce((SELECT amount FROM ledger_balances WHERE account = a.account), 0)
			ELSE (SELECT coalesce(sum(amount), 0) FROM ledger_postings WHERE to_account = a.account)
				- (SELECT coalesce(sum(amount), 0) FROM ledger_postings WHERE from_account = a.account)
		END::bigint
		FROM unnest($1::text[]) WITH ORDINALITY AS a (account, position) ORDER BY position`, accounts)
	balances, err := pgx.CollectRows(rows, pgx.RowTo[usdc.Amount])
	if err != nil {
		return nil, fmt.Errorf("read the balances of %v: %w", accounts, err)
	}
	for i, account := range accounts {
		balances[i] = account.balance(balances[i])
	}
	return balances, nil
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
