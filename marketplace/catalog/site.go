package catalog

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

// A Commit is the quick part of a change, which runs in a transaction. The slow part, such as calling a site or a
// model, is done beforehand by the function that returns the Commit.
type Commit func(context.Context, pgx.Tx) error

// InOrder joins parts into one Commit, which stops at the first error.
func InOrder(parts ...Commit) Commit {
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

// ChangeSite runs plan, which may be slow and holds no lock, and then commits its result. If another change to the
// site's skills has committed in between, the plan may be out of date, so ChangeSite plans again. The site must have
// been added.
func ChangeSite(ctx context.Context, db *pgxpool.Pool, site string, plan func(context.Context) (Commit, error)) error {
	for {
		var revision int64
		if err := db.QueryRow(ctx, `SELECT revision FROM sites WHERE site = $1`, site).Scan(&revision); err != nil {
			return err
		}
		change, err := plan(ctx)
		if err != nil {
			return err
		}
		err = pgx.BeginFunc(ctx, db, func(tx pgx.Tx) error {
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

// An Executor is a pool or a transaction.
type Executor interface {
	Exec(ctx context.Context, sql string, args ...any) (pgconn.CommandTag, error)
}

// AddSite gives a site its row, unless it has one.
func AddSite(ctx context.Context, db Executor, site string) error {
	if _, err := db.Exec(ctx, `INSERT INTO sites (site) VALUES ($1) ON CONFLICT DO NOTHING`, site); err != nil {
		return fmt.Errorf("add the site %s: %w", site, err)
	}
	return nil
}

// ErrSiteLeased means that another review of the same site is under way.
var ErrSiteLeased = errors.New("the site has a review under way")

// WithReviewLease runs review while no other review of the site runs, or returns ErrSiteLeased. If the process dies,
// the lease ends by itself after the given time.
func WithReviewLease(ctx context.Context, db *pgxpool.Pool, site string, lease time.Duration, review func() error) error {
	var until time.Time
	err := db.QueryRow(ctx, `
		UPDATE sites SET reviewing_until = now() + $2 WHERE site = $1 AND coalesce(reviewing_until < now(), true)
		RETURNING reviewing_until`, site, lease).Scan(&until)
	if errors.Is(err, pgx.ErrNoRows) {
		return ErrSiteLeased
	}
	if err != nil {
		return err
	}
	err = review()
	_, notReleased := db.Exec(context.WithoutCancel(ctx), `
		UPDATE sites SET reviewing_until = NULL WHERE site = $1 AND reviewing_until = $2`, site, until)
	return errors.Join(err, notReleased)
}
