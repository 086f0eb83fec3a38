package reports

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// An EarningsSource is a part of a wallet's earnings from one skill, and the work that earned it.
type EarningsSource struct {
	// Route is empty for repairs, and for the credit that a skill's first publisher gets.
	Route   string
	Repairs bool
	Amount  usdc.Amount
}

// ByRoute divides a wallet's part of a skill's sales among the routes that it was credited for,
// in proportion to their deltas at each sale. The amounts add up exactly, and leave out refunds.
func (r Earnings) ByRoute(ctx context.Context, wallet chain.Address, skill string) ([]EarningsSource, error) {
	rows, _ := r.DB.Query(ctx, `
		WITH shares AS (
			SELECT role = 'maintainer' AS repairs, CASE role WHEN 'contributor' THEN sales.credits END AS among, sum(amount) AS amount
			FROM `+sharedIn+` WHERE skill = $2 AND state <> 'refunded' GROUP BY 1, 2
		), weighed AS (
			SELECT repairs, route, amount, coalesce(delta, 1) AS delta,
				sum(coalesce(delta, 1)) OVER (PARTITION BY repairs, among ORDER BY credits.id) AS so_far,
				sum(coalesce(delta, 1)) OVER (PARTITION BY repairs, among) AS whole
			FROM shares LEFT JOIN credits ON credits.id = ANY(among) AND wallet = $1)
		SELECT coalesce((SELECT key FROM routes WHERE id = route), ''), repairs,
			sum(div(amount * so_far, whole) - div(amount * (so_far - delta), whole))::bigint
		FROM weighed GROUP BY route, repairs ORDER BY 3 DESC, 1`, wallet.String(), skill)
	sources, err := pgx.CollectRows(rows, pgx.RowToStructByPos[EarningsSource])
	if err != nil {
		return nil, fmt.Errorf("divide the earnings of %s by route: %w", wallet, err)
	}
	return sources, nil
}

// Lines returns the lines that a wallet's own versions of a skill were credited for.
func (r Earnings) Lines(ctx context.Context, wallet chain.Address, skill string) ([]api.EarnedLine, error) {
	rows, _ := r.DB.Query(ctx, `
		SELECT coalesce(key, ''), line, skill, version, points, dissimilarity, delta FROM credits LEFT JOIN routes ON routes.id = route
		WHERE wallet = $1 AND skill = $2 ORDER BY credits.id`, wallet.String(), skill)
	lines, err := pgx.CollectRows(rows, pgx.RowToStructByPos[api.EarnedLine])
	if err != nil {
		return nil, fmt.Errorf("read the credits of %s: %w", wallet, err)
	}
	return lines, nil
}
