package ledger

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/ledger/usdc"
)

// An AccountBalance is one line of a trial balance.
type AccountBalance struct {
	Account Account     `json:"account"`
	Amount  usdc.Amount `json:"amount"`
}

// upToNewest is always true, and is there for the query planner. Given only a lower bound on ids, it expects to match a
// third of the postings, and scans the whole table.
const upToNewest = `id <= (SELECT max(id) FROM ledger_postings)`

// sinceCheckpoint picks the postings that ledger_days does not count.
const sinceCheckpoint = `id > (SELECT through FROM ledger_checkpoint) AND ` + upToNewest

// creditNow is the credits less debits of a.account.
const creditNow = `CASE WHEN starts_with(a.account, 'liabilities:')
	THEN coalesce((SELECT amount FROM ledger_balances WHERE account = a.account), 0)
	ELSE coalesce((SELECT closing FROM ledger_days WHERE account = a.account ORDER BY day DESC LIMIT 1), 0)
		+ (SELECT coalesce(sum(amount), 0) FROM ledger_postings WHERE to_account = a.account AND ` + sinceCheckpoint + `)
		- (SELECT coalesce(sum(amount), 0) FROM ledger_postings WHERE from_account = a.account AND ` + sinceCheckpoint + `)
	END::bigint`

// Balances returns, in order and as of one moment, what each asset holds and what each other account is due.
func Balances(ctx context.Context, db Querier, accounts ...Account) ([]usdc.Amount, error) {
	rows, _ := db.Query(ctx, `
		SELECT `+creditNow+`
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

// AllBalances lists, in order, every account whose balance is not zero.
func AllBalances(ctx context.Context, db Querier) ([]AccountBalance, error) {
	return balancesThrough(ctx, db, "infinity")
}

// BalancesAsOf is AllBalances at the end of the UTC day that contains day.
func BalancesAsOf(ctx context.Context, db Querier, day time.Time) ([]AccountBalance, error) {
	return balancesThrough(ctx, db, day.UTC().Format(time.DateOnly))
}

func balancesThrough(ctx context.Context, db Querier, day string) ([]AccountBalance, error) {
	// The recursive query skips from one account to the next in the index, and reads one day's totals for each.
	return listBalances(ctx, db, `
		WITH RECURSIVE closed AS (
			(SELECT account, closing FROM ledger_days WHERE day <= $1::text::date ORDER BY account DESC, day DESC LIMIT 1)
			UNION ALL
			SELECT next.* FROM closed, LATERAL (
				SELECT account, closing FROM ledger_days
				WHERE account < closed.account AND day <= $1::text::date ORDER BY account DESC, day DESC LIMIT 1) next
		)
		SELECT account, sum(credit)::bigint FROM (
			SELECT account, closing AS credit FROM closed
			UNION ALL SELECT account, credit FROM ledger_sides WHERE day <= $1::text::date AND `+sinceCheckpoint+`
		) parts GROUP BY 1 HAVING sum(credit) <> 0 ORDER BY 1`, day)
}

// TrialBalance is AllBalances for an audit: it adds up every posting, and trusts no stored total.
func TrialBalance(ctx context.Context, db Querier) ([]AccountBalance, error) {
	return listBalances(ctx, db, `
		SELECT account, sum(credit)::bigint FROM ledger_sides GROUP BY 1 HAVING sum(credit) <> 0 ORDER BY 1`)
}

func listBalances(ctx context.Context, db Querier, query string, args ...any) ([]AccountBalance, error) {
	rows, _ := db.Query(ctx, query, args...)
	balances, err := pgx.CollectRows(rows, pgx.RowToStructByPos[AccountBalance])
	if err != nil {
		return nil, fmt.Errorf("list the balances: %w", err)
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
