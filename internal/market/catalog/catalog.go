// Package catalog keeps the skills that are for sale. A skill is listed only
// after the market has run it, and its source goes only to those who own it.
package catalog

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"

	"github.com/wayfare-market/wayfare/internal/market/fault"
	"github.com/wayfare-market/wayfare/internal/market/policy"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/pricing"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
)

// An Embedder turns texts into unit vectors.
type Embedder interface {
	Embed(ctx context.Context, texts ...string) ([][]float32, error)
}

// A Catalog is the market's skills and the submissions that lead to them.
type Catalog struct {
	DB     *pgxpool.Pool
	Jobs   *river.Client[pgx.Tx]
	Policy policy.Source
	// Runner has no credentials, and a transport that refuses private addresses.
	Runner *replay.Runner
	// Embedder is nil when there is no model.
	Embedder Embedder
	Now      func() time.Time
}

// demandWindow is how long a buyer counts towards a skill's price.
const demandWindow = 30 * 24 * time.Hour

// Listing returns one listed skill at its current price.
func (c *Catalog) Listing(ctx context.Context, id string) (api.Listing, error) {
	if !skill.ValidID(id) {
		return api.Listing{}, fault.NotFound.Errorf("%q is not a skill's id", id)
	}
	listings, err := c.Listings(ctx, []string{id})
	if err != nil {
		return api.Listing{}, err
	}
	if len(listings) == 0 {
		return api.Listing{}, fault.NotFound.Errorf("no skill %q is listed", id)
	}
	return listings[0], nil
}

// Listings returns those of the skills that are listed, at their current prices.
func (c *Catalog) Listings(ctx context.Context, ids []string) ([]api.Listing, error) {
	current, err := c.Policy.Current(ctx)
	if err != nil {
		return nil, err
	}
	now := c.Now()
	rows, _ := c.DB.Query(ctx, `
		SELECT id, site, name, description, inputs, digest, writes, needs_login, reliability, verified_at, rediscovery, passes,
			(SELECT count(*) FROM sales WHERE skill = skills.id AND sold_at > $2)
		FROM skills WHERE id = ANY($1)`, ids, now.Add(-demandWindow))
	listings, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (l api.Listing, err error) {
		var e pricing.Evidence
		err = row.Scan(&l.ID, &l.Site, &l.Name, &l.Description, &l.Inputs, &l.Digest, &l.Writes, &l.NeedsLogin,
			&l.Reliability, &l.VerifiedAt, &l.Rediscovery, &e.Passes, &e.Buyers)
		e.Rediscovery, e.Reliability, e.DaysSincePass = l.Rediscovery, l.Reliability, DaysSince(l.VerifiedAt, now)
		l.Price = current.InstallPrice.Price(e).Amount
		return l, err
	})
	if err != nil {
		return nil, fmt.Errorf("read listings: %w", err)
	}
	return listings, nil
}

// DaysSince counts whole days, so that a price does not move between a search and its install.
func DaysSince(verifiedAt *time.Time, now time.Time) float64 {
	if verifiedAt == nil {
		return 0
	}
	return float64(now.Sub(*verifiedAt) / (24 * time.Hour))
}

// notFound turns an empty result into a refusal, and names what failed otherwise.
func notFound(err error, subject string) error {
	if errors.Is(err, pgx.ErrNoRows) {
		return fault.NotFound.Errorf("there is no %s", subject)
	}
	return fmt.Errorf("read %s: %w", subject, err)
}
