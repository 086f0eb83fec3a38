package reports

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/wayfare-market/wayfare/marketplace/accounts"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/paging"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// Earnings tells a wallet what it has earned, and why. It shows a wallet no line, route or share but its own.
// Each of its answers takes a fixed number of queries.
type Earnings struct{ DB *pgxpool.Pool }

// Summary returns a wallet's totals, with a page of its skills. The first page's cursor is empty.
func (r Earnings) Summary(ctx context.Context, wallet chain.Address, cursor string) (api.Earnings, error) {
	e := api.Earnings{Wallet: wallet.String()}
	// Both queries read one snapshot. Otherwise money that moved between them would be counted twice, or not at all.
	snapshot := pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}
	err := pgx.BeginTxFunc(ctx, r.DB, snapshot, func(tx pgx.Tx) (err error) {
		if err = readTotals(ctx, tx, wallet, &e); err == nil {
			e.Skills, err = bySkill(ctx, tx, wallet, e, cursor)
		}
		return err
	})
	if err != nil {
		return api.Earnings{}, fmt.Errorf("read the earnings of %s: %w", wallet, err)
	}
	page := paging.Of(e.Skills, func(last api.SkillEarnings) string { return last.Skill })
	e.Skills, e.Next = page.Items, page.Next
	return e, nil
}

// readTotals, like bySkill, leaves out postings from payouts in flight: a payout that was returned is not new income.
func readTotals(ctx context.Context, tx pgx.Tx, wallet chain.Address, e *api.Earnings) error {
	return tx.QueryRow(ctx, `
		SELECT held, due, sending, paid, income - due - sending - paid, other
		FROM (SELECT coalesce(sum(amount) FILTER (WHERE account = $2), 0) AS held,
					coalesce(sum(amount) FILTER (WHERE account = $3), 0) AS due
				FROM ledger_balances WHERE account IN ($2, $3)) balances,
			(SELECT coalesce(sum(p.amount) FILTER (WHERE state IN ('due', 'sending')), 0) AS sending,
					coalesce(sum(p.amount) FILTER (WHERE state = 'paid'), 0) AS paid
				FROM `+payoutsOfEarnings+` WHERE wallet = $1 AND from_account = $3) sent,
			(SELECT coalesce(sum(amount), 0) AS income,
					coalesce(sum(amount) FILTER (WHERE NOT starts_with(entry, $5)), 0) AS other
				FROM ledger_postings WHERE to_account = $3 AND from_account <> $4) received`,
		wallet.String(), accounts.Held.Of(wallet), accounts.Earnings.Of(wallet), accounts.PayoutsInFlight,
		accounts.Release.Prefix()).
		Scan(&e.Held, &e.Due, &e.Sending, &e.Paid, &e.Spent, &e.NotFromSales)
}

// bySkill divides a wallet's earnings among skills. The ledger does not say which income a payout carried, so the
// oldest income is taken to have been paid out or spent first, and what is still at the market is the newest.
// Shares are matched with their releases by UNION and GROUP BY, because for a join PostgreSQL may compare every pair.
func bySkill(ctx context.Context, tx pgx.Tx, wallet chain.Address, totals api.Earnings, after string) ([]api.SkillEarnings, error) {
	rows, _ := tx.Query(ctx, `
		WITH income AS (
			SELECT entry, greatest(0, least(amount, $4 + amount - sum(amount) OVER (ORDER BY id DESC))) AS unpaid
			FROM ledger_postings WHERE to_account = $2 AND from_account <> $3),
		parts AS (
			SELECT sale, sum(amount) AS amount, sum(unpaid) AS unpaid FROM (
				SELECT sale, amount, NULL AS unpaid FROM sale_shares WHERE wallet = $1
				UNION ALL SELECT substr(entry, length($7) + 1) COLLATE "default", NULL, unpaid FROM income WHERE starts_with(entry, $7)
			) sides GROUP BY sale)
		SELECT skill, (SELECT name FROM skills WHERE id = skill), count(*) FILTER (WHERE state <> 'refunded'),
			coalesce(sum(amount) FILTER (WHERE state = 'held'), 0), coalesce(sum(unpaid), 0), coalesce(sum(amount - unpaid), 0),
			coalesce(sum(amount) FILTER (WHERE state = 'refunded'), 0)
		FROM parts, LATERAL (SELECT skill, state FROM sales WHERE id = sale LIMIT 1) sold
		WHERE skill > $5 GROUP BY skill ORDER BY skill LIMIT $6`,
		wallet.String(), accounts.Earnings.Of(wallet), accounts.PayoutsInFlight, int64(totals.Due+totals.Sending),
		after, paging.Limit, accounts.Release.Prefix())
	return pgx.CollectRows(rows, pgx.RowToStructByPos[api.SkillEarnings])
}

const payoutsOfEarnings = `payouts JOIN ledger_postings p ON p.entry = '` + string(accounts.Payout) + `:' || payouts.id`

// Payouts returns a page of the payouts that drew on a wallet's earnings.
func (r Earnings) Payouts(ctx context.Context, wallet chain.Address, cursor string) (api.EarningsPayouts, error) {
	rows, _ := r.DB.Query(ctx, `
		SELECT payouts.id, state, payouts.amount, CASE WHEN state = 'returned' THEN 0 ELSE small_charge + opening_charge END,
			coalesce(batch, ''), reason, created_at, p.amount
		FROM `+payoutsOfEarnings+` WHERE wallet = $1 AND from_account = $2
			AND ($3 = '' OR (created_at, payouts.id) < (SELECT created_at, id FROM payouts WHERE id = $3 AND wallet = $1))
		ORDER BY created_at DESC, payouts.id DESC LIMIT $4`,
		wallet.String(), accounts.Earnings.Of(wallet), cursor, paging.Limit)
	payouts, err := pgx.CollectRows(rows, pgx.RowToStructByPos[api.EarningsPayout])
	if err != nil {
		return api.EarningsPayouts{}, fmt.Errorf("list the payouts of %s: %w", wallet, err)
	}
	page := paging.Of(payouts, func(last api.EarningsPayout) string { return last.ID })
	return api.EarningsPayouts{Payouts: page.Items, Next: page.Next}, nil
}
