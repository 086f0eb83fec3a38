package reports

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/fault"
	"github.com/wayfare-market/wayfare/marketplace/paging"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// saleColumns are those of an api.Sale. sharedIn is the sales in which the wallet in $1 has a share, one row a role.
const (
	saleColumns = `sales.id, skill, state, price, sum(amount)::bigint, sold_at, release_at`
	sharedIn    = `sales JOIN sale_shares ON sale = sales.id AND wallet = $1`
)

// Sales returns a page of the sales that a wallet shared in. An empty skill means any.
func (r Earnings) Sales(ctx context.Context, wallet chain.Address, skill, cursor string) (api.Sales, error) {
	rows, _ := r.DB.Query(ctx, `
		SELECT `+saleColumns+` FROM `+sharedIn+`
		WHERE ($2 = '' OR skill = $2)
			AND ($3 = '' OR (sold_at, sales.id) < (SELECT sold_at, sales.id FROM `+sharedIn+` WHERE sales.id = $3 LIMIT 1))
		GROUP BY sales.id ORDER BY sold_at DESC, sales.id DESC LIMIT $4`,
		pgx.QueryExecModeDescribeExec, wallet.String(), skill, cursor, paging.Limit)
	sales, err := pgx.CollectRows(rows, pgx.RowToStructByPos[api.Sale])
	if err != nil {
		return api.Sales{}, fmt.Errorf("list the sales of %s: %w", wallet, err)
	}
	page := paging.Of(sales, func(last api.Sale) string { return last.ID })
	return api.Sales{Sales: page.Items, Next: page.Next}, nil
}

// Explain returns how a wallet's part of a sale came about.
func (r Earnings) Explain(ctx context.Context, wallet chain.Address, id string) (api.SaleExplanation, error) {
	var e api.SaleExplanation
	var maintained bool
	batch := &pgx.Batch{}
	batch.Queue(`
		SELECT `+saleColumns+`, digest, policy, rates, cardinality(repairs) > 0,
			json_agg(sale_shares) FILTER (WHERE role = 'contributor') -> 0,
			json_agg(sale_shares) FILTER (WHERE role = 'maintainer') -> 0
		FROM `+sharedIn+` WHERE sales.id = $2 GROUP BY sales.id`, wallet.String(), id).QueryRow(func(row pgx.Row) error {
		return row.Scan(&e.ID, &e.Skill, &e.State, &e.Price, &e.Amount, &e.SoldAt, &e.HoldEndsAt,
			&e.Digest, &e.Policy, &e.Rates, &maintained, &e.Contributor, &e.Maintainer)
	})
	// A credit names the route as its wallet submitted it, even if another wallet's repair has since replaced that route.
	batch.Queue(`
		SELECT coalesce(key, ''), line, credits.skill, version, points, dissimilarity, delta
		FROM sales JOIN credits ON credits.id = ANY(sales.credits) LEFT JOIN routes ON routes.id = route
		WHERE sales.id = $2 AND wallet = $1 ORDER BY route NULLS FIRST, credits.id`,
		wallet.String(), id).Query(func(rows pgx.Rows) (err error) {
		e.Lines, err = pgx.CollectRows(rows, pgx.RowToStructByPos[api.EarnedLine])
		return err
	})
	batch.Queue(`
		SELECT number, created_at FROM sales JOIN versions ON versions.skill = sales.skill AND number = ANY(repairs)
		WHERE sales.id = $2 AND wallet = $1 ORDER BY number`, wallet.String(), id).Query(func(rows pgx.Rows) (err error) {
		e.Repairs, err = pgx.CollectRows(rows, pgx.RowToStructByPos[api.EarnedRepair])
		return err
	})
	err := r.DB.SendBatch(ctx, batch).Close()
	if errors.Is(err, pgx.ErrNoRows) {
		return e, fault.NotFound.Errorf("this wallet shared in no such sale")
	}
	if err != nil {
		return e, fmt.Errorf("explain sale %s: %w", id, err)
	}
	addPools(&e, maintained)
	return e, nil
}

// addPools fills in the pool that each share came from. With no maintainer, contributors get both pools.
func addPools(e *api.SaleExplanation, maintained bool) {
	const wholeBPS = 10_000
	add := func(share *api.Share, bps int64) {
		if share != nil {
			share.BPS, share.Pool = bps, e.Price.Portion(bps, wholeBPS)
		}
	}
	if maintained {
		add(e.Contributor, e.Rates.ContributorsBPS)
		add(e.Maintainer, e.Rates.MaintainersBPS)
	} else {
		add(e.Contributor, e.Rates.ContributorsBPS+e.Rates.MaintainersBPS)
	}
}
