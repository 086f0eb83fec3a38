package catalog

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"
)

// A commit is the quick part of a change, which runs in a transaction.
type commit func(context.Context, pgx.Tx) error

func inTurn(parts ...commit) commit {
	return func(ctx context.Context, tx pgx.Tx) error {
		for _, part := range parts {
			if err := part(ctx, tx); err != nil {
				return err
			}
		}
		return nil
	}
}

var errOutOfDate = errors.New("the site's skills changed meanwhile")

// changeSite commits what plan decides, provided that the site's skills are still as
// plan saw them, and otherwise plans again. Planning may be slow, and holds no lock.
func (c *Catalog) changeSite(ctx context.Context, site string, plan func(context.Context) (commit, error)) error {
	for {
		var revision int64
		if err := c.DB.QueryRow(ctx, `SELECT revision FROM sites WHERE site = $1`, site).Scan(&revision); err != nil {
			return err
		}
		change, err := plan(ctx)
		if err != nil {
			return err
		}
		err = pgx.BeginFunc(ctx, c.DB, func(tx pgx.Tx) error {
			tag, err := tx.Exec(ctx, `UPDATE sites SET revision = revision + 1 WHERE site = $1 AND revision = $2`, site, revision)
			if err != nil {
				return err
			}
			if tag.RowsAffected() == 0 {
				return errOutOfDate
			}
			return change(ctx, tx)
		})
		if !errors.Is(err, errOutOfDate) {
			return err
		}
	}
}
