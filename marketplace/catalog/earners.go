package catalog

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/attribution"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// Earners are those who share in a skill's next sale.
type Earners struct {
	// Contributors is never empty.
	Contributors []Contributor
	// Credits are the rows whose deltas those are.
	Credits []int64
	// Repairs are the versions that share as maintainers, and Maintainers their authors.
	Repairs     []int
	Maintainers []chain.Address
}

// A Contributor is a wallet with its cumulative delta on a skill.
type Contributor struct {
	Wallet chain.Address
	Delta  attribution.Delta
}

// Earners returns who earns from a skill now. With no credit standing, as when the
// market cannot run the skill, the author of its current version earns alone.
func (c *Catalog) Earners(ctx context.Context, id string, rules attribution.Rules) (Earners, error) {
	e := Earners{Credits: []int64{}, Repairs: []int{}}
	var author, wallet string
	batch := &pgx.Batch{}
	batch.Queue(`SELECT author FROM skills WHERE id = $1`, id).QueryRow(func(row pgx.Row) error { return row.Scan(&author) })
	// A line earns once, so a publisher who withdrew a skill and lists it again has its old credits back.
	// After a purge it has them under another id, since taking a secret out of a skill changes its id.
	batch.Queue(`
		SELECT credits.wallet, sum(delta)::bigint, array_agg(credits.id)
		FROM skills JOIN skill_credits ON skill_credits.skill = skills.id JOIN credits ON credits.id = credit JOIN submissions ON submissions.id = submission
		WHERE skills.id = $1 AND runnable AND (submissions.version IS NOT NULL
			OR CASE WHEN credits.skill = skills.id THEN credits.version < founded ELSE submissions.purged END
			AND credits.wallet = (SELECT wallet FROM versions WHERE skill = skills.id AND number = founded AND `+NotWithdrawn+`))
		GROUP BY 1 ORDER BY 2 DESC, 1`, id).Query(func(rows pgx.Rows) error {
		var delta attribution.Delta
		var credits []int64
		_, err := pgx.ForEachRow(rows, []any{&wallet, &delta, &credits}, func() error {
			e.Credits = append(e.Credits, credits...)
			return e.addContributor(wallet, delta)
		})
		return err
	})
	batch.Queue(`SELECT number, wallet, created_at FROM versions WHERE skill = $1 AND repair AND `+NotWithdrawn+` ORDER BY number`, id).Query(func(rows pgx.Rows) error {
		repairs, err := pgx.CollectRows(rows, pgx.RowToStructByPos[attribution.Repair])
		for _, repair := range rules.Maintainers(repairs, c.Now()) {
			maintainer, failure := chain.ParseAddress(repair.Wallet)
			e.Repairs, e.Maintainers, err = append(e.Repairs, repair.Version), append(e.Maintainers, maintainer), errors.Join(err, failure)
		}
		return err
	})
	err := c.DB.SendBatch(ctx, batch).Close()
	if err == nil && len(e.Contributors) == 0 {
		err = e.addContributor(author, attribution.Point)
	}
	if err != nil {
		return e, notFound(err, fmt.Sprintf("skill %.100q", id))
	}
	slices.Sort(e.Credits)
	return e, nil
}

func (e *Earners) addContributor(address string, delta attribution.Delta) error {
	wallet, err := chain.ParseAddress(address)
	e.Contributors = append(e.Contributors, Contributor{wallet, delta})
	return err
}
