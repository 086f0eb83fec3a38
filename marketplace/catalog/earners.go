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
	// Credits are the ids of the rows of credits that the contributors' deltas add up.
	Credits []int64
	// Repairs are the numbers of the versions that earn the maintainers' share, and Maintainers are their authors.
	Repairs     []int
	Maintainers []chain.Address
}

// A Contributor is a wallet with its cumulative delta on a skill.
type Contributor struct {
	Wallet chain.Address
	Delta  attribution.Delta
}

// Earners returns the wallets that earn from a skill now. If no credit counts, as when the market cannot run the skill,
// the author of the current version earns alone.
func (c *Catalog) Earners(ctx context.Context, id string, rules attribution.Rules) (Earners, error) {
	e := Earners{Credits: []int64{}, Repairs: []int{}}
	var author, wallet string
	batch := &pgx.Batch{}
	batch.Queue(`SELECT author FROM skills WHERE id = $1`, id).QueryRow(func(row pgx.Row) error { return row.Scan(&author) })
	// A credit counts while its submission is still a version. A line can earn only once, so a publisher who withdraws
	// a skill and lists it again could never earn those lines anew: the second half of the condition gives that
	// publisher its old credits back. After a purge they were earned under another id, since taking a secret out of a
	// skill changes its id.
	batch.Queue(`
		SELECT credits.wallet, sum(delta)::bigint, array_agg(credits.id)
		FROM skills JOIN skill_credits ON skill_credits.skill = skills.id JOIN credits ON credits.id = credit
			JOIN submissions ON submissions.id = submission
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
	batch.Queue(`
		SELECT number, wallet, created_at FROM versions WHERE skill = $1 AND repair AND `+NotWithdrawn+`
		ORDER BY number`, id).Query(func(rows pgx.Rows) error {
		repairs, err := pgx.CollectRows(rows, pgx.RowToStructByPos[attribution.Repair])
		for _, repair := range rules.Maintainers(repairs, c.Now()) {
			maintainer, failure := chain.ParseAddress(repair.Wallet)
			e.Repairs, e.Maintainers = append(e.Repairs, repair.Version), append(e.Maintainers, maintainer)
			err = errors.Join(err, failure)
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
